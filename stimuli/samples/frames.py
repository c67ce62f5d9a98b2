"""Turns a scene into frames, by bending each painted portrait into its pose over the backdrop."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np

from stimuli.samples.backdrops import paint_backdrop
from stimuli.samples.body import HEM_Y, paint_body
from stimuli.samples.face import (
    EYES_AREA,
    MOUTH_AREA,
    paint_ears,
    paint_eyes,
    paint_face,
    paint_glasses,
    paint_mouth,
)
from stimuli.samples.hair import HAIRSTYLES, Stylist
from stimuli.samples.paint import Canvas, Shape, Window, box, symmetric
from stimuli.samples.people import Person
from stimuli.samples.scenes import Actor, Pose, Scene, Swap

WHOLE_PERSON = box(-230, -215, 230, HEM_Y)

FACE_AREA = box(-112, -90, 112, 140)
SWAPPED_PART = symmetric((0, -56), (58, -54), (82, -30), (82, 25), (68, 74), (38, 106), (0, 114))

# Portraits are painted larger than they are shown, so that bending them leaves them sharp.
OVERSAMPLING = 1.3
# The bend is smooth: it is worked out once in this many pixels and interpolated.
MESH_PX = 8
# A swapped face is painted no larger than makes its blur this wide.
BLUR_PX = 1
# How much further than its corners a bent portrait's sides can reach, in drawing units.
BULGE = 8


class Portrait:
    """A person painted once. Eyes and mouth are repainted only for an expression not met before."""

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
        self.extent = self.canvas.find_extent(self._image[..., 3])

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


class SwappedFace:
    """The donor's face, following the person's expressions, cut out to lay over their own.

    It has the faults of a real swap: softness, a seam, mismatched colour and flicker.
    """

    def __init__(self, swap: Swap, scale: float) -> None:
        self._swap = swap
        self._blur = 0.3 + 2.4 * swap.softness
        # Like a swapping network's, a soft face is made small and then enlarged.
        self._portrait = Portrait(swap.donor, min(scale, BLUR_PX / self._blur), FACE_AREA)
        self._random = np.random.default_rng(swap.donor.seed)
        self.canvas = self._portrait.canvas
        cover = self.canvas.cover(SWAPPED_PART, self.canvas.window(FACE_AREA), blur=7 - 6.5 * swap.seam)
        self._cover = cv2.merge([cv2.convertScaleAbs(cover, alpha=255)] * 4)
        self.extent = self.canvas.find_extent(self._cover[..., 3])

    def image(self, pose: Pose) -> np.ndarray:
        face = cv2.GaussianBlur(self._portrait.image(pose), (0, 0), self._blur * self.canvas.scale)
        gain = 1 + 0.05 * self._swap.flicker * self._random.normal()
        if self._swap.flicker:
            face = cv2.transform(face, np.diag([gain, gain, gain, 1]))
        # Now and then a flickering swap loses the face, and the real one shows through.
        is_lost = self._random.random() < 0.1 * self._swap.flicker
        return cv2.multiply(face, self._cover, scale=(0.3 if is_lost else 1) / 255)


def film(scene: Scene) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each RGBA frame of the real clip, with the same frame of its fake."""
    backdrop = paint_backdrop(scene.number - 1, scene.size, np.random.default_rng([scene.seed, scene.number]))
    portraits = [Portrait(actor.person, actor.scale * OVERSAMPLING) for actor in scene.actors]
    target = scene.actors[0]
    swapped_face = SwappedFace(scene.swap, target.scale * OVERSAMPLING)
    for index, target_pose in enumerate(target.poses):
        real = backdrop.copy()
        for actor, portrait in zip(scene.actors, portraits, strict=True):
            _draw(real, portrait, actor, actor.poses[index])
        fake = real.copy()
        _draw(fake, swapped_face, target, target_pose)
        yield real, fake


def _draw(frame: np.ndarray, figure: Portrait | SwappedFace, actor: Actor, pose: Pose) -> None:
    canvas, image = figure.canvas, figure.image(pose)
    outline = figure.extent + np.column_stack(pose.shift(*figure.extent.T))
    reach = np.array([outline.min(axis=0) - BULGE, outline.max(axis=0) + BULGE])
    corners = actor.place + actor.scale * reach
    (left, top), (right, bottom) = corners.clip(0, frame.shape[1::-1]).astype(int)
    x = (_mesh(left, right)[None] - actor.place[0]) / actor.scale
    y = (_mesh(top, bottom)[:, None] - actor.place[1]) / actor.scale
    dx, dy = pose.shift(x, y)
    mesh = (np.dstack([x - dx, y - dy]) - canvas.corner) * canvas.scale - 0.5
    sources = cv2.resize(mesh.astype(np.float32), None, fx=MESH_PX, fy=MESH_PX)
    sources = sources[MESH_PX : MESH_PX + bottom - top, MESH_PX : MESH_PX + right - left]
    _lay(frame[top:bottom, left:right], cv2.remap(image, sources, None, cv2.INTER_LINEAR))


def _mesh(start: int, stop: int) -> np.ndarray:
    """The middles of the cells over a span of pixels, with one to spare at each end."""
    return np.arange(start - MESH_PX, stop + MESH_PX, MESH_PX) + MESH_PX / 2


def _lay(picture: np.ndarray, layer: np.ndarray) -> None:
    showing = cv2.merge([cv2.bitwise_not(cv2.extractChannel(layer, 3))] * 4)
    cv2.add(cv2.multiply(picture, showing, scale=1 / 255), layer, dst=picture)
