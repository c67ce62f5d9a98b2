from urllib.parse import parse_qsl, urlsplit

import pytest

from experiments.admin.pages import find_page
from experiments.drafts.editing import save_study
from experiments.models import Study
from stimuli.models import Prediction
from tests.support.people import Person, request_enrolment


def test_a_study_is_opened_paused_and_closed_while_people_finish(researcher, draft):
    researcher.save(save_study({"analyses": []}, draft), "open")
    draft.refresh_from_db()
    person = Person(draft, "early")
    for page, reason in (("pause", "paused"), ("close", "closed")):
        researcher.save(draft, page)
        assert request_enrolment(draft, "late").json()["reason"] == reason
    person.walk()
    assert person.row.status == "finished"
    assert "Closed the study." in researcher.read(find_page(draft, "history"))


def test_an_incomplete_study_says_why_and_stays_a_draft(researcher, draft):
    Prediction.objects.filter(stimulus__name="swap1").delete()
    assert "has no predictions for swap1" in researcher.read(find_page(draft, "launch"))
    assert "has no predictions for swap1" in researcher.post(find_page(draft, "open")).text
    assert Study.objects.get().state == "draft"


def test_the_checklist_shows_the_confound_audit(researcher, draft):
    same = {"duration_s": 1, "width": 64, "height": 48, "frame_rate": 24, "loudness_db": -20}
    for is_fake in (True, False):
        measured = same | {"has_sound": is_fake, "sharpness": 1, "brightness_percent": 50}
        draft.set.stimuli.filter(is_fake=is_fake).update(measurements=measured)
    assert "Sound gives the label away" in researcher.read(find_page(draft, "launch"))


def test_a_set_too_small_to_audit_is_not_called_clean(researcher, draft):
    assert "Nothing was found" in researcher.read(find_page(draft, "launch"))
    draft.set.stimuli.filter(is_fake=True, name__gt="swap3").update(left_out=True)
    assert "too few stimuli to tell" in researcher.read(find_page(draft, "launch"))


@pytest.mark.parametrize(("cohort", "arms"), [("recruited", {"emotion": "anger"}), ("organic", {})])
def test_a_preview_walks_the_chosen_arm_of_a_draft(researcher, draft, cohort, arms):
    link = researcher.get(find_page(draft, "preview"), {"cohort": cohort, "arm_emotion": "anger"}).url
    person = Person(draft, params=dict(parse_qsl(urlsplit(link).query)))
    person.walk(until="single")
    assert (person.row.cohort, person.row.arms) == ("preview", arms)


def test_the_link_to_paste_uses_the_sites_public_address(researcher, study, settings):
    settings.SITE_URL = "https://lab.example.org"
    save_study({"recruiter": "other", "id_parameter": "worker", "admits_organic": False}, study)
    links = researcher.get(find_page(study, "launch")).context["links"]
    assert [link["url"] for link in links] == ["https://lab.example.org/s/study/?worker=[ID]"]


def test_only_the_owner_shares_or_deletes(researcher, stranger, draft):
    researcher.save(draft, "sharing", members=[stranger.user.pk])
    assert stranger.get(find_page(draft, "change")).status_code == 200
    assert [stranger.post(find_page(draft, page)).status_code for page in ("sharing", "delete")] == [403, 403]
    researcher.post(find_page(draft, "delete"))
    assert not Study.objects.exists()


def test_a_study_that_people_have_joined_is_not_deleted(researcher, study):
    Person(study)
    assert "Close it instead" in researcher.post(find_page(study, "delete")).text
    assert Study.objects.exists()
