"""Finds the faces in evenly spaced frames of a rendition, as it is shown, and cuts them out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from stimuli.detectors.frames import READERS, to_planes, to_rgb
from stimuli.detectors.recipes import Recipe
from stimuli.detectors.search import search_frames
from stimuli.faces.detection import is_same_place
from stimuli.faces.face import Face
from stimuli.faces.people import drop_decorations, group_runs
from stimuli.faces.runs import Run
from stimuli.media.pictures import Frame

# One person's face in each frame where it was seen, by frame number.
Track = dict[int, Face]

# Laxer than tracking, which must place the eyes: an inverted face is seen only in doubtful glimpses.
RARE_SHARE = 1 / 8


class SampledClip:
    def __init__(self, path: Path, recipe: Recipe, medium: str = "video") -> None:
        self._reader, self._recipe = READERS[medium](path), recipe
        self._frames = dict(self._reader.read(self._reader.spread(recipe.frames)))
        self.shape = self._reader.frame_count, self._frames[0].height, self._frames[0].width

    def find_tracks(self) -> list[Track]:
        """From left to right."""
        numbers = list(self._frames)
        people = group_runs(_link([to_planes(frame) for frame in self._frames.values()]))
        if self._recipe.drops_false_detections:
            least = RARE_SHARE * len(numbers)
            usual = [runs for runs in people if sum(len(run.faces) for run in runs) >= least]
            # Alone, a still and doubtful face is no pattern but an inverted or occluded person.
            people = drop_decorations(usual) or usual
        tracks = [{numbers[n]: face for run in person for n, face in run.faces.items()} for person in people]
        return sorted(tracks, key=lambda track: float(np.mean([face.x for face in track.values()])))

    def crop(self, track: Track, size: int, run_length: int = 1) -> Iterator[np.ndarray]:
        """For each frame of a track, the crops of that many consecutive frames, all in that frame's box."""
        wanted_by = defaultdict(list)
        for number in sorted(track):
            for member in self._run_from(number, run_length):
                wanted_by[member].append(number)
        runs = defaultdict(list)
        for member, picture in self._read(wanted_by):
            for number in wanted_by[member]:
                runs[number].append(self._recipe.crop(picture, track[number], size))
                if len(runs[number]) == run_length:
                    yield np.stack(runs.pop(number))

    def _run_from(self, number: int, length: int) -> list[int]:
        """Near the end a run starts earlier, and in a clip that is too short it repeats the last frame."""
        count = self._reader.frame_count
        start = max(min(number, count - length), 0)
        return [min(member, count - 1) for member in range(start, start + length)]

    def _read(self, numbers: Iterable[int]) -> Iterator[tuple[int, np.ndarray]]:
        wanted = sorted(numbers)
        is_at_hand = self._frames.keys() >= set(wanted)
        frames = (
            ((number, self._frames[number]) for number in wanted) if is_at_hand else self._reader.read(wanted)
        )
        return ((number, to_rgb(frame)) for number, frame in frames)


def _link(frames: list[Frame]) -> list[Run]:
    """Join the faces that stay in place from one sampled frame to the next."""
    runs: list[Run] = []
    for index, sightings in enumerate(search_frames(frames)):
        for sighting in sightings:
            going = (run for run in runs if run.last == index - 1)
            run = next((run for run in going if is_same_place(run.faces[index - 1], sighting.face)), None)
            if not run:
                runs.append(run := Run())
            run.add(index, sighting)
            run.glance(frames[index], sighting.face)
    return runs
