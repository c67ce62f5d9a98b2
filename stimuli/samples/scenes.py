"""Who is in each sample clip, where they stand and how they move. Nothing is painted here."""

from dataclasses import dataclass

import numpy as np

from stimuli.samples.backdrops import HEIGHT, WIDTH
from stimuli.samples.face import EYE_X
from stimuli.samples.motion import FRAME_RATE, Pose, act
from stimuli.samples.people import Person, cast_person
from stimuli.samples.swaps import Swap, plan_swap

CHECK_SCENE = 0
EYES = np.array([(-EYE_X, 0), (EYE_X, 0)], float)
# How obvious each pair's swap is, in an order that lets any few in a row span the range.
OBVIOUSNESS = (0.55, 0.85, 0.3, 0.65, 0.1, 0.45, 0.95, 0.2, 0.75, 0.4)


@dataclass(frozen=True)
class Actor:
    person: Person
    place: np.ndarray  # The pixel between the eyes, at rest.
    scale: float  # Pixels to a drawing unit.
    poses: list[Pose]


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
        tracks = [[a.place + a.scale * pose.locate(EYES) for pose in a.poses] for a in self.actors]
        return np.stack(tracks, axis=1)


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
    swap = plan_swap(actors[0].person, obviousness, is_check or number % 3 == 1, random)
    return Scene(number, seed, (width, 2 * round(HEIGHT * zoom / 2)), actors, swap)


def _stage(number: int, random: np.random.Generator) -> list[tuple[int, tuple[float, float], float, bool]]:
    """Each actor's row in the cast, place, scale and whether they speak."""
    if number % 8 != 6:
        return [(number, (random.uniform(290, 350), random.uniform(198, 210)), random.uniform(0.9, 1), True)]
    offset = random.choice([-150, 150])
    return [(number, (320 + offset, 205), 0.72, True), (-1 - number // 8, (320 - offset, 215), 0.7, False)]
