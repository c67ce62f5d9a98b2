"""Where every face is in every frame of a clip: what the transforms draw from."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stimuli.faces.face import Face

# Two clips are the same footage if their eyes lie this close, in face heights: usually, and at worst.
USUAL_OFFSET, WORST_OFFSET = 0.05, 0.11


@dataclass(frozen=True)
class Geometry:
    # One row for each face in each frame, in order of time: the frame's number, then the `Face`.
    rows: np.ndarray
    frame_count: int
    # The frame's width and height.
    size: tuple[int, int]

    @classmethod
    def of(
        cls, rows: Sequence[Sequence[float] | np.ndarray], frame_count: int, size: tuple[int, int]
    ) -> "Geometry":
        table = np.array(rows, np.float32).reshape(-1, 1 + len(Face._fields))
        return cls(table[np.argsort(table[:, 0], kind="stable")], frame_count, size)

    @classmethod
    def from_bytes(cls, content: bytes) -> "Geometry":
        stored = np.load(io.BytesIO(content))
        return cls(stored["rows"], int(stored["frame_count"]), tuple(stored["size"].tolist()))

    def to_bytes(self) -> bytes:
        np.savez(content := io.BytesIO(), rows=self.rows, frame_count=self.frame_count, size=self.size)
        return content.getvalue()

    def faces_in(self, number: int) -> list[Face]:
        start, end = np.searchsorted(self.rows[:, 0], [number, number + 1])
        return [Face(*row) for row in self.rows[start:end, 1:].tolist()]

    def boxes_in(self, number: int) -> list[tuple[float, float, float, float]]:
        return [face.box for face in self.faces_in(number)]

    def scaled_to(self, size: tuple[int, int]) -> "Geometry":
        scale = np.array([1, *np.tile(np.divide(size, self.size), 4)], np.float32)
        return Geometry(self.rows * scale, self.frame_count, size)

    def covers(self, other: "Geometry") -> bool:
        """Whether a bar drawn from this geometry hides the other's eyes too, in the frames that both have."""
        offsets = [
            min((_offset(face, mine) for mine in self.faces_in(number)), default=math.inf)
            for number in range(min(self.frame_count, other.frame_count))
            for face in other.faces_in(number)
        ]
        return bool(offsets and np.median(offsets) < USUAL_OFFSET and max(offsets) < WORST_OFFSET)

    def laid_over(self, other: "Geometry") -> "Geometry":
        """This geometry for as long as it lasts, and the other's own for any frames after that."""
        mine = self.rows[self.rows[:, 0] < other.frame_count]
        return Geometry(
            np.vstack([mine, other.rows[other.rows[:, 0] >= self.frame_count]]), other.frame_count, other.size
        )


class Tracks(NamedTuple):
    # With a problem, the geometry holds only the faces that were seen, and must not be drawn from.
    geometry: Geometry
    problem: str
    people: int
    # The share of frames in which a face was seen, rather than inferred or absent.
    coverage: float


def _offset(face: Face, other: Face) -> float:
    # A bar has about twice as much room to spare along its length as across it.
    across, down = np.subtract(face.eyes, other.eyes).T
    return float(np.hypot(across / 2, down).max() / other.height)
