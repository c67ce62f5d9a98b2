"""How many answers each stimulus has under each transform."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from experiments.design.frozen import Design
from experiments.monitoring.trials import Cell
from experiments.steps.trials import list_transform_weights


class Coverage(NamedTuple):
    transform: str
    counts: dict[str, int]  # by stimulus
    fewest: int
    median: float
    most: int
    unseen: int


def measure_coverage(design: Design, cells: Sequence[Cell]) -> list[Coverage]:
    answered = {(cell.stimulus, cell.transform): cell.answered for cell in cells}
    rows = []
    for transform in list_transform_weights(design.trial_step):
        counts = {clip.name: answered.get((clip.name, transform), 0) for clip in design.drawable}
        sizes = list(counts.values())
        rows.append(Coverage(transform, counts, min(sizes), median(sizes), max(sizes), sizes.count(0)))
    return rows
