"""The columns that are derived on reading, by the paper's definitions."""

import re

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from detectfakes.errors import InputError
from detectfakes.tables import ColumnsMissing, require_columns
from stimuli.scoring import favours_truth, score_accuracy

DEFAULTS = {"transform": "none", "role": "trial", "group": None, "cohort": "all"}
OPTIONAL_NUMBERS = (
    *("position", "is_fake", "fake_percent", "correct", "response_s", "passed_check"),
    *("updated_fake_percent", "updated_correct", "model_fake_percent"),
)
# The answer to an ask, and not how long it took.
RESPONSE = re.compile(r"response_(?!(s|ms|sec\w*|time\w*)$).+")
VERDICT_KINDS = ("real_or_fake", "side", "slider")
# Added to the name of a file's own column where another takes its place.
SET_ASIDE = "_in_file"


def score_correct(accuracy: pd.Series) -> pd.Series:
    """1 or 0, or empty where there is no accuracy."""
    return favours_truth(accuracy).astype(float).where(accuracy.notna())


def find_skips(trials: pd.DataFrame) -> pd.Series:
    return trials["skipped"] == 1 if "skipped" in trials else pd.Series(False, trials.index)


def score_trials(trials: pd.DataFrame) -> pd.DataFrame:
    """Check a parsed trials table, fill in its optional columns, and derive the scores."""
    _check(trials)
    given = trials
    if "response_ms" in trials and "response_s" not in trials:
        trials = trials.assign(response_s=trials["response_ms"] / 1000)
    trials = trials.assign(**{name: np.nan for name in OPTIONAL_NUMBERS if name not in trials})
    for name, default in DEFAULTS.items():
        if name not in trials:
            trials[name] = pd.Series(default, trials.index, "str").astype("category")
    kinds = given["verdict_kind"] if "verdict_kind" in given else _find_verdict_kinds(given)
    is_pair, percent, is_fake = kinds == "side", trials["fake_percent"], trials["is_fake"]
    says_fake = given.get("says_fake", np.sign(percent - 50) / 2 + 0.5)
    percent = percent.fillna(100 * says_fake.mask(is_pair))
    accuracy = score_accuracy(percent, is_fake).mask(is_pair, trials["correct"]).mask(find_skips(trials))
    updated = score_accuracy(trials["updated_fake_percent"], is_fake)
    last = updated.fillna(trials["updated_correct"].where(is_pair))
    final = last.fillna(accuracy).where(accuracy.notna())
    scores = {
        "is_pair": is_pair.astype(float),
        "accuracy": accuracy,
        "correct": score_correct(accuracy),
        # Real, fake or don't know says nothing of how sure someone is.
        "confidence": (percent - 50).abs().mask(kinds == "real_or_fake"),
        "updated_accuracy": updated,
        "updated_correct": score_correct(last),
        "final_accuracy": final,
        "final_correct": score_correct(final),
    }
    own = {name + SET_ASIDE: trials[name] for name in scores if _disagrees(trials.get(name), scores[name])}
    verdicts = {"verdict_kind": kinds, "fake_percent": percent, "says_fake": says_fake.mask(says_fake == 0.5)}
    return _complete_people(trials.assign(**verdicts, **scores, **own))


def _disagrees(own: pd.Series | None, derived: pd.Series) -> bool:
    if own is None:
        return False
    agrees = is_numeric_dtype(own) and (own - derived).abs() < 0.01
    return not (own.isna() | agrees).all()


def _check(trials: pd.DataFrame) -> None:
    if "verdict_kind" in trials and (odd := ~trials["verdict_kind"].dropna().isin(VERDICT_KINDS)).any():
        raise InputError(f"Row {odd.idxmax()}: verdict_kind should be slider, real_or_fake, side or empty.")
    if verdicts := [name for name in ("fake_percent", "says_fake") if name in trials]:
        if (is_answered := trials[verdicts].notna().any(axis=1)).any():
            require_columns(trials, ["is_fake"])
            if (unlabelled := is_answered & trials["is_fake"].isna()).any():
                raise InputError(
                    f"Row {unlabelled.idxmax()}: is_fake is empty, so the answer cannot be scored."
                )
    elif "correct" not in trials:
        if not any(map(RESPONSE.fullmatch, trials)) and "verdict_kind" not in trials:
            raise ColumnsMissing(
                "It needs the columns is_fake and fake_percent (or says_fake) for single stimuli, or "
                f"original and correct for pairs. The columns are: {', '.join(trials)}."
            )
    elif not {"original", "verdict_kind"} & set(trials) and np.any(trials.get("is_fake") == 0):
        raise ColumnsMissing("Real stimuli shown alone are not pairs, so it needs fake_percent or says_fake.")


def _find_verdict_kinds(trials: pd.DataFrame) -> pd.Series:
    """What each row of a file from elsewhere asked. One with no answer asked what its block did."""
    has = trials.reindex(columns=["fake_percent", "says_fake", "correct", "original", "fake_side"]).notna()
    is_single = has["fake_percent"] | has["says_fake"]
    # Beside single stimuli, a row with no answer of theirs is a skip unless it shows itself to be a pair.
    is_pair = has["fake_side"] | (has["correct"] & (has["original"] | (not is_single.any())))
    found = np.select(
        [has["fake_percent"], has["says_fake"], is_pair], ["slider", "real_or_fake", "side"], ""
    )
    kinds = pd.Series(found, trials.index).where(found != "").astype("category")
    blocks = trials["block"] if "block" in trials else np.zeros(len(trials))
    return kinds.fillna(kinds.groupby(blocks, dropna=False).transform("first"))


def _complete_people(trials: pd.DataFrame) -> pd.DataFrame:
    """What one row says of a person holds for all. Where none says who passed, the check trials do.

    A check trial that was skipped has not been passed.
    """
    if (cohort := trials["cohort"]).hasnans:
        cohort = cohort.fillna(cohort.groupby(trials["participant"]).transform("first"))
    is_check = (trials["role"] == "check") & trials["verdict_kind"].notna()
    if (passed := trials["passed_check"]).hasnans:
        results = trials[["passed_check"]].assign(scored=trials["correct"].fillna(0).where(is_check))
        worst = results.groupby([trials["participant"], cohort.cat.codes]).transform("min")
        passed = passed.fillna(worst["passed_check"]).fillna(worst["scored"])
    return trials.assign(cohort=cohort, passed_check=passed)
