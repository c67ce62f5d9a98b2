"""A dataset's models: what each predicted, and how it did on the trials that people were given."""

import numpy as np
import pandas as pd

from analysis.dataset.reading import Dataset
from analysis.dataset.scores import score_accuracy, score_correct

UNNAMED_MODEL = "the model shown"
RENDITION = ["stimulus", "transform"]


def gather_predictions(dataset: Dataset) -> pd.DataFrame:
    """The dataset's own table, or else the predictions that its trials revealed."""
    if len(dataset.predictions):
        return _drop_unused_simulations(dataset)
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
    if rows["is_pair"].iloc[0]:
        accuracy = (np.sign(percent - _look_up(known, rows, "original")) + 1) / 2
        rows = rows.assign(is_fake=np.nan, model_percent=np.nan, model_accuracy=accuracy)
    else:
        if as_shown:
            percent = rows["model_fake_percent"].where(_name_shown(rows) == model).fillna(percent)
        rows = rows.assign(model_percent=percent, model_accuracy=score_accuracy(percent, rows["is_fake"]))
    return rows.assign(model_correct=score_correct(rows["model_accuracy"]))


def score_renditions(predictions: pd.DataFrame, trials: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each model, its scored prediction for each rendition of the trials' videos."""
    rows = predictions.merge(_label_videos(trials), on="stimulus").dropna(subset="fake_probability")
    accuracy = score_accuracy(rows["fake_probability"] * 100, rows["is_fake"])
    return dict(list(rows.assign(accuracy=accuracy, correct=score_correct(accuracy)).groupby("model")))


def _drop_unused_simulations(dataset: Dataset) -> pd.DataFrame:
    """A simulated model stays if the study used it, or if there is no real one."""
    predictions = dataset.predictions
    is_real = predictions.reindex(columns=["model_is_simulated"])["model_is_simulated"] != 1
    is_used = predictions["model"].isin([dataset.study.get("model"), *_name_shown(dataset.trials).unique()])
    return predictions[is_real | is_used] if is_real.any() else predictions


def _name_shown(trials: pd.DataFrame) -> pd.Series:
    return trials.get("model", pd.Series(index=trials.index)).astype("str").fillna(UNNAMED_MODEL)


def _look_up(percents: pd.Series, rows: pd.DataFrame, video: str) -> pd.Series:
    if percents.empty or video not in rows:
        return pd.Series(np.nan, rows.index)
    return percents.reindex(pd.MultiIndex.from_frame(rows[[video, "transform"]])).set_axis(rows.index)


def _label_videos(trials: pd.DataFrame) -> pd.DataFrame:
    labels = [trials[["stimulus"]].assign(is_fake=trials["is_fake"].mask(trials["is_pair"] == 1, 1))]
    if "original" in trials:
        labels.append(pd.DataFrame({"stimulus": trials["original"][trials["is_pair"] == 1], "is_fake": 0.0}))
    return pd.concat([part.drop_duplicates() for part in labels]).dropna().drop_duplicates()
