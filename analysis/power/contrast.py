"""The comparison that tests an effect, as a formula and a condition that `regress` takes."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import pandas as pd

from analysis.dataset.parsing import ARM_PREFIX, WITHIN_PREFIX
from analysis.regression.coding import INTERCEPT, REFERENCE_LEVELS, order_levels
from analysis.regression.formula import parse_formula
from analysis.regression.where import select_rows
from analysis.statistics.conditions import Treatment
from detectfakes.errors import InputError
from experiments.protocol.changes import vary_block
from experiments.protocol.design import Design
from experiments.protocol.steps import Block, Step
from experiments.protocol.structure import Path
from experiments.simulation.effects import Effect
from experiments.vocabulary import Cohort

NO_BASELINE = "none"
# Stands in for a control where a design has nothing else to compare with.
CHANCE, CHANCE_ACCURACY = "chance", 0.5
OUTCOMES = ("accuracy", "correct", "final_accuracy", "final_correct")


class Wishes(NamedTuple):
    """Where one is empty, the design decides."""

    outcome: str = ""
    # The level to compare with.
    against: str = ""
    # The block from which an arm's change is measured, or `none`.
    baseline: str = ""


@dataclass(frozen=True)
class Contrast:
    outcome: str
    column: str
    level: str
    control: str
    label: str
    # The blocks in which the effect is tested; all if there are none.
    blocks: tuple[str, ...]
    # With one, the effect is how much more the arm changes from this block than its control does.
    baseline: str
    # Fixed effects need both sides to judge the same stimuli in the same layout.
    absorbs_stimuli: bool
    treated_as: str
    # The level is compared with guessing, so the test is whether the mean differs from one half.
    is_against_chance: bool = False

    @property
    def formula(self) -> str:
        if self.is_against_chance:
            return f"{self.outcome} ~ 1"
        terms = f'C({self.column}, ref="{self.control}")'
        if self.baseline:
            terms += f' * C(block, ref="{self.baseline}")'
        return f"{self.outcome} ~ {terms}{' | stimulus' if self.absorbs_stimuli else ''}"

    @property
    def where(self) -> str:
        levels = [self.level] if self.is_against_chance else [self.control, self.level]
        tests = [f"{self.column} in {json.dumps(levels)}"]
        if self.blocks:
            tests.append(f"block in {json.dumps([name for name in (self.baseline, *self.blocks) if name])}")
        if self.label:
            tests.append(f"is_fake == {int(self.label == 'fake')}")
        return " and ".join(tests)

    @property
    def term(self) -> str:
        if self.is_against_chance:
            return INTERCEPT
        return f"{self.column}[T.{self.level}]" + (f":block[T.{self.blocks[0]}]" if self.baseline else "")

    def describe(self) -> str:
        """Words to follow "comparing", such as: anger with control."""
        words = f"{self.level} with {self.control}"
        if self.column.startswith(WITHIN_PREFIX):
            words = f"{self.column.removeprefix(WITHIN_PREFIX)} {words}"
        if self.baseline:
            words += f" on the change from {self.baseline} to {self.blocks[0]}"
        elif self.blocks:
            words += f" in {' and '.join(self.blocks)}"
        return words + (f", on {self.label} stimuli" if self.label else "")

    def select(self, trials: pd.DataFrame) -> pd.DataFrame:
        names = dict.fromkeys(["participant", "stimulus", "block", "is_fake", self.column, self.outcome])
        return trials.loc[select_rows(trials, self.where), list(names)]

    def find_treated(self, rows: pd.DataFrame) -> pd.Series:
        """Which of the selected rows the effect falls on."""
        return (rows[self.column] == self.level) & (rows["block"] != self.baseline)


def find_contrast(design: Design, effect: Effect, wishes: Wishes | None = None) -> Contrast:
    wishes = wishes or Wishes()
    found = [
        (treatment, level)
        for treatment in _list_treatments(design)
        for level in treatment.levels
        if effect.cause in (level, f"{treatment.factor}.{level}")
    ]
    if not found:
        raise InputError(f'"{effect.cause}" has no scored verdicts to compare.')
    if len(found) > 1:
        raise InputError(f'"{effect.cause}" names more than one thing. Write it as factor.arm.')
    [(treatment, level)] = found
    if len(treatment.levels) == 1:
        if wishes.against or wishes.baseline:
            raise InputError(f'"{level}" is the only {treatment.factor}, so it is compared with chance.')
        outcome, cohort = wishes.outcome or "accuracy", _find_cohort(design, treatment)
        blocks = (effect.block,) if effect.block else ()
        return Contrast(
            outcome,
            treatment.column,
            level,
            CHANCE,
            effect.label,
            blocks,
            baseline="",
            absorbs_stimuli=False,
            treated_as=cohort,
            is_against_chance=True,
        )
    control = _choose_control(treatment, level, wishes.against)
    sides = [_list_blocks(design, treatment, name, effect.block) for name in (level, control)]
    if not all(sides):
        raise InputError(f"{level} and {control} must both have scored verdicts, to be compared.")
    baseline = _choose_baseline(design, treatment, (level, control), effect.block, wishes.baseline)
    advice = [{_describe_advice(block) for block in side} for side in sides]
    stimuli = [{(block.layout, block.source) for block in side} for side in sides]
    return Contrast(
        outcome=wishes.outcome or ("accuracy" if advice[0] == advice[1] else "final_accuracy"),
        column=treatment.column,
        level=level,
        control=control,
        label=effect.label,
        blocks=(effect.block,) if effect.block else _find_shared_blocks(treatment, sides),
        baseline=baseline,
        absorbs_stimuli=stimuli[0] == stimuli[1],
        treated_as=_find_cohort(design, treatment),
    )


def list_contrasts(design: Design) -> Iterator[Contrast]:
    """Each randomised level against its control. After a pre-test, an arm has one for each later block.

    The outcome is that of the planned analysis, if there is one.
    """
    for treatment in _list_treatments(design):
        if treatment.column == "block":
            continue
        for level, control in treatment.controls.items():
            pair = (level, control)
            sides = [{block.name for block in _list_blocks(design, treatment, name, "")} for name in pair]
            if not all(sides):
                continue
            shared = [block.name for block in design.blocks if block.name in sides[0] & sides[1]]
            later = [name for name in shared if _choose_baseline(design, treatment, pair, name, "")]
            for block in later or [""]:
                effect = Effect(f"{treatment.factor}.{level}", 0, block=block)
                yield find_contrast(design, effect, Wishes(find_planned_outcome(design, treatment.column)))


def find_planned_outcome(design: Design, column: str) -> str:
    """The score that the first planned analysis of a column explains; empty if there is none."""
    for analysis in design.analyses:
        with suppress(InputError):
            formula = parse_formula(analysis.formula)
            if column in formula.predictors and formula.outcome.column in OUTCOMES:
                return formula.outcome.column
    return ""


def _is_judged(step: Step) -> bool:
    return (
        isinstance(step, Block) and step.scored and any(each.verdicts for each in vary_block(step).values())
    )


def _list_treatments(design: Design) -> list[Treatment]:
    judged = dict.fromkeys(step.name for step in design.met_steps if _is_judged(step))
    levels = {"transform": design.transforms}
    levels |= {WITHIN_PREFIX + name: names for name, names in design.within.items()}
    levels |= {ARM_PREFIX + factor.name: list(factor.weights) for factor in design.factors}
    treatments = [Treatment(column, order_levels(names)) for column, names in levels.items()]
    return [*treatments, Treatment("block", list(judged))]


def _find_cohort(design: Design, treatment: Treatment) -> str:
    """The one in which it is randomised."""
    factors = (each for each in design.factors if ARM_PREFIX + each.name == treatment.column)
    is_recruited = all(factor.is_for(Cohort.RECRUITED) for factor in factors)
    return (Cohort.RECRUITED if is_recruited else Cohort.ORGANIC).value


def _choose_control(treatment: Treatment, level: str, wish: str) -> str:
    """`control_anger` for `anger`, or else the reference level. A block is compared with the first."""
    others = [name for name in treatment.levels if name != level]
    if wish:
        if wish not in others:
            raise InputError(f'"{level}" can be compared with {", ".join(others)}, but not with "{wish}".')
        return wish
    if level in REFERENCE_LEVELS:
        raise InputError(f'"{level}" is what the others are compared with. Give the effect of one of them.')
    return treatment.controls.get(level, others[0])


def _list_paths(design: Design, treatment: Treatment, level: str) -> list[Path]:
    cohort = _find_cohort(design, treatment)
    paths = [path for path in design.paths if path.cohort == cohort]
    if treatment.column.startswith(ARM_PREFIX):
        return [path for path in paths if path.arms[treatment.factor] == level]
    return paths


def _list_blocks(design: Design, treatment: Treatment, level: str, only: str) -> list[Block]:
    """Each form of a block in which a scored verdict is given under this level."""
    found = []
    for block in (block for path in _list_paths(design, treatment, level) for block in path.blocks):
        for levels, variant in vary_block(block).items():
            within = {
                WITHIN_PREFIX + each.name: [name] for each, name in zip(block.within, levels, strict=True)
            }
            held = {"transform": list(block.transform_weights), "block": [block.name], **within}
            has_level = treatment.column.startswith(ARM_PREFIX) or level in held.get(treatment.column, ())
            if has_level and variant.scored and variant.verdicts and only in ("", block.name):
                found.append(variant)
    return found


def _find_shared_blocks(treatment: Treatment, sides: Sequence[Sequence[Block]]) -> tuple[str, ...]:
    """A block that only one side meets would pass its own difficulty off as the effect."""
    first, second = ({block.name for block in side} for side in sides)
    return () if treatment.column == "block" or first == second else tuple(sorted(first & second))


def _choose_baseline(design: Design, treatment: Treatment, pair: Sequence[str], block: str, wish: str) -> str:
    """A pre-test is the first block with scored verdicts, if both arms are treated alike up to its end."""
    is_possible = bool(block) and treatment.column.startswith(ARM_PREFIX)
    if wish == NO_BASELINE or not (wish or is_possible):
        return ""
    if wish:
        if (
            not is_possible
            or wish == block
            or not all(_list_blocks(design, treatment, n, wish) for n in pair)
        ):
            raise InputError(
                "A baseline is another block with scored verdicts in both arms, "
                "for an arm's effect in one block, such as feedback:posttest=0.1."
            )
        return wish
    openings = [[_list_opening(path) for path in _list_paths(design, treatment, name)] for name in pair]
    names = {opening[-1].name for opening in openings[0]}
    return names.pop() if openings[0] == openings[1] and len(names) == 1 and block not in names else ""


def _list_opening(path: Path) -> Sequence[Step]:
    """The steps up to the end of the first block with scored verdicts."""
    return path.steps[: len(list(takewhile(lambda step: not _is_judged(step), path.steps))) + 1]


def _describe_advice(block: Block) -> tuple[object, ...]:
    """Levels that differ in this are compared on the trial's last verdict."""
    screens = [screen for screen in block.shown_screens if screen.advises or screen.aid]
    forms = [(screen.advice, screen.advice_for, screen.advice_source, screen.aid) for screen in screens]
    return (block.model, block.advice_timing, *forms) if screens else ()
