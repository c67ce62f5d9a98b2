"""Finds the faces that a whole search of every sampled frame would, while searching few frames whole.

A few frames are scouted whole. The rest get the same cascade, but only around the scouts' leads: anything
that looked at all like a face. So an inverted or occluded face, which is detected only now and then, is
detected in the same frames and with the same box.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import cv2
import numpy as np

from stimuli.faces.detection import FACE_SCORE, Sighting, detect_faces, is_same_place
from stimuli.faces.face import Face
from stimuli.faces.runs import correlate
from stimuli.media.pictures import Frame

SCOUT_EVERY = 8
FAINT_LEAD_SCORE, LEAD_SCORE, PLAIN_SCORE = 0.1, 0.5, 0.9
UNMOVED_CORRELATION = 0.7
# Someone may have come and gone where a cell of a coarse grid differs this much from both scouts.
GRID, PASSING_LEVELS = (16, 16), 40


def search_frames(frames: Sequence[Frame]) -> list[list[Sighting]]:
    """The faces in each frame."""
    search = _Search(frames)
    for steps in (range(len(frames)), reversed(range(len(frames)))):
        for neighbour, index in pairwise(steps):
            search.extend(neighbour, index)
    return [search.faces_in(index) for index in range(len(frames))]


class _Search:
    def __init__(self, frames: Sequence[Frame]) -> None:
        self._frames = frames
        self._found: dict[int, list[Sighting]] = {}
        # For each frame that was searched in part, the faces around which it was.
        self._searched_near: dict[int, list[Face]] = {}
        for index in _choose_scouts(frames):
            self._search(index, None)
        self._leads = [seen.face for index in self._found for seen in self._leads_in(index)]

    def faces_in(self, index: int, min_score: float = FACE_SCORE) -> list[Sighting]:
        return [sighting for sighting in self._found[index] if sighting.score >= min_score]

    def extend(self, neighbour: int, index: int) -> None:
        """Look in a frame for its neighbour's faces: nearby first, and everywhere if one has left."""
        if index in self._found and index not in self._searched_near:
            return
        near = self._searched_near.get(index, self._leads)
        moved = [seen.face for seen in self.faces_in(neighbour) if not _is_among(seen.face, near)]
        if moved or index not in self._found:
            self._search(index, [*near, *moved])
        if any(self._has_left(seen.face, neighbour, index) for seen in self.faces_in(neighbour)):
            self._search(index, None)

    def _has_left(self, face: Face, neighbour: int, index: int) -> bool:
        """A face that is undetected where the picture looks the same has only become doubtful."""
        if any(is_same_place(face, seen.face) for seen in self._found[index]):
            return False
        before, after = (self._frames[each].crop(face.box, 12, 12).y for each in (neighbour, index))
        return correlate(before, after) < UNMOVED_CORRELATION

    def _leads_in(self, index: int) -> list[Sighting]:
        """Where a face is plain to see, faint leads are clutter."""
        return self.faces_in(index, LEAD_SCORE if self.faces_in(index, PLAIN_SCORE) else FAINT_LEAD_SCORE)

    def _search(self, index: int, near: list[Face] | None) -> None:
        self._found[index] = detect_faces(self._frames[index], near, FAINT_LEAD_SCORE)
        if near is None:
            self._searched_near.pop(index, None)
        else:
            self._searched_near[index] = near


def _choose_scouts(frames: Sequence[Frame]) -> list[int]:
    scouts = sorted({*range(0, len(frames), SCOUT_EVERY), len(frames) - 1})
    grids = np.array(
        [cv2.resize(each.resize(64, 64).y, GRID, interpolation=cv2.INTER_AREA) for each in frames], int
    )
    for before, after in list(pairwise(scouts)):
        between = grids[before:after]
        novelty = np.minimum(abs(between - grids[before]), abs(between - grids[after])).max(axis=(1, 2))
        if novelty.max() > PASSING_LEVELS:
            scouts.append(before + int(novelty.argmax()))
    return scouts


def _is_among(face: Face, others: Iterable[Face]) -> bool:
    return any(face.distance_to(other) < 0.2 and 0.8 < face.height / other.height < 1.25 for other in others)
