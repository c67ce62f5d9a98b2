"""Whether accuracy goes with a video's features. They vary only between videos, so videos are the units."""

from functools import partial

import pandas as pd
from pandas.api.types import is_numeric_dtype

from analysis.blocks import Absent, Blocks, Table, stack
from analysis.dataset.codebook import STIMULUS_COLUMNS
from analysis.evidence import THE_MODEL, Evidence
from analysis.regression.least_squares import NotEstimable
from analysis.regression_tables import lay_out_features
from analysis.statistics.crowds import summarise_videos
from analysis.statistics.effects import estimate, split_by_label

MAX_LEVELS = 8
CAPTION = (
    "Each cell is its own regression of the videos’ mean accuracy scores, untransformed, on one feature; "
    "“all” adjusts for the label. Below the ordinary SE is the number of videos that have the feature. Stars "
    "follow Bonferroni’s correction for {count} features: * p < 0.1, ** p < 0.05, *** p < 0.01. "
    "Features are not randomised, so these are associations."
)


def analyse(evidence: Evidence) -> Blocks:
    stimuli = evidence.dataset.stimuli
    if not (names := [name for name in stimuli if name not in STIMULUS_COLUMNS]):
        raise NotEstimable("The data list no video features. They are further columns of the manifest.")
    stimuli = stimuli.drop_duplicates("stimulus").set_index("stimulus")
    coded = {name: _code(stimuli[name]) for name in names}
    features = {label: values for columns in coded.values() for label, values in columns.items()}
    rows = stack("cohort", _list_judges(evidence), partial(_test_features, features=features))
    count = rows["term"].nunique()
    rows["p_bonferroni"] = (rows["p"] * count).clip(upper=1)
    yield Table(
        "features", "Video features and accuracy", rows, CAPTION.format(count=count), lay_out_features
    )
    if untested := [name for name in names if not rows["term"].isin(list(coded[name])).any()]:
        yield Absent(
            ", ".join(untested), f"Too few videos differ, or it is text with over {MAX_LEVELS} values."
        )


def _code(values: pd.Series) -> dict[str, pd.Series]:
    """A column that only ever says yes, or only ever says one thing, is blank where it means no."""
    if is_numeric_dtype(values):
        return {str(values.name): values.fillna(0) if values.dropna().eq(1).all() else values}
    if len(levels := sorted(values.dropna().unique())) > MAX_LEVELS:
        return {}
    is_known = values.notna() | (len(levels) == 1)
    tested = levels[1:] if len(levels) == 2 else levels
    return {f"{values.name}: {level}": values.eq(level).astype(float).where(is_known) for level in tested}


def _list_judges(evidence: Evidence) -> dict[str, pd.DataFrame]:
    judges = {
        name: summarise_videos(rows[rows["transform"] == "none"]) for name, rows in evidence.cohorts.items()
    }
    if (model := evidence.models.get(evidence.model)) is not None:
        judges[THE_MODEL] = model[model["transform"] == "none"].set_index("stimulus")
    return judges


def _test_features(videos: pd.DataFrame, features: dict[str, pd.Series]) -> pd.DataFrame:
    def test_each(part: pd.DataFrame) -> pd.DataFrame:
        rows = stack("term", features, partial(_test, videos=part))
        # A feature that no real video has is an empty cell, which needs no footnote.
        rows.attrs.clear()
        return rows

    return stack("videos", split_by_label(videos), test_each)


def _test(feature: pd.Series, videos: pd.DataFrame) -> pd.DataFrame:
    rows = videos.assign(feature=feature.reindex(videos.index).to_numpy()).dropna(subset="feature")
    terms = estimate(
        rows, "accuracy ~ is_fake + feature" if rows["is_fake"].nunique() > 1 else "accuracy ~ feature", []
    )
    if (term := terms[terms["term"] == "feature"]).empty:
        raise NotEstimable("No feature varies among these videos.")
    is_flag = rows["feature"].isin([0, 1]).all()
    return term.drop(columns=["term", "notes", "r_squared"]).assign(
        videos_with_it=rows["feature"].sum() if is_flag else float("nan")
    )
