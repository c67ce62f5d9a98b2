"""How well a model does. Plain Python, as the admin shows it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from stimuli.models import DetectionModel, Role
from stimuli.scoring import favours_truth, measure_auc, score_accuracy
from stimuli.transforms import sort_transforms

# Kaggle's bound, which keeps one certain mistake from making the loss infinite.
SMALLEST_PROBABILITY = 1e-15


class Performance(NamedTuple):
    clips: int
    accuracy: float  # A prediction of exactly 0.5 is never correct.
    auc: float | None  # It needs both real clips and fakes.
    log_loss: float


def measure(predictions: Sequence[tuple[float, bool]]) -> Performance:
    """From each clip's probability of fake, and whether it is."""
    on_truth = [score_accuracy(100 * probability, is_fake) for probability, is_fake in predictions]
    return Performance(
        clips=len(predictions),
        accuracy=fmean(map(favours_truth, on_truth)),
        auc=measure_auc(predictions),
        log_loss=fmean(-math.log(max(probability, SMALLEST_PROBABILITY)) for probability in on_truth),
    )


def measure_by_transform(model: DetectionModel) -> dict[str, Performance]:
    """Over the clips that studies draw their trials from."""
    trials = model.predictions.filter(stimulus__role=Role.TRIAL, stimulus__left_out=False)
    rows = defaultdict(list)
    for transform, probability, is_fake in trials.values_list(
        "transform", "fake_probability", "stimulus__is_fake"
    ):
        rows[transform].append((probability, is_fake))
    return {transform: measure(rows[transform]) for transform in sort_transforms(set(rows))}
