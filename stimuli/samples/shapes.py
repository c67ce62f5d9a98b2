"""Outlines to paint: arrays of (x, y) points, with y downwards."""

from functools import cache

import numpy as np

Point = tuple[float, float]
Shape = np.ndarray

POINTS_PER_CURVE = 48
ALONG = np.linspace(0, 1, POINTS_PER_CURVE)


def curve(*points: Point) -> Shape:
    """A smooth line through the points. All curves have as many points, so any two can be blended."""
    return _spline_weights(len(points), closed=False) @ np.array(points)


def blob(*points: Point) -> Shape:
    """A smooth loop through the points."""
    return _spline_weights(len(points), closed=True) @ np.array(points)


def symmetric(*right_half: Point) -> Shape:
    """A smooth loop and its mirror image, from points that start and end on the midline."""
    return blob(*right_half, *((-x, y) for x, y in right_half[-2:0:-1]))


def ellipse(x: float, y: float, radius_x: float, radius_y: float | None = None) -> Shape:
    turn = 2 * np.pi * ALONG
    return np.column_stack([x + radius_x * np.cos(turn), y + (radius_y or radius_x) * np.sin(turn)])


def box(left: float, top: float, right: float, bottom: float) -> Shape:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)


def between(one_edge: Shape, other_edge: Shape) -> Shape:
    """The area between two curves that run the same way."""
    return np.vstack([one_edge, other_edge[::-1]])


def stroke(line: Shape, *widths: float) -> Shape:
    """A brush mark along a line, passing through the widths from one end to the other."""
    width = np.interp(np.linspace(0, 1, len(line)), np.linspace(0, 1, len(widths)), widths)
    dx, dy = np.gradient(line, axis=0).T
    across = np.column_stack([-dy, dx]) * (width / 2 / (np.hypot(dx, dy) + 1e-9))[:, None]
    return between(line + across, line - across)


def on_side(side: int, shape: Shape) -> Shape:
    """The shape as drawn (side 1), or mirrored (side -1)."""
    return shape * (side, 1)


@cache
def _spline_weights(count: int, closed: bool) -> np.ndarray:
    """A Catmull-Rom spline is linear in its points, so it is one matrix for each number of them."""
    position = np.linspace(0, count, 2 * POINTS_PER_CURVE) if closed else ALONG * (count - 1)
    start, t = np.divmod(position, 1)
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    neighbours = start.astype(int)[:, None] + np.arange(-1, 3)
    chosen = np.eye(count).take(neighbours, axis=0, mode="wrap" if closed else "clip")
    return np.einsum("pk,pkc->pc", np.vander(t, 4, increasing=True) @ basis, chosen)
