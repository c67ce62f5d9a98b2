"""Signal detection: sensitivity, bias and ROC curves."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri
from scipy.stats import rankdata

from analysis.regression.least_squares import NotEstimable
from analysis.regression.mixed.estimator import MixedFit, fit_mixed
from analysis.statistics.conditions import Cells, Estimate, number_cells
from stimuli import scoring

# With the truth coded as ±½, a cell's slope is its d′ and its intercept is minus its criterion.
SINGLE_MODEL = "says_fake ~ 0 + C(cell) + C(cell):signal + (1 + signal | participant) + (1 | stimulus)"
PAIR_MODEL = "correct ~ 0 + C(cell) + (1 | participant) + (1 | stimulus)"


class Detection(NamedTuple):
    # `d_prime`, and for single stimuli `criterion`, which is positive for a lean toward "real".
    measures: dict[str, Cells]
    singularity: str


def fit_detection(rows: pd.DataFrame, by: Sequence[str]) -> Detection:
    """A probit mixed model of one kind of trial.

    Pooling the answers first would understate d′ wherever people's criteria differ.

    A condition's effect may differ between people and between stimuli. Random slopes for every cell would
    seldom be estimable, so each error is the larger of the model's own and one clustered on both.
    """
    is_pair = rows["is_pair"].any()
    outcome = "correct" if is_pair else "says_fake"
    rows = rows[["participant", "stimulus", "is_fake", outcome, *by]].dropna(subset=[outcome, *by])
    if not is_pair:
        rows = rows[rows.groupby(list(by))["is_fake"].transform("nunique") == 2]
    if rows.empty:
        raise NotEstimable("It needs verdicts of real or fake on both real stimuli and fakes.")
    rows, sizes = number_cells(rows.assign(signal=rows["is_fake"] - 0.5), by)
    fit = fit_mixed(rows, PAIR_MODEL if is_pair else SINGLE_MODEL, "probit")
    scales = {"d_prime": ("", np.sqrt(2))} if is_pair else {"d_prime": (":signal", 1), "criterion": ("", -1)}
    assert fit.cluster_on_groupings
    fits = [fit, replace(fit, uncertainty=fit.cluster_on_groupings(1 if is_pair else 2))]
    measures = {name: Cells(sizes, partial(_combine, fits, *scale)) for name, scale in scales.items()}
    return Detection(measures, fit.singularity)


def _combine(fits: Sequence[MixedFit], suffix: str, scale: float, weights: np.ndarray) -> Estimate:
    terms = {f"cell[{number}]{suffix}": scale * weight for number, weight in enumerate(weights)}
    own, clustered = (fit.combine({"": terms}).iloc[0].to_dict() for fit in fits)
    if clustered["se"] > own["se"]:
        return clustered | {"df": min(own["df"], clustered["df"])}
    return own


def measure_people(rows: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """Counts, d′ and criterion for each group of one kind of trial. Neither verdict counts half to each."""
    groups = [rows[name] for name in by]
    people = rows["correct"].groupby(groups, dropna=False).agg(trials="size", share_correct="mean")
    if rows["is_pair"].any():
        right = people["share_correct"] * people["trials"]
        return people.assign(d_prime=np.sqrt(2) * _to_z(right, people["trials"])).reset_index()
    says_fake, is_fake = rows["says_fake"].fillna(0.5), rows["is_fake"]
    tallies = {
        "fakes": is_fake.astype(int),
        "hits": says_fake * is_fake,
        "reals": (1 - is_fake).astype(int),
        "false_alarms": says_fake * (1 - is_fake),
    }
    counts = pd.DataFrame(tallies).groupby(groups, dropna=False).sum()
    hits, false_alarms = (
        _to_z(counts["hits"], counts["fakes"]),
        _to_z(counts["false_alarms"], counts["reals"]),
    )
    measures = counts.assign(d_prime=hits - false_alarms, criterion=-(hits + false_alarms) / 2)
    return pd.concat([people, measures], axis=1).reset_index()


def _to_z(count: pd.Series, total: pd.Series) -> pd.Series:
    # Half a count on each side keeps a perfect rate finite (the log-linear correction).
    return ndtri((count + 0.5) / (total.where(total > 0) + 1))


def measure_auc(scores: np.ndarray, is_fake: np.ndarray) -> float:
    """Of the stimuli that have a score. Rounding keeps a tie between two means a tie."""
    is_scored = ~np.isnan(scores)
    scored = list(zip(scores[is_scored].round(9).tolist(), is_fake[is_scored].tolist(), strict=True))
    area = scoring.measure_auc(scored)
    return np.nan if area is None else area


def compare_aucs(first: pd.Series, second: pd.Series, is_fake: pd.Series) -> Estimate:
    """The first judge's AUC less the second's, on the stimuli that both scored, with DeLong's error."""
    both = pd.DataFrame({"first": first, "second": second}).dropna()
    scores, labels = both.round(9).to_numpy().T, is_fake[both.index].to_numpy()
    difference = measure_auc(scores[0], labels) - measure_auc(scores[1], labels)
    fewest = min((labels == 0).sum(), (labels == 1).sum())
    if fewest < 2:
        return {"estimate": difference, "se": np.nan, "df": np.nan}
    variance, ranks = 0.0, rankdata(scores, axis=1)
    for own in (labels == 0, labels == 1):
        # The share of the other label's stimuli that each judge scores below this one.
        below = (ranks[:, own] - rankdata(scores[:, own], axis=1)) / (~own).sum()
        variance += (below[0] - below[1]).var(ddof=1) / own.sum()
    return {"estimate": difference, "se": np.sqrt(variance) or np.nan, "df": fewest - 1}


def trace_roc(scores: pd.Series, is_fake: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The false-alarm and hit rates, from the strictest threshold to the laxest."""
    passed = is_fake.groupby(-scores.round(9)).agg(["size", "sum"]).cumsum()
    hits, false_alarms = np.r_[0, passed["sum"]], np.r_[0, passed["size"] - passed["sum"]]
    return false_alarms / false_alarms[-1], hits / hits[-1]
