"""The labels and transforms of one person's trials, before any stimulus is chosen."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from random import Random
from typing import NamedTuple


class Slot(NamedTuple):
    is_fake: bool
    transform: str


def apportion(count: int, weights: Sequence[float], random: Random) -> list[int]:
    """Split a count by weight. Each part is its exact share rounded up or down, and exact on average."""
    total, offset = sum(weights), random.random()
    edges = [int(offset + count * reached / total) for reached in accumulate(weights, initial=0)]
    return [high - low for low, high in pairwise(edges)]


def draw_labels(
    count: int, fake_percent: int, independently: bool, supply: Mapping[bool, int], random: Random
) -> list[bool]:
    """Labels in the order shown, with no more of either than `supply` has.

    Someone told the truth after each trial could count an exact share, so theirs are drawn independently.
    """
    if independently:
        wanted = [random.random() * 100 < fake_percent for _ in range(count)]
    else:
        share = apportion(count, [fake_percent, 100 - fake_percent], random)
        wanted = random.sample([True, False], count, counts=share)
    left, labels = dict(supply), []
    for label in wanted:
        labels.append(label if left[label] else not label)
        left[labels[-1]] -= 1
    return labels if independently else random.sample(labels, count)


def spread_transforms(labels: Sequence[bool], weights: Mapping[str, int], random: Random) -> list[Slot]:
    """Give each transform its share of the trials, and of each label, at random positions."""
    names = random.sample(list(weights), len(weights))
    totals = apportion(len(labels), [weights[name] for name in names], random)
    on_fakes = apportion(sum(labels), totals, random)
    on_reals = [total - fakes for total, fakes in zip(totals, on_fakes, strict=True)]
    piles = {True: _shuffle(names, on_fakes, random), False: _shuffle(names, on_reals, random)}
    return [Slot(label, piles[label].pop()) for label in labels]


def _shuffle(names: Sequence[str], counts: Sequence[int], random: Random) -> list[str]:
    pile = [name for name, count in zip(names, counts, strict=True) for _ in range(count)]
    random.shuffle(pile)
    return pile
