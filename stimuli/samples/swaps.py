"""Face swaps with the faults of real ones: a soft face, a seam, mismatched colour and flicker."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from stimuli.samples.motion import Pose
from stimuli.samples.people import Person, choose_features
from stimuli.samples.portrait import Portrait
from stimuli.samples.shapes import box, symmetric

FACE_AREA = box(-112, -90, 112, 140)
SWAPPED_PART = symmetric((0, -56), (58, -54), (82, -30), (82, 25), (68, 74), (38, 106), (0, 114))
COLOUR_CASTS = np.array([(0.1, 0.14, 0.24), (-0.14, -0.08, -0.04), (0.04, -0.08, -0.03), (0.11, 0.12, 0.04)])


@dataclass(frozen=True)
class Swap:
    """Each fault runs from 0 (absent) to 1 (glaring)."""

    donor: Person
    softness: float
    seam: float
    flicker: float


def plan_swap(person: Person, obviousness: float, flickers: bool, random: np.random.Generator) -> Swap:
    softness, seam, mismatch = obviousness * random.uniform(0.7, 1, 3)
    skin = (person.skin * (1 + mismatch * random.choice(COLOUR_CASTS))).clip(0, 255).astype(np.float32)
    donor = replace(person, skin=skin, features=choose_features([person.features.eye_colour], random))
    return Swap(donor, softness, seam, flicker=max(obviousness, 0.3) if flickers else 0)


class SwappedFace:
    """The donor's face, following the person's expressions, cut out to lay over their own."""

    def __init__(self, swap: Swap, scale: float) -> None:
        self._swap = swap
        self._portrait = Portrait(swap.donor, scale, FACE_AREA)
        self._random = np.random.default_rng(swap.donor.seed)
        self.canvas = self._portrait.canvas
        cover = self.canvas.cover(SWAPPED_PART, self.canvas.window(FACE_AREA), blur=7 - 6.5 * swap.seam)
        self._cover = cv2.merge([cv2.convertScaleAbs(cover, alpha=255)] * 4)

    def image(self, pose: Pose) -> np.ndarray:
        face = self._soften(self._portrait.image(pose))
        gain = 1 + 0.05 * self._swap.flicker * self._random.normal()
        face = cv2.transform(face, np.diag([gain, gain, gain, 1]))
        # Now and then a flickering swap loses the face, and the real one shows through.
        is_lost = self._random.random() < 0.1 * self._swap.flicker
        return cv2.multiply(face, self._cover, scale=(0.3 if is_lost else 1) / 255)

    def _soften(self, face: np.ndarray) -> np.ndarray:
        """A swapping network works on a small picture, which is then enlarged."""
        return cv2.GaussianBlur(face, (0, 0), (0.3 + 2.4 * self._swap.softness) * self.canvas.scale)
