"""Finds the faces in one frame with MTCNN's cascade: propose boxes, sift them, then place the eyes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from stimuli.faces.face import Face
from stimuli.faces.networks import run_network
from stimuli.video.frames import Frame

SMALLEST_FACE = 1 / 18  # Of the frame's short side
PYRAMID_STEP = 0.709
WINDOW, STRIDE = 12, 2
PROPOSAL_SCORE, SIFTING_SCORE, FACE_SCORE = 0.6, 0.6, 0.8
MAX_PROPOSALS = 150
# The networks miss dim faces, and dark skin first, so what they see is brightened. The video is not.
TARGET_BRIGHTNESS, MAX_GAIN = 110, 8


class Sighting(NamedTuple):
    face: Face
    score: float
    picture: np.ndarray


def detect_faces(frame: Frame) -> list[Sighting]:
    """Every face in the frame, the surest first."""
    boxes = _propose(frame)
    if len(boxes):
        corrections, scores = run_network("rnet", _cut_out(frame, boxes, 24))
        boxes = _square(_correct(boxes, corrections))[_keep_best(boxes, scores, SIFTING_SCORE, 0.5)]
    found: list[Sighting] = []
    for sighting in sorted(_examine(frame, boxes), key=lambda sighting: -sighting.score):
        if sighting.score >= FACE_SCORE and not any(is_same_place(sighting.face, s.face) for s in found):
            found.append(sighting)
    return found


def refine_faces(frame: Frame, faces: Sequence[Face]) -> list[Sighting]:
    """Look for each face close to where it is expected, at a small share of a detection's cost."""
    return _examine(frame, _square(np.array([face.box for face in faces]).reshape(-1, 4)))


def is_same_place(one: Face, other: Face) -> bool:
    return one.distance_to(other) < 0.45


def _propose(frame: Frame) -> np.ndarray:
    found = [_scan(level, frame) for level in _pyramid(frame)]
    if not found:
        return np.empty((0, 4))
    boxes, scores = (np.concatenate(part) for part in zip(*found, strict=True))
    return _square(boxes[_keep_best(boxes, scores, PROPOSAL_SCORE, 0.6)[:MAX_PROPOSALS]])


def _pyramid(frame: Frame) -> Iterator[Frame]:
    short_side = min(frame.width, frame.height)
    scale, level = WINDOW / max(short_side * SMALLEST_FACE, 20), frame
    while short_side * scale >= WINDOW:
        yield (level := level.resize(round(frame.width * scale / 2) * 2, round(frame.height * scale / 2) * 2))
        scale *= PYRAMID_STEP


def _scan(level: Frame, frame: Frame) -> tuple[np.ndarray, np.ndarray]:
    image = level.to_rgb()
    surroundings = cv2.blur(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), (2 * WINDOW, 2 * WINDOW))
    corrections, scores = (
        out[0] for out in run_network("pnet", _brighten(image, surroundings[..., None])[None])
    )
    rows, columns = np.nonzero(scores >= PROPOSAL_SCORE)
    windows = np.stack([columns, rows] * 2, axis=1) * STRIDE + [0, 0, WINDOW, WINDOW]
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
    pictures = np.stack([frame.crop(box, side, side).to_rgb() for box in boxes.tolist()])
    middles = pictures[:, side // 4 : -side // 4, side // 4 : -side // 4]
    return _brighten(pictures, middles.mean(axis=(1, 2, 3), keepdims=True))


def _brighten(image: np.ndarray, brightness: np.ndarray) -> np.ndarray:
    gain = np.clip(TARGET_BRIGHTNESS / (brightness.astype(np.float32) + 1), 1, MAX_GAIN)
    return np.minimum(image * gain, 255)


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
