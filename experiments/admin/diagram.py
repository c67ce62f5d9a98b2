"""A design as one diagram: a lane for each combination of arms, and a box for each step that it meets."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from experiments.admin.editor.fields import describe_path, describe_value
from experiments.admin.editor.pages import FIRST
from experiments.drafts.length import Stopwatch
from experiments.drafts.protocols import load_structure
from experiments.models import Study
from experiments.protocol.changes import find_part
from experiments.protocol.options import get_options, list_options
from experiments.protocol.steps import AUDIENCES, Arm, Block, Break, Questionnaire, Screen, Step
from experiments.protocol.structure import COHORTS, Path, Structure

MOST_CROSSED_LANES = 6


class Lane(NamedTuple):
    path: Path
    titles: list[str]
    length: str


@dataclass
class Box:
    step: Step
    # From 1, as CSS counts.
    column: int
    span: int
    length: str
    changes: list[str]
    # The steps to come after, to move up or down.
    up: str
    down: str

    @property
    def facts(self) -> list[str]:
        return list(_list_facts(self.step))

    @property
    def screens(self) -> list[str]:
        return list(map(_describe_screen, self.step.shown_screens)) if isinstance(self.step, Block) else []


class Diagram:
    def __init__(self, study: Study) -> None:
        self.structure = structure = load_structure(study)
        self.stopwatch = Stopwatch(study, structure)
        paths = [path for path in structure.paths if path.cohort in (study.admitted_cohorts or COHORTS)]
        times = [sum(self.stopwatch.time_sessions(path)) for path in paths]
        self.length = _describe_span(min(times), max(times))
        lived = {cohort: [path[1:] for path in paths if path.cohort == cohort] for cohort in COHORTS}
        self._tells_cohorts = all(lived.values()) and lived["recruited"] != lived["organic"]
        paths = [path for path in paths if self._tells_cohorts or path.cohort == paths[0].cohort]
        self.is_partial = len(paths) > MOST_CROSSED_LANES and len(structure.factors) > 1
        self.lanes = [self._make_lane(path) for path in paths if not self.is_partial or self._is_plain(path)]
        shown = {step.name for lane in self.lanes for step in lane.path.steps}
        self.unshown = [step for step in structure.steps if step.name not in shown]

    def _is_plain(self, path: Path) -> bool:
        """At most one factor is in another arm than its first."""
        firsts = {factor.name: factor.arms[0].name for factor in self.structure.factors}
        return sum(arm != firsts[factor] for factor, arm in path.arms.items()) <= 1

    def _make_lane(self, path: Path) -> Lane:
        titles = [AUDIENCES[path.cohort]] if self._tells_cohorts else []
        titles += [f"{factor}: {arm}" for factor, arm in path.arms.items()]
        length = " + ".join(map(describe_length, self.stopwatch.time_sessions(path)))
        return Lane(path, titles or ["Everyone"], length)

    @property
    def rows(self) -> list[list[Box]]:
        """Steps for different lanes share a row. Neighbouring lanes share a box where they meet the same."""
        names = [step.name for step in self.structure.steps]
        slots: list[dict[int, Step]] = [{} for _name in names]
        for column, lane in enumerate(self.lanes, 1):
            places = sorted(names.index(step.name) for step in lane.path.steps)
            for place, step in zip(places, lane.path.steps, strict=True):
                slots[place][column] = step
        rows: list[dict[int, Step]] = []
        for slot in filter(None, slots):
            if rows and not rows[-1].keys() & slot.keys():
                rows[-1] |= slot
            else:
                rows.append(slot)
        return [self._join(row) for row in rows]

    def _join(self, row: dict[int, Step]) -> list[Box]:
        boxes: list[Box] = []
        for column, step in sorted(row.items()):
            if boxes and boxes[-1].step == step and boxes[-1].column + boxes[-1].span == column:
                boxes[-1].span += 1
                continue
            path = self.lanes[column - 1].path
            arms = [each for f in self.structure.factors if (each := f.get_arm(path.arms.get(f.name)))]
            changes = [text for arm in arms for text in _describe_changes(arm, self.structure, step.name)]
            length = describe_length(self.stopwatch.time_step(step))
            boxes.append(Box(step, column, 1, length, changes, *self._find_moves(step, path)))
        return boxes

    def _find_moves(self, step: Step, path: Path) -> tuple[str, str]:
        """The step to come after, to move up or down past a neighbour in this lane; "" if it cannot."""
        moved = {name for factor in self.structure.factors for arm in factor.arms for name in arm.order}
        if step.name in moved or getattr(step, "after_trial", None):
            return "", ""
        met = {each.name for each in path.steps}
        standing = [each.name for each in self.structure.steps if not getattr(each, "after_trial", None)]
        place = standing.index(step.name)
        above = [at for at in range(place) if standing[at] in met]
        up = [FIRST, *standing][above[-1]] if above else ""
        down = next((name for name in standing[place + 1 :] if name in met), "")
        return up, down


def describe_length(seconds: float) -> str:
    return f"{5 * math.ceil(seconds / 5)} s" if seconds < 55 else f"{round(seconds / 60)} min"


def _describe_span(least: float, most: float) -> str:
    low, high = (max(round(seconds / 60), 1) for seconds in (least, most))
    return f"{low} to {high} minutes" if low < high else _count(low, "minute")


def _describe_changes(arm: Arm, structure: Structure, step: str) -> Iterator[str]:
    for path, value in arm.change.items():
        *names, name = path.split(".")
        if names[0] == step:
            option = get_options(find_part(structure.steps, names))[name]
            yield f"{describe_path(structure, path, after=1)}: {describe_value(option, value)}"


def describe_factors(structure: Structure) -> Iterator[dict[str, Any]]:
    for factor in structure.factors:
        total = sum(factor.weights.values())
        arms = [{"name": arm.name, "percent": 100 * arm.weight / total} for arm in factor.arms]
        yield {"name": factor.name, "among": AUDIENCES[factor.cohort].lower(), "arms": arms}


def _count(number: float, noun: str) -> str:
    return f"{number:g} {noun}{'' if number == 1 else 's'}"


def _list_facts(step: Step) -> Iterator[str]:
    if after_trial := getattr(step, "after_trial", None):
        yield f"after trial {after_trial}"
    if isinstance(step, Questionnaire):
        yield _count(len(step.ask), "ask")
        if step.may_end_run:
            yield "can end the run"
    if isinstance(step, Break):
        yield _count(step.days, "day")
    if isinstance(step, Block):
        yield from _list_block_facts(step)


def _list_block_facts(block: Block) -> Iterator[str]:
    yield _count(block.count, "pair" if block.is_pair else "trial")
    if block.reuses:
        yield f"the stimuli of {block.reuses}"
    elif not block.is_pair:
        yield f"{block.share_of_fakes}% fakes"
    if block.set:
        yield f"set {block.set}"
    if block.only:
        yield ", ".join(block.only)
    if set(block.transforms) != {"none"}:
        yield describe_value(list_options(Block)["transforms"], block.transform_weights)
    if block.has_check:
        yield "check first"
    if block.feedback:
        yield "feedback"
    if not block.scored:
        yield "practice"
    if block.display_s:
        yield f"{block.display_s:g} s on display"
    yield from (f"{factor.name}: {' / '.join(factor.weights)}" for factor in block.within)


def _describe_screen(screen: Screen) -> str:
    parts = ["Advice" if screen.advises else "", screen.aid, *(ask.title for ask in screen.ask)]
    return " + ".join(filter(None, parts)) or "Stimulus"
