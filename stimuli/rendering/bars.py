"""Finds faces, and shares one geometry in a family, so that no bar tells a fake from its original."""

import secrets
from collections.abc import Callable
from typing import Any

from stimuli.faces.geometry import Geometry, Tracks
from stimuli.faces.stills import find_still_faces
from stimuli.faces.tracking import track_faces
from stimuli.media import IMAGE, VIDEO
from stimuli.models import Stimulus, Tracking

FACE_FINDERS: dict[str, Callable[[Any], Tracks]] = {
    VIDEO.name: lambda source: track_faces(source.clip, source.clip.format),
    IMAGE.name: lambda source: find_still_faces(source.still.to_frame()),
}


def share_geometry(stimulus: Stimulus, own: Tracks) -> tuple[Tracks, list[str]]:
    """Store and return a relative's geometry if it fits, or else its own. Call it with the set locked.

    Also returns the keys of the geometries that did not fit.
    """
    family = Tracking.objects.filter(stimulus__set=stimulus.set_id, stimulus__family=stimulus.family)
    tracks, key, unlike = own, secrets.token_hex(16), []
    # Its own original is tried first.
    for relative in sorted(family.order_by("pk"), key=lambda each: each.stimulus_id != stimulus.original_id):
        if relative.stimulus_id == stimulus.pk:
            relative.delete()
        elif tracks is own and relative.key not in unlike:
            shared = Geometry.from_bytes(bytes(relative.geometry)).scaled_to(own.geometry.size)
            is_whole = not own.problem or shared.frame_count >= own.geometry.frame_count
            if is_whole and shared.covers(own.geometry):
                tracks, key = own._replace(geometry=shared.laid_over(own.geometry), problem=""), relative.key
            else:
                unlike.append(relative.key)
    if not tracks.problem:
        Tracking.objects.create(stimulus=stimulus, geometry=tracks.geometry.to_bytes(), key=key)
    return tracks, unlike


def load_geometry(stimulus: Stimulus) -> Geometry | None:
    tracking = Tracking.objects.filter(stimulus=stimulus).first()
    return Geometry.from_bytes(bytes(tracking.geometry)) if tracking else None
