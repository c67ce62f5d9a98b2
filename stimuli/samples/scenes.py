"""Who is in each sample, where they stand, and how they sway, blink and talk. Nothing is painted here."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from stimuli.faces.geometry import Geometry
from stimuli.samples.backdrops import HEIGHT, WIDTH
from stimuli.samples.face import EYE_X
from stimuli.samples.people import Person, cast_person, choose_features

FRAME_RATE = 24
BLINK = (0.5, 1, 1, 0.5)
# Parted lips and smile, for the few mouth shapes that speech moves between.
MOUTH_SHAPES = np.array([(0, 0.5), (0.5, 1), (1, 0.5), (0.75, 0), (0.25, 0.5), (0.75, 1)])
RESTING_SMILE = (0.5, 1)
NECK_Y = 110

CHECK_SCENE = 0
EYES = np.array([(-EYE_X, 0), (EYE_X, 0)], float)
# The box that MTCNN puts on these faces, on average, so that a bar is as large as a tracked one.
FACE_MIDDLE, FACE_SIZE = (0, 20), np.array([176, 226])
# How obvious each pair's swap is, in an order that lets any few in a row span the range.
OBVIOUSNESS = (0.55, 0.85, 0.3, 0.65, 0.1, 0.45, 0.95, 0.2, 0.75, 0.4)
COLOUR_CASTS = np.array([(0.1, 0.14, 0.24), (-0.14, -0.08, -0.04), (0.04, -0.08, -0.03), (0.11, 0.12, 0.04)])


class Pose(NamedTuple):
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


@dataclass(frozen=True)
class Actor:
    person: Person
    place: np.ndarray  # The pixel between the eyes, at rest.
    scale: float  # Pixels to a drawing unit.
    poses: list[Pose]

    def locate(self, points: np.ndarray) -> np.ndarray:
        """The pixels at which points of the portrait are seen, in each frame."""
        # One pose whose fields are columns works out every frame at once.
        poses = Pose(*np.array(self.poses).T[..., None])
        x, y = points.T
        for _ in range(8):
            dx, dy = poses.shift(x, y)
            x, y = points[:, 0] + dx, points[:, 1] + dy
        return self.place + self.scale * np.dstack([x, y])


@dataclass(frozen=True)
class Swap:
    """Each fault runs from 0 (absent) to 1 (glaring)."""

    donor: Person
    softness: float
    seam: float
    flicker: float


@dataclass(frozen=True)
class Scene:
    number: int
    seed: int
    size: tuple[int, int]
    actors: list[Actor]
    swap: Swap  # Of the first actor's face.

    @property
    def is_check(self) -> bool:
        return self.number == CHECK_SCENE

    def eye_centres(self) -> np.ndarray:
        """The true (x, y) pixels, indexed by frame, person and eye (the picture's left one first).

        They hold for the real clip and for its fake.
        """
        return np.stack([actor.locate(EYES) for actor in self.actors], axis=1)

    def geometry(self) -> Geometry:
        """Where the faces are, which for anything filmed has to be found by tracking."""
        points = np.vstack([FACE_MIDDLE, EYES])
        rows = [
            (number, *middle, *FACE_SIZE * actor.scale, *left_eye, *right_eye)
            for actor in self.actors
            for number, (middle, left_eye, right_eye) in enumerate(actor.locate(points))
        ]
        return Geometry.of(rows, len(self.actors[0].poses), self.size)


def plan_scene(number: int, seed: int = 0, seconds: float = 4, width: int = WIDTH) -> Scene:
    """Scene 0 is the check clip's and pairs count from 1. Every eighth, from the sixth, has two people."""
    random = np.random.default_rng([seed, number])
    zoom, frames = width / WIDTH, round(seconds * FRAME_RATE)
    actors = [
        Actor(cast_person(role, random), np.array(place) * zoom, scale * zoom, act(frames, speaks, random))
        for role, place, scale, speaks in _stage(number, random)
    ]
    is_check = number == CHECK_SCENE
    obviousness = 1.0 if is_check else OBVIOUSNESS[number % len(OBVIOUSNESS)]
    swap = _plan_swap(actors[0].person, obviousness, is_check or number % 3 == 1, random)
    return Scene(number, seed, (width, 2 * round(HEIGHT * zoom / 2)), actors, swap)


def _plan_swap(person: Person, obviousness: float, flickers: bool, random: np.random.Generator) -> Swap:
    softness, seam, mismatch = obviousness * random.uniform(0.7, 1, 3)
    skin = (person.skin * (1 + mismatch * random.choice(COLOUR_CASTS))).clip(0, 255).astype(np.float32)
    donor = replace(person, skin=skin, features=choose_features([person.features.eye_colour], random))
    return Swap(donor, softness, seam, flicker=max(obviousness, 0.3) if flickers else 0)


def _stage(number: int, random: np.random.Generator) -> list[tuple[int, tuple[float, float], float, bool]]:
    """Each actor's row in the cast, place, scale and whether they speak."""
    if number % 8 != 6:
        return [(number, (random.uniform(290, 350), random.uniform(198, 210)), random.uniform(0.9, 1), True)]
    offset = random.choice([-150, 150])
    return [(number, (320 + offset, 205), 0.72, True), (-1 - number // 8, (320 - offset, 215), 0.7, False)]
