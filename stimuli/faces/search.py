"""Harder searches, for faces that the usual one misses: tilted, turned, tiny, or there only for a moment.

The networks place the eyes of upright faces only, so any other is turned upright for them.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from stimuli.faces.detection import Sighting, detect_faces, refine_face
from stimuli.faces.face import Face
from stimuli.media.pictures import BLACK, Frame

UPRIGHT_DEGREES = 20
# The side of the patch that is turned: in face sizes, and in pixels.
PATCH_SIZES, PATCH_PIXELS = 2, 128
TURNED_SCORE, CLEAR_SCORE = 0.99, 0.95
MAX_REFINEMENTS, SETTLED_HEIGHTS, SETTLED_DEGREES = 4, 0.06, 8

TINY_FACE_PX = 18
CELL_PX = 8
# A cell is jolted if it changes by this many levels more than twice what it or a neighbour just did.
JOLT_LEVELS = 25
JOLT_MARGIN_PX = 24


def settle_face(frame: Frame, face: Face) -> Sighting:
    """Eyes are placed well only in a box that is centred on the face and turned with it."""
    for _ in range(MAX_REFINEMENTS):
        sighting = _refine_tilted_face(frame, face)
        if (
            sighting.face.distance_to(face) <= SETTLED_HEIGHTS
            and abs(sighting.face.tilt - face.tilt) <= SETTLED_DEGREES
        ):
            break
        face = sighting.face
    return sighting


def _refine_tilted_face(frame: Frame, face: Face) -> Sighting:
    if abs(face.tilt) < UPRIGHT_DEGREES:
        return refine_face(frame, face)
    half = round(PATCH_SIZES * max(face.width, face.height) / 2)
    left, top = round(face.x) - half, round(face.y) - half
    patch = frame.crop((left, top, left + 2 * half, top + 2 * half), PATCH_PIXELS, PATCH_PIXELS)
    scale = PATCH_PIXELS / (2 * half)
    to_patch = np.array([[scale, 0, -left * scale], [0, scale, -top * scale], [0, 0, 1]])
    turn = cv2.getRotationMatrix2D((PATCH_PIXELS / 2,) * 2, face.tilt, 1) @ to_patch
    sighting = refine_face(_turn(patch, face.tilt), _move(face, turn))
    return sighting._replace(face=_move(sighting.face, cv2.invertAffineTransform(turn)))


def detect_faces_any_way_up(frame: Frame) -> list[Sighting]:
    """The likeliest reading first. An upright face can pass for a turned one, so a clear one leads."""
    upright = detect_faces(frame)
    clear = sum(sighting.score >= CLEAR_SCORE for sighting in upright)
    return [*upright[:clear], *detect_turned_faces(frame), *upright[clear:]]


def detect_turned_faces(frame: Frame, smallest_px: float | None = None) -> list[Sighting]:
    found = []
    back = np.eye(3)
    for _ in range(3):
        back = back @ [[0, -1, frame.width], [1, 0, 0], [0, 0, 1]]
        frame = Frame(*(cv2.rotate(plane, cv2.ROTATE_90_COUNTERCLOCKWISE) for plane in frame))
        sightings = detect_faces(frame, min_score=TURNED_SCORE, smallest_px=smallest_px)
        found += [sighting._replace(face=_move(sighting.face, back[:2])) for sighting in sightings]
    return sorted(found, key=lambda sighting: -sighting.score)


def _turn(patch: Frame, degrees: float) -> Frame:
    planes = []
    for plane, black in zip(patch, BLACK, strict=True):
        turn = cv2.getRotationMatrix2D(((len(plane) - 1) / 2,) * 2, degrees, 1)
        planes.append(cv2.warpAffine(plane, turn, plane.shape, borderValue=(black,)))
    return Frame(*planes)


def _move(face: Face, matrix: np.ndarray) -> Face:
    """Width and height stay the face's own, whichever way it points."""
    centre, left_eye, right_eye = (matrix @ [*point, 1] for point in [(face.x, face.y), *face.eyes])
    size = np.hypot(*matrix[0, :2]) * np.array([face.width, face.height])
    return Face._make(np.concatenate([centre, size, left_eye, right_eye]).tolist())


def search_hard(frame: Frame) -> list[Sighting]:
    tiny = detect_faces(frame, min_score=CLEAR_SCORE, smallest_px=TINY_FACE_PX)
    return [*detect_faces_any_way_up(frame), *tiny]


def search_part(frame: Frame, box: Sequence[int]) -> list[Sighting]:
    """A search of (left, top, right, bottom), which goes down to smaller faces the smaller that is."""
    left, top, right, bottom = box
    found = detect_faces_any_way_up(frame.crop(box, right - left, bottom - top))
    return [
        sighting._replace(face=Face(*np.add(sighting.face, [left, top, 0, 0, *[left, top] * 2]).tolist()))
        for sighting in found
        if sighting.score >= CLEAR_SCORE
    ]


class JoltFinder:
    """Takes frames in order, and says where something has just appeared in a part that was calm."""

    def __init__(self) -> None:
        self._cells: np.ndarray | None = None
        self._change: np.ndarray | None = None

    def find(self, frame: Frame, known: Sequence[Face]) -> list[int] | None:
        cells = cv2.resize(frame.y[::2, ::2], (frame.width // CELL_PX, frame.height // CELL_PX))
        change = cv2.blur(cv2.absdiff(cells, cells if self._cells is None else self._cells), (2, 2))
        recent = cv2.dilate(change if self._change is None else self._change, np.ones((5, 5), np.uint8))
        self._cells, self._change = cells, change
        jolted = (change > 2 * recent.astype(np.int16) + JOLT_LEVELS).astype(np.uint8)
        for face in known:
            left, top, right, bottom = (round(side / CELL_PX) for side in face.box)
            cv2.rectangle(jolted, (left, top), (right, bottom), 0, cv2.FILLED)
        if cv2.countNonZero(jolted) < 2:
            return None
        x, y, width, height = (CELL_PX * each for each in cv2.boundingRect(jolted))
        margin = JOLT_MARGIN_PX
        right, bottom = min(x + width + margin, frame.width), min(y + height + margin, frame.height)
        return [max(x - margin, 0), max(y - margin, 0), right, bottom]
