"""The crowd mean: answers to untransformed trials, averaged for each video."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.dataset.scores import score_correct
from analysis.regression.least_squares import NotEstimable

DRAWS = 1000
MEANS = ("is_fake", "accuracy", "fake_percent", "updated_fake_percent", "model_accuracy", "model_percent")


def summarise_videos(rows: pd.DataFrame) -> pd.DataFrame:
    """For each video, in the order of `groupby`, its number of answers and their means."""
    by_video = rows.groupby("stimulus")
    videos = by_video[[*MEANS, "correct"]].mean().assign(answers=by_video.size())
    if len(mixed := videos.index[videos["is_fake"].between(0, 1, "neither")]):
        raise NotEstimable(
            f"{mixed[0]} is real in some trials and fake in others. Give each video its own name."
        )
    return videos


@dataclass(frozen=True)
class Crowd:
    trials: pd.DataFrame

    @cached_property
    def rows(self) -> pd.DataFrame:
        rows = self.trials[self.trials["transform"] == "none"]
        if rows.empty:
            raise NotEstimable("There are no untransformed trials.")
        return rows

    @cached_property
    def videos(self) -> pd.DataFrame:
        return summarise_videos(self.rows)

    @cached_property
    def draws(self) -> dict[str, pd.DataFrame]:
        """Video means from random halves of the answers: a row for each draw, a column for each video."""
        video = self.rows.groupby("stimulus").ngroup().to_numpy()
        answers = {name: self.rows[name].to_numpy() for name in ("accuracy", "updated_fake_percent")}
        means: dict[str, list[np.ndarray]] = {name: [] for name in answers}
        rng = np.random.default_rng(0)
        for _ in range(DRAWS):
            half = rng.choice(len(video), max(len(video) // 2, 1), replace=False, shuffle=False)
            drawn = video[half]
            for name, values in answers.items():
                means[name].append(self._average(drawn, values[half]))
        return {name: pd.DataFrame(np.array(rows), columns=self.videos.index) for name, rows in means.items()}

    @cached_property
    def drawn_shares_correct(self) -> pd.Series:
        return score_correct(self.draws["accuracy"]).mean(axis=1)

    def _average(self, video: np.ndarray, values: np.ndarray) -> np.ndarray:
        if (gaps := np.isnan(values)).any():
            video, values = video[~gaps], values[~gaps]
        counts = np.bincount(video, minlength=len(self.videos))
        return np.bincount(video, values, len(counts)) / np.where(counts, counts, np.nan)
