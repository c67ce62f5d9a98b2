"""Chooses stimuli for people's slots so that stimulus × transform cells fill evenly."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from random import Random
from typing import NamedTuple

from experiments.assignment.slots import Slot
from experiments.design.frozen import Clip

SIDES = ("left", "right")


class Card(NamedTuple):
    times_dealt: int
    tie_break: float
    name: str
    next_side: int


class Trial(NamedTuple):
    stimulus: str
    transform: str
    fake_side: str = ""


class Dealer:
    """Keeps, for each label and transform, a heap of stimuli with the least dealt on top."""

    def __init__(self, clips: Iterable[Clip], random: Random) -> None:
        self.clips = {clip.name: clip for clip in clips}
        self.random = random
        self.heaps: dict[Slot, list[Card]] = {}
        self.labels_by_family: dict[str, set[bool]] = defaultdict(set)
        for clip in self.clips.values():
            self.labels_by_family[clip.family].add(clip.is_fake)
        families = self.labels_by_family.values()
        self.supply = {label: sum(label in labels for labels in families) for label in (True, False)}

    def deal(self, slots: Sequence[Slot]) -> list[Trial]:
        """One stimulus for each slot, no two from one family."""
        needed = Counter(slot.is_fake for slot in slots)
        spare = {label: self.supply[label] - needed[label] for label in self.supply}
        met: set[str] = set()
        aside: list[tuple[Slot, Card]] = []
        trials = {}
        for index in self._order(slots):
            slot = slots[index]
            while not self._take_family((card := heapq.heappop(self._heap(slot))).name, met, spare):
                aside.append((slot, card))
            trials[index] = Trial(card.name, slot.transform, SIDES[card.next_side])
            aside.append(
                (slot, Card(card.times_dealt + 1, self.random.random(), card.name, 1 - card.next_side))
            )
        for slot, card in aside:
            heapq.heappush(self.heaps[slot], card)
        return [trials[index] for index in range(len(slots))]

    def _order(self, slots: Sequence[Slot]) -> list[int]:
        # Rare transforms choose first, and the order says nothing about position.
        sizes = Counter(slot.transform for slot in slots)
        return sorted(range(len(slots)), key=lambda at: (sizes[slots[at].transform], self.random.random()))

    def _take_family(self, name: str, met: set[str], spare: dict[bool, int]) -> bool:
        """Use up the stimulus's family, unless it was met or the other label cannot do without it."""
        clip = self.clips[name]
        serves_both = len(self.labels_by_family[clip.family]) == 2
        if clip.family in met or (serves_both and not spare[not clip.is_fake]):
            return False
        met.add(clip.family)
        spare[not clip.is_fake] -= serves_both
        return True

    def _heap(self, slot: Slot) -> list[Card]:
        if slot not in self.heaps:
            names = [name for name, clip in self.clips.items() if clip.is_fake == slot.is_fake]
            self.heaps[slot] = sorted(
                Card(0, self.random.random(), n, self.random.randrange(2)) for n in names
            )
        return self.heaps[slot]
