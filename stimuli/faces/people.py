"""Gathers runs into people by likeness, and discards the groups that are false detections."""

from collections.abc import Iterable

import numpy as np

from stimuli.faces.runs import Run, correlate

Group = list[Run]

ALIKE = 0.8
RARE_SHARE = 0.25
LIKELY_SCORE, SURE_SCORE, SURE_S = 0.95, 0.985, 0.3
GLIMPSE_FRAMES = 3
CERTAIN_SCORE = 0.998
STILL_CHANGE = 0.04


def find_people(runs: Iterable[Run], frame_count: int, frame_rate: float) -> list[Group]:
    """The runs of each person in one shot, in order of time."""
    # A glimpse that the network doubts places the eyes worse than the frames on either side of it do.
    trusted = [
        run for run in runs if len(run.faces) >= min(SURE_S * frame_rate, frame_count / 2) or _is_sure([run])
    ]
    return drop_decorations(
        [group for group in group_runs(trusted) if not _is_rare(group, frame_count, frame_rate)]
    )


def find_strays(runs: Iterable[Run], people: list[Group]) -> list[Run]:
    """Runs that are beyond doubt a face, yet too short to be anyone's track."""
    followed = {id(run) for person in people for run in person}
    return [
        run
        for run in runs
        if id(run) not in followed and max(run.scores) >= CERTAIN_SCORE and not _is_still([run])
    ]


def drop_decorations(groups: list[Group]) -> list[Group]:
    largest = max(map(_height, groups), default=0)
    return [group for group in groups if not _is_decoration(group, largest)]


def group_runs(runs: Iterable[Run]) -> list[Group]:
    groups: list[Group] = []
    for run in sorted(runs, key=lambda run: run.first):
        ended = [group for group in groups if group[-1].last < run.first]
        best = max(ended, key=lambda group: _likeness(group[-1], run), default=None)
        if best and _likeness(best[-1], run) >= ALIKE:
            best.append(run)
        else:
            groups.append([run])
    return groups


def _likeness(earlier: Run, later: Run) -> float:
    """A face in the same place is the same face, even if it has turned or put on glasses."""
    before, after = earlier.faces[earlier.last], later.faces[later.first]
    if not 0.55 < before.height / after.height < 1.8:
        return 0
    return max(correlate(earlier.look, later.look), ALIKE + 0.7 - before.distance_to(after))


def _is_rare(group: Group, frame_count: int, frame_rate: float) -> bool:
    seen = sum(len(run.faces) for run in group)
    is_passer_by = _best_score(group) >= LIKELY_SCORE and seen >= SURE_S * frame_rate
    is_glimpsed = _is_sure(group) and seen >= GLIMPSE_FRAMES
    return seen < RARE_SHARE * frame_count and not (is_passer_by or is_glimpsed)


def _is_decoration(group: Group, largest_height: float) -> bool:
    """A pattern in a rug or a photo on the wall is found in every frame, but never changes."""
    return _is_still(group) and (not _is_sure(group) or _height(group) < 0.45 * largest_height)


def _is_still(group: Group) -> bool:
    changes = [change for run in group for change in run.changes]
    return len(changes) > 1 and bool(np.percentile(changes, 90) < STILL_CHANGE)


def _is_sure(group: Group) -> bool:
    return _best_score(group) >= SURE_SCORE


def _best_score(group: Group) -> float:
    return float(np.percentile([score for run in group for score in run.scores], 90))


def _height(group: Group) -> float:
    return float(np.median([face.height for run in group for face in run.faces.values()]))
