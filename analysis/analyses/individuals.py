"""How well people did one by one, and how many beat any model on the renditions they saw."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.analyses.conditions import ERRORS
from analysis.analyses.evidence import MANY_TRIALS, Cohorts, Evidence, is_slider
from analysis.analyses.outputs import Chart, Finding, Outputs, Table, stack
from analysis.figures.performance import draw_performance
from analysis.statistics.conditions import estimate_mean
from analysis.wording import say_count, say_share

CAPTION = f"A person’s score is their share of correct first verdicts. Conditions are pooled. {ERRORS}"
MODEL_CAPTION = (
    "On the trials that the model has a prediction for. A person beats it if their share correct is strictly "
    "above its share on the same renditions."
)
CHART_CAPTION = (
    "Each person’s share correct, and the crowd’s across 1,000 random halves of the answers. White dots are "
    "means and black bars interquartile ranges."
)


def analyse(evidence: Evidence) -> Outputs:
    if not evidence.tasks:
        return
    populations = evidence.populations | _find_brief_visitors(evidence)
    people = stack("cohort", populations, describe_people)
    versus = stack("cohort", populations, partial(compare_with_model, published=evidence.model_accuracy))
    has_model = versus["share_model_correct"].notna().any()
    for _, row in people[people["cohort"].isin(evidence.tasks)].merge(versus, on="cohort").iterrows():
        yield Finding(_say(row, evidence.has_updates), row["cohort"], is_headline=True)
    yield from (Finding(note, next(iter(evidence.trials)), True) for note in evidence.first_verdict_notes)
    yield Table("individuals", "Accuracy of individuals", people, CAPTION)
    caption = MODEL_CAPTION
    if versus["share_beat_on_accuracy"].notna().any():
        caption += " “On accuracy score” compares mean accuracy scores instead."
    if has_model:
        yield Table("individuals_against_model", "People who beat the model", versus, caption)
    if len(evidence.models) > 1:
        rows = stack("model", {name: name for name in evidence.models}, partial(_compare_cohorts, evidence))
        yield Table("individuals_against_each_model", "People against each model", rows, caption)
    draw = partial(
        draw_performance,
        populations=evidence.populations,
        crowds=evidence.crowds,
        published=evidence.model_accuracy,
    )
    yield Chart(
        "figure_2a_performance",
        "People, crowds and the model" if has_model else "People and crowds",
        CHART_CAPTION + (" A dashed line is the model on the same stimuli." if has_model else ""),
        {"": draw},
        columns=1 if len(evidence.populations) > 1 else 2,
    )


def _compare_cohorts(evidence: Evidence, model: str) -> pd.DataFrame:
    return stack("cohort", evidence.tasks, lambda rows: compare_with_model(evidence.score_model(rows, model)))


def _find_brief_visitors(evidence: Evidence) -> Cohorts:
    return {
        f"{cohort}, under {MANY_TRIALS} trials": rows.drop(stayed.index)
        for cohort, rows in evidence.tasks.items()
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
        "mean_accuracy": rows["accuracy"].mean() if is_slider(rows) else np.nan,
    }


def compare_with_model(rows: pd.DataFrame, published: float | None = None) -> dict[str, Any]:
    if published is not None:
        rows = rows.assign(model_correct=published, model_accuracy=np.nan)
    rows = rows.dropna(subset="model_correct")
    if rows["verdict_kind"].eq("real_or_fake").any():
        rows = rows.assign(model_accuracy=np.nan)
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


def _say(row: pd.Series, has_updates: bool) -> str:
    subject = "First verdicts" if has_updates else "People"
    text = f"{subject} were correct on {say_share(row['share_correct'])} of trials"
    if pd.isna(row["share_model_correct"]):
        return f"{text}."
    model, beat = say_share(row["share_model_correct"]), say_share(row["share_beat_model"])
    if row["trials_compared"] < row["trials"]:
        scored = say_count(row["trials_compared"], "trial")
        text += f". On the {scored} with a prediction, it was {say_share(row['share_people_correct'])}"
    return f"{text}, against the model’s {model}; {beat} of people beat it."
