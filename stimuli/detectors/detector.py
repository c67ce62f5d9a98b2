"""A detector's folder, loaded and ready to score clips."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import onnx

from detectfakes.errors import InputError
from stimuli.detectors.config import read_config
from stimuli.detectors.crops import SampledClip
from stimuli.detectors.networks import Network
from stimuli.detectors.recipes import RECIPES, average_each_face
from stimuli.detectors.sources import DETECTOR_FILES, TRAINED_ON_FILE


class Verdict(NamedTuple):
    fake_probability: float
    face_scores: list[float]  # From left to right.


NO_FACE = Verdict(0.5, [])


class Detector:
    def __init__(self, folder: Path) -> None:
        self.config = read_config(folder)
        self.recipe = RECIPES[self.config.recipe]
        self.networks = [Network(path, self.config) for path in _list_files(folder, "*.onnx")]
        if not self.networks:
            raise InputError(f"{folder} is not a detector: it has no .onnx file.")
        self.sha256 = _hash(folder)
        listing = folder / TRAINED_ON_FILE
        # The SHA-256 of each source video that it learned from.
        self.trained_on = set(
            listing.read_text("utf-8-sig", "replace").lower().split() if listing.exists() else ()
        )

    def score(self, rendition: Path, medium: str = "video") -> Verdict:
        clip = SampledClip(rendition, self.recipe, medium)
        if not (tracks := clip.find_tracks()):
            return NO_FACE
        # Networks that take single frames share the crops. Runs are too large to keep.
        stills = [list(clip.crop(track, self.config.size)) for track in tracks]
        scores = [
            [
                network.predict(
                    crops
                    if network.run_length == 1
                    else clip.crop(track, self.config.size, network.run_length)
                )
                for track, crops in zip(tracks, stills, strict=True)
            ]
            for network in self.networks
        ]
        # Rounded, so that the order of a sum cannot break a tie between two clips.
        return Verdict(round(self.recipe.pool(scores), 12), average_each_face(scores))


def _hash(folder: Path) -> str:
    digest = hashlib.sha256()
    files = _list_files(folder, *DETECTOR_FILES)
    apart = {folder / name for path in _list_files(folder, "*.onnx") for name in _list_weights_apart(path)}
    for path in [*files, *sorted(apart.difference(files))]:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _list_weights_apart(network: Path) -> set[str]:
    """The files that a network keeps its weights in, whatever they are named."""
    tensors = onnx.load(network, load_external_data=False).graph.initializer
    return {entry.value for tensor in tensors for entry in tensor.external_data if entry.key == "location"}


def _list_files(folder: Path, *patterns: str) -> list[Path]:
    # macOS leaves a hidden twin of each file in archives and on shared drives.
    found = {path for pattern in patterns for path in folder.glob(pattern)}
    return sorted(path for path in found if not path.name.startswith("."))
