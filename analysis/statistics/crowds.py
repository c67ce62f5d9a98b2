"""The crowd mean: answers to untouched trials, averaged for each stimulus."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from analysis.dataset.scores import score_correct
from analysis.regression.least_squares import NotEstimable

DRAWS = 1000
# So many answers in every draw fit the processor's cache.
CHUNK_ROWS = 128
MEANS = ("is_fake", "accuracy", "fake_percent", "updated_fake_percent", "model_accuracy", "model_percent")


def bound_share(share: Any, count: int) -> dict[str, Any]:
    """Wilson's 95% interval for a share of so many stimuli."""
    pull = ndtri(0.975) ** 2 / count
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return {
        "share_low": (share + pull / 2 - margin) / (1 + pull),
        "share_high": (share + pull / 2 + margin) / (1 + pull),
    }


def summarise_stimuli(rows: pd.DataFrame) -> pd.DataFrame:
    """For each stimulus, in the order of `groupby`, its number of answers and their means."""
    by_stimulus = rows.groupby("stimulus")
    videos = by_stimulus[[*MEANS, "correct"]].mean().assign(answers=by_stimulus.size())
    if len(mixed := videos.index[videos["is_fake"].between(0, 1, "neither")]):
        raise NotEstimable(
            f"{mixed[0]} is real in some trials and fake in others. Give each stimulus its own name."
        )
    return videos


@dataclass(frozen=True)
class Crowd:
    trials: pd.DataFrame

    @cached_property
    def rows(self) -> pd.DataFrame:
        rows = self.trials[self.trials["transform"] == "none"]
        if rows.empty:
            raise NotEstimable("There are no untouched trials.")
        return rows.assign(accuracy=rows["vote"])

    @cached_property
    def videos(self) -> pd.DataFrame:
        return summarise_stimuli(self.rows)

    @cached_property
    def draws(self) -> dict[str, pd.DataFrame]:
        """Means from random halves of the answers: a row for each draw, a column for each stimulus."""
        rng, names = np.random.default_rng(0), ["accuracy", "updated_fake_percent"]
        answers, groups = self.rows[names].to_numpy(), self.rows.groupby("stimulus").indices
        means = np.stack([_draw_halves(answers[groups[name]], rng) for name in self.videos.index], axis=2)
        return {
            name: pd.DataFrame(means[:, number], columns=self.videos.index)
            for number, name in enumerate(names)
        }

    @cached_property
    def drawn_shares_correct(self) -> pd.Series:
        return score_correct(self.draws["accuracy"]).mean(axis=1)


def _draw_halves(answers: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each column's mean in each draw, or NaN if it drew none. A coin decides whether an answer is in."""
    is_given = ~np.isnan(answers)
    columns = np.hstack([np.where(is_given, answers, 0), is_given])
    totals = np.zeros((DRAWS, columns.shape[1]))
    for start in range(0, len(columns), CHUNK_ROWS):
        chunk = columns[start : start + CHUNK_ROWS]
        coins = np.unpackbits(
            rng.integers(256, size=(DRAWS, CHUNK_ROWS // 8), dtype=np.uint8), axis=1, count=len(chunk)
        )
        totals += coins @ chunk
    sums, counts = np.hsplit(totals, 2)
    return sums / np.where(counts, counts, np.nan)
