"""From a labelled set to a detector's folder. Until the end, what is needed to resume lies in `training/`."""

import hashlib
import os
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import torch
from tqdm import tqdm

from detectfakes.errors import InputError
from detectfakes.storage import local_copy
from stimuli.detectors.detector import Detector
from stimuli.detectors.examples import RECIPE, cut_examples, name_person, split_by_family
from stimuli.detectors.sources import TRAINED_ON_FILE
from stimuli.detectors.training.inflation import InflatedNetwork
from stimuli.detectors.training.loop import Batches, Example, Schedule, fit
from stimuli.detectors.training.onnx_files import (
    configure,
    create_network,
    export_network,
    refuse_detector_in,
)
from stimuli.media import VIDEO
from stimuli.models import Rendition, Role, Stimulus, StimulusSet
from stimuli.predictions.performance import Performance, measure
from stimuli.transforms import NONE

NETWORK_FILE = "network.onnx"


def train_detector(
    stimulus_set: StimulusSet,
    out: Path,
    architecture: str,
    size: int,
    schedule: Schedule,
    tell: Callable[[str], None] = lambda remark: None,
    run_length: int = 1,
) -> Performance:
    """Returns how the finished detector does on the clips that were held out.

    With a `run_length` above 1, the network is inflated to take that many consecutive frames.
    """
    refuse_detector_in(out)
    files = _list_files(stimulus_set)
    learned, held_out = split_by_family(files, schedule.seed)
    network = _start_network(architecture)
    config = configure(network, RECIPE, size)
    if run_length > 1:
        network = InflatedNetwork(network, run_length)
    plan = [architecture, size, run_length, schedule, sorted(files.values()), learned]
    work = _claim(out / "training", repr(plan))
    cut = _for_each(
        learned,
        "Cutting out faces",
        partial(_cut_once, files=files, size=size, run_length=run_length, work=work),
    )
    tell(f"Learning from {sum(map(bool, cut))} clips, and holding out {len(held_out)}.")
    if not all(map(name_person, held_out)):
        tell('Nothing says who is filmed, so held-out clips may show the same people. Add a column "person".')
    if dropped := cut.count([]):
        tell(f"Clips dropped, as they show no face or are too like their originals: {dropped}.")
    examples = [example for clip in cut for example in clip]
    if len({example.is_fake for example in examples}) < 2:
        raise InputError("Nothing can be learned: the faces that are left are all real or all fake.")
    fit(network, Batches(examples, config, schedule), schedule, work / "checkpoint.pt")
    tell("Writing the network.")
    export_network(network, config, work / NETWORK_FILE, run_length)
    (work / TRAINED_ON_FILE).write_text("".join(f"{stimulus.source_sha256}\n" for stimulus in learned))
    config.write(work)
    result = measure(_for_each(held_out, "Scoring held-out clips", partial(_score, Detector(work), files)))
    for name in (NETWORK_FILE, TRAINED_ON_FILE):
        (work / name).replace(out / name)
    config.write(out)
    shutil.rmtree(work)
    return result


def _list_files(stimulus_set: StimulusSet) -> dict[Stimulus, str]:
    untouched = Rendition.objects.filter(stimulus__set=stimulus_set, transform=NONE, medium=VIDEO.name)
    trials = untouched.filter(stimulus__role=Role.TRIAL, stimulus__left_out=False)
    return {each.stimulus: each.file_name for each in trials.select_related("stimulus__original")}


def _start_network(architecture: str) -> Any:
    network = create_network(architecture, pretrained=True)
    # timm draws a one-logit head so wide that the first steps would only undo it.
    for weights in network.get_classifier().parameters():
        torch.nn.init.zeros_(weights)
    return network


def _claim(work: Path, plan: str) -> Path:
    """The working folder, unless it holds anything but an interrupted run of the same plan."""
    mark = work / hashlib.sha256(plan.encode()).hexdigest()
    if work.exists() and not mark.exists():
        raise InputError(
            f"{work} is from a run with other clips or options. Delete it, or choose another folder."
        )
    work.mkdir(parents=True, exist_ok=True)
    mark.touch()
    return work


def _cut_once(
    stimulus: Stimulus, files: dict[Stimulus, str], size: int, run_length: int, work: Path
) -> list[Example]:
    folder, unfinished = work / str(stimulus.pk), work / f"{stimulus.pk}.partial"
    if not folder.exists():
        original = files.get(stimulus.original) if stimulus.original else None
        with (
            local_copy("videos", files[stimulus]) as path,
            local_copy("videos", original) if original else nullcontext() as original_path,
        ):
            crops = cut_examples(path, stimulus.is_fake, original_path, size, run_length)
        unfinished.mkdir(exist_ok=True)
        for number, crop in enumerate(crops):
            cv2.imencode(".png", crop[..., ::-1])[1].tofile(unfinished / f"{number}.png")
        unfinished.rename(folder)
    return [Example(path, stimulus.is_fake) for path in sorted(folder.glob("*.png"))]


def _score(detector: Detector, files: dict[Stimulus, str], stimulus: Stimulus) -> tuple[float, bool]:
    with local_copy("videos", files[stimulus]) as path:
        return detector.score(path).fake_probability, stimulus.is_fake


def _for_each(stimuli: list[Stimulus], description: str, work: Callable[[Stimulus], Any]) -> list[Any]:
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        return list(tqdm(pool.map(work, stimuli), description, len(stimuli), unit="clip"))
