"""Tiny real videos, and reading them back."""

import re
import subprocess
from pathlib import Path

import av
import imageio_ffmpeg
import numpy as np

from detectfakes.jobs import wait_for
from stimuli.importing.imports import import_stimuli
from stimuli.media import find_medium
from stimuli.media.recipe import Recipe
from stimuli.media.source import Version
from stimuli.models import Stimulus

# White in the top left corner only, so that any turn or flip shows.
MARKED = "color=0x406080:size={size}:rate=25:duration={seconds},drawbox=0:0:iw/4:ih/4:white:fill"


def ffmpeg(*arguments):
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-nostdin", "-y", "-loglevel", "error", *map(str, arguments)]
    subprocess.run(command, check=True)
    return Path(arguments[-1])


def make_video(path, *options, size="96x64", seconds=0.4):
    path.parent.mkdir(parents=True, exist_ok=True)
    return ffmpeg("-f", "lavfi", "-i", MARKED.format(size=size, seconds=seconds), *options, path)


def encode(path, **recipe):
    """The untouched version of a file of any medium, beside it."""
    with find_medium(path.name).open(path, Recipe(**recipe)) as source:
        return source.encode({"none": Version()}, path.parent)["none"]


def read_encoder_setting(content):
    """x264 writes it into each file."""
    return re.search(rb"options: (.*?)\0", content)[1]


def read_pictures(path, pixels="gray"):
    with av.open(path) as container:
        return np.array([frame.to_ndarray(format=pixels) for frame in container.decode(video=0)])


def write_files(folder, *names):
    """Files that stand for videos where nothing opens them. Each has its own content."""
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(str(folder / name))
    return folder


def write_manifest(folder, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "manifest.csv").write_text(text)
    return folder / "manifest.csv"


def import_and_render(path, set_name="clips", **options):
    """Returns the errors of the clips that failed."""
    failed = wait_for(import_stimuli(path, set_name, **options), "Rendering")
    return [reason for job in failed for reason in job.error.splitlines()]


def by_name(field):
    return dict(Stimulus.objects.values_list("name", field))
