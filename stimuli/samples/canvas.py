"""A transparent picture to paint smooth-edged and airbrushed shapes on."""

from dataclasses import dataclass

import cv2
import numpy as np

from stimuli.samples.colours import Colour
from stimuli.samples.shapes import Point, Shape

Window = tuple[slice, slice]
SUBPIXEL_BITS = 4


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

    def crop(self, window: Window) -> "Canvas":
        corner = self.corner + np.array([window[1].start, window[0].start]) / self.scale
        return Canvas(self.planes[:, *window].copy(), corner, self.scale)

    def image(self) -> np.ndarray:
        """Rows of premultiplied RGBA bytes."""
        return cv2.merge([cv2.convertScaleAbs(plane) for plane in self.planes])

    def _paint(self, window: Window, colour: Colour, cover: np.ndarray) -> None:
        for plane, level in zip(self.planes[:, *window], (*colour, 255), strict=True):
            plane += (level - plane) * cover
