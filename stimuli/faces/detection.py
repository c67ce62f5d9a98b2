"""Finds the faces in one frame with MTCNN's cascade: propose boxes, sift them, then place the eyes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from stimuli.faces.face import Face
from stimuli.faces.networks import run_network
from stimuli.media.pictures import Frame

SMALLEST_FACE = 1 / 18  # Of the frame's short side
PYRAMID_STEP = 0.709
WINDOW, STRIDE = 12, 2
PROPOSAL_SCORE, SIFTING_SCORE, FACE_SCORE = 0.6, 0.6, 0.8
MAX_PROPOSALS = 150
# Near a face, the levels at which it is this many windows high are scanned, this many pixels beyond it.
NEAR_SIZES, NEAR_MARGIN = (0.55, 2.6), 5
# The networks miss dim faces, and dark skin first, so what they see is brightened. The video is not.
TARGET_BRIGHTNESS, MAX_GAIN = 110, 8

Area = tuple[slice, slice]


class Sighting(NamedTuple):
    face: Face
    score: float
    picture: np.ndarray


def detect_faces(
    frame: Frame,
    near: Sequence[Face] | None = None,
    min_score: float = FACE_SCORE,
    smallest_px: float | None = None,
) -> list[Sighting]:
    """Every face in the frame, the surest first. With `near`, only around those faces, which is quicker."""
    usual_px = max(min(frame.width, frame.height) * SMALLEST_FACE, 20)
    boxes = _propose(frame, near, smallest_px or usual_px)
    if len(boxes):
        corrections, scores = run_network("rnet", _cut_out(frame, boxes, 24))
        boxes = _square(_correct(boxes, corrections))[_keep_best(boxes, scores, SIFTING_SCORE, 0.5)]
    found: list[Sighting] = []
    for sighting in sorted(_examine(frame, boxes), key=lambda sighting: -sighting.score):
        if sighting.score >= min_score and not any(is_same_place(sighting.face, s.face) for s in found):
            found.append(sighting)
    return found


def refine_face(frame: Frame, face: Face) -> Sighting:
    """Look for a face close to where it is expected, at a small share of a detection's cost."""
    return _examine(frame, _square(np.array([face.box])))[0]


def is_same_place(one: Face, other: Face) -> bool:
    return one.distance_to(other) < 0.45


def _propose(frame: Frame, near: Sequence[Face] | None, smallest_px: float) -> np.ndarray:
    levels = _pyramid(frame, smallest_px)
    found = [_scan(level, area, frame) for level in levels if (area := _area(level, frame, near))]
    if not found:
        return np.empty((0, 4))
    boxes, scores = (np.concatenate(part) for part in zip(*found, strict=True))
    boxes = _square(boxes[_keep_best(boxes, scores, PROPOSAL_SCORE, 0.6)[:MAX_PROPOSALS]])
    return boxes if near is None else boxes[_is_near(boxes, near)]


def _is_near(boxes: np.ndarray, faces: Sequence[Face]) -> np.ndarray:
    x, y, _, height = np.array(faces).T[:4, :, None]
    offsets, sizes = np.hypot(*(_centres(boxes).T[:, None] - [x, y])) / height, _sizes(boxes)[:, 1] / height
    return ((offsets < 0.5) & (sizes > 0.55) & (sizes < 1.6)).any(axis=0)


def _pyramid(frame: Frame, smallest_px: float) -> Iterator[Frame]:
    short_side = min(frame.width, frame.height)
    scale, level = WINDOW / smallest_px, frame
    while short_side * scale >= WINDOW:
        yield (level := level.resize(round(frame.width * scale / 2) * 2, round(frame.height * scale / 2) * 2))
        scale *= PYRAMID_STEP


def _area(level: Frame, frame: Frame, near: Sequence[Face] | None) -> Area | None:
    """The part of a level to scan. It starts on a stride, so its windows are those of a whole scan."""
    if near is None:
        return slice(0, level.height), slice(0, level.width)
    boxes = np.array([face.box for face in near]).reshape(-1, 4) * level.width / frame.width
    heights = _sizes(boxes)[:, 1] / WINDOW
    if not len(boxes := boxes[(NEAR_SIZES[0] < heights) & (heights < NEAR_SIZES[1])]):
        return None
    last = np.array([level.width, level.height])
    start = np.clip(boxes[:, :2].min(axis=0) - NEAR_MARGIN, 0, last - WINDOW) // STRIDE * STRIDE
    end = np.maximum(boxes[:, 2:].max(axis=0) + NEAR_MARGIN, start + WINDOW) // STRIDE * STRIDE
    return slice(int(start[1]), int(end[1])), slice(int(start[0]), int(end[0]))


def _scan(level: Frame, area: Area, frame: Frame) -> tuple[np.ndarray, np.ndarray]:
    image = level.to_rgb()
    surroundings = cv2.blur(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), (2 * WINDOW, 2 * WINDOW))
    corrections, scores = (
        out[0] for out in run_network("pnet", _brighten(image[area], surroundings[area][..., None])[None])
    )
    rows, columns = np.nonzero(scores >= PROPOSAL_SCORE)
    corners = np.column_stack([columns, rows]) * STRIDE + [area[1].start, area[0].start]
    windows = np.hstack([corners, corners + WINDOW])
    boxes = windows * ([frame.width / level.width, frame.height / level.height] * 2)
    best = _keep_best(boxes, scores[rows, columns], PROPOSAL_SCORE, 0.5)
    return _correct(boxes, corrections[:, rows, columns].T)[best], scores[rows, columns][best]


def _examine(frame: Frame, boxes: np.ndarray) -> list[Sighting]:
    if not len(boxes):
        return []
    pictures = _cut_out(frame, boxes, 48)
    corrections, marks, scores = run_network("onet", pictures)
    eyes = np.tile(boxes[:, :2], 2) + marks[:, [0, 5, 1, 6]] * np.tile(_sizes(boxes), 2)
    boxes = _correct(boxes, corrections)
    faces = np.hstack([_centres(boxes), _sizes(boxes), eyes]).tolist()
    return list(map(Sighting, map(Face._make, faces), scores.tolist(), pictures))


def _cut_out(frame: Frame, boxes: np.ndarray, side: int) -> np.ndarray:
    pictures = frame.crop_squares(boxes, side)
    middles = pictures[:, side // 4 : -side // 4, side // 4 : -side // 4]
    return _brighten(pictures, middles.mean(axis=(1, 2, 3), keepdims=True))


def _brighten(image: np.ndarray, brightness: np.ndarray) -> np.ndarray:
    gain = np.clip(TARGET_BRIGHTNESS / (brightness.astype(np.float32) + 1), 1, MAX_GAIN)
    brightened = image.astype(np.float32)
    brightened *= gain
    return np.minimum(brightened, 255, out=brightened)


def _keep_best(boxes: np.ndarray, scores: np.ndarray, min_score: float, max_overlap: float) -> np.ndarray:
    rectangles = np.hstack([boxes[:, :2], _sizes(boxes)])
    return np.array(cv2.dnn.NMSBoxes(rectangles.tolist(), scores.tolist(), min_score, max_overlap), int)


def _correct(boxes: np.ndarray, corrections: np.ndarray) -> np.ndarray:
    return boxes + corrections * np.tile(_sizes(boxes), 2)


def _square(boxes: np.ndarray) -> np.ndarray:
    half = _sizes(boxes).max(axis=1, keepdims=True) / 2
    return np.hstack([_centres(boxes) - half, _centres(boxes) + half]).round()


def _centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def _sizes(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, 2:] - boxes[:, :2]
