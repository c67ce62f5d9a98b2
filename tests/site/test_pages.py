"""The pages as the server renders them."""

import pytest
from django.test import Client

from experiments.drafts.lifecycle import stop_admitting
from experiments.models import Participant, Study
from experiments.runs.previews import make_preview_path
from tests.support.people import Person
from tests.support.studies import make_study

pytestmark = pytest.mark.django_db


def test_the_front_page_lists_only_studies_that_anyone_can_join(client):
    make_study(slug="public")
    make_study(slug="invited", admits_organic=False)
    make_study(slug="draft", draft=True)
    stop_admitting(make_study(slug="paused"), Study.State.PAUSED)
    Person(make_study(slug="full", quota=1))
    assert [study.slug for study in client.get("/").context["studies"]] == ["public"]


def test_an_empty_front_page_says_so(client):
    assert "No study is open" in client.get("/").text


def test_opening_a_link_stores_nothing(client):
    study = make_study(quota=1)
    replies = [client.get(study.get_absolute_url(), {"PROLIFIC_PID": pid}) for pid in ("a", "b")]
    assert all("I agree" in reply.text and not reply.cookies for reply in replies)
    assert not Participant.objects.exists()


@pytest.mark.parametrize(
    ("change", "query", "reason"),
    [
        ({"state": "closed"}, {}, "This study is closed"),
        ({"state": "paused"}, {}, "not taking new participants"),
        ({"quota": 0}, {}, "This study is full"),
        ({"admits_organic": False}, {}, "for invited participants"),
        ({"admits_organic": False}, {"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"}, "This link is broken"),
        ({}, {"PROLIFIC_PID": "a\0b"}, "for invited participants"),
        ({}, {"preview": "forged"}, "preview link is out of date"),
    ],
)
def test_a_refusal_gives_its_reason_and_no_consent_form(client, change, query, reason):
    study = make_study()
    Study.objects.update(**change)
    reply = client.get(study.get_absolute_url(), query)
    assert reason in str(reply.context["arrival"].refusal.message)
    assert "I agree" not in reply.text


def test_a_draft_shows_only_through_a_preview_link(client):
    study = make_study(draft=True, title="Not yet public")
    reply = client.get(study.get_absolute_url())
    assert (reply.status_code, study.title in reply.text) == (404, False)
    assert study.title in client.get(make_preview_path(study, "organic", {})).text


def test_a_link_without_its_last_slash_keeps_its_query(client):
    assert client.get("/s/study?PROLIFIC_PID=a%25b").url == "/s/study/?PROLIFIC_PID=a%25b"


def test_a_researchers_wording_stays_text(client):
    hostile = '"><script>alert(1)</script>{{ 7|add:7 }}'
    study = make_study(title=hostile, summary=hostile, consent=hostile)
    for path in ("/", study.get_absolute_url()):
        text = client.get(path).text
        assert "<script>alert" not in text
        assert "&lt;/script&gt;{{ 7|add:7 }}" in text


@pytest.mark.parametrize(
    ("path", "host", "status", "heading"),
    [
        ("/s/unknown/", "localhost", 404, "There is no study here"),
        ("/nowhere", "localhost", 404, "There is no such page"),
        ("/admin/login/", "elsewhere.invalid", 400, "did not make sense"),
    ],
)
def test_errors_get_a_page_of_their_own(client, path, host, status, heading):
    reply = client.get(path, headers={"host": host})
    assert (reply.status_code, heading in reply.text) == (status, True)


def test_a_crash_gets_a_page_that_hides_its_cause(monkeypatch):
    monkeypatch.setattr("experiments.pages.views.read_link", lambda *_: 1 / 0)
    reply = Client(raise_request_exception=False).get(make_study().get_absolute_url())
    assert (reply.status_code, "went wrong on our side" in reply.text) == (500, True)
    assert "division" not in reply.text
