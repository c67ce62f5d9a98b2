"""The crowd mean on untouched stimuli, against any model."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from analysis.analyses.evidence import Evidence
from analysis.analyses.outputs import Finding, Outputs, Table, stack
from analysis.dataset.scores import score_correct
from analysis.statistics.crowds import Crowd, bound_share
from analysis.wording import say_count, say_share

HALVES_CAPTION = (
    "“Half crowds” is the middle 95% of 1,000 draws of about half the answers. It speaks of a crowd half "
    "this size, so the whole crowd’s result can lie outside it."
)
CAPTION = (
    "The crowd’s verdict is the mean of the first verdicts on an untouched stimulus, which for choices is "
    f"their majority. Its interval is Wilson’s, and speaks of other such stimuli. {HALVES_CAPTION}"
)
MODEL_CAPTION = (
    " The last columns count the stimuli that only one of the two gets right, with McNemar’s exact test."
)


def analyse(evidence: Evidence) -> Outputs:
    if not evidence.crowds:
        return
    rows = stack("cohort", evidence.crowds, _compare)
    for row in rows.itertuples():
        text = (
            f"The crowd, with a median of {say_count(row.median_answers, 'answer')} for each "
            f"{evidence.noun.one}, was correct on {row.crowd_correct:,} of {row.videos:,} "
            f"({say_share(row.share_correct)})"
        )
        yield Finding(f"{text}{_say_model(row)}.", row.cohort, is_headline=row.cohort in evidence.tasks)
    yield from map(Finding, evidence.first_verdict_notes)
    title = "The crowd and the model" if evidence.has_model else "The crowd"
    yield Table("crowd", title, rows, CAPTION + (MODEL_CAPTION if evidence.has_model else ""), _drop_details)


def _drop_details(rows: pd.DataFrame) -> pd.DataFrame:
    """The findings above the table give these, and the table is wide enough without."""
    return rows.drop(columns=["crowd_correct", "videos_predicted"]).dropna(axis=1, how="all")


def _say_model(row: Any) -> str:
    if not row.videos_predicted:
        return ""
    among = f" of the {row.videos_predicted:,} with a prediction" if row.videos_predicted < row.videos else ""
    return f", the model on {say_share(row.share_model_correct)}{among}"


def _compare(crowd: Crowd) -> dict[str, Any]:
    people, model = (score_correct(crowd.videos[name]) for name in ("accuracy", "model_accuracy"))
    halves_low, halves_high = crowd.drawn_shares_correct.quantile([0.025, 0.975])
    result = {
        "videos": len(people),
        "median_answers": crowd.videos["answers"].quantile(interpolation="lower"),
        "crowd_correct": int(people.sum()),
        "share_correct": people.mean(),
        **bound_share(people.mean(), len(people)),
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
