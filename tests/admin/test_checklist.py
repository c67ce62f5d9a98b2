import pytest

from experiments.drafts.checklist import run_checklist
from experiments.drafts.checklist.shares import find_claims
from experiments.drafts.editing import save_study
from experiments.drafts.pool import find_pool
from experiments.drafts.presets import PRESETS
from stimuli.models import DetectionModel, Stimulus
from tests.support.studies import make_set, make_set_for, make_study

pytestmark = pytest.mark.django_db

CODES = {"exit_finished": "A", "exit_declined": "B", "exit_incompatible": "C", "exit_screened_out": "E"}
READY = {"draft": True, "contact": "lab@example.org", "admits_organic": False, "payment": 2, **CODES}
# With no feedback, the slow search for blind guessers has nothing to do.
QUICK = READY | {"trials": 4, "options": {"feedback": False}}
SHARES = {
    "name": "share",
    "arms": [{"name": "control"}, {"name": "rare", "change": {"trials.share_of_fakes": 20}}],
}


def check(study):
    return [f"{finding.level}: {finding.text}" for finding in run_checklist(study, find_pool(study))]


def assert_only(study, *starts_and_words):
    findings = check(study)
    assert len(findings) == 1 and all(words in findings[0] for words in starts_and_words), findings


@pytest.mark.parametrize("preset", PRESETS)
def test_a_finished_preset_has_nothing_to_report(preset):
    stimuli = make_set_for(preset, pairs=65, check=preset == "paper-single")
    codes = {"exit_sessions": {"next_week": "D"}} if preset == "follow-up" else {}
    assert check(make_study(preset, stimuli, **READY, **codes)) == []


@pytest.mark.parametrize(
    ("values", "level", "words"),
    [
        ({"contact": ""}, "missing", "no contact address"),
        ({"exit_finished": ""}, "missing", "no completion code"),
        ({"exit_declined": ""}, "warning", "no code for people who decline"),
        ({"exit_declined": "A"}, "warning", "the same code"),
        ({"recruiter": "sona", "exit_finished": "https://example.org/"}, "missing", "no place for the id"),
        ({"admits_organic": True}, "warning", "also admits anyone"),
        ({"consent": "A quarter of the clips are fake."}, "warning", "the share of fakes is 50%"),
    ],
)
def test_each_fault_is_named(clips, values, level, words):
    assert_only(make_study(**QUICK | values), level, words)


def test_a_factor_for_people_who_cannot_join_is_named(clips):
    findings = check(make_study(**QUICK | {"recruiter": "", "admits_organic": True}))
    assert 'The factor "emotion" is only for recruited people' in findings[0]


@pytest.mark.parametrize(
    ("wording", "percents"),
    [
        ("**Half** of the videos are DeepFakes.", [50]),
        ("About 30 percent of what you see\nwill be fake.", [30]),
        ("75% of them are real, so a quarter are not real.", [25, 25]),
        ("One in five clips is a deepfake. 10 of the 20 videos have been manipulated.", [20, 50]),
        ("One photograph in four is fake, and 3 recordings out of 10 are synthetic.", [25, 30]),
        ("Two-thirds are not deepfakes.", [pytest.approx(33.3, abs=0.1)]),
        ("Choose 100% confidence this is a deepfake.", []),
        ("The top 10% get a bonus. Some videos are fake. It takes half an hour.", []),
        ("0 of 0 are fake", []),
    ],
)
def test_claims_about_the_share_are_read(wording, percents):
    assert [claim.fake_percent for claim in find_claims(wording)] == percents


def test_wording_is_held_against_the_arms_that_read_it(clips):
    study = make_study(**QUICK)
    page = {"name": "told", "kind": "page", "text": "Half of the videos are deepfakes."}
    study = save_study({"factors": [*study.factors, SHARES], "steps": [*study.steps, page]}, study)
    assert_only(study, "for some who read it, the share of fakes is 20%")
    assert check(save_study({"steps": [*study.steps[:-1], page | {"arms": ["share=control"]}]}, study)) == []


@pytest.mark.parametrize(
    ("fakes", "reals", "options", "words"),
    [
        (5, 5, {}, "never looks can beat chance"),
        (5, 5, {"feedback": False}, ""),
        (3, 12, {"feedback": False}, "A share of 50% fakes cannot be met"),
        (9, 9, {}, ""),
    ],
)
def test_a_small_set_is_warned_of(fakes, reals, options, words):
    study = make_study(
        "paper-single", make_set(pairs=0, reals=reals, fakes=fakes), trials=10, options=options, **READY
    )
    findings = check(study)
    assert any(words in finding for finding in findings) if words else findings == []


def test_stimuli_left_out_are_listed_with_the_reason(clips):
    Stimulus.objects.filter(name="swap3").update(status="failed")
    assert_only(make_study(**QUICK), "could not be rendered: swap3")


@pytest.mark.parametrize(
    ("fields", "words"), [({"is_simulated": True}, "is simulated"), ({"trained_on": ["swap2"]}, "(swap2)")]
)
def test_a_doubtful_model_is_warned_of(clips, fields, words):
    DetectionModel.objects.update(**fields)
    assert_only(make_study(**QUICK), words)


def test_an_open_public_study_with_the_same_files_is_warned_of(clips):
    public = make_study(stimulus_set=make_set("other", pairs=2), slug="public")
    study = make_study(stimulus_set=clips, **QUICK)
    assert check(study) == []
    Stimulus.objects.filter(name="swap1").update(source_sha256="f" * 64)
    assert_only(study, '"public" is open to anyone and shows 1 of the same stimuli')
    save_study({"admits_organic": False}, public)
    assert check(study) == []
