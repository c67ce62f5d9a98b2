"""The sound of an audio or video file, from the trim's start."""

import math
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from detectfakes.errors import InputError
from stimuli.media.audio.waves import MONO, RATE, resample, run_filters
from stimuli.media.recipe import DAMAGED, MAX_DURATION_S, TOO_LONG, Recipe

# Playlists and concat scripts, whatever they are named, would make FFmpeg open other files or URLs.
CONFINED = {"format_whitelist": "wav,flac,mp3,mov,ogg,matroska,avi", "protocol_whitelist": "file"}
SHORTEST_S = 0.1
# How much is read beyond the trim's length, to make up for the silence that may be trimmed.
LONGEST_SILENCE_S = 60


def decode(path: Path, recipe: Recipe) -> np.ndarray:
    """The channels are averaged, which is as loud through two speakers as they were."""
    try:
        container = av.open(f"file:{path}", container_options=CONFINED, metadata_errors="ignore")
    except av.FFmpegError as error:
        raise InputError("It is not a readable WAV, FLAC, MP3, M4A or Ogg file.") from error
    try:
        with container:
            return _read(container, recipe)
    except (av.FFmpegError, ValueError) as error:
        raise InputError(f"{DAMAGED}.") from error


def _read(container: InputContainer, recipe: Recipe) -> np.ndarray:
    if not (stream := next(iter(container.streams.audio), None)) or not stream.codec_context:
        raise InputError("It holds no sound that can be read.")
    stream.codec_context.thread_count = 1
    declared_s = float((stream.duration or 0) * (stream.time_base or 0))
    if container.format.name == "mp3" and not stream.start_time:
        declared_s = 0  # It has no encoder's header, so its length is a guess from the first frames.
    if not recipe.trim_length_s and declared_s - recipe.trim_start_s > MAX_DURATION_S + 0.5:
        raise InputError(TOO_LONG)
    length_s = (recipe.trim_length_s or MAX_DURATION_S + 1) + (
        LONGEST_SILENCE_S if recipe.trim_silence else 0
    )
    start, stop = round(recipe.trim_start_s * RATE), math.ceil((recipe.trim_start_s + length_s) * RATE)
    parts: list[np.ndarray] = [np.empty(0, np.float32)]
    count = 0
    name, options = resample(RATE)
    mix_down = name, f"{options}:rematrix_maxval=1"
    for frame in run_filters(container.decode(stream), mix_down, MONO):
        if count + frame.samples > start:
            parts.append(frame.to_ndarray()[0, max(start - count, 0) : stop - count])
        if (count := count + frame.samples) >= stop:
            break
    if count < stop and count / RATE < 0.95 * declared_s - 0.1:
        raise InputError(f"{DAMAGED}: only {count / RATE:.1f} s of {declared_s:.1f} s are there.")
    return _check(np.concatenate(parts), recipe)


def _check(samples: np.ndarray, recipe: Recipe) -> np.ndarray:
    if not recipe.trim_length_s and len(samples) > (MAX_DURATION_S + 0.5) * RATE:
        raise InputError(TOO_LONG)
    if len(samples) < SHORTEST_S * RATE:
        after = " after the set's trim starts" if recipe.trim_start_s else ""
        raise InputError(f"It has less than {SHORTEST_S} s of sound{after}.")
    if not np.isfinite(samples).all():
        raise InputError(f"{DAMAGED}.")
    return samples
