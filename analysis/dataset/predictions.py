"""A dataset's models: what each predicted, and how it did on the trials that people were given."""

import numpy as np
import pandas as pd

from analysis.dataset.reading import Dataset
from analysis.dataset.scores import score_correct
from stimuli.scoring import score_accuracy, score_pair

UNNAMED_MODEL = "the model shown"
RENDITION = ["stimulus", "transform"]


def gather_predictions(dataset: Dataset) -> pd.DataFrame:
    """The dataset's own table, or else the predictions that its trials revealed."""
    if len(dataset.predictions):
        return _drop_unused(dataset)
    trials = dataset.trials.assign(model=_name_shown(dataset.trials))
    percents = trials.groupby(["model", *RENDITION])["model_fake_percent"].mean().dropna()
    return (percents / 100).reset_index(name="fake_probability")


def choose_model(dataset: Dataset, predictions: pd.DataFrame) -> str:
    """The study's model, else the most shown, else a real one before a simulated one."""
    shown = dataset.trials.get("model", pd.Series()).mode()
    known = predictions.reindex(columns=["model_is_simulated", "model"]).drop_duplicates()
    names = [dataset.study.get("model"), *shown, *known.sort_values(list(known))["model"].dropna()]
    return next(filter(None, names), UNNAMED_MODEL)


def add_model(rows: pd.DataFrame, predictions: pd.DataFrame, model: str, as_shown: bool) -> pd.DataFrame:
    """Score a model beside each trial. `as_shown` prefers the prediction that the trial revealed."""
    known = predictions[predictions["model"] == model].groupby(RENDITION)["fake_probability"].mean() * 100
    percent = _look_up(known, rows, "stimulus")
    is_pair = rows["is_pair"] == 1
    on_real = _look_up(known, rows, "original") if is_pair.any() else pd.Series(np.nan, rows.index)
    on_pairs = score_pair(percent, on_real).where(percent.notna() & on_real.notna())
    if as_shown:
        percent = rows["model_fake_percent"].where(_name_shown(rows) == model).fillna(percent)
    accuracy = score_accuracy(percent, rows["is_fake"]).mask(is_pair, on_pairs)
    return rows.assign(
        is_fake=rows["is_fake"].mask(is_pair),
        model_percent=percent.mask(is_pair),
        model_accuracy=accuracy,
        model_correct=score_correct(accuracy),
    )


def score_renditions(predictions: pd.DataFrame, trials: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each model, its scored prediction for each rendition of the trials' stimuli."""
    rows = predictions.merge(_label_stimuli(trials), on="stimulus").dropna(subset="fake_probability")
    accuracy = score_accuracy(rows["fake_probability"] * 100, rows["is_fake"])
    return dict(list(rows.assign(accuracy=accuracy, correct=score_correct(accuracy)).groupby("model")))


def _drop_unused(dataset: Dataset) -> pd.DataFrame:
    """A study's export holds all of its set's predictions, so those that were no part of it go.

    Its real models stay, for comparison. In other data a simulated model stays if there is no real one.
    """
    predictions, is_study = dataset.predictions, "design" in dataset.study
    is_real = predictions.reindex(columns=["model_is_simulated"])["model_is_simulated"] != 1
    is_used = predictions["model"].isin([dataset.study.get("model"), *_name_shown(dataset.trials).unique()])
    if is_study:
        is_shown = predictions["transform"].isin(list(dataset.trials["transform"].unique()))
        return predictions[(is_real | is_used) & is_shown]
    return predictions[is_real | is_used] if is_real.any() else predictions


def _name_shown(trials: pd.DataFrame) -> pd.Series:
    return trials.get("model", pd.Series(index=trials.index)).astype("str").fillna(UNNAMED_MODEL)


def _look_up(percents: pd.Series, rows: pd.DataFrame, column: str) -> pd.Series:
    if percents.empty or column not in rows:
        return pd.Series(np.nan, rows.index)
    return percents.reindex(pd.MultiIndex.from_frame(rows[[column, "transform"]])).set_axis(rows.index)


def _label_stimuli(trials: pd.DataFrame) -> pd.DataFrame:
    labels = [trials[["stimulus"]].assign(is_fake=trials["is_fake"].mask(trials["is_pair"] == 1, 1))]
    if "original" in trials:
        labels.append(pd.DataFrame({"stimulus": trials["original"][trials["is_pair"] == 1], "is_fake": 0.0}))
    return pd.concat([part.drop_duplicates() for part in labels]).dropna().drop_duplicates()
