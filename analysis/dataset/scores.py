"""The columns that are derived on reading, by the paper's definitions."""

import numpy as np
import pandas as pd

from stimuli.errors import InputError
from stimuli.tables import require_columns

REQUIRED = ("participant", "position", "stimulus")
ANSWERS = ("is_fake", "fake_percent", "correct")
DEFAULTS = {"transform": "none", "role": "trial", "group": None, "cohort": "all"}
OPTIONAL_NUMBERS = (*ANSWERS, "updated_fake_percent", "model_fake_percent", "response_s", "passed_check")


def score_accuracy(fake_percent: pd.Series, is_fake: pd.Series) -> pd.Series:
    """The probability that each answer put on the truth."""
    return fake_percent.where(is_fake == 1, 100 - fake_percent).where(is_fake.notna()) / 100


def score_correct(accuracy: pd.Series) -> pd.Series:
    """1 above one half, so that an answer of 50 is never correct. Rounding keeps a mean's tie a tie."""
    return (accuracy.round(9) > 0.5).astype(float).where(accuracy.notna())


def score_trials(trials: pd.DataFrame) -> pd.DataFrame:
    """Check a parsed trials table, fill in its optional columns, and derive the scores."""
    _check(trials)
    trials = trials.assign(**{name: np.nan for name in OPTIONAL_NUMBERS if name not in trials})
    for name, default in DEFAULTS.items():
        if name not in trials:
            trials[name] = pd.Series(default, trials.index, "str").astype("category")
    is_pair = trials["fake_percent"].isna() & _may_be_pair(trials)
    accuracy = score_accuracy(trials["fake_percent"], trials["is_fake"]).mask(is_pair, trials["correct"])
    if "skipped" in trials:
        accuracy = accuracy.mask(trials["skipped"] == 1)
    trials = trials.assign(
        is_pair=is_pair.astype(float),
        accuracy=accuracy,
        correct=score_correct(accuracy),
        confidence=(trials["fake_percent"] - 50).abs(),
        updated_accuracy=score_accuracy(trials["updated_fake_percent"], trials["is_fake"]),
    )
    return trials.assign(passed_check=_judge_checks(trials))


def _check(trials: pd.DataFrame) -> None:
    require_columns(trials, REQUIRED)
    if "fake_percent" in trials:
        require_columns(trials, ["is_fake"])
        if (unlabelled := trials["fake_percent"].notna() & trials["is_fake"].isna()).any():
            raise InputError(f"Row {unlabelled.idxmax()}: is_fake is empty, so the answer cannot be scored.")
    elif "correct" not in trials:
        raise InputError(
            "It needs the columns is_fake and fake_percent for single videos, or original and correct for "
            f"pairs. The columns are: {', '.join(trials)}."
        )


def _may_be_pair(trials: pd.DataFrame) -> pd.Series | bool:
    """Beside single videos, a row with no slider answer is a skip unless it names an original."""
    if trials["fake_percent"].isna().all():
        return True
    return trials["original"].notna() & trials["correct"].notna() if "original" in trials else False


def _judge_checks(trials: pd.DataFrame) -> pd.Series:
    """Where the file does not say who passed, their check trials do."""
    results = trials["correct"].where(trials["role"] == "check").groupby(trials["participant"])
    return trials["passed_check"].fillna(results.transform("min"))
