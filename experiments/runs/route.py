"""The screens that someone in a given cohort and arms meets, in order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from experiments.design.frozen import Arms, Design, Options, is_for
from experiments.steps import KINDS
from experiments.steps.base import Screen
from experiments.steps.keep_going import KeepGoing
from experiments.steps.trials import TrialScreen


@dataclass(frozen=True)
class Route:
    screens: Sequence[Screen]
    # Whoever reaches this step has finished, though further rounds may follow.
    finish: int
    # The last position of each round of trials.
    round_ends: Sequence[int]

    @cached_property
    def assignment(self) -> int:
        """The step on reaching which arms are given. Up to it, every arm's route is the same."""
        return max((index + 1 for index, screen in enumerate(self.screens) if screen.is_pledge), default=0)

    def find_next_trial(self, step: int) -> int | None:
        """The position of the first trial to start after this step."""
        here = self.screens[step].position
        later = (self.screens[index].position for index in range(step + 1, len(self.screens)))
        return next((position for position in later if position not in (None, here)), None)

    def find_step_after_trial(self, step: int) -> int:
        position = self.screens[step].position
        while step < len(self.screens) and self.screens[step].position == position:
            step += 1
        return step


def lay_route(design: Design, treated_as: str, arms: Arms) -> Route:
    return _lay_route(design, treated_as, tuple(sorted(arms.items())))


def is_shown(step: Options, cohort: str, arms: Arms) -> bool:
    """A step that names arms needs one of the named arms of each factor that it mentions."""
    allowed = defaultdict(set)
    for factor, arm in (named.split("=") for named in step.get("arms", ())):
        allowed[factor].add(arm)
    return is_for(step, cohort) and all(arms.get(factor) in names for factor, names in allowed.items())


@lru_cache(maxsize=512)
def _lay_route(design: Design, treated_as: str, arm_items: tuple[tuple[str, str], ...]) -> Route:
    arms = dict(arm_items)
    steps = [step for step in design.steps if is_shown(step, treated_as, arms)]
    options = design.trial_options(arms)
    screens: list[Screen] = []
    for step in steps:
        if step is design.trial_step:
            screens += _list_first_round(design, options, steps)
        elif not step["after_trial"]:
            screens.append(KINDS[step["kind"]](step))
    finish = len(screens)
    round_ends = [bool(design.check) + options["count"]]
    for size in design.round_sizes(treated_as)[1:]:
        screens.append(KeepGoing({}))
        for position in range(round_ends[-1] + 1, round_ends[-1] + size + 1):
            screens += _list_trial_screens(options, position)
        round_ends.append(round_ends[-1] + size)
    return Route(screens, finish, round_ends)


def _list_first_round(design: Design, options: Options, steps: Sequence[Options]) -> Iterator[Screen]:
    if design.check:
        yield from _list_trial_screens(options, 1)
    for number in range(1, options["count"] + 1):
        yield from _list_trial_screens(options, bool(design.check) + number)
        yield from (KINDS[step["kind"]](step) for step in steps if step.get("after_trial") == number)


def _list_trial_screens(options: Options, position: int) -> list[TrialScreen]:
    kind = KINDS[options["kind"]]
    assert issubclass(kind, TrialScreen)
    return kind.list_screens(options, position)
