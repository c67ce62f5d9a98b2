"""Turns a person's runs into an unbroken, smooth path, or says that the face was lost on the way."""

from itertools import pairwise

import cv2
import numpy as np

from stimuli.faces.face import Face
from stimuli.faces.people import Group
from stimuli.faces.runs import Run
from stimuli.media.video.filters import Format

# The longest gap, in seconds, for a face that has meanwhile moved up to so many face heights.
BRIDGES = ((1.5, 0.5), (0.5, 1.5))
HOLD_S, EXIT_S, MOTION_S = 0.5, 1, 0.2
# An unseen face is taken to be larger, so that the bar allows for where it may have gone.
DOUBT_PER_S, MAX_DOUBT = 2, 0.4
SIZE = slice(2, 4)

Stretch = dict[int, np.ndarray]

POSITION_S, POSE_S = 0.08, 0.2
# How far the smooth track may stray from the sightings: in face heights, and as a share of the size.
MAX_LAG, MAX_RESIZE = 0.04, 0.12


class LostFace(Exception):
    def __init__(self, first: int, last: int, video: Format) -> None:
        start_s, end_s = (float(number / video.frame_rate) for number in (first, last + 1))
        super().__init__(f"A face is lost from {start_s:.1f} s to {end_s:.1f} s, so its eyes could show.")


def bridge(person: Group, shot: range, video: Format) -> list[Stretch]:
    """Unbroken stretches of faces that together hold every frame of the shot in which the person may show."""
    stretches = [_reach(person[0], shot.start, video) | _seen(person[0])]
    for earlier, later in pairwise(person):
        if _can_join(earlier, later, video):
            stretches[-1] |= _join(earlier, later, video) | _seen(later)
        else:
            stretches[-1] |= _leave(earlier, later.first - 1, 1, video)
            stretches.append(_leave(later, earlier.last + 1, -1, video) | _seen(later))
    stretches[-1] |= _reach(person[-1], shot.stop - 1, video)
    return stretches


def _seen(run: Run) -> Stretch:
    return {number: np.array(face) for number, face in run.faces.items()}


def _can_join(earlier: Run, later: Run, video: Format) -> bool:
    gap_s = (later.first - earlier.last - 1) / video.frame_rate
    moved = earlier.faces[earlier.last].distance_to(later.faces[later.first])
    return not gap_s or any(gap_s <= longest_s and moved <= furthest for longest_s, furthest in BRIDGES)


def _join(earlier: Run, later: Run, video: Format) -> Stretch:
    start, end = earlier.last, later.first
    line = np.linspace(earlier.faces[start], later.faces[end], end - start + 1)
    return {n: _doubt(line[n - start], min(n - start, end - n), video) for n in range(start + 1, end)}


def _reach(run: Run, edge: int, video: Format) -> Stretch:
    """Carry a person's first or last run to the edge of the shot."""
    end, step = (run.first, -1) if edge <= run.first else (run.last, 1)
    try:
        return _leave(run, edge, step, video)
    except LostFace:
        if abs(edge - end) > HOLD_S * video.frame_rate:
            raise
    held = np.array(run.faces[end])
    return {n: _doubt(held, abs(n - end), video) for n in range(end + step, edge + step, step)}


def _leave(run: Run, limit: int, step: int, video: Format) -> Stretch:
    """Carry a face on at its last speed, forward or back in time, which must take it out of the picture."""
    end = run.last if step > 0 else run.first
    span = min(round(MOTION_S * video.frame_rate), len(run.faces) - 1)
    face = np.array(run.faces[end])
    speed = np.tile((face - run.faces[end - step * span])[:2] / max(span, 1), 4) * [1, 1, 0, 0, 1, 1, 1, 1]
    path = [_doubt(face + speed * n, n, video) for n in range(1, round(EXIT_S * video.frame_rate) + 1)]
    if not (path and _touches_edge(run.faces[end], video) and _is_outside(Face(*path[-1]), video)):
        raise LostFace(min(end + step, limit), max(end + step, limit), video)
    return dict(zip(range(end + step, limit + step, step), path, strict=False))


def _doubt(face: np.ndarray, frames_unseen: int, video: Format) -> np.ndarray:
    grown = face.copy()
    grown[SIZE] *= 1 + min(DOUBT_PER_S * frames_unseen / float(video.frame_rate), MAX_DOUBT)
    return grown


def _touches_edge(face: Face, video: Format) -> bool:
    left, top, right, bottom = face.box
    return min(left, top, video.width - right, video.height - bottom) < face.width / 4


def _is_outside(face: Face, video: Format) -> bool:
    return not any(0 <= x < video.width and 0 <= y < video.height for x, y in face.eyes)


def smooth(faces: np.ndarray, frame_rate: float) -> np.ndarray:
    """Take the jitter out without lagging behind a quick movement. Each row is a frame's `Face`."""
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
