"""`power` foresees how often a study finds an effect."""

import shlex

import numpy as np
import pandas as pd
import pytest
from django.core.management import CommandError

from analysis.dataset.reading import Dataset, read_trials_file
from analysis.dataset.sample import Choices, draw_sample
from analysis.management.sources import read_source
from analysis.power import curve, planning
from analysis.power.contrast import Wishes, find_contrast, list_contrasts
from analysis.power.pilot import measure_pilot
from analysis.power.planning import list_detectable_effects, plan_study
from analysis.power.simulation import simulate_trials
from analysis.regression.estimator import regress
from analysis.statistics.plans import fit_plan
from experiments.drafts.lifecycle import prepare_rehearsal
from experiments.drafts.protocols import load_design
from experiments.protocol.steps import PlannedAnalysis
from experiments.simulation.effects import parse_effect
from tests.analysis.helpers import run, run_regress
from tests.support.studies import make_design, make_set, make_set_for, make_study

pytestmark = pytest.mark.django_db
FRESH_STUDIES = 100


@pytest.fixture
def study():
    stimulus_set = make_set(pairs=0, reals=25, fakes=25)
    return make_study(stimulus_set=stimulus_set, trials=20, options={"update.is_shown": False}, draft=True)


def limit_pool(monkeypatch, size):
    monkeypatch.setattr(curve, "SMALLEST_POOL", size)
    monkeypatch.setattr(curve, "LARGEST_POOL", size)


def rehearse(study):
    return load_design(prepare_rehearsal(study))


def draft_preset(preset):
    return rehearse(make_study(preset, make_set_for(preset, pairs=55), draft=True))


def test_power_rests_on_people_as_varied_as_the_papers(study):
    trials = simulate_trials(rehearse(study), "recruited", 1200, [], seed=0)
    trials = trials[trials["role"] == "trial"]
    for rows, anger_se, residual_se in [
        (trials, 0.014, 0.340),
        (trials[trials["is_fake"] == 0], 0.024, 0.329),
    ]:
        fit = regress(rows, "accuracy ~ transform + arm_emotion | stimulus")
        assert fit.terms["se"].iloc[-1] * np.sqrt(1200 / 229) == pytest.approx(anger_se, rel=0.1)
        assert rows["accuracy"].std() * np.sqrt(1 - fit.r_squared) == pytest.approx(residual_se, rel=0.1)


def test_the_command_draws_and_checks_its_curve_and_names_a_test_that_runs(study, tmp_path, monkeypatch):
    limit_pool(monkeypatch, 1200)
    monkeypatch.setattr(planning, "STUDIES", 50)
    said, notes = run("power", study.slug, "--effect", "anger:real=-0.16", "--out", tmp_path)
    assert "80% power" in said or "81% power" in said
    table = pd.read_csv(tmp_path / "power.csv").dropna()
    assert list(table["share_detected"][1:]) == pytest.approx(list(table["power"][1:]), abs=0.17)
    assert (tmp_path / "power.png").read_bytes().startswith(b"\x89PNG")
    assert not study.participants.exists()

    run("simulate", study.slug, "--participants", 20)
    [command] = [line.partition("detectfakes regress")[2] for line in notes.splitlines() if "regress" in line]
    assert list(run_regress(*shlex.split(command))["terms"]) == ["arm_emotion[T.anger]"]


@pytest.mark.parametrize(
    ("preset", "effect", "formula", "comparison"),
    [
        ("paper-single", "inversion=-0.1", "accuracy | stimulus", "inversion with none"),
        ("paper-pairs", "happiness=0.1", "accuracy | stimulus", "happiness with control_happiness"),
        ("verdict-confidence", "incentive=0.1", "accuracy | stimulus", "incentive with control"),
        ("advice", "after=0.1", "final_accuracy | stimulus", "after with control"),
        (
            "training",
            "feedback:posttest=0.1",
            "accuracy | stimulus",
            "feedback with control on the change from pretest to posttest",
        ),
        ("follow-up", "retest=0.1", "accuracy | stimulus", "retest with pretest"),
        ("faces", "display_s.1=-0.1", "accuracy | stimulus", "display_s 1 with 0"),
        ("speech", "pair=0.1", "accuracy", "pair with single"),
        ("modalities", "high:real=-0.1", "accuracy | stimulus", "high with low, on real stimuli"),
    ],
)
def test_each_preset_is_tested_by_its_own_comparison(monkeypatch, preset, effect, formula, comparison):
    limit_pool(monkeypatch, 120)
    plan = plan_study(draft_preset(preset), effect)
    contrast = plan.curve.contrast
    assert contrast.outcome + " | stimulus" * contrast.absorbs_stimuli == formula
    assert f"comparing {comparison} at" in plan.summary
    assert plan.curve.predict(plan.needed) >= 0.8 and 30 <= plan.needed < 2000


def test_a_first_block_that_differs_between_arms_is_no_pretest():
    study = make_design("""
        factors: [{name: aid, arms: [{name: control}, {name: told, change: {first.feedback: true}}]}]
        steps:
          - {name: first, kind: block, count: 4, feedback: false}
          - {name: second, kind: block, count: 4, transforms: {none: 1, inversion: 1}}
    """)
    design = rehearse(study)
    effect = parse_effect("told:second=0.1", design)
    assert find_contrast(design, effect).describe() == "told with control in second"
    assert find_contrast(design, effect, Wishes(baseline="first")).baseline == "first"
    assert [each.describe() for each in list_contrasts(design)] == [
        "inversion with none in second",
        "told with control",
    ]


def test_the_smallest_detectable_effect_needs_the_same_number_back(monkeypatch):
    limit_pool(monkeypatch, 400)
    design = draft_preset("follow-up")
    table = list_detectable_effects(design, 300)
    assert [text.split()[-1] for text in table["comparison"]] == ["training", "posttest", "retest"]
    plan = plan_study(design, f"feedback:posttest={table['effect'][1]:.4f}")
    assert plan.needed == pytest.approx(300, rel=0.12)


def test_power_allows_for_the_fixed_effects_of_a_large_set(study):
    design = rehearse(study)
    contrast = find_contrast(design, parse_effect("anger=0.3", design))
    rows = pd.DataFrame({"participant": np.arange(48_000) // 10, "stimulus": np.arange(48_000) % 2000})
    assert curve.Curve(contrast, 0.3, 4800, rows, error=0.005).find_needed(0.8) > 2000 / 10


def test_power_refuses_what_it_cannot_answer(study, tmp_path, monkeypatch):
    limit_pool(monkeypatch, 100)
    for arguments, message in {
        "joy=0.1": "does not fit this study",
        "control=0.1": "what the others are compared with",
        "anger=0.1 --power 80": "such as 0.8",
        "anger=0": "needs over 1,000,000",
        "anger=0.1 --against joy": "can be compared with control",
        "anger=0.1 --baseline first": "A baseline is another block",
    }.items():
        with pytest.raises(CommandError, match=message):
            run("power", study.slug, "--effect", *arguments.split(), "--out", tmp_path)


def make_population(people, each, rng, effect=0.0):
    """A pre-test and a post-test by people unlike the simulated ones: they differ in how much they change."""
    person = np.repeat(np.arange(people), 2 * each)
    stimulus = rng.permuted(np.tile(np.arange(110), (people, 1)), axis=1)[:, : 2 * each].ravel()
    is_later, is_fake = np.tile(np.arange(2 * each) >= each, people), stimulus % 2
    accuracy = 0.5 + rng.normal(0, 0.08, people)[person] + rng.normal(0, 0.05, 110)[stimulus]
    accuracy += rng.normal(0, 0.1, people)[person] * (is_later - 0.5) + rng.normal(0, 0.12, len(person))
    accuracy = (accuracy + effect * is_later * (person % 2)).clip(0, 1)
    columns = {"participant": person, "stimulus": stimulus, "is_fake": is_fake}
    columns |= {"block": np.where(is_later, "posttest", "pretest")}
    columns |= {"arm_training": np.where(person % 2, "feedback", "control")}
    return pd.DataFrame(columns | {"fake_percent": (100 * np.where(is_fake, accuracy, 1 - accuracy)).round()})


def test_a_pilots_variances_give_the_power_of_its_own_population(save, monkeypatch):
    limit_pool(monkeypatch, 1200)
    design, rng = draft_preset("training"), np.random.default_rng(0)
    # With fewer trials than the study will have, and no arms.
    pilot = read_trials_file(save(make_population(600, 6, rng).drop(columns="arm_training"))).trials
    plan = plan_study(design, "feedback:posttest=0.05", pilot=pilot)
    assert plan.spread.people["Intercept"] == pytest.approx(0.08, abs=0.008)
    assert plan.spread.people["condition"] == pytest.approx(0.1, abs=0.012)
    assert plan.spread.trials == pytest.approx(0.12, abs=0.005)
    contrast, detected = plan.curve.contrast, []
    for _ in range(200):
        rows = make_population(plan.needed, 10, rng, effect=0.05)
        rows["accuracy"] = rows["fake_percent"].where(rows["is_fake"] == 1, 100 - rows["fake_percent"]) / 100
        detected.append(regress(rows, contrast.formula).terms["p"][contrast.term] < 0.05)
    assert np.mean(detected) == pytest.approx(0.8, abs=0.08)


def test_a_pilot_may_be_a_study_but_not_a_handful_of_people(study, tmp_path, monkeypatch):
    limit_pool(monkeypatch, 100)
    monkeypatch.setattr(planning, "STUDIES", 1)
    run("simulate", study.slug, "--participants", 6)
    design = rehearse(study)
    contrast = find_contrast(design, parse_effect("inversion=-0.1", design))
    with pytest.raises(CommandError, match="at least 10 people"):
        run("power", study.slug, "--effect", "inversion=-0.1", "--pilot", study.slug, "--out", tmp_path)
    run("simulate", study.slug, "--participants", 20)
    spread = measure_pilot(draw_sample(read_source(study.slug), Choices()).select(), contrast)
    assert "SIMULATED people" in (said := " ".join(spread.describe(contrast))) and "rough" in said


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "effect", "outcome", "planned"),
    [
        ("paper-single", "anger:real=-0.16", "", "anger"),
        ("advice", "after=0.08", "", ""),
        ("advice", "after=0.11", "final_correct", "final_accuracy"),
        ("speech", "pair=0.1", "", "layout"),
        ("faces", "display_s.5=0.1", "", "display_time"),
        ("training", "feedback:posttest=0.2", "", "training"),
    ],
)
def test_fresh_studies_of_the_advised_size_have_the_promised_power(
    monkeypatch, preset, effect, outcome, planned
):
    """By the test that `power` names, and by the preset's planned analysis."""
    limit_pool(monkeypatch, 1200)
    design = draft_preset(preset)
    plan = plan_study(design, effect, wishes=Wishes(outcome, against="1" if preset == "faces" else ""))
    contrast, planted, is_final = plan.curve.contrast, parse_effect(effect, design), preset == "advice"

    def simulate(people, planted, seed):
        return Dataset("", simulate_trials(design, "recruited", people, [planted], seed, is_final))

    if preset in ("advice", "speech"):
        # Simulated people gain from advice or a pair by themselves, so only the rest is planted.
        rows = draw_sample(simulate(3600, planted, 2), Choices(where=contrast.where)).select()
        excess = regress(rows, contrast.formula).terms["estimate"][contrast.term] - planted.size
        planted = planted._replace(size=planted.size - excess)
    dataset = simulate(plan.needed * FRESH_STUDIES, planted, 1)
    own = PlannedAnalysis(name="own", formula=contrast.formula, where=contrast.where)
    tests = [own, *(each for each in design.analyses if each.name == planned)]
    assert len(tests) == 1 + bool(planned)
    for test in tests:
        rows = draw_sample(dataset, Choices(where=test.where)).select()
        studies = rows.groupby(rows["participant"].astype(int) // plan.needed)
        found = [fit_plan(test, part).terms["p"][contrast.term] < 0.05 for _, part in studies]
        # Three standard errors. A planned logit may do better, as when the effect nears the ceiling.
        shortfall = (plan.curve.predict(plan.needed) - np.mean(found)) / (1.2 / FRESH_STUDIES**0.5)
        assert shortfall < 1 and (shortfall > -1 or test != own)


def test_a_study_with_nothing_to_compare_is_compared_with_chance(tmp_path, monkeypatch):
    limit_pool(monkeypatch, 1200)
    monkeypatch.setattr(planning, "STUDIES", 20)
    design = draft_preset("survey")
    [block] = design.blocks
    said, notes = run("power", "study", "--effect", f"{block.name}=0.04", "--out", tmp_path)
    assert f"comparing {block.name} with chance" in said

    # Fresh people who are right 54% of the time, tested as the command says.
    needed, truth = int(said.split()[0]), [parse_effect(f"{block.name}=-0.12", design)]
    fresh = simulate_trials(design, "recruited", 2400, truth, seed=7)
    rows = draw_sample(Dataset("", fresh), Choices()).select()
    assert "'accuracy ~ 1'" in notes
    found = regress(rows, "accuracy ~ 1").terms.iloc[0]
    assert found["estimate"] == pytest.approx(0.54, abs=0.02)
    assert 0.04 / (found["se"] * np.sqrt(2400 / needed)) == pytest.approx(2.8, rel=0.08)
