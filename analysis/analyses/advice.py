"""What people did with advice: how often they updated, how far, and whether they followed it when wrong."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.analyses.conditions import ERRORS
from analysis.analyses.evidence import Cohorts, Evidence, having
from analysis.analyses.layouts import REGRESSION_CAPTION, lay_out_terms
from analysis.analyses.outputs import Chart, Finding, Outputs, Table, attempt, stack
from analysis.figures.gains import draw_gains
from analysis.statistics.conditions import Treatment, as_shares, compare_levels, estimate_mean, estimate_means
from analysis.statistics.regressions import estimate_treatments, split_by_label
from analysis.wording import say_estimate, say_share
from stimuli.scoring import score_accuracy

MODEL_STATES = {1: "right", 0: "undecided", -1: "wrong"}
CAPTION = (
    "An answer crosses over when it goes from correct to not correct, or back. The gain is the change in the "
    f"share correct. {ERRORS}"
)
RELIANCE_CAPTION = (
    "Final verdicts, by whether the model was right about the stimulus. Agreeing with it means being correct "
    "where it was right, and on the wrong side where it was wrong. Trials with no advice show how often "
    f"people agree with it anyway; differences from them are in percentage points. {ERRORS}"
)
WEIGHT_CAPTION = (
    "The weight of advice is how far the slider moved toward the percentage shown, as a share of the way "
    "there, kept between 0 and 1. It is undefined where the two were equal. Switching is going over to the "
    f"advice’s side, on trials where the first verdict was on the other. {ERRORS}"
)
ARM_OUTCOMES = {
    "changed": "changing the answer",
    "accuracy_gain": "the gain in accuracy score",
    "final_score": "accuracy after updating",
}


def analyse(evidence: Evidence) -> Outputs:
    cohorts = {name: _score_advice(rows) for name, rows in evidence.tasks.items()}
    if updated := having(cohorts, "updated_correct"):
        yield from _describe_updating(updated)
        if advised := having(updated, "model_state"):
            yield from _split_by_model(evidence, advised)
            yield from attempt("Weight of advice", _weigh(advised))
        yield from attempt("Effects of arms on updating", _compare_arms(evidence, updated))
    if advised := {name: rows for name, rows in cohorts.items() if rows["model_state"].notna().any()}:
        yield from attempt("Reliance on the model", _measure_reliance(advised))


def _score_advice(rows: pd.DataFrame) -> pd.DataFrame:
    shown = rows.reindex(columns=["model_says_fake", "model_side", "fake_side"])
    percent = rows["model_fake_percent"].fillna(100 * shown["model_says_fake"].astype(float))
    sides = shown[["model_side", "fake_side"]].astype(object).dropna()
    advice = score_accuracy(percent, rows["is_fake"]).fillna(
        (sides["model_side"] == sides["fake_side"]).astype(float)
    )
    state, is_slider = np.sign(advice - 0.5), rows["verdict_kind"] == "slider"
    first, final = np.sign(rows["vote"] - 0.5), np.sign(rows["final_accuracy"] - 0.5)
    moved, distance = (
        rows["updated_fake_percent"] - rows["fake_percent"],
        rows["model_fake_percent"] - rows["fake_percent"],
    )
    final_score = rows["final_accuracy"].where(is_slider, rows["final_correct"])
    return rows.assign(
        changed=(rows["final_accuracy"] != rows["vote"]).astype(float),
        gain=rows["final_correct"] - rows["correct"],
        final_score=final_score,
        accuracy_gain=final_score - rows["accuracy"],
        model_state=state,
        final_side=final,
        weight=(moved / distance.where(is_slider & (distance != 0))).clip(0, 1),
        switched=(final == state).astype(float).where(first * state == -1),
    )


def _describe_updating(cohorts: Cohorts) -> Outputs:
    summary = stack("cohort", cohorts, _describe_updates)
    for row in summary.itertuples():
        when = (
            "after seeing the advice"
            if cohorts[row.cohort]["model_state"].notna().all()
            else "when asked again"
        )
        yield Finding(
            f"People changed {say_share(row.share_changed)} of answers {when}, taking their share correct "
            f"from {say_share(row.share_correct_before)} to {say_share(row.share_correct_after)}.",
            row.cohort,
            is_headline=True,
        )
    yield Table("updating", "How often people updated", summary, CAPTION)


def _describe_updates(rows: pd.DataFrame) -> dict[str, Any]:
    gain = estimate_mean(rows, "gain")
    return {
        "trials": len(rows),
        "share_changed": rows["changed"].mean(),
        "share_crossed_50": rows["gain"].abs().mean(),
        "share_correct_before": rows["correct"].mean(),
        "share_correct_after": rows["final_correct"].mean(),
        "share_gain": gain["estimate"],
        "share_low": gain["low"],
        "share_high": gain["high"],
        "p": gain["p"],
    }


def _split_states(rows: pd.DataFrame) -> Cohorts:
    states = {state: rows[rows["model_state"] == sign] for sign, state in MODEL_STATES.items()}
    return {state: part for state, part in states.items() if len(part)}


def _split_by_model(evidence: Evidence, cohorts: Cohorts) -> Outputs:
    states = {name: _split_states(rows) for name, rows in cohorts.items()}
    yield Chart(
        "figure_2c_updating",
        "The gain from updating",
        f"Each dot is one {evidence.noun.one}’s change in share correct, by whether the advice shown was "
        "right. Black bars are the means over trials.",
        {name: partial(draw_gains, states=found) for name, found in states.items()},
    )
    rows = stack("cohort", states, lambda found: stack("model_was", found, _describe_updates))
    yield Table("updating_by_model", "Updating, by whether the model was right", rows, CAPTION)


def _weigh(cohorts: Cohorts) -> Outputs:
    def measure(rows: pd.DataFrame) -> dict[str, Any]:
        weight, switched = estimate_mean(rows, "weight"), estimate_mean(rows, "switched")
        return {
            "trials": len(rows),
            "weight_of_advice": weight["estimate"],
            **dict(zip(["low", "high"], np.clip([weight["low"], weight["high"]], 0, 1), strict=True)),
            "disagreements": rows["switched"].count(),
            "share_switched": switched["estimate"],
            "share_low": np.clip(switched["low"], 0, 1),
            "share_high": np.clip(switched["high"], 0, 1),
        }

    table = stack(
        "cohort", cohorts, lambda rows: stack("model_was", {"any": rows} | _split_states(rows), measure)
    )
    for row in table[table["model_was"] == "any"].dropna(subset="weight_of_advice").itertuples():
        text = f"The mean weight of advice was {say_estimate(row.weight_of_advice, row.low, row.high, 2)}."
        yield Finding(text, row.cohort, is_headline=True)
    yield Table("weight_of_advice", "Weight of advice", table, WEIGHT_CAPTION, digits=2)


def _measure_reliance(cohorts: Cohorts) -> Outputs:
    table = stack("cohort", cohorts, _compare_timings)
    yield Table(
        "reliance", "Agreement with the model when it was right and wrong", table, RELIANCE_CAPTION, digits=1
    )


def _compare_timings(rows: pd.DataFrame) -> pd.DataFrame:
    """On a trial with no advice, the model's state is that of the advice that it would have given."""
    was_shown = rows["model_state"].notna()
    usual = np.where(rows["updated_correct"].notna(), "after", "before")
    timing = (
        rows["advice"].astype("str")
        if "advice" in rows
        else pd.Series(usual, rows.index).where(was_shown, "none")
    )
    timing = timing.where(was_shown | (timing == "none"), "aid only")
    state = rows["model_state"].fillna(np.sign(rows["model_accuracy"] - 0.5))
    rows = rows.assign(advice=timing, model_state=state, agreed=rows["final_side"] == state)
    treatment = Treatment("advice", ["none", "before", "after", "aid only"])

    def compare(part: pd.DataFrame) -> pd.DataFrame:
        table = as_shares(
            compare_levels(estimate_means(part, "agreed", ["advice"]), treatment), "share_agreed"
        )
        correct = part.groupby("advice")["final_correct"].mean().rename(index=treatment.say)
        return table.assign(share_correct=table["condition"].map(correct))

    return stack("model_was", _split_states(rows[state != 0]), compare)


def _compare_arms(evidence: Evidence, cohorts: Cohorts) -> Outputs:
    def estimate_outcomes(arms: list[Treatment], rows: pd.DataFrame) -> pd.DataFrame:
        outcomes = {label: outcome for outcome, label in ARM_OUTCOMES.items()}
        return stack("outcome", outcomes, lambda outcome: estimate_treatments(rows, outcome, arms))

    def estimate_cohort(rows: pd.DataFrame) -> pd.DataFrame:
        return stack("videos", split_by_label(rows), partial(estimate_outcomes, evidence.list_arms(rows)))

    if cohorts := {name: rows for name, rows in cohorts.items() if evidence.list_arms(rows)}:
        rows = stack("cohort", cohorts, estimate_cohort)
        yield Table("updating_by_arm", "Effects of arms on updating", rows, REGRESSION_CAPTION, lay_out_terms)
