"""Takes the jitter out of a track without letting it lag behind a quick movement."""

import cv2
import numpy as np

POSITION_S, POSE_S = 0.08, 0.2
# How far the smooth track may stray from the sightings: in face heights, and as a share of the size.
MAX_LAG, MAX_RESIZE = 0.04, 0.12


def smooth(faces: np.ndarray, frame_rate: float) -> np.ndarray:
    """Takes and gives one row for each frame, laid out as a `Face`."""
    centre, size, left_eye, right_eye = np.split(faces, 4, axis=1)
    # One size for the whole track where that is near enough, as a bar that breathes draws the eye.
    lasting = _blur(size, POSITION_S * frame_rate)
    size = np.clip(np.median(size, axis=0), lasting * (1 - MAX_RESIZE), lasting * (1 + MAX_RESIZE))
    between = (left_eye + right_eye) / 2
    anchor = _follow(between, POSITION_S * frame_rate, MAX_LAG * size[:, 1:])
    to_centre = _follow(centre - between, POSE_S * frame_rate, 2 * MAX_LAG * size[:, 1:])
    to_eye = _follow(right_eye - between, POSE_S * frame_rate, MAX_LAG * size[:, 1:])
    return np.hstack([anchor + to_centre, size, anchor - to_eye, anchor + to_eye])


def _follow(points: np.ndarray, sigma: float, leash: np.ndarray) -> np.ndarray:
    return np.clip(_blur(points, sigma), points - leash, points + leash)


def _blur(values: np.ndarray, sigma: float) -> np.ndarray:
    kernel = (1, 2 * round(3 * sigma) + 1)
    return cv2.GaussianBlur(
        np.ascontiguousarray(values), kernel, 0, sigmaY=sigma, borderType=cv2.BORDER_REPLICATE
    )
