"""A person's trials, as a pure function of the study's seed and their enrolment number."""

import itertools
import math
from functools import lru_cache
from random import Random
from threading import Lock

from experiments.assignment.arms import draw_arms
from experiments.assignment.dealer import Dealer, Trial
from experiments.assignment.slots import draw_labels, spread_transforms
from experiments.design.frozen import Arms, Design, Options
from experiments.steps.trials import list_transform_weights

# Cells are evened out within a block of people, which grows with the set so that it fills every cell.
BLOCK_PER_100_STIMULI = 240
LARGEST_BLOCK = 1200


def draw_plan(design: Design, cohort: str, treated_as: str, number: int, arms: Arms) -> list[Trial]:
    """Every trial that the person may meet, in order, the check first."""
    options = design.trial_options(arms)
    first_size, *further_sizes = design.round_sizes(treated_as)
    random = Random(f"{design.seed} plan {cohort} {number}")
    if arms == draw_arms(design, cohort, treated_as, number):
        place = number % _size_block(design)
        trials = _find_block(design, cohort, treated_as, number - place).deal(place)
    else:  # A preview chose its own arms.
        trials = _deal_round(Dealer(design.drawable, random), options, first_size)
    # Few people see further rounds, so those are simply random and leave the first one's balance alone.
    for size in further_sizes:
        met = {design.clips[trial.stimulus].family for trial in trials}
        unmet = (clip for clip in design.drawable if clip.family not in met)
        trials += _deal_round(Dealer(unmet, random), options, size)
    return [Trial(design.check.name, "none"), *trials] if design.check else trials


def _size_block(design: Design) -> int:
    return min(BLOCK_PER_100_STIMULI * math.ceil(len(design.drawable) / 100), LARGEST_BLOCK)


class _Block:
    """A block's first rounds, dealt in order and only as far as needed, so that nobody waits for them all."""

    def __init__(self, design: Design, cohort: str, treated_as: str, first_number: int) -> None:
        self.dealer = Dealer(design.drawable, Random(f"{design.seed} block {cohort} {first_number}"))
        self.people = (
            draw_arms(design, cohort, treated_as, number) for number in itertools.count(first_number)
        )
        self.design, self.lock = design, Lock()
        self.rounds: list[list[Trial]] = []

    def deal(self, place: int) -> list[Trial]:
        with self.lock:
            while len(self.rounds) <= place:
                options = self.design.trial_options(next(self.people))
                self.rounds.append(_deal_round(self.dealer, options, options["count"]))
        return list(self.rounds[place])


_find_block = lru_cache(maxsize=16)(_Block)


def _deal_round(dealer: Dealer, options: Options, count: int) -> list[Trial]:
    is_pair = options["kind"] == "pair"
    fake_percent = 100 if is_pair else options["share_of_fakes"]
    labels = draw_labels(count, fake_percent, options["feedback"], dealer.supply, dealer.random)
    trials = dealer.deal(spread_transforms(labels, list_transform_weights(options), dealer.random))
    return trials if is_pair else [Trial(trial.stimulus, trial.transform) for trial in trials]
