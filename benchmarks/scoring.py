"""Times scoring, outside the network's own time, against the plain way.

    python -m benchmarks.scoring [RENDITIONS]

RENDITIONS is a folder written by `export_stimuli`. Without it, the reference DFDC clips are rendered first.
The plain way decodes every frame, converts the sampled ones, and runs the whole of our MTCNN on each.
Both sides then cut out and normalise the same kind of crop, on one thread.
Only dfdc-winner keeps every detection, so its counts are the ones that should agree.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import av
import numpy as np

from benchmarks.commands import MANAGE, isolate
from stimuli.detectors.config import Config
from stimuli.detectors.crops import SampledClip
from stimuli.detectors.frames import to_planes, to_rgb
from stimuli.detectors.recipes import RECIPES
from stimuli.faces.detection import detect_faces, is_same_place
from stimuli.faces.face import Face

CONFIGS = [Config("face-max", 300, [0.5] * 3, [0.25] * 3), Config("dfdc-winner", 380, [0.5] * 3, [0.25] * 3)]
Found = list[tuple[int, Face]]


def prepare_plainly(path: Path, config: Config) -> Found:
    recipe, found = RECIPES[config.recipe], []
    with av.open(path) as container:
        stream = container.streams.video[0]
        stream.codec_context.thread_count = 1
        sampled = set(np.linspace(0, stream.frames - 1, recipe.frames).astype(int).tolist())
        for number, frame in enumerate(container.decode(stream)):
            if number in sampled:
                picture = to_rgb(frame)
                for sighting in detect_faces(to_planes(frame)):
                    config.normalise(recipe.crop(picture, sighting.face, config.size)[None])
                    found.append((number, sighting.face))
    return found


def prepare_our_way(path: Path, config: Config) -> Found:
    clip = SampledClip(path, RECIPES[config.recipe])
    tracks = clip.find_tracks()
    for track in tracks:
        for crop in clip.crop(track, config.size):
            config.normalise(crop)
    return [sighting for track in tracks for sighting in track.items()]


def compare(paths: list[Path], config: Config) -> Counter:
    totals = Counter()
    for path in paths:
        found = {}
        for side, prepare in (("plain", prepare_plainly), ("ours", prepare_our_way)):
            start = time.process_time()
            found[side] = prepare(path, config)
            totals.update({f"{side}_s": time.process_time() - start, side: len(found[side])})
        totals["both"] += sum(
            any(number == ours and is_same_place(face, other) for ours, other in found["ours"])
            for number, face in found["plain"]
        )
    return totals


def report(folder: Path) -> None:
    paths = sorted(folder.glob("*.*.mp4"))
    prepare_our_way(paths[0], CONFIGS[0])  # Builds MTCNN, which neither side should pay for.
    for config in CONFIGS:
        print(f"\n{config.recipe:13} CPU s: plain   ours  speed   faces: plain  ours  both")
        rows = {
            transform: compare([path for path in paths if path.suffixes[-2] == f".{transform}"], config)
            for transform in sorted({path.suffixes[-2][1:] for path in paths})
        }
        for name, row in {**rows, f"all {len(paths)}": sum(rows.values(), Counter())}.items():
            times = f"{row['plain_s']:12.1f} {row['ours_s']:6.1f} {row['plain_s'] / row['ours_s']:5.2f}×"
            print(f"{name:13} {times} {row['plain']:14} {row['ours']:5} {row['both']:5}")


def render_reference(folder: Path) -> Path:
    clips = Path(os.environ["DETECTFAKES_REFERENCE_DIR"], "clips", "dfdc")
    for command in (["import_stimuli", clips, "--set", "dfdc"], ["export_stimuli", "dfdc", "--out", folder]):
        subprocess.run([*MANAGE, *command], env=isolate(folder), check=True)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "renditions", type=Path, nargs="?" if "DETECTFAKES_REFERENCE_DIR" in os.environ else None
    )
    with tempfile.TemporaryDirectory() as folder:
        report(parser.parse_args().renditions or render_reference(Path(folder)))


if __name__ == "__main__":
    main()
