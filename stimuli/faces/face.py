import math
from typing import NamedTuple


class Face(NamedTuple):
    """A face in one frame, in pixels: its box's centre and size, and the eyes as the viewer sees them."""

    x: float
    y: float
    width: float
    height: float
    left_eye_x: float
    left_eye_y: float
    right_eye_x: float
    right_eye_y: float

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, right, bottom."""
        across, down = self.width / 2, self.height / 2
        return self.x - across, self.y - down, self.x + across, self.y + down

    @property
    def eyes(self) -> tuple[tuple[float, float], tuple[float, float]]:
        return (self.left_eye_x, self.left_eye_y), (self.right_eye_x, self.right_eye_y)

    @property
    def between_eyes(self) -> tuple[float, float]:
        return (self.left_eye_x + self.right_eye_x) / 2, (self.left_eye_y + self.right_eye_y) / 2

    @property
    def tilt(self) -> float:
        """Degrees clockwise from upright."""
        across, down = self.right_eye_x - self.left_eye_x, self.right_eye_y - self.left_eye_y
        # In profile the eyes nearly coincide, and the line between them says little about the head's tilt.
        shortfall = max(0.3 * self.height - math.hypot(across, down), 0)
        return math.degrees(math.atan2(down, across + shortfall))

    def distance_to(self, other: "Face") -> float:
        """How far apart two faces are, in face heights."""
        return math.dist((self.x, self.y), (other.x, other.y)) / max(self.height, other.height)
