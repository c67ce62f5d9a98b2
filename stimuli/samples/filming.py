"""Turns a scene into frames, by bending each portrait into its pose over the backdrop."""

from collections.abc import Iterator

import cv2
import numpy as np

from stimuli.samples.backdrops import paint_backdrop
from stimuli.samples.motion import Pose
from stimuli.samples.portrait import Portrait
from stimuli.samples.scenes import Actor, Scene
from stimuli.samples.swaps import SwappedFace

# Portraits are painted larger than they are shown, so that bending them leaves them sharp.
OVERSAMPLING = 1.3
# The bend is smooth: it is worked out once in this many pixels and interpolated.
MESH_PX = 8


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
    extent = canvas.corner + np.array([(0, 0), image.shape[1::-1]]) / canvas.scale
    corners = actor.place + actor.scale * (extent + (pose.lean, 0))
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
