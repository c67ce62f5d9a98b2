"""Pictures as the transforms take them: a video's frame, or an image."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

# Clips are worked on side by side, so threads within one frame would only spin.
cv2.setNumThreads(1)

BLACK = (16, 128, 128)
SUBSAMPLING = (1, 2, 2)
MIN_SIDE = 16

# Left, top, right, bottom.
Box = tuple[float, float, float, float]
# A plane, how many pixels each of its samples spans, and its black.
Layer = tuple[np.ndarray, int, int]


class Frame(NamedTuple):
    """The planes of a limited-range yuv420p picture."""

    y: np.ndarray
    u: np.ndarray
    v: np.ndarray

    @classmethod
    def from_buffer(cls, buffer: np.ndarray, width: int, height: int) -> "Frame":
        luma, chroma = buffer[: width * height], buffer[width * height :]
        return cls(luma.reshape(height, width), *chroma.reshape(2, height // 2, width // 2))

    @classmethod
    def from_rgb(cls, rgb: np.ndarray) -> "Frame":
        return cls.from_buffer(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420).ravel(), rgb.shape[1], rgb.shape[0])

    @property
    def width(self) -> int:
        return self.y.shape[1]

    @property
    def height(self) -> int:
        return self.y.shape[0]

    def copy(self) -> "Frame":
        return Frame(*(plane.copy() for plane in self))

    def layers(self) -> Iterator[Layer]:
        return zip(self, SUBSAMPLING, BLACK, strict=True)

    def to_rgb(self) -> np.ndarray:
        packed = np.concatenate([plane.ravel() for plane in self]).reshape(-1, self.width)
        return cv2.cvtColor(packed, cv2.COLOR_YUV2RGB_I420)

    def crop(self, box: Sequence[float], width: int, height: int) -> "Frame":
        """The part within (left, top, right, bottom) at a new, even size. Beyond the picture is black."""
        planes = []
        for plane, step, black in self.layers():
            part = _cut(plane, [round(side / step) for side in box], black)
            planes.append(_resize(part, width // step, height // step))
        return Frame(*planes)

    def crop_squares(self, boxes: np.ndarray, side: int) -> np.ndarray:
        """What `crop` gives for each row of boxes, as RGB. Converting them together is much quicker."""
        planes = []
        for plane, step, black in self.layers():
            parts = (_cut(plane, box, black) for box in (boxes / step).round().astype(int).tolist())
            planes.append(np.concatenate([_resize(part, side // step, side // step) for part in parts]))
        return Frame(*planes).to_rgb().reshape(-1, side, side, 3)

    def resize(self, width: int, height: int) -> "Frame":
        return self.crop((0, 0, self.width, self.height), width, height)


class Still(NamedTuple):
    """An image, in one plane of full-range sRGB."""

    rgb: np.ndarray

    @classmethod
    def from_rgb(cls, rgb: np.ndarray) -> "Still":
        return cls(rgb)

    @property
    def width(self) -> int:
        return self.rgb.shape[1]

    @property
    def height(self) -> int:
        return self.rgb.shape[0]

    def copy(self) -> "Still":
        return Still(self.rgb.copy())

    def layers(self) -> Iterator[Layer]:
        yield self.rgb, 1, 0

    def to_rgb(self) -> np.ndarray:
        return self.rgb

    def to_frame(self) -> Frame:
        """For finding faces. An odd last row or column is left off."""
        return Frame.from_rgb(np.ascontiguousarray(self.rgb[: self.height // 2 * 2, : self.width // 2 * 2]))


Picture = Frame | Still


def recompress(rgb: np.ndarray, quality: int) -> np.ndarray:
    """The picture as it would come back from a JPEG file of that quality."""
    _, content = cv2.imencode(
        ".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality]
    )
    return np.asarray(cv2.imdecode(content, cv2.IMREAD_COLOR_RGB))


def measure_background(grey: np.ndarray, faces: Sequence[Box]) -> tuple[float, float]:
    """The mean level outside the faces, and the strength of the edges there."""
    background = np.ones_like(grey)
    for box in faces:
        left, top, right, bottom = map(round, box)
        cv2.rectangle(background, (left, top), (right, bottom), 0, cv2.FILLED)
    edges = cv2.convertScaleAbs(cv2.Laplacian(grey, cv2.CV_16S))
    count = max(cv2.countNonZero(background), 1)
    return cv2.norm(grey * background, cv2.NORM_L1) / count, cv2.norm(edges * background) / count**0.5


def _cut(plane: np.ndarray, box: Sequence[int], black: int) -> np.ndarray:
    left, top, right, bottom = box
    height, width = plane.shape
    if 0 <= left < right <= width and 0 <= top < bottom <= height:
        return plane[top:bottom, left:right]
    inside = plane[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)]
    if not inside.size:
        return np.full((1, 1), black, np.uint8)
    above, below, before, after = (max(gap, 0) for gap in (-top, bottom - height, -left, right - width))
    return cv2.copyMakeBorder(inside, above, below, before, after, cv2.BORDER_CONSTANT, value=(black,))


def _resize(plane: np.ndarray, width: int, height: int) -> np.ndarray:
    # Halving first averages the pixels that a plain resize would skip, at a fraction of INTER_AREA's cost.
    while plane.shape[1] > 2 * width and plane.shape[0] > 2 * height:
        plane = cv2.resize(plane, (plane.shape[1] // 2, plane.shape[0] // 2))
    return cv2.resize(plane, (width, height))
