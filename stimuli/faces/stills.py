"""The faces of a photograph, as a clip of one frame."""

from collections.abc import Iterator

import cv2

from stimuli.faces.detection import Sighting, detect_faces, is_same_place
from stimuli.faces.face import Face
from stimuli.faces.geometry import Geometry, Tracks
from stimuli.faces.search import (
    CLEAR_SCORE,
    TINY_FACE_PX,
    detect_faces_any_way_up,
    detect_turned_faces,
    settle_face,
)
from stimuli.faces.tracking import MAX_TILT_DEGREES, NO_FACE, TILTED
from stimuli.media.pictures import Frame

ONLY_FACE_SCORE = 0.9
SEARCHED_SIDE_PX = 480
# Most photographs are portraits, so a face of this share of the short side is looked for first.
CLOSE_UP_SHARE = 1 / 4
# Beside the largest face, others are looked for down to this share of its height: upright, and turned.
UPRIGHT_SHARE, TURNED_SHARE = 1 / 7, 1 / 3


def find_still_faces(whole: Frame) -> Tracks:
    # The networks see a face at 48 pixels at most, so a larger picture mostly costs time.
    is_large = min(whole.width, whole.height) >= 2 * SEARCHED_SIDE_PX
    frame = whole.resize(whole.width // 4 * 2, whole.height // 4 * 2) if is_large else whole
    faces: list[Face] = []
    for sighting in _search(frame):
        if any(is_same_place(sighting.face, face) for face in faces):
            continue
        # No other frame can bear out a doubtful face, so a second look at this one must.
        settled = settle_face(frame, sighting.face)
        if max(sighting.score, settled.score) >= (CLEAR_SCORE if faces else ONLY_FACE_SCORE):
            faces.append(settled.face)
    problem = "" if faces else NO_FACE
    if any(abs(face.tilt) > MAX_TILT_DEGREES for face in faces):
        problem = TILTED
    geometry = Geometry.of([(0, *face) for face in faces], 1, (frame.width, frame.height))
    return Tracks(geometry.scaled_to((whole.width, whole.height)), problem, len(faces), float(bool(faces)))


def _search(frame: Frame) -> Iterator[Sighting]:
    """The likeliest reading first. An upright face can pass for a turned one, so a clear one leads."""
    close_up_px = max(CLOSE_UP_SHARE * min(frame.width, frame.height), TINY_FACE_PX)
    clear = detect_faces(frame, min_score=CLEAR_SCORE, smallest_px=close_up_px)
    if not (clear := clear or detect_faces(frame, min_score=CLEAR_SCORE)):
        yield from detect_faces_any_way_up(frame)
        yield from detect_faces(frame, min_score=CLEAR_SCORE, smallest_px=TINY_FACE_PX)
        return
    yield from clear
    largest_px = max(sighting.face.height for sighting in clear)
    # The parts of a face are what most resembles small faces, and sifting those is most of a search's cost.
    rest = _blank_out(frame, [sighting.face for sighting in clear])
    yield from detect_faces(
        rest, min_score=CLEAR_SCORE, smallest_px=max(UPRIGHT_SHARE * largest_px, TINY_FACE_PX)
    )
    yield from detect_turned_faces(rest, max(TURNED_SHARE * largest_px, TINY_FACE_PX))


def _blank_out(frame: Frame, faces: list[Face]) -> Frame:
    blanked = frame.copy()
    for plane, step, _ in blanked.layers():
        for face in faces:
            x, y, width, height = (side / step for side in face[:4])
            cv2.ellipse(plane, ((x, y), (width, height), 0), 128, cv2.FILLED)
    return blanked
