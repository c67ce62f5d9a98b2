import math
from argparse import BooleanOptionalAction
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from detectfakes.commands import ProductCommand
from detectfakes.errors import InputError
from detectfakes.jobs import wait_for
from detectfakes.models import Job
from stimuli.audit import find_confounds
from stimuli.media.recipe import RECIPE_FIELDS
from stimuli.models import Stimulus, StimulusSet
from stimuli.rendering.progress import count_stimuli
from stimuli.transforms import NONE, Need, has_need


def seconds(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def names(text: str) -> list[str]:
    return list(dict.fromkeys([NONE, *text.lower().replace(",", " ").split()]))


VALUES: dict[str, tuple[str, Any, str, str]] = {
    "--max-short-side": ("max_short_side", int, "PIXELS", "shrink to this (default: video 720, images 1080)"),
    "--trim-start": ("trim_start_s", seconds, "SECONDS", "skip the start of each video or recording"),
    "--trim-length": ("trim_length_s", seconds, "SECONDS", "keep at most this much"),
    "--jpeg-quality": ("jpeg_quality", int, "1-100", "compress every image this much first"),
    "--max-bandwidth": ("max_bandwidth_hz", int, "HZ", "take higher frequencies out of audio"),
    "--noise": (
        "noise_db",
        int,
        "DB",
        "add hiss to audio, up to this level from its loud parts, such as -40",
    ),
    "--max-words": ("max_words", int, "N", "cut longer texts off"),
}
SWITCHES = {
    "--sound": ("keep_sound", "keep the sound of videos (default) or drop it"),
    "--square": ("crop_square", "crop images to a square"),
    "--greyscale": ("greyscale", "show images in grey"),
    "--trim-silence": ("trim_silence", "trim the silence at each end of audio"),
}


class Command(ProductCommand):
    help = "Import a manifest or a data set's folder, of videos, images, audio or texts, and render them."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add(
            "path",
            type=Path,
            help="a manifest, or a DFDC, FaceForensics++, Celeb-DF or real/ and fake/ folder",
        )
        add("--set", required=True, metavar="NAME", help="the set to create or add to")
        add("--background", action="store_true", help="only queue the rendering, for a server's workers")
        add("--sample", type=int, metavar="N", help="import only N stimuli, half of them fake")
        add("--paired", action="store_true", help="make the sample's real stimuli the originals of its fakes")
        add("--seed", type=int, default=0, help="which sample to draw (default 0)")
        add(
            "--transforms",
            type=names,
            metavar="A,B",
            help="what to render (default: inversion, misalignment and occlusion, where they apply)",
        )
        add = parser.add_argument_group(
            "kept with the set; a change renders what it bears on again"
        ).add_argument
        for flag, (name, kind, metavar, words) in VALUES.items():
            add(flag, dest=name, type=kind, metavar=metavar, help=words)
        for flag, (name, words) in SWITCHES.items():
            add(flag, dest=name, action=BooleanOptionalAction, help=words)

    def handle(
        self, *args: Any, path: Path, sample: int | None, paired: bool, seed: int, **options: Any
    ) -> None:
        from stimuli.importing.imports import import_stimuli

        if paired and sample is None:
            raise InputError("--paired needs --sample.")
        recipe = {name: options[name] for name in [*RECIPE_FIELDS, "transforms"] if options[name] is not None}
        jobs = import_stimuli(
            path, options["set"], sample=sample, seed=seed, paired=paired, recipe=recipe, tell=self.tell
        )
        if options["background"]:
            self.tell(
                f"Queued {count_stimuli(jobs)} stimuli. The set's page in the admin shows their progress."
            )
            return
        finish_import(self, StimulusSet.named(options["set"]), jobs)


def finish_import(command: ProductCommand, stimulus_set: StimulusSet, jobs: list[Job], done: int = 0) -> None:
    """Render, and tell how it went. `done` counts the stimuli that have been rendered without a job."""
    failed = [reason for job in wait_for(jobs, "Rendering") for reason in job.error.splitlines()]
    ready = stimulus_set.stimuli.filter(status=Stimulus.Status.READY)
    if has_need(stimulus_set.transforms, Need.FACES):
        for stimulus in ready.exclude(problem="").order_by("name"):
            command.tell(f"{stimulus}: {stimulus.problem}")
    for confound in find_confounds(stimulus_set):
        options = _spell_options(confound.remedies[0].options) if confound.remedies else ""
        command.tell(f"Warning: {confound}" + (f" To do so, import again with {options}." if options else ""))
    noun, tried = stimulus_set.name_stimuli(), max(count_stimuli(jobs), done)
    command.stdout.write(
        f'The set "{stimulus_set}" has {ready.count()} {noun} ready ({tried - len(failed)} rendered now).'
    )
    if failed:
        raise InputError("\n".join([f"{len(failed)} of {tried} {noun} failed:", *failed]))


def _spell_options(options: Mapping[str, Any]) -> str:
    """A set's options, as this command takes them."""
    flags = [f"{flag} {options[name]:g}" for flag, (name, *_) in VALUES.items() if name in options]
    for flag, (name, _words) in SWITCHES.items():
        if name in options:
            flags.append(flag if options[name] else flag.replace("--", "--no-"))
    return " ".join(flags)
