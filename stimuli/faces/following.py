"""Follows each face from frame to frame for as long as it can be seen."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

import cv2
import numpy as np

from stimuli.faces.detection import Sighting, detect_faces, is_same_place
from stimuli.faces.face import Face
from stimuli.faces.tilting import detect_turned_faces, refine_tilted_face
from stimuli.video.frames import Frame

SEARCH_EVERY_S = 0.5
# After a face is lost, the next few frames are searched too: it has usually just jumped.
SEARCHES_AFTER_LOSS = (0, 2, 5)
FOLLOWING_SCORE = 0.6
MAX_REFINEMENTS, SETTLED_HEIGHTS, SETTLED_DEGREES = 4, 0.06, 8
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


class Follower:
    """Takes a clip's frames in order. A new face is followed back in time too, to where it first showed."""

    def __init__(self, frames: Iterable[Frame], frame_rate: float) -> None:
        self.runs: list[Run] = []
        self.cuts: list[int] = []
        self.frame_count = 0
        self._frame_rate = frame_rate
        self._active: list[Run] = []
        self._recent: deque[Frame] = deque()
        self._thumbnail: np.ndarray | None = None
        self._lost_at = self._searched_at = 0
        for number, frame in enumerate(frames):
            self._see(number, frame)
        if self._searched_at < self.frame_count - 1:
            self._search(self.frame_count - 1)

    def _see(self, number: int, frame: Frame) -> None:
        self.frame_count = number + 1
        self._remember(frame)
        followed = [] if self._is_cut(number, frame) else self._follow(number, frame)
        if len(followed) < len(self._active) or number in self.cuts[-1:]:
            self._lost_at = number
        self._active = followed
        is_due = number - self._searched_at >= SEARCH_EVERY_S * self._frame_rate
        if is_due or number - self._lost_at in SEARCHES_AFTER_LOSS:
            self._search(number)

    def _remember(self, frame: Frame) -> None:
        self._recent.appendleft(frame)
        if len(self._recent) > min(REMEMBERED_S * self._frame_rate + 1, REMEMBERED_BYTES / frame.y.size):
            self._recent.pop()

    def _is_cut(self, number: int, frame: Frame) -> bool:
        previous, self._thumbnail = self._thumbnail, cv2.resize(frame.y, (48, 48))
        if previous is not None and correlate(previous, self._thumbnail) < CUT_CORRELATION:
            self.cuts.append(number)
        return number in self.cuts[-1:]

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

    def _search(self, number: int) -> None:
        self._searched_at = number
        frame = self._recent[0]
        found = detect_faces(frame) + ([] if number else detect_turned_faces(frame))
        for sighting in sorted(found, key=lambda sighting: -sighting.score):
            if len(self._active) < MAX_FACES and not _is_taken(sighting.face, number, self._active):
                run = self._follow_back(number, _find_near(frame, sighting.face) or sighting)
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


def correlate(one: np.ndarray, other: np.ndarray) -> float:
    """How alike two pictures are, whatever their brightness. Two blank ones count as alike."""
    one, other = one - one.mean(), other - other.mean()
    noise = 25
    return float(((one * other).mean() + noise) / np.sqrt((one.var() + noise) * (other.var() + noise)))


def _find_near(frame: Frame, face: Face) -> Sighting | None:
    """Eyes are placed well only in a box that is centred on the face and turned with it."""
    for _ in range(MAX_REFINEMENTS):
        sighting = refine_tilted_face(frame, face)
        if (
            sighting.face.distance_to(face) <= SETTLED_HEIGHTS
            and abs(sighting.face.tilt - face.tilt) <= SETTLED_DEGREES
        ):
            break
        face = sighting.face
    return sighting if sighting.score >= FOLLOWING_SCORE else None


def _is_taken(face: Face, number: int, runs: Iterable[Run]) -> bool:
    return any(number in run.faces and is_same_place(face, run.faces[number]) for run in runs)
