"""Follows each face from frame to frame. A run lasts for as long as the face is seen without a break."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

import cv2
import numpy as np

from stimuli.faces.detection import Sighting, detect_faces, is_same_place
from stimuli.faces.face import Face
from stimuli.faces.search import JoltFinder, detect_faces_any_way_up, search_hard, search_part, settle_face
from stimuli.media.pictures import Frame

SEARCH_EVERY_S, HARD_SEARCH_EVERY_S = 0.5, 5
# Jolts are searched until this many whole frames a second have been, which a busy scene would far exceed.
JOLT_FRAMES_PER_S = 0.5
# Where part of the picture changes by this many levels at once, someone may be rushing through it.
STIR_LEVELS, STIRRED_SEARCH_EVERY_S = 30, 0.2
# After a face is lost, the next few frames are searched too: it has usually just jumped.
SEARCHES_AFTER_LOSS = (0, 2, 5)
FOLLOWING_SCORE = 0.6
REMEMBERED_S, REMEMBERED_BYTES = 2, 64 * 2**20
MAX_FACES = 12
GLANCE_EVERY = 4
CUT_CORRELATION = 0.7


@dataclass
class Run:
    """One face over consecutive frames."""

    faces: dict[int, Face] = field(default_factory=dict)
    scores: list[float] = field(default_factory=list)
    look: np.ndarray = field(default_factory=lambda: np.zeros((8, 8, 3)))
    # How much the patch of picture where it was first seen has changed since, at each glance.
    changes: list[float] = field(default_factory=list)
    _first_glance: tuple[Face, np.ndarray] | None = None

    @property
    def first(self) -> int:
        return min(self.faces)

    @property
    def last(self) -> int:
        return max(self.faces)

    def add(self, number: int, sighting: Sighting) -> None:
        self.faces[number] = sighting.face
        self.scores.append(sighting.score)
        self.look += cv2.resize(sighting.picture, (8, 8), interpolation=cv2.INTER_AREA)

    def glance(self, frame: Frame, face: Face) -> None:
        place, before = self._first_glance or (face, None)
        patch = frame.crop(place.box, 24, 24).y - 16.0
        # Relative to its brightness, so that a dim face is as alive as a bright one.
        patch *= 110 / max(patch.mean(), 1)
        if before is None:
            self._first_glance = place, patch
        else:
            self.changes.append(1 - correlate(before, patch))


def correlate(one: np.ndarray, other: np.ndarray) -> float:
    """How alike two pictures are, whatever their brightness. Two blank ones count as alike."""
    one, other = one - one.mean(), other - other.mean()
    noise = 25
    return float(((one * other).mean() + noise) / np.sqrt((one.var() + noise) * (other.var() + noise)))


class Follower:
    """Takes a clip's frames in order. A new face is followed back in time too, to where it first showed."""

    def __init__(self, frames: Iterable[Frame], frame_rate: float) -> None:
        self.runs: list[Run] = []
        self.cuts: list[int] = []
        self.frame_count = 0
        self.is_crowded = False
        self._frame_rate = frame_rate
        self._active: list[Run] = []
        self._recent: deque[Frame] = deque()
        self._thumbnail: np.ndarray | None = None
        self._lost_at = self._searched_at = self._stirred_at = 0
        self._jolts, self._jolt_allowance = JoltFinder(), 1.0
        for number, frame in enumerate(frames):
            self._see(number, frame)
        if self.frame_count > 1:
            self._take_up(self.frame_count - 1, detect_faces_any_way_up(self._recent[0]))

    def _see(self, number: int, frame: Frame) -> None:
        self.frame_count = number + 1
        self._remember(frame)
        previous, self._thumbnail = self._thumbnail, cv2.resize(frame.y, (48, 48))
        if previous is not None:
            self._compare(number, previous, self._thumbnail)
        followed = [] if number in self.cuts[-1:] else self._follow(number, frame)
        if len(followed) < len(self._active) or number in self.cuts[-1:]:
            self._lost_at = number
        self._active = followed
        self._search(number, frame)
        self._search_jolt(number, frame)

    def _is_search_due(self, number: int) -> bool:
        wait_s = STIRRED_SEARCH_EVERY_S if self._stirred_at > self._searched_at else SEARCH_EVERY_S
        has_waited = number - self._searched_at >= wait_s * self._frame_rate
        return has_waited or number - self._lost_at in SEARCHES_AFTER_LOSS

    def _remember(self, frame: Frame) -> None:
        self._recent.appendleft(frame)
        if len(self._recent) > min(REMEMBERED_S * self._frame_rate + 1, REMEMBERED_BYTES / frame.y.size):
            self._recent.pop()

    def _compare(self, number: int, previous: np.ndarray, thumbnail: np.ndarray) -> None:
        if correlate(previous, thumbnail) < CUT_CORRELATION:
            self.cuts.append(number)
        if abs(cv2.blur(thumbnail.astype(np.float32) - previous, (4, 4))).max() > STIR_LEVELS:
            self._stirred_at = number

    def _follow(self, number: int, frame: Frame) -> list[Run]:
        followed: list[Run] = []
        for run in self._active:
            sighting = _find_near(frame, run.faces[number - 1])
            if sighting and not _is_taken(sighting.face, number, followed):
                run.add(number, sighting)
                followed.append(run)
                if number % GLANCE_EVERY == 0:
                    run.glance(frame, sighting.face)
        return followed

    def _search(self, number: int, frame: Frame) -> None:
        is_hard = number % math.ceil(HARD_SEARCH_EVERY_S * self._frame_rate) == 0
        if is_hard or self._is_search_due(number):
            self._searched_at = number
            self._take_up(number, search_hard(frame) if is_hard else detect_faces(frame))

    def _search_jolt(self, number: int, frame: Frame) -> None:
        box = self._jolts.find(frame, [run.faces[number] for run in self._active])
        self._jolt_allowance = min(self._jolt_allowance + JOLT_FRAMES_PER_S / self._frame_rate, 1)
        if box and self._jolt_allowance > 0:
            left, top, right, bottom = box
            self._jolt_allowance -= max((right - left) * (bottom - top) / frame.y.size, 0.05)
            self._take_up(number, search_part(frame, box))

    def _take_up(self, number: int, sightings: list[Sighting]) -> None:
        """Begin to follow those of the latest frame's faces that are new."""
        for sighting in sightings:
            if _is_taken(sighting.face, number, self._active):
                continue
            if len(self._active) >= MAX_FACES:
                self.is_crowded = True
                return
            run = self._follow_back(number, _find_near(self._recent[0], sighting.face) or sighting)
            self.runs.append(run)
            self._active.append(run)

    def _follow_back(self, number: int, sighting: Sighting) -> Run:
        run = Run()
        run.add(number, sighting)
        for earlier, frame in zip(range(number - 1, -1, -1), list(self._recent)[1:], strict=False):
            found = None if earlier + 1 in self.cuts else _find_near(frame, run.faces[earlier + 1])
            if not found or _is_taken(found.face, earlier, self.runs):
                break
            run.add(earlier, found)
        return run


def _find_near(frame: Frame, face: Face) -> Sighting | None:
    sighting = settle_face(frame, face)
    return sighting if sighting.score >= FOLLOWING_SCORE else None


def _is_taken(face: Face, number: int, runs: Iterable[Run]) -> bool:
    return any(number in run.faces and is_same_place(face, run.faces[number]) for run in runs)
