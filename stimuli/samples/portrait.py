"""A person painted once, with eyes and mouth repainted only for expressions not met before."""

from collections.abc import Callable

import numpy as np

from stimuli.samples.body import HEM_Y, paint_body
from stimuli.samples.canvas import Canvas, Window
from stimuli.samples.expressions import EYES_AREA, MOUTH_AREA, paint_eyes, paint_mouth
from stimuli.samples.face import paint_ears, paint_face, paint_glasses
from stimuli.samples.hair import HAIRSTYLES, Stylist
from stimuli.samples.motion import Pose
from stimuli.samples.people import Person
from stimuli.samples.shapes import Shape, box

WHOLE_PERSON = box(-230, -215, 230, HEM_Y)


class Portrait:
    def __init__(self, person: Person, scale: float, area: Shape = WHOLE_PERSON) -> None:
        self.person = person
        self.canvas, self._front = Canvas.blank(area, scale), Canvas.blank(area, scale)
        if "glasses" in person.extras:
            paint_glasses(self._front, person)
        stylist = Stylist(self.canvas, self._front, person, np.random.default_rng(person.seed))
        HAIRSTYLES[person.hairstyle](stylist)
        paint_body(self.canvas, person)
        paint_ears(self.canvas, person)
        paint_face(self.canvas, person)
        self._patches: dict[tuple, np.ndarray] = {}
        self._image = self._finish(self.canvas.window(area), lambda canvas: None)

    def image(self, pose: Pose) -> np.ndarray:
        """The person facing forwards with the pose's expression. The next call overwrites it."""
        self._patch(EYES_AREA, paint_eyes, pose.eyes_closed, pose.gaze)
        self._patch(MOUTH_AREA, paint_mouth, pose.lips_parted, pose.smile)
        return self._image

    def _patch(self, area: Shape, paint: Callable[..., None], *expression: float) -> None:
        window, key = self.canvas.window(area), (paint, expression)
        if key not in self._patches:
            self._patches[key] = self._finish(window, lambda canvas: paint(canvas, self.person, *expression))
        self._image[window] = self._patches[key]

    def _finish(self, window: Window, paint: Callable[[Canvas], None]) -> np.ndarray:
        part = self.canvas.crop(window)
        paint(part)
        part.lay(self._front.crop(window))
        return part.image()
