"""A transform is a pure function of a frame and that frame's faces."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from stimuli.faces.face import Face
from stimuli.models import Transform
from stimuli.transforms.inversion import invert
from stimuli.transforms.misalignment import misalign
from stimuli.transforms.occlusion import occlude
from stimuli.video.frames import Frame


class Variant(NamedTuple):
    apply: Callable[[Frame, Sequence[Face]], Frame]
    needs_faces: bool


TRANSFORMS: dict[str, Variant] = {
    Transform.NONE: Variant(lambda frame, faces: frame, needs_faces=False),
    Transform.INVERSION: Variant(invert, needs_faces=False),
    Transform.MISALIGNMENT: Variant(misalign, needs_faces=True),
    Transform.OCCLUSION: Variant(occlude, needs_faces=True),
}
