"""How good answers are as probabilities."""

import numpy as np
import pandas as pd

# One certain, wrong answer would otherwise make the log loss infinite.
LEAST_PROBABILITY = 0.01
BIN_EDGES = np.array([-1, 10, 25, 40, 59.5, 74.5, 89.5, 100])


def score_forecasts(accuracy: pd.Series) -> dict[str, float]:
    return {
        "brier_score": ((1 - accuracy) ** 2).mean(),
        "log_loss": -np.log(accuracy.clip(LEAST_PROBABILITY)).mean(),
    }


def bin_forecasts(fake_percent: pd.Series, is_fake: pd.Series) -> pd.DataFrame:
    """For each stretch of the slider: the mean answer, and how often the video was in fact fake."""
    rows = pd.DataFrame({"share_stated": fake_percent / 100, "share_fake": is_fake})
    bins = rows.groupby(pd.cut(fake_percent, BIN_EDGES))
    return bins.mean().assign(answers=bins.size()).reset_index(drop=True)


def measure_calibration_error(bins: pd.DataFrame) -> float:
    return np.average((bins["share_stated"] - bins["share_fake"]).abs(), weights=bins["answers"])
