"""Stimuli in a `group`, such as the paper's political videos, which the other sections leave out."""

import pandas as pd

from analysis.analyses.individuals import compare_with_model, describe_people
from analysis.analyses.videos import EFFECTS_CAPTION, describe_videos, estimate_each_video
from analysis.blocks import Blocks, Table, attempt, stack
from analysis.dataset.sample import GROUPED
from analysis.dataset.scores import score_correct
from analysis.evidence import Cohorts, Evidence
from analysis.regression.least_squares import NotEstimable


def analyse(evidence: Evidence) -> Blocks:
    groups = {
        f"{group}, {cohort}": part
        for cohort, rows in (
            evidence.select(GROUPED) if evidence.dataset.trials["group"].notna().any() else {}
        ).items()
        for group, part in rows.groupby("group")
    }
    if not groups:
        raise NotEstimable("No trial in the sample shows a stimulus that belongs to a group.")
    yield Table("groups", "People and the model on each group", stack("group", groups, _describe))
    yield Table("group_videos", "Accuracy on each grouped video", stack("group", groups, _describe_videos))
    yield from attempt("Effects on grouped videos", _compare_treatments(groups))


def _describe(rows: pd.DataFrame) -> dict[str, object]:
    measures = describe_people(rows) | compare_with_model(rows)
    shown = (
        "participants",
        "trials",
        "share_correct",
        "share_low",
        "share_high",
        "share_model_correct",
        "share_beat_model",
    )
    return {name: measures[name] for name in shown}


def _describe_videos(rows: pd.DataFrame) -> pd.DataFrame:
    after = score_correct(rows["updated_accuracy"]).groupby(rows["stimulus"]).mean()
    return describe_videos(rows).join(after.rename("share_correct_after"), on="stimulus")


def _compare_treatments(groups: Cohorts) -> Blocks:
    rows = stack("group", groups, estimate_each_video)
    yield Table("group_effects", "Effects on grouped videos", rows, EFFECTS_CAPTION)
