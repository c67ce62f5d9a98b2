"""Refuses, quickly, a design whose parts multiply into more than can be checked and dealt."""

import math
from collections.abc import Iterator
from typing import Any

from experiments.protocol.changes import list_inner
from experiments.protocol.options import read_options
from experiments.protocol.steps import Block
from experiments.protocol.structure import Structure

MAX_TRIALS_IN_ALL = 3000
# Of parts and screens, over all combinations of arms. Checking so many takes some seconds.
MAX_SIZE = 500_000
# An ask's options or items that take about as long to check as one part does.
LINES_PER_PART = 5
TOO_LARGE = "The design is too large to check in all its arms. Use fewer arms, levels, steps or trials."


def check_size(structure: Structure) -> Iterator[str]:
    cells = math.prod(len(factor.arms) for factor in structure.factors)
    if cells * sum(map(_count_parts, structure.steps)) > MAX_SIZE:
        yield TOO_LARGE
    for path in structure.paths:
        trials = [(block.count + block.extra_count, len(block.screens)) for block in path.blocks]
        if sum(count for count, _screens in trials) > MAX_TRIALS_IN_ALL:
            yield f"One person can be given at most {MAX_TRIALS_IN_ALL:,} trials. Use fewer."
        if cells * sum(count * screens for count, screens in trials) > MAX_SIZE:
            yield TOO_LARGE


def _count_parts(part: Any) -> int:
    """Count a part and those inside it. A block counts once for each combination of its levels."""
    lines = sum(len(value) for value in read_options(part).values() if isinstance(value, list))
    count = 1 + lines // LINES_PER_PART + sum(map(_count_parts, list_inner(part)))
    return count * math.prod(len(factor.arms) for factor in part.within) if isinstance(part, Block) else count
