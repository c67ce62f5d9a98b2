"""Rules 3, 4 and 7: what the browser learns and when, and what is stored."""

import json
import re

import pytest
from django.db import IntegrityError, connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from experiments.models import Answer, Participant
from experiments.protocol.upgrade import upgrade
from experiments.runs.answering import Conflict, store_answer
from experiments.runs.run import Run
from stimuli.models import Prediction, Rendition
from tests.support.people import ANSWER_VERBS, Person, choose_answer, list_verbs
from tests.support.studies import make_study

pytestmark = pytest.mark.django_db


def find_rendition(url):
    return Rendition.objects.get(key=re.fullmatch(r"/videos/([0-9a-f]{32})\.mp4", url)[1])


def start_trials(preset="paper-single", **values):
    person = Person(make_study(preset, **values))
    person.walk(until=preset.removeprefix("paper-").removesuffix("s"))
    return person


def test_a_recruit_meets_the_papers_steps_in_order():
    steps = Person(make_study(), "abc").walk()
    assert [step["kind"] for step in steps] == ["question", "writing", "question", "page"] + [
        "single",
        "update",
    ] * 21
    assert [option["value"] for option in steps[2]["options"]] == list(range(1, 11))
    assert "half of the videos are deepfakes" in steps[3]["html"]
    assert find_rendition(steps[4]["videos"][0]).stimulus.role == "check"


def test_pairs_have_two_ratings_and_only_one_arm_is_asked_to_slow_down():
    study, prompted = make_study("paper-pairs"), set()
    for number in range(12):
        person = Person(study, f"p{number}")
        kinds = [step["kind"] for step in person.walk()]
        assert kinds == ["writing", "page"] + (["pair"] * 5 + ["question"]) * 2
        for answer in person.row.answers.filter(kind="pair"):
            prompted.add((person.row.arms["reflection"], answer.correct, "message" in answer.feedback))
    assert {case for case in prompted if case[2]} == {("slow_down", False, True)}
    assert ("slow_down", False, False) not in prompted


def test_the_prediction_follows_the_first_answer_and_the_truth_the_last():
    trials = {"name": "trials", "kind": "single", "has_check": True, "asks_crowd_guess": True}
    trials |= {"reveal": "shown", "model": "detector", "weight_inversion": 1}
    person = start_trials(steps=upgrade({"steps": [trials]})["steps"])
    for _ in range(21):
        rendition = find_rendition(person.step["videos"][0])
        for kind in ("single", "question"):
            assert person.step["kind"] == kind
            assert not re.search(
                r"_fake|fake_|correct|swap|original|check|inversion", json.dumps(person.step)
            )
            assert person.answer() is None
        prediction = Prediction.objects.get(stimulus=rendition.stimulus, transform=rendition.transform)
        assert person.step["model_fake_percent"] == round(100 * prediction.fake_probability)
        assert "is_fake" not in person.step
        assert person.answer()["is_fake"] == rendition.stimulus.is_fake


def test_the_untouched_clips_prediction_is_revealed_on_request():
    for step in Person(make_study(options={"update.advice_for": "untouched"})).walk():
        if step["kind"] == "update":
            prediction = find_rendition(step["videos"][0]).stimulus.predictions.get(transform="none")
            assert step["model_fake_percent"] == round(100 * prediction.fake_probability)


def test_prefetch_is_the_next_trials_videos():
    trials = [step for step in Person(make_study("paper-pairs"), "abc").walk() if step["kind"] == "pair"]
    assert [step["prefetch"] for step in trials] == [step["videos"] for step in trials[1:]] + [[]]


def test_a_pair_is_a_fake_beside_its_original_and_is_stored_as_shown():
    person = start_trials("paper-pairs")
    left, right = map(find_rendition, videos := person.step["videos"])
    fake, real = (left, right) if left.stimulus.is_fake else (right, left)
    assert (fake.stimulus.original, fake.transform) == (real.stimulus, real.transform)
    feedback = person.answer({"choice": "left"})
    stored = Answer.objects.get(kind="pair")
    assert (stored.correct, stored.shown["videos"], stored.feedback) == (
        left.stimulus.is_fake,
        videos,
        feedback,
    )


def test_a_repeat_returns_the_stored_feedback_and_a_different_answer_is_refused():
    person = start_trials()
    person.answer({"fake_percent": 10})
    step = person.step["id"]
    first = person.send({"fake_percent": 20}).json()
    assert person.send({"fake_percent": 20}, step).json() == first
    assert first["is_current"]
    for other_step, value in ((step, 21), (step + 2, 20)):
        response = person.send({"fake_percent": value}, other_step)
        assert (response.status_code, response.json()["step"]) == (409, first["step"])
    assert list(
        Answer.objects.filter(position=1).order_by("step").values_list("fake_percent", flat=True)
    ) == [10, 20]


def test_of_two_answers_read_at_the_same_step_only_the_first_is_stored():
    person = start_trials()
    runs = [Run(person.row) for _ in range(3)]
    stored = [store_answer(run, person.step["id"], {"fake_percent": 5}, {})[1] for run in runs[:2]]
    with pytest.raises(Conflict):
        store_answer(runs[2], person.step["id"], {"fake_percent": 95}, {})
    assert stored[0].given == stored[1].given == Answer.objects.get(kind="single").given
    assert person.client.get("/api/step/").json()["step"]["first_fake_percent"] == 5


def test_the_database_refuses_to_change_an_answer():
    start_trials().answer()
    with pytest.raises(IntegrityError, match="never changes"), transaction.atomic():
        Answer.objects.update(fake_percent=1)


def test_an_answer_takes_at_most_three_queries():
    person = start_trials()
    for _ in range(2):
        with CaptureQueriesContext(connection) as captured:
            person.answer()
        assert list_verbs(captured) == ANSWER_VERBS[connection.vendor]


@pytest.mark.parametrize(("first", "passed"), [(51, True), (50, False), (0, False)])
def test_the_check_goes_by_the_first_answer_and_never_ends_or_unpays_a_run(first, passed):
    person = Person(make_study(trials=2, exit_finished="DONE"), "abc")
    person.walk(until="single")
    person.answer({"fake_percent": first})
    person.walk(choose=lambda step: choose_answer(step, 100))
    assert (person.row.passed_check, person.step["completion_code"], person.step["score"]["total"]) == (
        passed,
        "DONE",
        2,
    )


def test_skipping_the_check_is_not_passing_it():
    person = start_trials()
    person.answer({"skipped": True})
    assert person.row.passed_check is False


def test_a_skip_is_recorded_tells_nothing_and_is_never_scored():
    person = start_trials(trials=2, options={"has_check": False})
    assert person.answer({"skipped": True}) is None
    assert (person.step["kind"], person.step["position"]) == ("single", 2)
    person.walk()
    assert (Answer.objects.get(position=1).correct, person.step["score"]["total"]) == (None, 1)


def test_playback_figures_are_stored_and_may_be_absent():
    person = start_trials()
    person.answer(response_ms=1234.4, replays=2)
    person.answer()
    stored = Answer.objects.filter(position=1).order_by("step").values_list("response_ms", "playback")
    assert list(stored) == [(1234, {"replays": 2}), (None, {})]


@pytest.mark.parametrize("figure", [30 * 24 * 3600 * 1000, -1])
def test_a_figure_that_cannot_be_stored_does_not_cost_the_answer(figure):
    start_trials().answer(response_ms=figure, hidden_ms=figure, replays=2)
    stored = Answer.objects.get(position=1)
    assert (stored.fake_percent, stored.response_ms, stored.playback) == (70, None, {"replays": 2})


@pytest.mark.parametrize(
    "answer",
    [{}, {"fake_percent": 101}, {"fake_percent": -1}, {"fake_percent": 1.5}, {"fake_percent": True}, [], "x"],
)
def test_a_bad_answer_is_refused_and_the_step_stays(answer):
    person = start_trials()
    assert person.send(answer).status_code == 400
    assert person.client.get("/api/step/").json()["step"] == person.step


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer wrong", "Basic abc", "Bearer a\0"])
def test_a_step_needs_its_own_token(header):
    Person(make_study())
    assert Client(headers={"Authorization": header}).get("/api/step/").status_code == 401


def test_arms_can_differ_in_reveal_feedback_and_share():
    changes = {"update.is_shown": False, "feedback": False, "share_of_fakes": 20, "sound": False}
    change = {f"trials.{path}": value for path, value in changes.items()}
    factors = [{"name": "emotion", "arms": [{"name": "control"}, {"name": "anger", "change": change}]}]
    study = make_study(factors=factors)
    for _ in range(4):
        person = Person(study)
        steps = person.walk()
        is_changed = person.row.arms["emotion"] == "anger"
        assert any(step["kind"] == "update" for step in steps) != is_changed
        assert any("20% of the videos" in step.get("html", "") for step in steps) == is_changed
        assert steps[-1]["sound"] != is_changed
    changed = Answer.objects.filter(
        participant__in=Participant.objects.filter(arms__emotion="anger"), role="trial"
    )
    assert (
        changed.filter(is_fake=True).count(),
        changed.count(),
        changed.exclude(feedback=None).count(),
    ) == (8, 40, 0)
