"""One mixed model, from a formula to its tables."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from threadpoolctl import threadpool_limits

from analysis.regression.binary import Link, find_link, fit_binary
from analysis.regression.coding import code_terms
from analysis.regression.formula import parse_formula
from analysis.regression.least_squares import NEGLIGIBLE, Basis, NotEstimable, find_basis
from analysis.regression.margins import Margins, Quantity
from analysis.regression.mixed.groupings import Grouping, fill_roots, gather_groupings, measure_spread
from analysis.regression.mixed.layout import Layout
from analysis.regression.mixed.likelihoods import LaplaceLikelihood, LinearLikelihood
from analysis.regression.mixed.sandwich import cluster_on_groupings
from analysis.regression.mixed.search import Peak, find_peak
from analysis.regression.mixed.system import Loadings, System
from analysis.regression.results import Result, Uncertainty
from analysis.regression.rows import find_unvarying, gather_columns, read_outcome
from analysis.wording import say_list
from detectfakes.errors import InputError

STARTING_SD = 0.5
# These SDs are in residual SDs for a linear model, and otherwise in the link's units.
SINGULAR_SD = 2e-3
SEPARATING_SD = 10
FEW_LEVELS = 5
FEW_DEGREES_OF_FREEDOM = 20
RESIDUAL = "Residual"


@dataclass(frozen=True)
class MixedFit(Result):
    # The number of levels of each grouping.
    groups: dict[str, int]
    method: str
    # `group`, `term` and `sd`, with a last row for the residual of a linear model.
    variances: pd.DataFrame
    # `group`, `term`, `other` and `correlation`, which is empty where either SD is 0.
    correlations: pd.DataFrame
    # For each grouping, each level's likeliest departure from each term, and its SD given the data.
    modes: dict[str, pd.DataFrame]
    mode_sds: dict[str, pd.DataFrame]
    # Why the fit is singular, or empty. Show it wherever the estimates are shown.
    singularity: str
    # For a logit or probit: works out errors that are clustered on the groupings.
    cluster_on_groupings: Callable[[int], Uncertainty] | None


# The products are small and many. BLAS's threads wait for each other, which costs several times the work.
@threadpool_limits.wrap(limits=1, user_api="blas")
def fit_mixed(rows: pd.DataFrame, formula: str, family: str = "linear", reml: bool = True) -> MixedFit:
    """A linear model by REML or maximum likelihood, or a logit or probit by Laplace's approximation.

    Raises NotEstimable for separation, a failure to converge, or effects that the design cannot tell apart.
    """
    notes: list[str] = []
    model, link = parse_formula(formula), find_link(family)
    if not model.random_terms:
        raise InputError("A mixed model needs a random effect, such as + (1 | participant).")
    columns = gather_columns(rows, model.columns, notes)
    outcome = read_outcome(columns, model, family)
    basis = find_basis(code_terms(columns, model.terms, notes), notes)
    groupings = gather_groupings(columns, model, notes)
    _check_design(outcome, basis, groupings, link)
    layout, count = Layout(groupings), len(basis.names)
    if link:
        peak, method = _fit_laplace(outcome, basis, layout, link), "Laplace"
        roots = fill_roots(groupings, peak.parameters[count:])
        _check_spread(groupings, roots)
        to_terms = block_diag(basis.to_terms, np.eye(len(peak.sensitivities)))
        covariance, residual_freedom = to_terms @ peak.covariance @ to_terms.T, np.inf
    else:
        likelihood = LinearLikelihood(outcome, basis.vectors, layout, reml)
        start, guess = _guess_variances(groupings)
        peak, method = find_peak(likelihood, start, guess, len(start)), "REML" if reml else "ML"
        roots = fill_roots(groupings, peak.parameters)
        covariance = basis.to_terms @ peak.known_covariance @ basis.to_terms.T
        residual_freedom = likelihood.freedom
    at = peak.evaluation
    estimates = basis.to_terms @ at.coefficients
    uncertainty = Uncertainty(covariance, partial(_count_freedom, peak, basis.to_terms, residual_freedom))
    terms = uncertainty.tabulate(dict(zip(basis.names, map(Quantity, estimates, np.eye(count)), strict=True)))
    notes += _warn_of_few_levels(groupings, terms, link)
    variances, correlations = _tabulate_variances(groupings, roots, at.residual_variance, link)
    modes, mode_sds = _tabulate_modes(layout, roots, peak)
    spread = partial(measure_spread, groupings, roots)
    return MixedFit(
        terms=terms,
        family=family,
        n=len(outcome),
        notes=list(dict.fromkeys(notes)),
        uncertainty=uncertainty,
        margins=Margins(columns, model, link, basis.names, estimates, spread=spread),
        groups={grouping.name: len(grouping.levels) for grouping in groupings},
        # The restricted likelihood depends on the units of the terms.
        log_likelihood=float(-at.value + (method == "REML") * np.linalg.slogdet(basis.to_terms)[1]),
        method=method,
        variances=variances,
        correlations=correlations,
        modes=modes,
        mode_sds=mode_sds,
        singularity=_explain_singularity(groupings, roots, peak.is_flat),
        cluster_on_groupings=partial(cluster_on_groupings, peak, outcome, link, basis.to_terms)
        if link
        else None,
    )


def _check_design(
    outcome: np.ndarray, basis: Basis, groupings: Sequence[Grouping], link: Link | None
) -> None:
    residuals = outcome - basis.vectors @ outcome / len(outcome) @ basis.vectors
    if not link and residuals @ residuals <= NEGLIGIBLE * outcome @ outcome:
        raise NotEstimable("The terms explain the outcome exactly, so nothing is left for random effects.")
    for grouping in groupings:
        name = grouping.name
        if len(grouping.levels) == len(outcome) or (not link and grouping.size >= len(outcome)):
            raise NotEstimable(
                f"{len(outcome):,} rows are too few for the {grouping.size:,} random effects of {name}: "
                f"they cannot be told from noise. Each {name} needs more rows than effects."
            )
        if find_unvarying(outcome, grouping.groups).all():
            raise NotEstimable(
                f"Separation: the outcome never varies within one {name}, so its random effect explains "
                f"everything. Leave that out, and cluster the errors on {name}."
            )


def _check_spread(groupings: Sequence[Grouping], roots: Sequence[np.ndarray]) -> None:
    for grouping, root in zip(groupings, roots, strict=True):
        if np.linalg.norm(root) > SEPARATING_SD:
            raise NotEstimable(
                f"Separation: the random effects of {grouping.name} predict nearly every outcome, so the "
                f"estimates mean nothing. Leave them out, and cluster the errors on {grouping.name}."
            )


def _guess_variances(groupings: Sequence[Grouping]) -> tuple[np.ndarray, np.ndarray]:
    """A start for the variance parameters, and roughly their Hessian."""
    start = [STARTING_SD * np.eye(len(grouping.names))[grouping.free] for grouping in groupings]
    levels = [np.full(grouping.free.sum(), len(grouping.levels)) for grouping in groupings]
    return np.concatenate(start), np.diag(np.concatenate(levels) / STARTING_SD**2 / 2)


def _fit_laplace(outcome: np.ndarray, basis: Basis, layout: Layout, link: Link) -> Peak:
    design, coefficients = basis.vectors, fit_binary(outcome, basis, link)
    start, guess = _guess_variances(layout.groupings)
    weights = link.measure(coefficients @ design, 2 * outcome - 1).curvature
    _, unexplained = System(Loadings(layout, start), weights).project(design)
    return find_peak(
        LaplaceLikelihood(outcome, design, layout, link),
        np.concatenate([coefficients, start]),
        block_diag((unexplained * weights) @ design.T, guess),
        len(start),
    )


def _count_freedom(peak: Peak, to_terms: np.ndarray, residual_freedom: float, weights: np.ndarray) -> float:
    """Satterthwaite's degrees of freedom, from how well the variance of a sum of terms is itself known."""
    weights, count = weights[: len(to_terms)] @ to_terms, len(peak.sensitivities)
    if not (variance := weights @ peak.known_covariance @ weights) > 0:
        return np.nan
    slopes = peak.sensitivities @ weights @ weights / variance
    doubt = slopes @ peak.covariance[-count:, -count:] @ slopes / 2 + 1 / residual_freedom
    return 1 / max(doubt, 1 / peak.evaluation.design.shape[1])


def _warn_of_few_levels(
    groupings: Sequence[Grouping], terms: pd.DataFrame, link: Link | None
) -> Iterator[str]:
    for grouping in groupings:
        if len(grouping.levels) < FEW_LEVELS:
            yield f"{grouping.name} has only {len(grouping.levels)} levels, too few to tell its variance."
    if link and (few := list(terms.index[terms["df"] < FEW_DEGREES_OF_FREEDOM])):
        yield (
            f"With under {FEW_DEGREES_OF_FREEDOM} degrees of freedom, p-values are somewhat too small and "
            f"intervals too narrow: {say_list(few)}."
        )


def _tabulate_variances(
    groupings: Sequence[Grouping], roots: Sequence[np.ndarray], residual_variance: float, link: Link | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    variances, correlations = [], []
    for grouping, root in zip(groupings, roots, strict=True):
        # What the search leaves of an SD of 0 would show as a correlation.
        axes, sizes, _ = np.linalg.svd(root)
        factor = grouping.to_terms @ (axes * np.where(sizes < SINGULAR_SD, 0, sizes))
        covariance = factor @ factor.T * residual_variance
        sds, names = np.sqrt(np.diag(covariance)), grouping.names
        variances += [(grouping.name, name, sd) for name, sd in zip(names, sds, strict=True)]
        for one, other in combinations(range(len(names)), 2):
            if grouping.free[other, one]:
                value = covariance[one, other] / (sds[one] * sds[other] or np.nan)
                correlations.append((grouping.name, names[one], names[other], value))
    if not link:
        variances.append((RESIDUAL, "", np.sqrt(residual_variance)))
    return (
        pd.DataFrame(variances, columns=["group", "term", "sd"]),
        pd.DataFrame(correlations, columns=["group", "term", "other", "correlation"]),
    )


def _tabulate_modes(
    layout: Layout, roots: Sequence[np.ndarray], peak: Peak
) -> tuple[dict[str, pd.DataFrame], dict[str, pd.DataFrame]]:
    at, modes, sds = peak.evaluation, {}, {}
    parts = layout.positions, at.system.list_level_covariances()
    for grouping, root, positions, covariances in zip(layout.groupings, roots, *parts, strict=True):
        factor = grouping.to_terms @ root
        variances = np.einsum("ab,bcg,ac->ga", factor, covariances, factor) * at.residual_variance
        values = (factor @ at.modes[positions]).T
        modes[grouping.name] = pd.DataFrame(values, grouping.levels, grouping.names)
        sds[grouping.name] = pd.DataFrame(np.sqrt(variances), grouping.levels, grouping.names)
    return modes, sds


def _explain_singularity(groupings: Sequence[Grouping], roots: Sequence[np.ndarray], is_flat: bool) -> str:
    causes = []
    for grouping, root in zip(groupings, roots, strict=True):
        end = 0
        for block in grouping.blocks:
            names = block.basis.names
            start, end = end, end + len(names)
            sizes = np.linalg.svd(root[start:end, start:end], compute_uv=False)
            if sizes.max() < SINGULAR_SD:
                causes.append(f"the SD of {say_list(names)} by {grouping.name} is estimated at 0")
            elif sizes.min() < SINGULAR_SD:
                which = "some combinations of " if len(names) > 2 else ""
                causes.append(f"{which}{say_list(names)} by {grouping.name} are perfectly correlated")
    if is_flat and not causes:
        causes.append("different variances fit the data equally well")
    if not causes:
        return ""
    return (
        f"Singular fit: {'; '.join(causes)}. The data do not support all these random effects. "
        "Do not interpret their variances, and check the terms against a simpler model."
    )
