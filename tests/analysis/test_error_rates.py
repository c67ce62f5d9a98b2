"""The report's intervals cover the truth as often as they claim, on simulated people and stimuli."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, ndtr

from analysis.dataset.rehearsal import read_rehearsal
from analysis.regression.fitting import fit_formula
from analysis.regression.formula import parse_formula
from analysis.rehearsal import rehearse
from analysis.statistics.conditions import Treatment, compare_changes, compare_levels, estimate_means
from analysis.statistics.detection import compare_aucs, fit_detection
from analysis.statistics.plans import fit_plan, list_plans, select_planned
from analysis.statistics.points import express_in_points
from analysis.statistics.reliability import correlate_with_rest, measure_reliability
from analysis.statistics.voting import score_crowd_sizes
from tests.support.studies import make_set_for, make_study

ARMS = Treatment("arm", ["control", "treated"])


def simulate_verdicts(rng, people=40, stimuli=24, gain=0.0, block_sd=0.0, stimulus_block_sd=0.0):
    """d′ is 1 in the control arm and the criterion 0.2. People differ in both, and so do stimuli."""
    person, stimulus = np.divmod(np.arange(people * stimuli), stimuli)
    is_treated, is_fake = person % 2, stimulus % 2
    is_after = rng.permuted(stimulus.reshape(people, stimuli) < stimuli / 2, axis=1).ravel()
    sensitivity = 1 + gain * is_treated + rng.normal(0, 0.3, people)[person]
    sensitivity += rng.normal(0, block_sd, people)[person] * is_after
    lean = rng.normal(0, 0.4, stimuli)[stimulus] - rng.normal(0.2, 0.6, people)[person]
    if stimulus_block_sd:
        lean += rng.normal(0, stimulus_block_sd, (stimuli, 2))[stimulus, is_after.astype(int)]
    says_fake = (rng.random(len(person)) < ndtr(sensitivity * (is_fake - 0.5) + lean)).astype(float)
    return pd.DataFrame(
        {
            "participant": person,
            "stimulus": stimulus,
            "arm": np.array(ARMS.levels)[is_treated],
            "block": np.where(is_after, "after", "before"),
            "is_pair": 0,
            "is_fake": is_fake,
            "says_fake": says_fake,
            "correct": (says_fake == is_fake).astype(float),
        }
    )


def share_covering(rows, truth, prefix=""):
    rows = pd.DataFrame(rows)
    return ((rows[f"{prefix}low"] < truth) & (truth < rows[f"{prefix}high"])).mean()


def test_a_true_d_prime_of_1_is_found_though_criteria_vary():
    measures = fit_detection(simulate_verdicts(np.random.default_rng(0), 150, 200), ["arm"]).measures
    mean = {("control",): 0.5, ("treated",): 0.5}
    for name, truth in {"d_prime": 1, "criterion": 0.2}.items():
        found = measures[name].estimate(mean)
        assert found["low"] < truth < found["high"] and found["se"] < 0.07


@pytest.mark.slow
def test_intervals_for_sensitivity_and_bias_cover_the_truth():
    rng = np.random.default_rng(1)
    fits = [fit_detection(simulate_verdicts(rng, gain=0.4), ["arm"]).measures for _ in range(120)]
    for name, level, difference in [("d_prime", 1.4, 0.4), ("criterion", 0.2, 0)]:
        treated = [compare_levels(fit[name], ARMS).iloc[1] for fit in fits]
        assert share_covering(treated, level, "mean_") == approx(0.95, abs=0.04)
        assert share_covering(treated, difference) == approx(0.95, abs=0.04)


@pytest.mark.slow
@pytest.mark.parametrize(
    "spread", [{"people": 30, "stimuli": 60, "block_sd": 0.9}, {"people": 60, "stimulus_block_sd": 0.35}]
)
def test_those_intervals_hold_where_an_effect_differs_between_people_or_stimuli(spread):
    rng = np.random.default_rng(6)
    fits = [fit_detection(simulate_verdicts(rng, **spread), ["block"]).measures for _ in range(120)]
    for name in ("d_prime", "criterion"):
        differences = [fit[name].estimate({("after",): 1, ("before",): -1}) for fit in fits]
        assert 0.9 <= share_covering(differences, 0) <= 0.995


def draw_null_answers(rows, conditions, rng):
    """No condition does anything on average, but each does something to each person and each stimulus."""

    def vary(sd, *columns):
        groups = rows.groupby(list(columns)).ngroup().to_numpy()
        return rng.normal(0, sd, groups.max() + 1)[groups]

    ease = vary(0.3, "participant") + vary(0.45, "stimulus") + vary(0.2, "stimulus", *conditions)
    for name in conditions:
        ease += vary(0.3, "stimulus", name) + vary(0.2, "participant", name)
    answers = (rng.random(len(rows)) < ndtr(0.5 + ease)).astype(float)
    return rows.assign(correct=answers, final_correct=answers, says_fake=answers)


@pytest.mark.slow
@pytest.mark.parametrize(
    "preset", ["verdict-confidence", "advice", "training", "faces", "speech", "modalities"]
)
def test_a_presets_planned_comparisons_find_nothing_19_times_in_20_though_stimuli_differ(db, preset):
    study = make_study(preset, make_set_for(preset, pairs=0, reals=24, fakes=24), admits_organic=False)
    dataset, rng = read_rehearsal(rehearse(study, study.protocol_id, 120)), np.random.default_rng(7)
    for plan in list_plans(dataset):
        formula, rows = parse_formula(plan.formula), select_planned(dataset, plan)
        if not (conditions := [name for name in formula.predictors if name != "is_fake"]):
            continue
        rows = rows[["participant", "stimulus", "is_fake", *conditions]]
        terms = pd.concat(fit_plan(plan, draw_null_answers(rows, conditions, rng)).terms for _ in range(120))
        assert (terms["p"].drop(["Intercept", "is_fake"], errors="ignore") < 0.05).mean() <= 0.09, plan


@pytest.mark.slow
def test_intervals_for_shares_differences_and_changes_cover_the_truth():
    rng, levels, changes = np.random.default_rng(2), [], []
    truth = simulate_verdicts(rng, 1000, 2000, block_sd=0.5)["correct"].mean()
    for _ in range(300):
        rows = simulate_verdicts(rng, block_sd=0.5)
        levels.append(compare_levels(estimate_means(rows, "correct", ["arm"]), ARMS).iloc[1])
        cells = estimate_means(rows, "correct", ["arm", "block"])
        changes.append(compare_changes(cells, ARMS, "before", "after").iloc[1])
    # Taking the larger of two errors, and the smaller cell's degrees of freedom, errs on the safe side.
    for share in (
        share_covering(levels, truth, "mean_"),
        share_covering(levels, 0),
        share_covering(changes, 0),
    ):
        assert 0.93 <= share <= 0.99


def test_delongs_test_rejects_equally_good_judges_1_time_in_20():
    rng, is_fake, tests = np.random.default_rng(3), pd.Series(np.arange(50) % 2), []
    for _ in range(300):
        shared = is_fake + rng.normal(size=50)
        found = compare_aucs(*(shared + rng.normal(0, 0.7, 50) for _ in range(2)), is_fake)
        tests.append(abs(found["estimate"]) > 2.064 * found["se"])
    assert found["df"] == 24 and np.mean(tests) == approx(0.05, abs=0.03)


def test_alpha_and_its_interval_fit_items_of_known_reliability():
    rng = np.random.default_rng(4)
    scales = [pd.DataFrame(rng.normal(size=(30, 1)) + rng.normal(size=(30, 4))) for _ in range(300)]
    assert share_covering(list(map(measure_reliability, scales)), 0.8) == approx(0.95, abs=0.035)
    assert correlate_with_rest(scales[0])[0] == approx(scales[0][0].corr(scales[0][[1, 2, 3]].sum(axis=1)))


def test_a_saturated_logits_points_are_the_differences_in_the_data():
    rng = np.random.default_rng(5)
    rows = simulate_verdicts(rng)
    rows["correct"] = (rng.random(len(rows)) < expit(rows["is_fake"] * rows["arm"].eq("treated"))).astype(
        float
    )
    points = express_in_points(fit_formula(rows, "correct ~ arm * is_fake", "logit"))["estimate"]
    effects = 100 * rows.groupby(["is_fake", "arm"])["correct"].mean().unstack().diff(axis=1)["treated"]
    assert [points["arm[T.treated]"], points["arm[T.treated]:is_fake"]] == approx(
        [effects[0], effects[1] - effects[0]]
    )


def test_the_interval_of_a_whole_crowd_does_not_collapse():
    rows = pd.DataFrame({"stimulus": np.arange(90) // 9, "accuracy": np.arange(90) >= 18})
    whole = score_crowd_sizes(rows).iloc[-1]
    assert list(whole[["crowd_size", "share_correct", "share_low", "share_high"]]) == approx(
        [9, 0.8, 0.4902, 0.9433], abs=1e-4
    )
