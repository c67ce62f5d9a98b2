"""Signal detection: sensitivity, bias and ROC curves."""

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import rankdata


def measure_detection(fake_percent: pd.Series, is_fake: pd.Series) -> dict[str, float]:
    """d′ and the criterion, which is positive for a lean toward "real". A 50 counts half to each side."""
    says_fake = (np.sign(fake_percent - 50) + 1) / 2
    hits, false_alarms = (_to_z(says_fake[is_fake == label]) for label in (1, 0))
    return {"d_prime": hits - false_alarms, "criterion": -(hits + false_alarms) / 2}


def measure_pair_detection(correct: pd.Series) -> float:
    """d′ for a choice between two, on the same scale as for one video."""
    return np.sqrt(2) * _to_z(correct)


def _to_z(outcomes: pd.Series) -> float:
    # Half a count on each side keeps a perfect rate finite (the log-linear correction).
    return ndtri((outcomes.sum() + 0.5) / (len(outcomes) + 1)) if len(outcomes) else np.nan


def measure_auc(scores: np.ndarray, is_fake: np.ndarray) -> np.ndarray:
    """The chance that a fake outscores a real video, ties counting half, along the last axis."""
    is_scored = ~np.isnan(scores)
    ranks = rankdata(np.where(is_scored, scores.round(9), np.inf), axis=-1)
    is_scored_fake = is_scored & (is_fake == 1)
    fakes, reals = is_scored_fake.sum(axis=-1), (is_scored & (is_fake == 0)).sum(axis=-1)
    wins = (ranks * is_scored_fake).sum(axis=-1) - fakes * (fakes + 1) / 2
    return wins / np.where(fakes * reals, fakes * reals, np.nan)


def trace_roc(scores: pd.Series, is_fake: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The false-alarm and hit rates, from the strictest threshold to the laxest."""
    passed = is_fake.groupby(-scores.round(9)).agg(["size", "sum"]).cumsum()
    hits, false_alarms = np.r_[0, passed["sum"]], np.r_[0, passed["size"] - passed["sum"]]
    return false_alarms / false_alarms[-1], hits / hits[-1]
