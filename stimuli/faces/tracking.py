"""From a clip's frames to smooth, unbroken tracks of its faces."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from stimuli.faces.detection import is_same_place
from stimuli.faces.geometry import Geometry, Tracks
from stimuli.faces.paths import LostFace, Stretch, bridge, smooth
from stimuli.faces.people import Group, find_people, find_strays
from stimuli.faces.runs import MAX_FACES, Follower, Run
from stimuli.media.pictures import Frame
from stimuli.media.video.filters import Format

MIN_COVERAGE = 0.5
SHORTEST_SHOT = 4
MAX_TILT_DEGREES, TILTED_S = 65, 0.5
NO_FACE = "No face was found."
TILTED = "A face is on its side or upside down, so it cannot be split under the eyes."


def track_faces(frames: Iterable[Frame], video: Format) -> Tracks:
    follower = Follower(frames, float(video.frame_rate))
    people = {shot: _find_people_in(shot, follower, video) for shot in _split_shots(follower)}
    runs = [run for cast in people.values() for person in cast for run in person]
    coverage = len({number for run in runs for number in run.faces}) / follower.frame_count
    stretches = [{number: np.array(face) for number, face in run.faces.items()} for run in runs]
    problem = _judge_coverage(coverage) or _judge_tilt(runs, video)
    try:
        if not problem:
            stretches = [
                part for shot in people for person in people[shot] for part in bridge(person, shot, video)
            ]
    except LostFace as lost:
        problem = str(lost)
    rows = [row for stretch in stretches for row in _smooth_rows(stretch, video)]
    size = video.width, video.height
    everyone = [person for cast in people.values() for person in cast]
    unbarred = _find_unbarred(
        find_strays(follower.runs, everyone), Geometry.of(rows, follower.frame_count, size)
    )
    problem = problem or _judge_unfollowed(follower, unbarred, video)
    geometry = Geometry.of([*rows, *unbarred], follower.frame_count, size)
    return Tracks(geometry, problem, max(map(len, people.values())), coverage)


def _split_shots(follower: Follower) -> Iterator[range]:
    """A burst of cuts is a flash or a whip of the camera, and no reason for a face to vanish."""
    marks = [0, *follower.cuts, follower.frame_count]
    cuts = [
        cut
        for before, cut, after in zip(marks, marks[1:], marks[2:], strict=False)
        if (not before or cut - before >= SHORTEST_SHOT)
        and (after == marks[-1] or after - cut >= SHORTEST_SHOT)
    ]
    return (range(start, end) for start, end in pairwise([0, *cuts, follower.frame_count]))


def _find_people_in(shot: range, follower: Follower, video: Format) -> list[Group]:
    return find_people(
        (run for run in follower.runs if run.first in shot), len(shot), float(video.frame_rate)
    )


def _judge_coverage(coverage: float) -> str:
    if coverage >= MIN_COVERAGE:
        return ""
    return f"A face was found in only {coverage:.0%} of its frames." if coverage else NO_FACE


def _judge_tilt(runs: list[Run], video: Format) -> str:
    tilted = sum(abs(face.tilt) > MAX_TILT_DEGREES for run in runs for face in run.faces.values())
    return "" if tilted < TILTED_S * video.frame_rate else TILTED


def _find_unbarred(strays: list[Run], geometry: Geometry) -> list[np.ndarray]:
    """As rows of a geometry."""
    return [
        np.array([number, *face])
        for run in strays
        for number, face in run.faces.items()
        if not any(is_same_place(face, barred) for barred in geometry.faces_in(number))
    ]


def _judge_unfollowed(follower: Follower, unbarred: list[np.ndarray], video: Format) -> str:
    if follower.is_crowded:
        return f"It shows more than {MAX_FACES} faces at once."
    if unbarred:
        at_s = unbarred[0][0] / float(video.frame_rate)
        return f"A face at {at_s:.1f} s could not be followed, so its eyes could show."
    return ""


def _smooth_rows(stretch: Stretch, video: Format) -> np.ndarray:
    numbers = sorted(stretch)
    faces = smooth(np.array([stretch[number] for number in numbers]), float(video.frame_rate))
    return np.column_stack([numbers, faces])
