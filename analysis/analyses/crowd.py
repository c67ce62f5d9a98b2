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

INTERVAL_CAPTION = (
    "As in the paper, an interval comes from 1,000 draws of half the answers. Half a crowd is noisier than "
    "the whole, so the whole crowd’s result can lie outside it."
)
CAPTION = (
    f"The crowd mean averages the answers to each untransformed video. {INTERVAL_CAPTION} "
    "The p-value is McNemar’s exact test, on the videos that only one of the two gets right."
)


def analyse(evidence: Evidence) -> Blocks:
    rows = stack("cohort", evidence.crowds, _compare)
    for row in rows.itertuples():
        text = (
            f"The crowd mean, with a median of {say_count(row.median_answers, 'answer')} a video, was "
            f"correct on {row.crowd_correct:,} of {row.videos:,} ({say_share(row.share_correct)})"
        )
        model = (
            "" if pd.isna(row.share_model_correct) else f", the model on {say_share(row.share_model_correct)}"
        )
        yield Finding(f"{text}{model}.", row.cohort, is_headline=row.cohort in evidence.cohorts)
    yield Table("crowd", "The crowd mean and the model", rows, CAPTION)


def _compare(crowd: Crowd) -> dict[str, Any]:
    people, model = (score_correct(crowd.videos[name]) for name in ("accuracy", "model_accuracy"))
    low, high = crowd.drawn_shares_correct.quantile([0.025, 0.975])
    result = {
        "videos": len(people),
        "median_answers": crowd.videos["answers"].quantile(interpolation="lower"),
        "crowd_correct": int(people.sum()),
        "share_correct": people.mean(),
        "share_low": low,
        "share_high": high,
        "share_model_correct": model.mean(),
    }
    if model.isna().all():
        return result
    only_crowd, only_model = int((people > model).sum()), int((people < model).sum())
    p = binomtest(only_crowd, only_crowd + only_model).pvalue if only_crowd + only_model else np.nan
    return result | {"only_crowd": only_crowd, "only_model": only_model, "p": p}
