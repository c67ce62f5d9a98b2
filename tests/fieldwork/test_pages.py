"""The admin's pages for fieldwork, used as a browser would."""

import logging
from datetime import timedelta
from zipfile import ZipFile

import pytest
from celery import current_app
from django.utils import timezone

from analysis.dataset.export import export_study
from detectfakes.models import Job
from experiments.admin.pages import find_page
from experiments.drafts.editing import save_study
from experiments.drafts.files import write_study_file
from experiments.drafts.presets import PRESETS
from experiments.drafts.restructuring import Restructuring
from experiments.fieldwork.prolific import tokens
from experiments.models import Bonus
from experiments.simulation.cohorts import simulate
from tests.fieldwork.helpers import (
    ARMS,
    SESSIONS,
    TRIALS,
    arrive,
    close,
    go_back_in_time,
    judge,
    make_paid,
    recruit,
    run,
)
from tests.support.people import Person
from tests.support.prolific import TOKEN, make_id
from tests.support.studies import make_set_for, make_study

pytestmark = pytest.mark.django_db
GATE = "  - {name: who, kind: questionnaire, ask: [{name: age, kind: number, screen_out_if: < 18}]}\n"
PER_CORRECT = [{"kind": "per_correct", "amount": "0.10"}]


def about(person, page="change"):
    return f"/admin/experiments/participant/{person.row.pk}/{page}/"


def work():
    for job in Job.objects.filter(task__startswith="experiments.", status="waiting"):
        current_app.tasks[job.task](job.pk)


@pytest.fixture
def published(researcher, prolific, monkeypatch):
    """By a researcher with their own token, on a server that has none."""
    monkeypatch.delenv("PROLIFIC_TOKEN")
    study = researcher.own(make_paid(quota=10, bonuses=PER_CORRECT))
    researcher.save(study, "prolific_token", token=TOKEN)
    cost_page = researcher.submit(find_page(study, "prolific_draft"), minutes="10").url
    assert "(15.00 an hour). With Prolific's fees and tax that is 35.00" in researcher.read(cost_page)
    assert prolific.study["status"] == "UNPUBLISHED"
    agreed = researcher.fill(cost_page)
    for _ in range(2):
        researcher.post(cost_page, agreed)
    assert (prolific.study["status"], prolific.calls["POST studies/{id}/transition/"]) == ("ACTIVE", 1)
    return study


def test_a_double_click_on_pay_pays_once_and_no_more_than_the_page_showed(researcher, prolific, published):
    early, page = arrive(prolific, published, "rrrr"), find_page(published, "prolific_pay")
    assert "Bonuses: 1, for 0.40" in researcher.read(page)
    tabs = [researcher.fill(page) for _ in range(2)]
    late = arrive(prolific, published, "rrww")
    for form in (tabs[0], tabs[0], tabs[1]):
        researcher.post(page, form)
    assert "Working with Prolific" in researcher.read(find_page(published, "prolific"))
    work()
    researcher.post(page, tabs[1])
    work()
    assert [prolific.list_bonuses(each.link) for each in (early, late)] == [[40], []]
    assert {row["status"] for row in prolific.submissions.values()} == {"APPROVED"}
    assert Bonus.objects.get().made_by == "researcher"


def test_a_doubtful_payment_is_shown_as_doubtful(researcher, prolific, published):
    person = arrive(prolific, published, "rrrr")
    prolific.trouble["POST bulk-bonus-payments/{id}/pay/"] = ["fail"]
    researcher.save(published, "prolific_pay")
    work()
    assert "doubtful whether" in researcher.read(find_page(published, "prolific"))
    assert "Doubtful payments: 1" in researcher.read(find_page(published, "bonuses"))
    query = f"batch={Bonus.objects.get().batch}&state=doubtful&outcome=unpaid"
    settle = f"{find_page(published, 'settle_bonuses')}?{query}"
    assert "may still be paying" in researcher.submit(settle).text
    Bonus.objects.update(made_at=timezone.now() - timedelta(hours=1))
    researcher.submit(settle)
    researcher.save(published, "prolific_pay")
    work()
    assert prolific.list_bonuses(person.link) == [40]


def test_a_study_that_is_live_on_prolific_is_not_deleted(researcher, published):
    assert "still on Prolific" in researcher.submit(find_page(published, "delete")).text


def test_a_cost_that_rose_since_it_was_shown_is_not_paid(researcher, prolific, published):
    page = f"{find_page(published, 'prolific_publish')}?places=12"
    agreed = researcher.fill(page)
    prolific.study["reward"] = 900
    assert "cost has risen" in researcher.post(page, agreed).text
    assert prolific.study["total_available_places"] == 10


def test_a_colleague_spends_with_neither_that_token_nor_the_servers(
    stranger, prolific, published, monkeypatch
):
    monkeypatch.setenv("PROLIFIC_TOKEN", TOKEN)
    published.members.add(stranger.user)
    arrive(prolific, published, "rrrr")
    assert "has no Prolific token" in stranger.submit(find_page(published, "prolific_pay")).text
    assert not Job.objects.filter(task__startswith="experiments.").exists()


def test_the_token_is_in_no_page_log_export_backup_or_file(researcher, prolific, published, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    assert arrive(prolific, published, "rrrr").row.id_status == "verified"
    prolific.token = "another"
    researcher.save(published, "prolific_sync")
    work()
    refused = researcher.submit(find_page(published, "prolific_token"), token=TOKEN).text
    assert "Prolific refused" in refused
    pages = [
        researcher.read(find_page(published, page)) for page in ("prolific", "prolific_token", "history")
    ]
    assert "Prolific refused" in pages[0]
    run("backup", tmp_path / "backup.zip")
    with ZipFile(tmp_path / "backup.zip") as archive:
        files = [*map(archive.read, archive.namelist()), *export_study("study", True).files.values()]
    texts = [refused, *pages, caplog.text, write_study_file(published, with_codes=True)]
    assert not any(TOKEN.encode() in each for each in [*files, *map(str.encode, texts)])

    assert tokens._find_file(researcher.user).stat().st_mode & 0o077 == 0
    researcher.save(published, "prolific_token")
    assert "verifies nobody" in researcher.read(find_page(published, "prolific"))


def test_a_list_is_made_paid_and_then_the_ids_are_erased(researcher):
    study = researcher.own(make_paid())
    person, page = recruit(study, "rrrr"), find_page(study, "bonuses")
    assert "may change" in researcher.read(page)
    close(study)
    for _ in range(2):
        researcher.post(find_page(study, "list_bonuses"))
    assert (
        researcher.get(find_page(study, "bonus_file")).text
        == run("bonuses", "study")[0]
        == f"{person.pid},0.50\n"
    )
    assert "still needed" in researcher.submit(find_page(study, "erase_ids")).text
    batch = Bonus.objects.get().batch
    for outcome in ("paid", "unpaid"):
        researcher.post(f"{find_page(study, 'settle_bonuses')}?batch={batch}&state=listed&outcome={outcome}")
    assert (Bonus.objects.get().state, "Nothing is owed" in researcher.read(page)) == ("paid", True)
    assert person.row.code in researcher.read("/admin/experiments/participant/", batch=batch)
    researcher.save(study, "erase_ids")
    assert person.row.recruiter_id == ""


def test_rules_are_edited_by_arm_and_follow_an_arm_that_is_renamed(researcher):
    study = researcher.own(make_paid(TRIALS + ARMS, draft=True))
    assert "how much each" in researcher.submit(find_page(study, "bonus_rules"), kind_0="per_correct").text
    researcher.save(study, "bonus_rules", arms_0=["pay=flat"], kind_1="per_correct", amount_1="0.05")
    assert "0.50 for the top 10% of scores, rounded up, in pay=flat" in researcher.read(
        find_page(study, "bonuses")
    )
    change = Restructuring(study)
    renamed = {"name": "pay", "arms": [{"name": "fixed"}, {"name": "extra"}]}
    change.replace_factor("pay", renamed, {"pay=flat": "pay=fixed", "pay=extra": "pay=extra"})
    assert save_study(change.values, study).bonuses == [
        {"kind": "top_share", "arms": ["pay=fixed"]},
        {"kind": "per_correct", "amount": "0.05"},
    ]
    researcher.save(study, "bonus_rules", kind_0="", kind_1="")
    assert "No bonus." in researcher.read(find_page(study, "bonuses"))


def test_a_person_is_excluded_and_restored_with_reasons(researcher):
    study = researcher.own(make_paid())
    person = recruit(study, "rrrr", "alice")
    assert researcher.submit(about(person, "exclude"), reason=" ").status_code == 200
    researcher.submit(about(person, "exclude"), reason="Told us  they guessed")
    assert "Excluded: Told us they guessed" in researcher.read(
        "/admin/experiments/participant/", doubt="excluded"
    )
    researcher.submit(about(person, "restore"), reason="Wrong person")
    researcher.submit(about(person, "accept"))
    assert (person.row.exclusion, person.row.id_status) == ("", "accepted")
    assert "Wrong person" in researcher.read(find_page(study, "history"))


def test_erasing_someone_points_to_their_other_runs(researcher):
    studies = [researcher.own(make_paid(slug=slug)) for slug in ("one", "two")] + [make_paid(slug="unseen")]
    pid = make_id()
    people = [recruit(study, "r", pid) for study in studies]
    page = researcher.read(about(people[0], "erase"))
    assert f'{people[1].row} in the study "two"' in page and "a study that you cannot see" in page
    assert "unseen" not in page and people[2].row.code not in page


def test_a_study_is_handed_to_a_new_owner(researcher, stranger, analyst):
    study = researcher.own(make_paid())
    assert researcher.submit(find_page(study, "sharing"), new_owner=analyst.user.pk).status_code == 200
    researcher.save(study, "sharing", new_owner=stranger.user.pk)
    assert (study.owner, list(study.members.all())) == (stranger.user, [researcher.user])


def test_launch_says_when_the_study_is_full(researcher):
    recruit(study := researcher.own(make_paid(quota=1)))
    page = researcher.read(find_page(study, "launch"))
    assert "places are taken" in page and "Hand out the link" not in page


def test_free_text_in_any_ask_is_hidden_from_an_analyst(researcher, analyst):
    asks = "[{name: v, kind: slider}, {name: why, kind: text, label: Why}]"
    steps = f"""steps:
      - {{name: test, kind: block, count: 1, screens: [{{name: judge, ask: {asks}}}]}}
      - name: end
        kind: questionnaire
        ask: [{{name: age, kind: number, label: Age}}, {{name: more, kind: text, label: More}}]
    """
    study = researcher.own(make_paid(steps))
    study.members.add(analyst.user)
    (person := recruit(study)).walk()
    for page in (about(person), "/admin/experiments/answer/"):
        assert researcher.read(page).count("missed the bus") == 2
        assert "missed the bus" not in analyst.read(page) and "age: 30" in analyst.read(page)


def test_the_live_page_follows_sessions_screening_and_drop_out_by_arm(researcher):
    study = researcher.own(make_paid(SESSIONS.replace("steps:\n", "steps:\n" + GATE) + ARMS))
    recruit(study).answer({"responses": {"age": 12}})
    people = [recruit(study) for _ in range(5)]
    for person in people:
        person.answer()
        judge(person, "rr", is_automated=int(person is people[0]), inputs=1, response_ms=2000)
    finished, withdrew, missed, due, _waiting = people
    for person, days in ((finished, 1), (due, 1), (missed, 3)):
        go_back_in_time(person, "resumes_at", days=days)
    Person(study, finished.pid).walk()
    withdrew.leave("withdraw")

    response = researcher.get(find_page(study, "live"))
    overview = response.context["overview"]
    assert (overview.total.waiting, overview.total.left, overview.statuses["screened_out"]) == (2, 3, 1)
    assert overview.pauses == {"waiting": 1, "due": 1, "missed": 1}
    assert overview.retention[0][2:] == (6, [5, 1])
    assert sum(row.finished[0] for row in overview.retention[1:]) == 5
    reasons = {(arm.name, reason) for arm in overview.balances[0].arms for reason in arm.reasons}
    assert reasons == {
        (withdrew.row.arms["pay"], "Withdrew"),
        (missed.row.arms["pay"], "Did not come back in time"),
    }
    assert overview.flagged == 1
    listed = researcher.get("/admin/experiments/participant/", {"doubt": "flagged"}).context["cl"].result_list
    assert list(listed) == [finished.row]


@pytest.mark.slow
@pytest.mark.parametrize("preset", PRESETS)
def test_the_live_page_and_a_persons_page_work_for_every_preset(researcher, preset):
    study = researcher.own(make_study(preset, make_set_for(preset, pairs=30), trials=3))
    list(simulate(study, 6, 0, []))
    (person := recruit(study)).walk()
    assert "Simulated data." in researcher.read(find_page(study, "live"), people="simulated")
    assert "Who is really answering" in researcher.read(find_page(study, "live"))
    assert person.row.code in researcher.read(about(person))
