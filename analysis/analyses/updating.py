"""What people did after seeing the model's prediction, and whether it helped."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.blocks import Blocks, Chart, Finding, Table, attempt, stack
from analysis.dataset.scores import score_accuracy, score_correct
from analysis.evidence import Cohorts, Evidence
from analysis.figures.updating import draw_updating
from analysis.regression.least_squares import NotEstimable
from analysis.regression_tables import REGRESSION_CAPTION, lay_out_terms
from analysis.statistics.effects import estimate_mean, estimate_treatments, find_factors, split_by_label
from analysis.wording import say_share

MODEL_STATES = {1: "right", 0: "undecided", -1: "wrong"}
CAPTION = (
    "An answer crosses 50 when it goes from correct to not correct, or back. The gain is the change in the "
    "share correct, with an interval clustered on participant."
)
ARM_OUTCOMES = {
    "changed": "changing the answer",
    "accuracy_gain": "the gain in accuracy score",
    "updated_accuracy": "accuracy after updating",
}


def analyse(evidence: Evidence) -> Blocks:
    updated = evidence.having(
        "updated_accuracy", "Nobody in the sample could update after seeing a prediction."
    )
    cohorts = {name: score_updates(rows) for name, rows in updated.items()}
    summary = stack("cohort", cohorts, describe_updates)
    for row in summary.itertuples():
        yield Finding(
            f"People changed {say_share(row.share_changed)} of answers after "
            f"seeing the prediction, taking their share correct from {say_share(row.share_correct_before)} "
            f"to {say_share(row.share_correct_after)}.",
            row.cohort,
            is_headline=True,
        )
    yield Table("updating", "How often people updated", summary, CAPTION)
    yield from attempt("Gain by whether the model was right", _split_by_model(cohorts))
    yield from attempt("Effects of arms on updating", _compare_arms(cohorts))


def score_updates(rows: pd.DataFrame) -> pd.DataFrame:
    shown = score_accuracy(rows["model_fake_percent"], rows["is_fake"])
    updated_correct = score_correct(rows["updated_accuracy"])
    return rows.assign(
        changed=(rows["updated_fake_percent"] != rows["fake_percent"]).astype(float),
        updated_correct=updated_correct,
        gain=updated_correct - rows["correct"],
        accuracy_gain=rows["updated_accuracy"] - rows["accuracy"],
        model_state=np.sign(shown - 0.5),
    )


def describe_updates(rows: pd.DataFrame) -> dict[str, Any]:
    gain = estimate_mean(rows, "gain")
    return {
        "trials": len(rows),
        "share_changed": rows["changed"].mean(),
        "share_crossed_50": rows["gain"].abs().mean(),
        "share_correct_before": rows["correct"].mean(),
        "share_correct_after": rows["updated_correct"].mean(),
        "share_gain": gain["estimate"],
        "share_low": gain["low"],
        "share_high": gain["high"],
        "p": gain["p"],
    }


def _split_states(rows: pd.DataFrame) -> Cohorts:
    states = {state: rows[rows["model_state"] == sign] for sign, state in MODEL_STATES.items()}
    return {state: part for state, part in states.items() if len(part)}


def _split_by_model(cohorts: Cohorts) -> Blocks:
    states = {name: found for name, rows in cohorts.items() if (found := _split_states(rows))}
    if not states:
        raise NotEstimable("The data do not say what prediction was shown.")
    yield Chart(
        "figure_2c_updating",
        "The gain from updating",
        "Each dot is one video’s change in share correct, among the trials in which the prediction shown was "
        "right, exactly 50, or wrong. Black bars are the means over trials.",
        {name: partial(draw_updating, states=found) for name, found in states.items()},
    )
    rows = stack("cohort", states, lambda found: stack("model_was", found, describe_updates))
    yield Table("updating_by_model", "Updating, by whether the model was right", rows, CAPTION)


def _compare_arms(cohorts: Cohorts) -> Blocks:
    if not (cohorts := {name: rows for name, rows in cohorts.items() if find_factors(rows)}):
        raise NotEstimable("Nobody who could update was given an arm.")
    rows = stack("cohort", cohorts, lambda rows: stack("videos", split_by_label(rows), _estimate_arms))
    yield Table("updating_by_arm", "Effects of arms on updating", rows, REGRESSION_CAPTION, lay_out_terms)


def _estimate_arms(rows: pd.DataFrame) -> pd.DataFrame:
    outcomes = {label: outcome for outcome, label in ARM_OUTCOMES.items()}
    return stack("outcome", outcomes, lambda outcome: estimate_treatments(rows, outcome, find_factors(rows)))
