"""The crowd mean against the model, on untransformed videos."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from analysis.blocks import Blocks, Finding, Table, stack
from analysis.dataset.scores import score_correct
from analysis.evidence import Evidence
from analysis.statistics.crowds import Crowd
from analysis.wording import say_count, say_share

HALVES_CAPTION = (
    "“Half crowds” is the paper’s bootstrap interval: the middle 95% of 1,000 draws of half the answers. "
    "It speaks of a crowd half this size, so the whole crowd’s result can lie outside it."
)
CAPTION = (
    "The crowd mean averages the answers to each untransformed video. Its 95% interval is Wilson’s, and "
    f"speaks of other such videos. {HALVES_CAPTION} The last columns count the videos that only one of crowd "
    "and model gets right, with McNemar’s exact test."
)


def analyse(evidence: Evidence) -> Blocks:
    rows = stack("cohort", evidence.crowds, _compare)
    for row in rows.itertuples():
        text = (
            f"The crowd mean, with a median of {say_count(row.median_answers, 'answer')} a video, was "
            f"correct on {row.crowd_correct:,} of {row.videos:,} ({say_share(row.share_correct)})"
        )
        yield Finding(f"{text}{_say_model(row)}.", row.cohort, is_headline=row.cohort in evidence.cohorts)
    yield Table("crowd", "The crowd mean and the model", rows, CAPTION, _drop_details)


def _drop_details(rows: pd.DataFrame) -> pd.DataFrame:
    """The findings above the table give these, and the table is wide enough without."""
    return rows.drop(columns=["crowd_correct", "videos_predicted"]).dropna(axis=1, how="all")


def _say_model(row: Any) -> str:
    if not row.videos_predicted:
        return ""
    among = f" of the {row.videos_predicted:,} with a prediction" * (row.videos_predicted < row.videos)
    return f", the model on {say_share(row.share_model_correct)}{among}"


def _compare(crowd: Crowd) -> dict[str, Any]:
    people, model = (score_correct(crowd.videos[name]) for name in ("accuracy", "model_accuracy"))
    interval = binomtest(int(people.sum()), len(people)).proportion_ci(method="wilson")
    halves_low, halves_high = crowd.drawn_shares_correct.quantile([0.025, 0.975])
    result = {
        "videos": len(people),
        "median_answers": crowd.videos["answers"].quantile(interpolation="lower"),
        "crowd_correct": int(people.sum()),
        "share_correct": people.mean(),
        "share_low": interval.low,
        "share_high": interval.high,
        "share_halves_low": halves_low,
        "share_halves_high": halves_high,
        "videos_predicted": model.count(),
        "share_model_correct": model.mean(),
    }
    if model.isna().all():
        return result
    only_crowd, only_model = int((people > model).sum()), int((people < model).sum())
    p = binomtest(only_crowd, only_crowd + only_model).pvalue if only_crowd + only_model else np.nan
    return result | {"only_crowd": only_crowd, "only_model": only_model, "p": p}
