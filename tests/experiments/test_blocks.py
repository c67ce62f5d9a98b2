"""Blocks, advice, conditions and sessions."""

import csv
import json
from datetime import timedelta
from io import StringIO

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from analysis.dataset.export import export_study
from detectfakes.errors import InputError
from experiments.drafts.checklist import run_checklist
from experiments.drafts.pool import find_pool
from experiments.models import Participant
from stimuli.models import Hold, Rendition
from tests.support.people import ANSWER_VERBS, Person, list_verbs, request_enrolment
from tests.support.studies import make_design, make_set, make_set_for, make_study

pytestmark = pytest.mark.django_db


def read_trials(study):
    return list(csv.DictReader(StringIO(export_study(study.slug).files["trials.csv"].decode())))


def list_findings(study):
    return " ".join(finding.text for finding in run_checklist(study, find_pool(study)))


def test_blocks_draw_on_their_own_sets_and_subsets_and_practice_is_not_scored():
    make_set().stimuli.filter(family__in=["original0", "original1"]).update(
        group="Leaders", features={"age": 70}
    )
    make_set("easy", pairs=2)
    text = """
        steps:
        - {name: practice, kind: block, set: easy, count: 2, scored: false}
        - {name: test, kind: block, count: 18}
        - {name: famous, kind: block, count: 2, only: [group = leaders, age >= 65]}
    """
    person = Person(study := make_design(text))
    person.walk()
    trials = read_trials(study)
    assert {
        (row["block"], row["role"], row["group"], row["stimulus"].startswith("easy/")) for row in trials
    } == {
        ("practice", "practice", "", True),
        ("test", "trial", "", False),
        ("famous", "trial", "Leaders", False),
    }
    assert [int(row["position"]) for row in trials] == list(range(1, 23))
    assert person.step["score"]["total"] == 20
    assert Hold.objects.filter(rendition__stimulus__set__name="easy").exists()


def test_one_file_in_two_sets_is_one_family():
    for name in ("clips", "copy"):
        for stimulus in make_set(name, pairs=4).stimuli.all():
            stimulus.source_sha256 = stimulus.name
            stimulus.save()
    with pytest.raises(InputError, match="other blocks may take 3"):
        make_design("steps: [{name: a, kind: block, count: 3}, {name: b, kind: block, count: 3, set: copy}]")


def test_a_block_shows_an_earlier_ones_stimuli_only_if_it_asks_to():
    screens = "[{name: s, ask: [{name: trust, kind: scale}]}]"
    rate = f"{{name: rate, kind: block, count: 5, reuses: test, screens: {screens}}}"
    study = make_design(f"steps: [{{name: test, kind: block, count: 5}}, {rate}]")
    Person(study).walk()
    trials = read_trials(study)
    assert sorted(row["stimulus"] for row in trials[:5]) == sorted(row["stimulus"] for row in trials[5:])
    assert {(row["saw_truth"], row["fake_percent"], row["response_trust"]) for row in trials[5:]} == {
        ("0", "", "1")
    }


def test_counterbalanced_blocks_take_the_steps_among_their_trials_along():
    text = """
        factors: [{name: order, counterbalance: [a, b]}]
        steps:
        - {name: a, kind: block, count: 2}
        - {name: rest, kind: page, after_trial: 1}
        - {name: b, kind: block, count: 1}
    """
    study, routes = make_design(text), set()
    for person in (Person(study) for _ in range(4)):
        person.walk()
        routes.add(
            (person.row.arms["order"], *person.row.answers.order_by("step").values_list("name", flat=True))
        )
    assert routes == {("a_b", "a", "rest", "a", "b"), ("b_a", "b", "a", "rest", "a")}


def test_a_plain_verdict_carries_no_percentage_and_an_aid_comes_only_with_its_screen():
    text = """
        steps:
        - name: test
          kind: block
          count: 4
          model: detector
          screens:
          - {name: judge, ask: [{name: first, kind: slider}]}
          - {name: again, advice: verdict, advice_source: A colleague, aid: occlusion, ask: [{name: last,
          kind: slider}]}
    """
    person = Person(study := make_design(text))
    aids = {each.url for each in Rendition.objects.filter(transform="occlusion")}
    for _ in range(4):
        stimulus = Rendition.objects.get(key=person.step["videos"][0][8:-4]).stimulus
        assert person.step["advice"] is None and not any(url in str(person.step) for url in aids)
        person.answer()
        says_fake = stimulus.predictions.get(transform="none").fake_probability > 0.5
        assert person.step["advice"] == {"source": "A colleague", "says_fake": says_fake}
        assert person.step["aid"]["url"] == stimulus.renditions.get(transform="occlusion").url
        assert "model_fake_percent" not in {**person.step, **person.answer()}
    assert {(row["advice"], row["advice_form"]) for row in read_trials(study)} == {("after", "verdict")}


def test_advice_and_wording_vary_within_a_person():
    text = """
        steps:
        - name: test
          kind: block
          count: 8
          model: detector
          within: {judge.advice: [none, percent], judge.title: ["Real?", "Is it a fake?"]}
    """
    steps = Person(study := make_design(text)).walk()
    trials = read_trials(study)
    shown = [("percent" if step["advice"] else "none", step["title"]) for step in steps]
    titles = {"level1": "Real?", "level2": "Is it a fake?"}
    assert shown == [(row["within_advice"], titles[row["within_title"]]) for row in trials]
    assert [shown.count(each) for each in set(shown)] == [2] * 4
    assert [row["model_fake_percent"] for row in trials] == [
        str(step.get("model_fake_percent", "")) for step in steps
    ]


@pytest.mark.parametrize("preset", ["survey", "training"])
def test_an_answer_takes_at_most_three_queries_in_any_block_or_questionnaire(preset):
    person = Person(make_study(preset, trials=2))
    person.answer()
    while True:
        with CaptureQueriesContext(connection) as captured:
            person.answer()
        if person.step["kind"] == "done":
            break
        assert list_verbs(captured) == ANSWER_VERBS[connection.vendor]


class TestSessions:
    @pytest.fixture
    def study(self):
        return make_study("follow-up", trials=2, exit_finished="SECOND", exit_sessions={"next_week": "FIRST"})

    def pass_days(self, days):
        for person in Participant.objects.exclude(resumes_at=None):
            person.resumes_at -= timedelta(days=days)
            person.save()

    def come_back(self, study, pid):
        return Person(study, params={"PROLIFIC_PID": pid, "session": "2"})

    def test_the_same_person_returns_to_the_same_arm_and_new_stimuli_after_the_break(self, study):
        first = Person(study, "abc")
        first.walk()
        ending, arms = first.step, first.row.arms
        assert (ending["status"], ending["completion_code"], ending["score"]) == ("waiting", "FIRST", None)
        assert "practice with feedback" not in ending["html"]
        assert first.row.resumes_at - timezone.now() > timedelta(days=6.99)

        self.pass_days(6.9)
        early = self.come_back(study, "abc")
        assert (early.step["status"], early.send({}).status_code) == ("waiting", 409)
        self.pass_days(0.2)
        again = self.come_back(study, "abc")
        assert [step.get("progress") for step in again.walk()] == [
            None,
            {"number": 1, "total": 2},
            {"number": 2, "total": 2},
        ]
        assert (again.step["completion_code"], first.row.arms, first.row.status) == (
            "SECOND",
            arms,
            "finished",
        )
        trials = read_trials(study)
        assert [row["session"] for row in trials] == ["1"] * 6 + ["2"] * 2
        assert (len({row["participant"] for row in trials}), len({row["stimulus"] for row in trials})) == (
            1,
            8,
        )

    def test_a_stranger_cannot_enter_a_later_session(self, study):
        response = request_enrolment(study, params={"PROLIFIC_PID": "new", "session": "2"})
        assert (response.status_code, response.json()["reason"]) == (403, "not_invited")

    def test_whoever_comes_too_late_is_debriefed_and_gets_no_code(self):
        text = (
            "steps: [{name: a, kind: block, count: 1}, "
            "{name: w, kind: break, days: 1, open_days: 2}, {name: b, kind: block, count: 1}]"
        )
        study = make_design(text, debrief="Why.", exit_finished="LAST", exit_sessions={"w": "FIRST"})
        Person(study, "abc").walk()
        self.pass_days(3.1)
        late = self.come_back(study, "abc")
        assert (late.step["status"], late.step["html"], late.step["completion_link"]) == (
            "missed",
            "<p>Why.</p>\n",
            None,
        )
        assert late.send({}).status_code == 409

    def test_the_checklist_wants_a_code_of_its_own_for_each_session(self, study):
        assert "session" not in list_findings(study)
        assert 'session that ends at "next_week"' in list_findings(make_study("follow-up", slug="none"))


@pytest.mark.parametrize(
    ("change", "is_alike"),
    [
        ("{}", True),
        ("{test.feedback: false}", True),
        ("{test.model: detector}", True),
        ("{test.wrong_answer_message: Slow down.}", True),
        ("{test.tells_share: false}", True),
        ("{test.judge.advice_for: untouched}", True),
        ("{test.feedback: true}", False),
        ("{test.model: detector, test.judge.advice: percent}", False),
        ("{test.transforms: {inversion: 1}}", False),
    ],
)
def test_the_checklist_catches_arms_that_do_not_differ(change, is_alike):
    text = f"""
        factors: [{{name: aid, arms: [{{name: control}}, {{name: other, change: {change}}}]}}]
        steps: [{{name: test, kind: block, count: 2, feedback: false}}]
    """
    findings = list_findings(make_design(text, draft=True))
    assert ('The arms of "aid" do not differ' in findings) == is_alike
    assert ("no screen shows its advice" in findings) == (change == "{test.model: detector}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("steps: [{name: p, kind: page}]", "at least one block"),
        ("steps: [{name: a, kind: block}, {name: w, kind: break}]", "a step before it and a step after"),
        (
            "steps: [{name: p, kind: page, after_trial: 1}, {name: a, kind: block}]",
            "a block must come before",
        ),
        ("steps: [{name: a, kind: block, reuses: b}, {name: b, kind: block}]", "must be an earlier block"),
        ("steps: [{name: a, kind: block, within: {count: [1, 2]}}]", "cannot differ among the trials"),
        ("steps: [{name: a, kind: block, within: {display: [1, 2]}}]", 'Did you mean "display_s"'),
        ("steps: [{name: a, kind: block, only: [dark]}]", "not a test of the group or a feature"),
        ("steps: [{name: a, kind: block, only: {dark: 1}}]", "has the dark"),
        ("steps: [{name: a, kind: block, set: absent}]", 'no set "absent"'),
        ("steps: [{name: a, kind: block, transforms: {sepia: 1}}]", 'no transform "sepia"'),
        (
            "steps: [{name: a, kind: block, count: 12}, {name: b, kind: block, count: 9}]",
            "other blocks may take 12",
        ),
        (
            "steps: "
            "[{name: a, kind: block, layout: pair, screens: [{name: s, ask: [{name: v, kind: slider}]}]}]",
            "a block of pairs",
        ),
        (
            "steps: [{name: a, kind: block}]\nfactors: [{name: f, arms: [{name: x, change: {b.count: 1}}]}]",
            'nothing is at "b.count"',
        ),
    ],
)
def test_a_design_that_cannot_run_says_why(text, cause):
    with pytest.raises(InputError, match=cause):
        make_design(text)


def test_a_point_cannot_be_asked_of_a_recording():
    text = "steps: [{name: a, kind: block, screens: [{name: s, ask: [{name: where, kind: point}]}]}]"
    with pytest.raises(InputError, match='"where" needs a picture, and some trials show only audio'):
        make_design(text, make_set_for("speech"))


def test_a_share_that_blocks_cannot_meet_together_is_said_before_and_after():
    block = "kind: block, count: 6, feedback: false"
    study = make_design(
        f"steps: [{{name: a, {block}}}, {{name: b, {block}}}]", make_set(pairs=0, reals=12, fakes=4)
    )
    assert "only 4 fake stimuli in their 12 trials" in list_findings(study)
    assert (
        "50%, which the set was too small to meet"
        in json.loads(export_study("study").files["study.json"])["methods"]
    )
