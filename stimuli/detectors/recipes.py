"""How many frames a detector sees, how faces are cut out for it, and how its scores become one."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from stimuli.faces.face import Face

# For each network, for each face, the probability of fake in each frame.
Scores = list[list[np.ndarray]]


class Recipe(NamedTuple):
    frames: int
    drops_false_detections: bool
    crop: Callable[[np.ndarray, Face, int], np.ndarray]
    pool: Callable[[Scores], float]


def average_each_face(scores: Scores) -> list[float]:
    return np.mean([[face.mean() for face in network] for network in scores], axis=0).tolist()


def _pool_most_fake_face(scores: Scores) -> float:
    return max(average_each_face(scores))


def _pool_confident_crops(scores: Scores) -> float:
    return float(np.mean([_average_confident(np.concatenate(network)) for network in scores]))


def _average_confident(crops: np.ndarray) -> float:
    fake, real = crops[crops > 0.8], crops[crops < 0.2]
    if len(fake) > 11 and len(fake) > 0.4 * len(crops):
        return fake.mean()
    return real.mean() if len(real) > 0.9 * len(crops) else crops.mean()


def _crop_stretched(picture: np.ndarray, face: Face, size: int) -> np.ndarray:
    return _resize(_cut(picture, face, margin=0.1), size, size)


def _crop_padded(picture: np.ndarray, face: Face, size: int) -> np.ndarray:
    part = _cut(picture, face, margin=1 / 3)
    height, width = (max(side * size // max(part.shape[:2]), 1) for side in part.shape[:2])
    top, left = (size - height) // 2, (size - width) // 2
    square = np.zeros((size, size, 3), np.uint8)
    square[top : top + height, left : left + width] = _resize(part, width, height)
    return square


def _cut(picture: np.ndarray, face: Face, margin: float) -> np.ndarray:
    """The face's box with a share of its size added on each side, as far as the picture goes."""
    box = np.add(face.box, margin * np.array([-face.width, -face.height, face.width, face.height]))
    left, top, right, bottom = box.round().astype(int).reshape(2, 2).clip(0, picture.shape[1::-1]).ravel()
    return picture[top:bottom, left:right] if right > left and bottom > top else np.zeros((1, 1, 3), np.uint8)


def _resize(part: np.ndarray, width: int, height: int) -> np.ndarray:
    is_shrinking = width * height < part.shape[0] * part.shape[1]
    return cv2.resize(
        part, (width, height), interpolation=cv2.INTER_AREA if is_shrinking else cv2.INTER_CUBIC
    )


RECIPES = {
    "face-max": Recipe(40, True, _crop_stretched, _pool_most_fake_face),
    "dfdc-winner": Recipe(32, False, _crop_padded, _pool_confident_crops),
}
