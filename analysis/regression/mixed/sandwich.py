"""Errors of a logit or probit mixed model that hold even where it lacks some random slopes."""

import numpy as np

from analysis.regression.binary import Link
from analysis.regression.inference import estimate_covariance
from analysis.regression.mixed.search import Peak
from analysis.regression.results import Uncertainty


def cluster_on_groupings(
    peak: Peak, outcome: np.ndarray, link: Link, to_terms: np.ndarray, strata: int
) -> Uncertainty:
    """A sandwich estimate, clustered on the model's one or two groupings.

    Near its peak the fit is generalised least squares on a working outcome. That outcome's distances from the
    fixed part hold the random effects too, so any that the model left out show in each cluster's sum.

    The smaller grouping falls into `strata` that the terms give a mean each, as real and fake stimuli do. A
    mean hides part of its own clusters' spread, which is put back as a jackknife would.
    """
    at, system = peak.evaluation, peak.evaluation.system
    random_part = system.loadings.spread(at.modes)
    slopes = link.measure(at.coefficients @ at.design + random_part, 2 * outcome - 1).slope
    _, unexplained = system.project(at.design)
    covariance, freedom = estimate_covariance(
        peak.known_covariance @ unexplained,
        system.weights * random_part + slopes,
        [grouping.groups for grouping in system.layout.groupings],
        len(at.design),
    )
    clusters = freedom + 1
    freedom = max(clusters - strata, 1)
    covariance *= clusters * (clusters - 1) / freedom**2
    # What comes of having had to estimate the variances.
    count = len(at.design)
    covariance += peak.covariance[:count, :count] - peak.known_covariance
    return Uncertainty(to_terms @ covariance @ to_terms.T, lambda _: freedom)
