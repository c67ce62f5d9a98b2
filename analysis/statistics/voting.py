"""Rules that turn many answers into one verdict on a stimulus: above 0 for fake, below for real."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from analysis.statistics.crowds import bound_share
from stimuli.scoring import favours_truth

BLEND_WEIGHTS = np.linspace(0, 1, 21)
CROWD_SIZES = (1, 3, 5, 9, 15, 25, 51, 101)
CROWDS_PER_SIZE = 200


def vote_by_mean(rows: pd.DataFrame) -> pd.Series:
    return _average(rows["fake_percent"] - 50, rows)


def vote_by_majority(rows: pd.DataFrame) -> pd.Series:
    return _average(np.sign(rows["fake_percent"] - 50), rows)


def vote_by_confidence(rows: pd.DataFrame) -> pd.Series:
    """Each vote weighs the confidence that the slider showed, from 51 to 100."""
    return _average(np.sign(rows["fake_percent"] - 50) * (50 + rows["confidence"]), rows)


def vote_by_surprise(rows: pd.DataFrame) -> pd.Series:
    """The answer that is more popular than people expect it to be (Prelec, Seung and McCoy, 2017)."""
    return (vote_by_majority(rows) + 1) * 50 - _average(rows["others_fake_percent"], rows)


def _average(values: pd.Series, rows: pd.DataFrame) -> pd.Series:
    return values.groupby(rows["stimulus"]).mean()


RULES: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    "mean": vote_by_mean,
    "majority": vote_by_majority,
    "confidence-weighted": vote_by_confidence,
    "surprisingly popular": vote_by_surprise,
}


def blend_held_out(crowd: pd.Series, model: pd.Series, families: pd.Series) -> pd.DataFrame:
    """Each stimulus's blend of two accuracy scores, weighted as suits the other families best."""
    blends = np.outer(crowd, 1 - BLEND_WEIGHTS) + np.outer(model, BLEND_WEIGHTS)
    losses = pd.DataFrame((1 - blends) ** 2, crowd.index)
    best = (losses.sum() - losses.groupby(families).transform("sum")).to_numpy().argmin(axis=1)
    held_out = {"accuracy": blends[np.arange(len(best)), best], "model_weight": BLEND_WEIGHTS[best]}
    return pd.DataFrame(held_out, crowd.index)


def score_crowd_sizes(rows: pd.DataFrame) -> pd.DataFrame:
    """How often the mean of a few random answers is correct, on the same stimuli at every size."""
    answers = [values.to_numpy() for _, values in rows.groupby("stimulus")["accuracy"]]
    sizes = np.array([size for size in CROWD_SIZES if size <= np.quantile(list(map(len, answers)), 0.25)])
    rng, is_correct = np.random.default_rng(0), []
    for values in (values for values in answers if len(values) >= sizes[-1]):
        crowds = _draw_crowds(values, sizes[-1], rng)
        is_correct.append(favours_truth(crowds.cumsum(axis=1)[:, sizes - 1] / sizes))
    shares = np.mean(is_correct, axis=(0, 1))
    # The draws' own spread would shrink to nothing as a crowd comes to hold every answer.
    bounds = bound_share(shares, len(is_correct))
    return pd.DataFrame({"crowd_size": sizes, "videos": len(is_correct), "share_correct": shares, **bounds})


def _draw_crowds(answers: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """A row for each. Shuffling all the answers is the quicker way only while they are few."""
    if len(answers) > 1000:
        return np.array([rng.choice(answers, size, replace=False) for _ in range(CROWDS_PER_SIZE)])
    return rng.permuted(np.tile(answers, (CROWDS_PER_SIZE, 1)), axis=1)[:, :size]
