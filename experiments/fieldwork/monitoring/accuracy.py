"""How often people, their crowd and each model are right, on the renditions that people have judged."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from experiments.fieldwork.monitoring.trials import Cell
from experiments.protocol.design import Design
from experiments.runs.crowd import SMALLEST_CROWD
from stimuli.scoring import favours_truth, find_omissions, is_correct, score_accuracy, score_pair


class Score(NamedTuple):
    judge: str
    right: int
    total: int
    unit: str  # For one and for several, with a comma between.

    @property
    def percent(self) -> float:
        return 100 * self.right / self.total


def compare_judges(design: Design, cells: Sequence[Cell]) -> dict[str, list[Score]]:
    """By whichever of block, layout and transform vary. The cells are of people who count."""
    judged = [cell for cell in cells if _is_in_results(design, cell)]
    names, layouts = [block.name for block in design.blocks], {cell.layout for cell in judged}
    alike = defaultdict(list)
    for cell in sorted(
        judged, key=lambda each: (names.index(each.block), design.transforms.index(each.transform))
    ):
        parts = [cell.block] if len(names) > 1 else []
        parts += [cell.layout] if len(layouts) > 1 else []
        parts += [cell.transform] if len(design.transforms) > 1 or not parts else []
        alike[", ".join(parts)].append(cell)
    return {title: _score(design, own) for title, own in alike.items()}


def _is_in_results(design: Design, cell: Cell) -> bool:
    is_grouped = bool(design.clips[cell.stimulus].group)
    return not any(find_omissions(cell.role, not cell.answered, is_grouped, has_failed_check=False).values())


def _score(design: Design, cells: Sequence[Cell]) -> list[Score]:
    people = Score(
        "People", sum(cell.right for cell in cells), sum(cell.answered for cell in cells), "answer,answers"
    )
    crowd = (_is_crowd_right(design, cell) for cell in cells if cell.answered >= SMALLEST_CROWD)
    models = sorted({name for clip in design.clips.values() for name in clip.predictions})
    scores = [people, _count("Crowd", crowd), *(_score_model(design, cells, name) for name in models)]
    return [score for score in scores if score.total]


def _is_crowd_right(design: Design, cell: Cell) -> bool:
    if cell.is_pair:  # It goes by the majority.
        return favours_truth(cell.right / cell.answered)
    return is_correct(cell.fake_percent_sum / cell.answered, design.clips[cell.stimulus].is_fake)


def _score_model(design: Design, cells: Sequence[Cell], name: str) -> Score:
    scores = (_find_accuracy(design, cell, name) for cell in cells)
    verdicts = (favours_truth(accuracy) for accuracy in scores if accuracy is not None)
    return _count(f"{name} ({'simulated model' if name in design.simulated_models else 'model'})", verdicts)


def _find_accuracy(design: Design, cell: Cell, model: str) -> float | None:
    """None without a prediction, or for a fake whose partner in a pair differs from person to person."""
    clip = design.clips[cell.stimulus]
    if (own := clip.predictions.get(model, {}).get(cell.transform)) is None:
        return None
    if not cell.is_pair:
        return score_accuracy(100 * own, clip.is_fake)
    if any(block.partner != "original" for block in design.met_blocks if block.name == cell.block):
        return None
    other = design.clips[clip.original].predictions.get(model, {}).get(cell.transform)
    return None if other is None else score_pair(own, other)


def _count(judge: str, verdicts: Iterable[bool]) -> Score:
    listed = list(verdicts)
    return Score(judge, sum(listed), len(listed), "stimulus,stimuli")
