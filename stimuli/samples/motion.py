"""How a person sways, blinks and talks, and how that bends their portrait."""

from dataclasses import dataclass

import numpy as np

FRAME_RATE = 24
BLINK = (0.5, 1, 1, 0.5)
# Parted lips and smile, for the few mouth shapes that speech moves between.
MOUTH_SHAPES = np.array([(0, 0.5), (0.5, 1), (1, 0.5), (0.75, 0), (0.25, 0.5), (0.75, 1)])
RESTING_SMILE = (0.5, 1)
NECK_Y = 110


@dataclass(frozen=True)
class Pose:
    lean: float  # The whole body, sideways, in drawing units.
    breath: float
    tilt: float  # Radians.
    turn: float  # How far the nose moves sideways,
    nod: float  # and downwards.
    brows_raised: float
    eyes_closed: float
    gaze: float
    lips_parted: float
    smile: float

    def shift(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far whatever is now seen at each point has moved from its place in the portrait."""
        head = np.clip((215 - y) / 90, 0, 1)
        # Nearer parts move further, which the eye reads as a head turning.
        nearness = _bump(x, y - 25, 92, 120) + 0.25 * _bump(x, y - 36, 24, 26)
        jaw = 4 * self.lips_parted * _bump(x, y - 122, 65, 26)
        brows = 3 * self.brows_raised * _bump(x, y + 36, 90, 17)
        dx = self.lean + head * (self.turn * nearness - self.tilt * (y - NECK_Y))
        dy = self.breath + head * (self.nod * nearness + self.tilt * x) + jaw - brows
        return dx, dy

    def locate(self, points: np.ndarray) -> np.ndarray:
        """Where points of the portrait are now seen."""
        seen = points
        for _ in range(8):
            seen = points + np.column_stack(self.shift(*seen.T))
        return seen


def act(frames: int, is_speaking: bool, random: np.random.Generator) -> list[Pose]:
    """A pose for each frame."""
    seconds = np.arange(frames) / FRAME_RATE

    def sway(reach: float, hertz: float) -> np.ndarray:
        rates, phases = hertz * random.uniform((0.8, 1.7), (1.2, 2.3)), random.random(2)
        return reach * np.sin(2 * np.pi * (np.outer(seconds, rates) + phases)) @ (0.75, 0.25)

    turn = sway(13, 0.25)
    mouth = _speak(frames, random) if is_speaking else np.tile(RESTING_SMILE, (frames, 1))
    body = sway(10, 0.15), sway(2, 0.3), sway(0.075, 0.22)
    face = turn, sway(6, 0.5), sway(1, 0.45).clip(0), _blink(frames, random), _round(-turn / 22, 0.25)
    return [Pose(*values) for values in np.column_stack([*body, *face, mouth]).tolist()]


def _speak(frames: int, random: np.random.Generator) -> np.ndarray:
    starts = np.cumsum(random.integers(3, 6, frames)) - 3
    shapes = MOUTH_SHAPES[np.cumsum(random.integers(1, len(MOUTH_SHAPES), frames)) % len(MOUTH_SHAPES)]
    # A smiling pause opens each phrase.
    shapes[np.arange(frames) % 13 < 3] = RESTING_SMILE
    parted, smile = (np.interp(np.arange(frames), starts, values) for values in shapes.T)
    return np.column_stack([_round(parted, 0.25), _round(smile, 1 / 3)])


def _blink(frames: int, random: np.random.Generator) -> np.ndarray:
    starts = np.cumsum(random.integers(36, 66, frames)) - 24
    return np.convolve(np.isin(np.arange(frames), starts), BLINK)[:frames]


def _round(values: np.ndarray, step: float) -> np.ndarray:
    """Expressions come in steps, so that each is painted once."""
    return np.round(values / step) * step


def _bump(x: np.ndarray, y: np.ndarray, width: float, height: float) -> np.ndarray:
    return np.exp(-((x / width) ** 2)) * np.exp(-((y / height) ** 2))
