"""A person's trials, as a pure function of the study's seed and their enrolment number."""

import itertools
import math
from collections.abc import Sequence
from functools import lru_cache
from random import Random
from threading import Lock
from typing import Any, NamedTuple

from experiments.assignment.arms import draw_arms
from experiments.assignment.dealer import Dealer
from experiments.assignment.slots import Slot, draw_labels, spread_conditions
from experiments.protocol.design import Design
from experiments.protocol.route import Round, Route, lay_route
from experiments.protocol.steps import Arms, Block

# Cells are evened out within a batch of people, which grows with the set so that it fills every cell.
BATCH_PER_100_STIMULI = 240
LARGEST_BATCH = 1200


class Trial(NamedTuple):
    stimulus: str
    transform: str
    fake_side: str = ""
    # The level of each factor in the block's `within`.
    levels: tuple[str, ...] = ()
    # The real half of a pair, if it is not the fake's original.
    partner: str = ""


def read_trial(stored: Sequence[Any]) -> Trial:
    """From a plan as JSON gives it back, with a list for the levels."""
    parts: list[Any] = [tuple(part) if isinstance(part, list) else part for part in stored]
    return Trial(*parts)


def draw_plan(design: Design, cohort: str, treated_as: str, number: int, arms: Arms) -> list[Trial]:
    """Every trial that the person may meet, by position."""
    route, random = lay_route(design, treated_as, arms), Random(f"{design.seed} plan {cohort} {number}")
    if arms == draw_arms(design, cohort, treated_as, number):
        place = number % size_batch(design)
        trials = _find_batch(design, cohort, treated_as, number - place).deal(place)
    else:  # A preview chose its own arms.
        trials = Table(design, random).deal(route)
    # Few people see further rounds, so those are simply random and leave the balance of the rest alone.
    return trials + Table(design, random).deal_further(route, trials)


def order_for_dealing(design: Design, route: Route) -> list[Round]:
    """Blocks with the fewest families go first, and among equals, those whose labels are told."""
    fresh = [each for each in route.rounds if not each.is_further and not each.block.reuses]
    fresh.sort(key=lambda each: each.block.name not in route.told_blocks)
    return sorted(fresh, key=lambda each: len(design.list_families(each.block)))


class Table:
    """Deals whole routes, with a dealer for each block that remembers what earlier people got."""

    def __init__(self, design: Design, random: Random) -> None:
        self.design, self.random = design, random
        self.dealers: dict[tuple[object, ...], Dealer] = {}
        self.orders: dict[Route, list[Round]] = {}

    def deal(self, route: Route) -> list[Trial]:
        """The trials up to the route's finish."""
        if route not in self.orders:
            self.orders[route] = order_for_dealing(self.design, route)
        met: set[str] = set()
        by_block = {each.block.name: self._deal_round(route, each, met) for each in self.orders[route]}
        trials = []
        for a_round in route.rounds:
            if a_round.is_further:
                break
            block = a_round.block
            if block.reuses:
                by_block[block.name] = self._deal_again(a_round, by_block[block.reuses])
            if a_round.has_check:
                first_levels = tuple(factor.arms[0].name for factor in block.within)
                trials.append(Trial(self.design.checks[block.set].name, "none", "", first_levels))
            trials += by_block[block.name]
        return trials

    def deal_further(self, route: Route, earlier: Sequence[Trial]) -> list[Trial]:
        """The trials after the route's finish."""
        names = (name for trial in earlier for name in (trial.stimulus, trial.partner) if name)
        met = {self.design.clips[name].family for name in names}
        further = (a_round for a_round in route.rounds if a_round.is_further)
        return [trial for a_round in further for trial in self._deal_round(route, a_round, met)]

    def _deal_round(self, route: Route, a_round: Round, met: set[str]) -> list[Trial]:
        block = a_round.block
        key = (block.name, block.layout, block.source)
        if key not in self.dealers:
            self.dealers[key] = Dealer(self.design.list_drawable(block), self.random)
        dealer, fake_percent = self.dealers[key], 100 if block.is_pair else block.share_of_fakes
        is_told = block.name in route.told_blocks
        labels = draw_labels(a_round.count, fake_percent, is_told, dealer.count_supply(met), self.random)
        slots = self._spread(a_round, labels)
        partners = [Slot(False, slot.condition) for slot in slots] if block.draws_partners else []
        cards = dealer.deal(slots + partners, met)
        names = [card.name for card in cards[len(slots) :]] or [""] * len(slots)
        return [
            _make_trial(block, slot, card.name, partner, card.goes_right)
            for slot, card, partner in zip(slots, cards, names, strict=False)
        ]

    def _deal_again(self, a_round: Round, earlier: Sequence[Trial]) -> list[Trial]:
        trials = self.random.sample(earlier, a_round.count)
        slots = self._spread(a_round, [self.design.clips[trial.stimulus].is_fake for trial in trials])
        return [
            _make_trial(a_round.block, slot, trial.stimulus, trial.partner, self.random.random() < 0.5)
            for trial, slot in zip(trials, slots, strict=True)
        ]

    def _spread(self, a_round: Round, labels: Sequence[bool]) -> list[Slot]:
        factors = [a_round.block.transform_weights, *(factor.weights for factor in a_round.block.within)]
        return spread_conditions(labels, factors, a_round.tells_truth, self.random)


def _make_trial(block: Block, slot: Slot, stimulus: str, partner: str, goes_right: bool) -> Trial:
    side = "right" if goes_right else "left"
    return Trial(stimulus, slot.condition[0], side if block.is_pair else "", slot.condition[1:], partner)


def size_batch(design: Design) -> int:
    return min(BATCH_PER_100_STIMULI * math.ceil(len(design.clips) / 100), LARGEST_BATCH)


class _Batch:
    """A batch's plans, dealt in order and only as far as needed, so that nobody waits for them all."""

    def __init__(self, design: Design, cohort: str, treated_as: str, first_number: int) -> None:
        self.table = Table(design, Random(f"{design.seed} batch {cohort} {first_number}"))
        self.routes = (
            lay_route(design, treated_as, draw_arms(design, cohort, treated_as, number))
            for number in itertools.count(first_number)
        )
        self.lock = Lock()
        self.plans: list[list[Trial]] = []

    def deal(self, place: int) -> list[Trial]:
        with self.lock:
            while len(self.plans) <= place:
                self.plans.append(self.table.deal(next(self.routes)))
        return list(self.plans[place])


_find_batch = lru_cache(maxsize=16)(_Batch)
