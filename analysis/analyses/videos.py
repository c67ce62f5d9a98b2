"""Accuracy on each video, and the transforms' effects on it."""

from functools import partial

import pandas as pd

from analysis.blocks import Blocks, Chart, Table, attempt, stack
from analysis.evidence import Cohorts, Evidence
from analysis.figures.videos import draw_videos
from analysis.regression.estimator import INTERCEPT
from analysis.regression.least_squares import NotEstimable
from analysis.statistics.crowds import summarise_videos
from analysis.statistics.effects import estimate

LEAST_ANSWERS = 60
COLUMNS = {
    "is_fake": "is_fake",
    "answers": "answers",
    "correct": "share_correct",
    "accuracy": "mean_accuracy",
    "model_accuracy": "model_accuracy",
}


def analyse(evidence: Evidence) -> Blocks:
    rows = stack("cohort", evidence.cohorts, describe_videos)
    crowds = {name: evidence.crowds[name] for name in rows["cohort"].unique()}
    if panels := {
        name: partial(draw_videos, crowd=crowd)
        for name, crowd in crowds.items()
        if crowd.trials["transform"].eq("none").any()
    }:
        caption = "Untransformed trials, by label and then by people’s mean."
        yield Chart("figure_2b_videos", "People and the model on each video", caption, panels, columns=1)
    yield Table(
        "videos", "Accuracy on each video", rows, "All trials, transformed or not; the most shown first."
    )
    yield from attempt("Effects of transforms on each video", _compare_transforms(evidence.cohorts))


def describe_videos(rows: pd.DataFrame) -> pd.DataFrame:
    videos = summarise_videos(rows)[list(COLUMNS)].rename(columns=COLUMNS)
    return videos.sort_values("answers", ascending=False, kind="stable").reset_index()


def estimate_each_video(rows: pd.DataFrame) -> pd.DataFrame:
    if rows["transform"].nunique() < 2:
        raise NotEstimable("No transform varies.")
    rows = rows[["participant", "stimulus", "transform", "accuracy"]]
    rows = rows[rows.groupby("stimulus")["accuracy"].transform("size") >= LEAST_ANSWERS]
    videos = {name: part for name, part in rows.groupby("stimulus") if part["transform"].eq("none").any()}
    if not videos:
        raise NotEstimable(f"No video has {LEAST_ANSWERS} answers, some of them untransformed.")
    terms = stack("stimulus", videos, partial(estimate, formula="accuracy ~ transform"))
    return terms[terms["term"] != INTERCEPT].drop(columns=["notes", "r_squared", "participants"])


def _compare_transforms(cohorts: Cohorts) -> Blocks:
    terms = stack("cohort", cohorts, estimate_each_video)
    clear = terms["p"] < 0.01
    flags = terms.assign(
        videos=terms["p"].notna(),
        lower=clear & (terms["estimate"] < 0),
        higher=clear & (terms["estimate"] > 0),
    )
    counts = flags.groupby(["cohort", "term"], sort=False)[["videos", "lower", "higher"]].sum().reset_index()
    caption = (
        f"One regression for each video with {LEAST_ANSWERS} or more answers, clustered on participant. "
        "Where a transform has only a few answers, its p-value is too small."
    )
    yield Table(
        "video_effect_counts", "Videos on which a transform changed accuracy, at p < 0.01", counts, caption
    )
    yield Table("video_effects", "Effects of transforms on each video", terms, caption)
