"""The screens that someone in a given cohort and arms may meet, in order. `Answer.step` indexes them."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from experiments.protocol.changes import vary_block
from experiments.protocol.design import Design
from experiments.protocol.steps import Arms, Block, Break, Questionnaire, Sheet, Step


@dataclass(frozen=True, kw_only=True)
class Offer(Step):
    """Offers organic visitors another round. It comes before the score and debrief, which would sway them."""

    kind = "offer"


@dataclass(frozen=True, eq=False)
class Round:
    """A block's trials, or more of them that an organic visitor chooses to do at the end."""

    block: Block
    # Positions run on across blocks, from 1. The check, if there is one, takes the first.
    first_position: int
    count: int
    has_check: bool = False
    is_further: bool = False

    @property
    def positions(self) -> range:
        return range(self.first_position, self.first_position + self.has_check + self.count)

    @cached_property
    def variants(self) -> dict[tuple[str, ...], Block]:
        return vary_block(self.block)

    @cached_property
    def showings(self) -> dict[Any, Any]:
        """The cache of `resolve_trial`. It is kept here so that it is freed with the design."""
        return {}

    @cached_property
    def tells_truth(self) -> bool:
        return any(variant.feedback for variant in self.variants.values())

    @cached_property
    def screen_numbers(self) -> list[int]:
        """The block's screens that any trial shows. Each trial has a stop for each, shown or passed over."""
        numbers = range(len(self.block.screens))
        return [at for at in numbers if any(each.screens[at].is_shown for each in self.variants.values())]


class Stop(NamedTuple):
    step: Step
    session: int
    # Within a trial only.
    round: Round | None = None
    position: int | None = None
    screen_number: int = 0

    @property
    def place(self) -> str:
        """Where someone is, in words for researchers."""
        return f"trial {self.position}" if self.round else self.step.name


@dataclass(frozen=True, eq=False)
class Route:
    stops: Sequence[Stop]
    rounds: Sequence[Round]
    # Whoever reaches this stop has finished, though further rounds may follow.
    finish: int

    @cached_property
    def assignment(self) -> int:
        """The stop on reaching which arms are given: the one after the last that can end a run."""
        gates = (
            index + 1
            for index, stop in enumerate(self.stops)
            if isinstance(stop.step, Questionnaire) and stop.step.may_end_run
        )
        return max(gates, default=0)

    @cached_property
    def trial_starts(self) -> dict[int, int]:
        """The first stop of each trial, by its position."""
        starts: dict[int, int] = {}
        for index, stop in enumerate(self.stops):
            if stop.position:
                starts.setdefault(stop.position, index)
        return starts

    @cached_property
    def told_blocks(self) -> set[str]:
        """Those whose labels are told: there and then, or when a later block shows their stimuli again."""
        told = set()
        for a_round in reversed(self.rounds):
            if a_round.tells_truth or a_round.block.name in told:
                told |= {a_round.block.name, a_round.block.reuses}
        return told - {""}

    def find_next_trial(self, index: int) -> Stop | None:
        """The first trial of the same session to start after this stop."""
        here = self.stops[index]
        for at in range(index + 1, len(self.stops)):
            if (stop := self.stops[at]).session != here.session:
                return None
            if stop.position not in (None, here.position):
                return stop
        return None

    def count_finished_sessions(self, index: int) -> int:
        """How many lie behind someone at this stop. A break is the end of its session."""
        if index >= self.finish:
            return self.stops[-1].session if self.stops else 1
        stop = self.stops[index]
        return stop.session if isinstance(stop.step, Break) else stop.session - 1

    def find_stop_after_trial(self, index: int) -> int:
        position = self.stops[index].position
        while index < len(self.stops) and self.stops[index].position == position:
            index += 1
        return index

    @cached_property
    def _sessions(self) -> dict[int, range]:
        positions: dict[int, list[int]] = {}
        for stop in self.stops[: self.finish]:
            if stop.position:
                positions.setdefault(stop.session, []).append(stop.position)
        return {session: range(each[0], each[-1] + 1) for session, each in positions.items()}

    def list_positions_in_view(self, stop: Stop) -> range:
        """The trials that a progress bar at this one spans: its session's, as far as any further round."""
        assert stop.round
        positions = self._sessions.get(stop.session, stop.round.positions)
        return range(positions.start, max(positions.stop, stop.round.positions.stop))


def lay_route(design: Design, treated_as: str, arms: Arms) -> Route:
    key = (treated_as, *sorted(arms.items()))
    if key not in design.routes:
        # Two threads may get here together, and must end with the same route.
        design.routes.setdefault(key, _lay_route(design, treated_as, arms))
    return design.routes[key]


def _lay_route(design: Design, treated_as: str, arms: Arms) -> Route:
    steps = design.steps_for(treated_as, arms)
    stops: list[Stop] = []
    rounds: list[Round] = []
    session = 1

    def start_round(block: Block, count: int, is_further: bool = False) -> Round:
        first = rounds[-1].positions.stop if rounds else 1
        rounds.append(Round(block, first, count, block.has_check and not is_further, is_further))
        return rounds[-1]

    for index, step in enumerate(steps):
        if isinstance(step, Block):
            among = list_steps_among(steps, index)
            stops += _list_stops(start_round(step, step.count), session, among)
        elif not step.is_among_trials:
            stops.append(Stop(step, session))
            if isinstance(step, Break):
                session += 1
    finish, blocks = len(stops), [each.block for each in rounds]
    if treated_as != "organic":
        return Route(stops, rounds, finish)
    for block in blocks:
        for count in _size_further_rounds(design, block, blocks):
            stops.append(Stop(Offer(name="keep_going"), session))
            stops += _list_stops(start_round(block, count, is_further=True), session, ())
    return Route(stops, rounds, finish)


def list_steps_among(steps: Sequence[Step], index: int) -> list[Sheet]:
    """The steps that stand among the trials of the block at this index."""
    among = []
    for step in steps[index + 1 :]:
        if isinstance(step, Block):
            break
        if isinstance(step, Sheet) and step.after_trial:
            among.append(step)
    return among


def _list_stops(a_round: Round, session: int, among: Sequence[Sheet]) -> Iterator[Stop]:
    for number, position in enumerate(a_round.positions, 0 if a_round.has_check else 1):
        yield from (Stop(a_round.block, session, a_round, position, at) for at in a_round.screen_numbers)
        yield from (Stop(step, session) for step in among if step.after_trial == number)


def count_sure_families(
    design: Design, block: Block, others: Sequence[Block], labels: Container[bool] = (True, False)
) -> int:
    """How many families with one of these labels are left for a block, however the others were dealt."""
    own = design.list_families(block, labels)
    rivals = [
        (other.families_needed, own & design.list_families(other)) for other in others if not other.reuses
    ]
    taken = sum(min(count, len(shared)) for count, shared in rivals)
    return len(own) - min(taken, len(set().union(*(shared for _count, shared in rivals))))


def _size_further_rounds(design: Design, block: Block, blocks: Sequence[Block]) -> list[int]:
    if not block.extra_count:
        return []
    total = min(block.extra_count, count_sure_families(design, block, blocks))
    return [min(block.count, total - start) for start in range(0, total, block.count)]
