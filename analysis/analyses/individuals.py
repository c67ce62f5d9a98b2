"""How well people did one by one, and how many beat the model on the renditions they saw."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.blocks import Absent, Blocks, Chart, Finding, Table, stack
from analysis.evidence import MANY_TRIALS, Cohorts, Evidence
from analysis.figures.performance import draw_performance
from analysis.statistics.effects import estimate_mean
from analysis.wording import say_count, say_share

CAPTION = (
    "An answer is correct if it puts more than 50% on the truth. Its accuracy score is the probability that "
    "it puts on the truth. A person’s score is their share correct. The interval is clustered on participant."
)
MODEL_CAPTION = (
    "On the trials that the model has a prediction for. A person beats it if their share correct is strictly "
    "above its share on the same renditions. The last column compares mean accuracy scores, as the paper’s "
    "second experiment does."
)


def analyse(evidence: Evidence) -> Blocks:
    populations = evidence.populations | _find_brief_visitors(evidence)
    people = stack("cohort", populations, describe_people)
    versus = stack("cohort", populations, partial(compare_with_model, published=evidence.model_accuracy))
    has_model = versus["share_model_correct"].notna().any()
    for _, row in people[people["cohort"].isin(evidence.cohorts)].merge(versus, on="cohort").iterrows():
        yield Finding(_say(row), row["cohort"], is_headline=True)
    yield Chart(
        "figure_2a_performance",
        "People, crowds and the model",
        "Each person’s share correct, and the crowd mean’s across 1,000 random halves of the answers. White "
        "dots are means and black bars interquartile ranges. A dashed line is the model on the same videos.",
        {"": partial(draw_performance, evidence=evidence)},
        columns=1 if len(evidence.crowds) > 1 else 2,
    )
    yield Table("individuals", "Accuracy of individuals", people, CAPTION)
    if has_model:
        yield Table("individuals_against_model", "People who beat the model", versus, MODEL_CAPTION)
    else:
        yield Absent("Comparison with the model", "The data hold no model’s predictions for these videos.")
    if len(evidence.models) > 1:
        rows = stack("model", {name: name for name in evidence.models}, partial(_compare_cohorts, evidence))
        yield Table("individuals_against_each_model", "People against each model", rows, MODEL_CAPTION)


def _compare_cohorts(evidence: Evidence, model: str) -> pd.DataFrame:
    return stack(
        "cohort", evidence.cohorts, lambda rows: compare_with_model(evidence.score_model(rows, model))
    )


def _find_brief_visitors(evidence: Evidence) -> Cohorts:
    return {
        f"{cohort}, under {MANY_TRIALS} trials": rows.drop(stayed.index)
        for cohort, rows in evidence.cohorts.items()
        if (stayed := evidence.populations.get(f"{cohort}, {MANY_TRIALS}+ trials")) is not None
    }


def describe_people(rows: pd.DataFrame) -> dict[str, Any]:
    correct = estimate_mean(rows, "correct")
    return {
        "participants": rows["participant"].nunique(),
        "trials": len(rows),
        "share_correct": correct["estimate"],
        "share_low": np.clip(correct["low"], 0, 1),
        "share_high": np.clip(correct["high"], 0, 1),
        "share_correct_per_person": rows.groupby("participant")["correct"].mean().mean(),
        "mean_accuracy": rows["accuracy"].mean(),
    }


def compare_with_model(rows: pd.DataFrame, published: float | None = None) -> dict[str, Any]:
    if published is not None:
        rows = rows.assign(model_correct=published, model_accuracy=np.nan)
    rows = rows.dropna(subset="model_correct")
    means = (
        rows.groupby("participant")[["correct", "model_correct", "accuracy", "model_accuracy"]]
        .mean()
        .round(9)
    )
    beats, scored = means["correct"] > means["model_correct"], means.dropna()
    return {
        "trials_compared": len(rows),
        "share_people_correct": rows["correct"].mean(),
        "share_model_correct": rows["model_correct"].mean(),
        "compared": len(means),
        "beat_model": beats.sum(),
        "share_beat_model": beats.mean(),
        "share_beat_on_accuracy": (scored["accuracy"] > scored["model_accuracy"]).mean(),
    }


def _say(row: pd.Series) -> str:
    text = f"People were correct on {say_share(row['share_correct'])} of trials"
    if pd.isna(row["share_model_correct"]):
        return f"{text}."
    model, beat = say_share(row["share_model_correct"]), say_share(row["share_beat_model"])
    if row["trials_compared"] < row["trials"]:
        scored = say_count(row["trials_compared"], "trial")
        text += f". On the {scored} with a prediction, it was {say_share(row['share_people_correct'])}"
    return f"{text}, against the model’s {model}; {beat} of them beat it."
