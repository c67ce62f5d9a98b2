"""Fits any formula that a user may write, with the estimator that it calls for."""

from collections.abc import Sequence

import pandas as pd

from analysis.regression.estimator import Fit, regress
from analysis.regression.formula import parse_formula
from analysis.regression.mixed.estimator import MixedFit, fit_mixed


def fit_formula(
    rows: pd.DataFrame,
    formula: str,
    family: str = "linear",
    clusters: Sequence[str] | None = None,
    reml: bool = True,
) -> Fit | MixedFit:
    """A mixed model if it has random effects. Otherwise errors are clustered, by default on participant."""
    if parse_formula(formula).random_terms and not clusters:
        return fit_mixed(rows, formula, family, reml)
    return regress(rows, formula, ["participant"] if clusters is None else clusters, family)


def read_clusters(text: str | None) -> list[str] | None:
    """`a,b` is two groupings and `none` is none. Nothing leaves the choice to `fit_formula`."""
    if not text:
        return None
    return [] if text.lower() == "none" else text.split(",")
