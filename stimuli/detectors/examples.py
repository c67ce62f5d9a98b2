"""The face crops that a detector is trained on, chosen as the write-up chose them."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from detectfakes.errors import InputError
from stimuli.detectors.crops import SampledClip, Track
from stimuli.detectors.recipes import RECIPES
from stimuli.families import connect
from stimuli.models import Stimulus

ACTOR = re.compile(r"(id\d+(?=_)|\d+(?=(_\d+)?__))")
RECIPE = "face-max"
FRAMES_PER_REAL, FRAMES_PER_FAKE = 16, 4
HELD_OUT_SHARE = 0.2
# Mean difference from the original, in levels of 255, below which only compression tells two faces apart.
LEAST_CHANGE = 2.5


def split_by_family(stimuli: Iterable[Stimulus], seed: int) -> tuple[list[Stimulus], list[Stimulus]]:
    """Clips to learn from and to hold out. Both have both labels, and no family or person is in both."""
    ordered = sorted(stimuli, key=lambda stimulus: stimulus.name)
    links = [(each.name, f"/{name}") for each in ordered for name in (each.family, name_person(each)) if name]
    families = connect(ordered, links)
    kinds = defaultdict(list)
    for family in random.Random(seed).sample(families, len(families)):
        kinds[frozenset(stimulus.is_fake for stimulus in family)].append(family)
    learned: list[Stimulus] = []
    held_out: list[Stimulus] = []
    for alike in kinds.values():
        count = min(max(round(HELD_OUT_SHARE * len(alike)), 1), len(alike) - 1)
        for position, family in enumerate(alike):
            (held_out if position < count else learned).extend(family)
    if any(len({stimulus.is_fake for stimulus in side}) < 2 for side in (learned, held_out)):
        raise InputError(
            "The set is too small: it needs real clips and fakes of at least two families and people each."
        )
    return learned, held_out


def name_person(stimulus: Stimulus) -> str:
    """Who is filmed: the feature `person`, or the actor's number in a Celeb-DF or DeepFakeDetection name."""
    actor = ACTOR.match(Path(stimulus.origin).stem)
    person = stimulus.features.get("person", actor and actor[1])
    return "" if person is None else f"/{person}"


def cut_examples(
    path: Path, is_fake: bool, original: Path | None, size: int, run_length: int = 1
) -> list[np.ndarray]:
    """Crops of each face, with the frames of a run one below the other.

    A fake gives none of a face that is as it was in the original.
    """
    clip = SampledClip(path, RECIPES[RECIPE])
    tracks = [_thin(track, FRAMES_PER_FAKE if is_fake else FRAMES_PER_REAL) for track in clip.find_tracks()]
    if is_fake and original:
        untouched = SampledClip(original, RECIPES[RECIPE])
        if untouched.shape == clip.shape:
            tracks = [track for track in tracks if measure_change(clip, untouched, track) >= LEAST_CHANGE]
    return [np.vstack(list(run)) for track in tracks for run in clip.crop(track, size, run_length)]


def measure_change(clip: SampledClip, original: SampledClip, track: Track) -> float:
    """Faces are compared small, which averages away the noise of compression, and within their hairline."""
    after, before = (np.concatenate(list(each.crop(track, 40)))[:, 8:-8, 8:-8] for each in (clip, original))
    return float(np.abs(after.astype(int) - before).mean())


def _thin(track: Track, count: int) -> Track:
    numbers = sorted(track)
    return {
        numbers[index]: track[numbers[index]] for index in np.linspace(0, len(numbers) - 1, count, dtype=int)
    }
