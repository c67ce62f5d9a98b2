"""Writes the sample clips, or stills of them, and their manifest."""

import csv
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path

import cv2
from tqdm import tqdm

from stimuli.media.pictures import Frame
from stimuli.media.video.encoding import encoding
from stimuli.media.video.filters import Format
from stimuli.samples.backdrops import WIDTH
from stimuli.samples.frames import film
from stimuli.samples.scenes import FRAME_RATE, Scene, plan_scene

BLURRY_FROM = 0.4

# Takes a scene, and where its real and its fake file go.
Write = Callable[[Scene, Path | None, Path | None], None]


def write_samples(
    folder: Path,
    pairs: int = 20,
    seed: int = 0,
    *,
    seconds: float = 4,
    width: int = WIDTH,
    as_stills: bool = False,
    write: Write | None = None,
) -> Path:
    """Draw the pairs and a check, unless the folder already holds them. Returns the manifest.

    `write` stands in for `write_clips` or `write_stills`.
    """
    scenes = [plan_scene(number, seed, seconds, width) for number in range(pairs + 1)]
    suffix = ".png" if as_stills else ".mp4"
    rows = [row for scene in scenes for row in _describe(scene, suffix)]
    manifest, stamp = folder / "manifest.csv", folder / "recipe.txt"
    recipe = f"{pairs=} {seed=} {seconds=} {width=}\n"
    files = [manifest, stamp, *(folder / str(row["file"]) for row in rows)]
    if all(file.exists() for file in files) and stamp.read_text() == recipe:
        return manifest
    folder.mkdir(parents=True, exist_ok=True)
    manifest.unlink(missing_ok=True)
    stamp.unlink(missing_ok=True)
    _write_all(scenes, folder, suffix, write or (write_stills if as_stills else write_clips))
    _write_manifest(rows, manifest)
    stamp.write_text(recipe)
    return manifest


def write_clips(scene: Scene, real: Path | None = None, fake: Path | None = None) -> None:
    """Write a scene's real clip, its fake, or both, as MP4."""
    video = Format(*scene.size, Fraction(FRAME_RATE))
    with ExitStack() as stack:
        writers = [stack.enter_context(encoding(path, video)) if path else None for path in (real, fake)]
        for frames in film(scene):
            for write, frame in zip(writers, frames, strict=True):
                if write:
                    write(Frame.from_rgb(frame))


def write_stills(scene: Scene, real: Path | None = None, fake: Path | None = None) -> None:
    """Write a square of a scene's first frame, around the person whose face is swapped."""
    width, height = scene.size
    left = min(max(round(scene.actors[0].place[0]) - height // 2, 0), width - height)
    for path, frame in zip((real, fake), next(film(scene)), strict=True):
        if path:
            cv2.imencode(path.suffix, frame[:, left : left + height, 2::-1])[1].tofile(path)


def _write_all(scenes: list[Scene], folder: Path, suffix: str, write: Write) -> None:
    def write_scene(scene: Scene) -> None:
        real, fake = _file_names(scene, suffix)
        write(scene, folder / real if real else None, folder / fake)

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        try:
            # The check, which has only one clip, goes last, so that the threads end together.
            list(tqdm(pool.map(write_scene, reversed(scenes)), "Drawing samples", len(scenes), unit="scene"))
        finally:
            pool.shutdown(cancel_futures=True)


def _file_names(scene: Scene, suffix: str) -> tuple[str, str]:
    """The real clip's and the fake's. The check clip has no original."""
    stem = f"person{scene.number:02}"
    return ("", f"check{suffix}") if scene.is_check else (f"{stem}{suffix}", f"{stem}_swap{suffix}")


def _describe(scene: Scene, suffix: str) -> Iterator[dict[str, str | int]]:
    real, fake = _file_names(scene, suffix)
    for file in filter(None, (real, fake)):
        is_fake = file == fake
        row: dict[str, str | int] = {
            "file": file,
            "label": "fake" if is_fake else "real",
            "original": real if is_fake else "",
            "role": "check" if scene.is_check else "trial",
            "dark_skin": int(scene.actors[0].person.has_dark_skin),
            "two_people": int(len(scene.actors) == 2),
            "flickering_face": int(is_fake and scene.swap.flicker > 0),
            "blurry_face": int(is_fake and scene.swap.softness > BLURRY_FROM),
        }
        # A still has one person in its middle, and cannot flicker.
        moving = ("two_people", "flickering_face")
        yield {name: value for name, value in row.items() if suffix == ".mp4" or name not in moving}


def _write_manifest(rows: list[dict[str, str | int]], path: Path) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
