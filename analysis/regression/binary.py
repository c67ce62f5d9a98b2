"""Logit and probit: their likelihoods, and their fit without random effects."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_ndtr, ndtr

from analysis.regression.least_squares import Basis, NotEstimable
from analysis.wording import say_list
from detectfakes.errors import InputError

MAX_ITERATIONS = 100
LOG_ROOT_TAU = np.log(2 * np.pi) / 2


class Likelihood(NamedTuple):
    """The log likelihood, and its derivatives in each row's linear predictor."""

    total: float
    slope: np.ndarray
    # Minus the second derivative.
    curvature: np.ndarray


class Link(NamedTuple):
    unit: str
    probability: Callable[[np.ndarray], np.ndarray]
    density: Callable[[np.ndarray], np.ndarray]
    # From the linear predictor, and signs that are 1 where the outcome is 1 and -1 where it is 0.
    measure: Callable[[np.ndarray, np.ndarray], Likelihood]
    # The derivative of the curvature.
    skew: Callable[[np.ndarray, Likelihood], np.ndarray]


def _measure_logit(predictor: np.ndarray, signs: np.ndarray) -> Likelihood:
    # The limit keeps a wild step of the search from overflowing.
    odds_against = np.exp(np.minimum(-signs * predictor, 700))
    inverse = 1 + odds_against
    miss = odds_against / inverse
    return Likelihood(-np.log(inverse).sum(), signs * miss, miss / inverse)


def _measure_probit(predictor: np.ndarray, signs: np.ndarray) -> Likelihood:
    logs = log_ndtr(signs * predictor)
    slope = signs * np.exp(-np.square(predictor) / 2 - LOG_ROOT_TAU - logs)
    return Likelihood(logs.sum(), slope, slope * (slope + predictor))


LINKS = {
    "logit": Link(
        "log odds",
        expit,
        lambda predictor: (1 - np.square(np.tanh(predictor / 2))) / 4,
        _measure_logit,
        lambda predictor, at: -at.curvature * np.tanh(predictor / 2),
    ),
    "probit": Link(
        "z units",
        ndtr,
        lambda predictor: np.exp(-np.square(predictor) / 2 - LOG_ROOT_TAU),
        _measure_probit,
        lambda predictor, at: at.slope - at.curvature * (predictor + 2 * at.slope),
    ),
}


def find_link(family: str) -> Link | None:
    """None for a linear model."""
    if family != "linear" and family not in LINKS:
        raise InputError(f'The family is linear, logit or probit, not "{family}".')
    return LINKS.get(family)


def fit_binary(outcome: np.ndarray, basis: Basis, link: Link) -> np.ndarray:
    """The coefficients of the basis, by Newton's method. Refuses data that have no finite estimate."""
    signs, design = 2 * outcome - 1, basis.vectors
    coefficients = np.zeros(len(design))
    current = link.measure(coefficients @ design, signs)
    for _ in range(MAX_ITERATIONS):
        gradient = design @ current.slope
        step = np.linalg.lstsq((design * current.curvature) @ design.T, gradient)[0]
        if step @ gradient < 1e-9:
            # Under separation the likelihood levels off, while the steps stay as long as ever.
            if np.abs(step @ design).max() > 0.02:
                raise NotEstimable(_explain_separation(basis, step))
            return coefficients + step
        while (trial := link.measure((coefficients + step) @ design, signs)).total < current.total - 1e-7:
            step /= 2
        coefficients, current = coefficients + step, trial
    raise NotEstimable("The model did not converge, so there are no estimates. Use fewer terms.")


def _explain_separation(basis: Basis, direction: np.ndarray) -> str:
    reach = np.abs(basis.to_terms @ direction) * np.linalg.norm(np.linalg.inv(basis.to_terms), axis=0)
    names = [name for name, size in zip(basis.names, reach, strict=True) if size > 1e-3 * reach.max()]
    return (
        "Separation: the terms predict the outcome perfectly in some rows, so there is no finite estimate "
        f"of {say_list(names[:6] + (['others'] if len(names) > 6 else []))}. "
        "Merge or leave out the levels in which the outcome never varies, or fit a linear model."
    )
