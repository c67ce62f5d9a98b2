"""Standard errors, p-values and intervals: CR1, with t on the number of clusters minus one."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import stdtr, stdtrit
from statsmodels.regression.linear_model import RegressionResults
from statsmodels.stats.sandwich_covariance import S_crosssection

from analysis.regression.coding import cross_groups

FEW_CLUSTERS = 30
FEW_CLUSTERS_WITH_TERM = 5


def estimate_variances(
    fitted: RegressionResults, clusters: Sequence[np.ndarray], parameters: int
) -> tuple[np.ndarray, int]:
    """Each coefficient's variance, and the degrees of freedom of its t distribution.

    statsmodels' own correction would not count the absorbed levels among the `parameters`.
    """
    rows, bread = int(fitted.nobs), fitted.normalized_cov_params
    if not clusters:
        return np.diag(bread) * fitted.ssr / (rows - parameters), rows - parameters
    scores = fitted.model.exog * fitted.wresid[:, None]
    meat = sum(S_crosssection(scores, groups) for groups in clusters)
    if len(clusters) == 2:
        meat = meat - S_crosssection(scores, cross_groups(*clusters))
    count = min(int(groups.max()) + 1 for groups in clusters)
    correction = count / (count - 1) * (rows - 1) / (rows - parameters)
    return np.diag(bread @ meat @ bread) * correction, count - 1


def judge_estimates(estimates: np.ndarray, errors: np.ndarray, freedom: int) -> dict[str, np.ndarray]:
    """Two-sided p-values and 95% intervals."""
    margin = stdtrit(freedom, 0.975) * errors
    p = 2 * stdtr(freedom, -np.abs(estimates / errors))
    return {"estimate": estimates, "se": errors, "p": p, "low": estimates - margin, "high": estimates + margin}


def find_lone_terms(
    coded: Mapping[str, np.ndarray], clusters: Mapping[str, np.ndarray], notes: list[str]
) -> set[str]:
    """Terms that rest on a single cluster, whose variance cannot be estimated. Notes those resting on few."""
    lone = set()
    for cluster, groups in clusters.items():
        sizes = np.bincount(groups)
        if len(sizes) < FEW_CLUSTERS:
            notes.append(
                f"There are only {len(sizes)} {cluster} clusters. "
                f"With fewer than {FEW_CLUSTERS}, standard errors and p-values tend to be too small."
            )
        for term, values in coded.items():
            marked = np.bincount(groups, values != 0)
            having = np.count_nonzero(marked)
            count = min(having, np.count_nonzero(sizes - marked) or having)
            if count == 1:
                lone.add(term)
                notes.append(f"One side of {term} rests on a single {cluster}, so it has no standard error.")
            elif count < min(FEW_CLUSTERS_WITH_TERM, len(sizes)):
                notes.append(
                    f"One side of {term} rests on {count} {cluster} clusters, too few to trust its p-value."
                )
    return lone
