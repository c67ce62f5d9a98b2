"""Absorbs the fixed effects, fits with statsmodels, and says what had to be left out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from statsmodels.regression.linear_model import OLS

from analysis.regression.absorption import absorb, count_absorbed, find_singletons
from analysis.regression.coding import code_terms, number_groups
from analysis.regression.formula import Formula, parse_formula
from analysis.regression.inference import estimate_variances, find_lone_terms, judge_estimates
from analysis.regression.syntax import find_column
from stimuli.errors import InputError

INTERCEPT = "Intercept"
# A share of a column's variation: less than this is rounding error.
NEGLIGIBLE = 1e-10

Columns = dict[str, pd.Series]


class NotEstimable(InputError):
    """The request makes sense, but these data cannot answer it."""


@dataclass(frozen=True)
class Fit:
    # By term: estimate, se, p, low and high. The last four are empty where there is no valid standard error.
    terms: pd.DataFrame
    n: int
    clusters: dict[str, int]
    degrees_of_freedom: int
    r_squared: float
    notes: list[str]


def regress(rows: pd.DataFrame, formula: str, clusters: Sequence[str] = ("participant",)) -> Fit:
    """Least squares with errors clustered on up to two columns, or ordinary errors on none."""
    if len(clusters) > 2:
        raise InputError("Errors can be clustered on one column or two.")
    notes: list[str] = []
    model = parse_formula(formula)
    columns = _drop_incomplete({name: find_column(rows, name) for name in (*model.columns, *clusters)}, notes)
    columns, effects = _drop_singletons(columns, model, notes)
    outcome = _read_outcome(columns[model.outcome])
    groups = {str(columns[name].name): _number_clusters(columns[name]) for name in clusters}
    coded = {} if effects else {INTERCEPT: np.ones(len(outcome))}
    coded |= code_terms(columns, model.terms, notes)
    return _fit(outcome, coded, effects, groups, notes)


def _drop_incomplete(columns: Columns, notes: list[str]) -> Columns:
    gaps = {name: column.isna().to_numpy() for name, column in columns.items()}
    incomplete = np.logical_or.reduce(list(gaps.values()))
    names = " or ".join(name for name, empty in gaps.items() if empty.any())
    if incomplete.all():
        raise NotEstimable(f"Every row lacks a value of {names}." if names else "There are no rows to fit.")
    return _drop(columns, incomplete, f"with no value of {names}", notes)


def _drop_singletons(columns: Columns, model: Formula, notes: list[str]) -> tuple[Columns, list[np.ndarray]]:
    effects = [number_groups([columns[part.column] for part in effect]) for effect in model.fixed_effects]
    alone = find_singletons(effects, len(columns[model.outcome]))
    if not alone.any():
        return columns, effects
    if alone.all():
        raise NotEstimable("Every row is alone in its fixed effect, so nothing is left to compare.")
    return _drop_singletons(_drop(columns, alone, "alone in a fixed effect", notes), model, notes)


def _drop(columns: Columns, unwanted: np.ndarray, reason: str, notes: list[str]) -> Columns:
    if not unwanted.any():
        return columns
    notes.append(f"Rows left out {reason}: {unwanted.sum():,}.")
    return {name: column[~unwanted] for name, column in columns.items()}


def _read_outcome(column: pd.Series) -> np.ndarray:
    if not is_numeric_dtype(column):
        raise InputError(f"The outcome must be a number, but {column.name} holds text.")
    values = column.to_numpy(float)
    if values.min() == values.max():
        raise NotEstimable(f"{column.name} is {values[0]:g} in every row, so there is nothing to explain.")
    return values


def _number_clusters(column: pd.Series) -> np.ndarray:
    groups = number_groups([column])
    if not groups.any():
        raise NotEstimable(f"There is only one {column.name}, and clustered errors need at least two clusters.")
    return groups


def _fit(
    outcome: np.ndarray,
    coded: dict[str, np.ndarray],
    effects: list[np.ndarray],
    clusters: dict[str, np.ndarray],
    notes: list[str],
) -> Fit:
    vectors = np.array([outcome, *coded.values()], float)
    sizes = np.einsum("ij,ij->i", vectors, vectors)
    if not np.isfinite(sizes).all():
        raise InputError("A column of the regression holds an infinite or enormous number.")
    absorb(vectors, effects)
    kept = _find_independent(vectors[1:], sizes[1:], list(coded), notes)
    names = [list(coded)[index] for index in kept]
    parameters = len(kept) + count_absorbed(effects, list(clusters.values()))
    if len(outcome) <= parameters:
        raise NotEstimable(f"{len(outcome)} rows are too few to estimate {parameters} parameters.")
    design = vectors[1:] if len(kept) == len(coded) else vectors[1:][kept]
    fitted = OLS(vectors[0], design.T, hasconst=False).fit()
    variances, freedom = estimate_variances(fitted, list(clusters.values()), parameters)
    lone = find_lone_terms({name: coded[name] for name in names}, clusters, notes)
    total = outcome.var() * len(outcome)
    floor = NEGLIGIBLE**2 * total * np.diag(fitted.normalized_cov_params)
    for name, variance, least in zip(names, variances, floor, strict=True):
        if name not in lone and variance < least:
            lone.add(name)
            notes.append(f"The variance of {name} came out negative or zero, so it has no standard error.")
    errors = np.sqrt(np.where([name in lone for name in names], np.nan, variances))
    terms = pd.DataFrame(judge_estimates(fitted.params, errors, freedom), pd.Index(names, name="term"))
    counts = {name: int(groups.max()) + 1 for name, groups in clusters.items()}
    return Fit(terms, len(outcome), counts, freedom, 1 - fitted.ssr / total, list(dict.fromkeys(notes)))


def _find_independent(vectors: np.ndarray, sizes: np.ndarray, names: list[str], notes: list[str]) -> list[int]:
    """statsmodels would split an effect between collinear terms, so the later ones are dropped first."""
    products, kept = vectors @ vectors.T, []
    spreads = np.diag(products).copy()
    for index, name in enumerate(names):
        if not sizes[index]:
            notes.append(f"{name} was dropped, because no row has it.")
        elif spreads[index] < NEGLIGIBLE**2 * sizes[index]:
            notes.append(f"{name} was dropped, because it is collinear with the fixed effects.")
        elif products[index, index] < NEGLIGIBLE * spreads[index]:
            notes.append(f"{name} was dropped, because it is collinear with earlier terms, which include its effect.")
        else:
            kept.append(index)
            products = products - np.outer(products[index], products[index]) / products[index, index]
    if not kept:
        raise NotEstimable(" ".join(["No term can be estimated.", *notes]))
    return kept
