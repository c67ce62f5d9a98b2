"""How often people, their crowd and each model are right, on the renditions that people have judged."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from experiments.crowd import SMALLEST_CROWD
from experiments.design.frozen import Design
from experiments.monitoring.trials import Cell
from experiments.scoring import is_correct
from experiments.steps.trials import list_transform_weights
from stimuli.models import Role


class Score(NamedTuple):
    judge: str
    right: int
    total: int
    unit: str

    @property
    def percent(self) -> float:
        return 100 * self.right / self.total


def compare_judges(design: Design, cells: Sequence[Cell]) -> dict[str, list[Score]]:
    """By transform. Stimuli in a group are reported apart, so they are not here."""
    judged = [
        cell
        for cell in cells
        if cell.role == Role.TRIAL and cell.answered and not design.clips[cell.stimulus].group
    ]
    by_transform = {
        transform: [cell for cell in judged if cell.transform == transform]
        for transform in list_transform_weights(design.trial_step)
    }
    return {transform: _score(design, own) for transform, own in by_transform.items() if own}


def _score(design: Design, cells: Sequence[Cell]) -> list[Score]:
    people = Score(
        "People", sum(cell.right for cell in cells), sum(cell.answered for cell in cells), "answer"
    )
    crowd = (_is_crowd_right(design, cell) for cell in cells if cell.answered >= SMALLEST_CROWD)
    models = sorted({name for clip in design.drawable for name in clip.predictions})
    scores = [people, _count("Crowd", crowd), *(_score_model(design, cells, name) for name in models)]
    return [score for score in scores if score.total]


def _is_crowd_right(design: Design, cell: Cell) -> bool:
    if cell.mean_fake_percent is None:  # A pair goes by the majority.
        return 2 * cell.right > cell.answered
    return is_correct(cell.mean_fake_percent, design.clips[cell.stimulus].is_fake)


def _score_model(design: Design, cells: Sequence[Cell], name: str) -> Score:
    shown = ((design.clips[cell.stimulus], cell.transform) for cell in cells)
    verdicts = (
        is_correct(100 * probability, clip.is_fake)
        for clip, transform in shown
        if (probability := clip.predictions.get(name, {}).get(transform)) is not None
    )
    return _count(f"{name} ({'simulated model' if name in design.simulated_models else 'model'})", verdicts)


def _count(judge: str, verdicts: Iterable[bool]) -> Score:
    listed = list(verdicts)
    return Score(judge, sum(listed), len(listed), "clip")
