"""What the samples are painted with: colours, outlines, and a transparent canvas with an airbrush."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

Colour = np.ndarray  # Red, green and blue, from 0 to 255.

Point = tuple[float, float]
Shape = np.ndarray  # An outline of (x, y) points, with y downwards.

POINTS_PER_CURVE = 48
ALONG = np.linspace(0, 1, POINTS_PER_CURVE)

Window = tuple[slice, slice]
SUBPIXEL_BITS = 4


def rgb(code: str) -> Colour:
    return np.array(list(bytes.fromhex(code)), np.float32)


def palette(codes: str) -> list[Colour]:
    return [rgb(code) for code in codes.split()]


WHITE, INK = palette("fffaf4 20141a")


def mix(colour: Colour, other: Colour, share: float) -> Colour:
    return colour + (other - colour) * share


def darker(colour: Colour, amount: float) -> Colour:
    """Shadows keep their red: grey ones make skin look ill."""
    return colour * (1 - amount) ** np.array([0.8, 1.15, 1.15], np.float32)


def lighter(colour: Colour, amount: float) -> Colour:
    return mix(colour, np.minimum(colour * 1.6 + 45, WHITE), amount)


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
    return np.concatenate([one_edge, other_edge[::-1]])


def stroke(line: Shape, *widths: float) -> Shape:
    """A brush mark along a line, passing through the widths from one end to the other."""
    width = np.interp(_spread(len(line)), _spread(len(widths)), widths)
    dx, dy = (_gradient_weights(len(line)) @ line).T
    across = (np.array([-dy, dx]) * (width / 2 / (np.hypot(dx, dy) + 1e-9))).T
    return between(line + across, line - across)


def on_side(side: int, shape: Shape) -> Shape:
    """The shape as drawn (side 1), or mirrored (side -1)."""
    return shape * (side, 1)


@cache
def _spread(count: int) -> np.ndarray:
    return np.linspace(0, 1, count)


@cache
def _gradient_weights(count: int) -> np.ndarray:
    return np.array(np.gradient(np.eye(count), axis=0))


@cache
def _spline_weights(count: int, closed: bool) -> np.ndarray:
    """A Catmull-Rom spline is linear in its points, so it is one matrix for each number of them."""
    position = np.linspace(0, count, 2 * POINTS_PER_CURVE) if closed else ALONG * (count - 1)
    start, t = np.divmod(position, 1)
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    neighbours = start.astype(int)[:, None] + np.arange(-1, 3)
    chosen = np.eye(count).take(neighbours, axis=0, mode="wrap" if closed else "clip")
    return np.einsum("pk,pkc->pc", np.vander(t, 4, increasing=True) @ basis, chosen)


@dataclass
class Canvas:
    planes: np.ndarray  # Red, green, blue and alpha, premultiplied.
    corner: np.ndarray  # The top left, in drawing units.
    scale: float  # Pixels to a drawing unit.

    @classmethod
    def blank(cls, area: Shape, scale: float) -> "Canvas":
        width, height = np.ceil(np.ptp(area, axis=0) * scale).astype(int)
        return cls(np.zeros((4, height, width), np.float32), area.min(axis=0), scale)

    def fill(
        self, shape: Shape, colour: Colour, opacity: float = 1, blur: float = 0, inside: Shape | None = None
    ) -> None:
        window = self.window(shape, margin=2.5 * blur)
        cover = self.cover(shape, window, blur) * opacity
        self._paint(window, colour, cover if inside is None else cover * self.cover(inside, window))

    def shade(self, shape: Shape, colour: Colour, reach: Point, opacity: float = 1, blur: float = 0) -> None:
        """Tint the edge of a shape that sliding it by `reach` would uncover, which makes it look round."""
        window = self.window(shape, margin=2.5 * blur + np.abs(reach).max())
        edge = self.cover(shape, window) * (1 - self.cover(shape + reach, window, blur))
        self._paint(window, colour, edge * opacity)

    def lay(self, layer: "Canvas") -> None:
        """Put a canvas of the same area on top of this one."""
        self.planes *= 1 - layer.planes[3] / 255
        self.planes += layer.planes

    def cover(self, shape: Shape, window: Window, blur: float = 0) -> np.ndarray:
        """How much of each pixel in the window the shape covers."""
        rows, columns = window
        height, width = self.planes[0][window].shape
        if not height * width:
            return np.zeros((height, width), np.float32)
        # Sharp edges are drawn large and shrunk; soft ones are drawn small, where blurring is cheap.
        zoom = min(3, 2.5 / (blur * self.scale)) if blur else 3
        mask = np.zeros((int(np.ceil(height * zoom)), int(np.ceil(width * zoom))), np.uint8)
        points = (shape - self.corner) * self.scale - (columns.start, rows.start)
        points = points * (mask.shape[1] / width, mask.shape[0] / height) - 0.5
        cv2.fillPoly(mask, [np.rint(points * 2**SUBPIXEL_BITS).astype(np.int32)], 255, shift=SUBPIXEL_BITS)
        soft = cv2.GaussianBlur(mask, (0, 0), blur * self.scale * zoom) if blur else mask
        method = cv2.INTER_LINEAR if blur else cv2.INTER_AREA
        return cv2.resize(soft, (width, height), interpolation=method) * np.float32(1 / 255)

    def window(self, shape: Shape, margin: float = 0) -> Window:
        """The rows and columns that hold a shape."""
        left, top = (shape.min(axis=0) - margin - self.corner) * self.scale - 1
        right, bottom = (shape.max(axis=0) + margin - self.corner) * self.scale + 2
        return slice(max(int(top), 0), max(int(bottom), 0)), slice(max(int(left), 0), max(int(right), 0))

    def find_extent(self, alpha: np.ndarray) -> Shape:
        """The box around all that is not transparent in one of this canvas's images."""
        left, top, width, height = cv2.boundingRect(np.ascontiguousarray(alpha))
        return self.corner + box(left, top, left + width, top + height) / self.scale

    def crop(self, window: Window) -> "Canvas":
        corner = self.corner + np.array([window[1].start, window[0].start]) / self.scale
        return Canvas(self.planes[:, *window].copy(), corner, self.scale)

    def image(self) -> np.ndarray:
        """Rows of premultiplied RGBA bytes."""
        return cv2.merge([cv2.convertScaleAbs(plane) for plane in self.planes])

    def _paint(self, window: Window, colour: Colour, cover: np.ndarray) -> None:
        planes = self.planes[:, *window]
        change = np.array([*colour, 255], np.float32)[:, None, None] - planes
        change *= cover
        planes += change
