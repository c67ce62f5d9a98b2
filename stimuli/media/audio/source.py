from collections.abc import Mapping
from pathlib import Path

import av
import numpy as np

from detectfakes.errors import InputError
from stimuli.media.audio import waves
from stimuli.media.audio.decoding import decode
from stimuli.media.audio.waves import RATE
from stimuli.media.recipe import Recipe
from stimuli.media.source import Encoded, FaceBoxes, Source, Version

LOUDNESS_LUFS = -23  # That of EBU R 128, which leaves room for the peaks of speech.
MAX_PEAK = 0.89
SILENT_PEAK = 10 ** (-70 / 20)
# Trimming keeps this much, for soft consonants. Each end is faded, so that no cut clicks.
KEPT_SILENCE, FADE = round(0.08 * RATE), round(0.005 * RATE)
# The one encoder setting: a constant quality, about 110 kbit/s for speech. Noise substitution would put
# made-up hiss where a fake's faults may lie.
SETTING = {"flags": "+bitexact+qscale", "global_quality": "472", "cutoff": "20000", "threads": "1"}
SETTING |= {"aac_coder": "fast", "aac_pns": "0", "aac_tns": "0"}
UNTAGGED = {"movflags": "+faststart", "fflags": "+bitexact"}


class AudioSource(Source):
    def __init__(self, path: Path, recipe: Recipe) -> None:
        super().__init__()
        samples = decode(path, recipe)
        samples = _trim(samples - samples.mean(), recipe)
        if np.abs(samples).max() < SILENT_PEAK:
            raise InputError("It is silent.")
        if recipe.noise_db is not None:
            samples = _add_noise(samples, recipe.noise_db)
        if recipe.max_bandwidth_hz:
            # In steps of 50 Hz, the two rates have a ratio that is quick to convert by.
            narrow = waves.resample(2 * (recipe.max_bandwidth_hz // 50 * 50))
            samples = waves.apply_filters(samples, narrow, waves.resample(RATE))
        self._samples = self._set_loudness(_fade(samples))

    def _set_loudness(self, samples: np.ndarray) -> np.ndarray:
        return _even_loudness(samples)

    def encode(
        self, versions: Mapping[str, Version], folder: Path, face_boxes: FaceBoxes = lambda number: ()
    ) -> dict[str, Encoded]:
        self._measure()
        path = folder / f"{next(iter(versions))}.m4a"
        with av.open(f"file:{path}", "w", format="mp4", container_options=UNTAGGED) as container:
            stream = container.add_stream("aac", RATE, layout="mono", options=dict(SETTING))
            for frame in waves.to_frames(self._samples):
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
        return dict.fromkeys(versions, Encoded(path, duration_ms=round(1000 * len(self._samples) / RATE)))

    def _measure(self) -> None:
        sound, (noise, loud) = waves.find_sound(self._samples), waves.measure_range_db(self._samples)
        self.measurements = {
            "duration_s": round(len(self._samples) / RATE, 3),
            "opening_silence_s": round(int(sound.start) / RATE, 2),
            "closing_silence_s": round((len(self._samples) - int(sound.stop)) / RATE, 2),
            "bandwidth_hz": waves.measure_bandwidth_hz(self._samples),
            "noise_db": max(round(noise - loud, 1), waves.QUIETEST_NOISE_DB),
        }


class Soundtrack(AudioSource):
    """A video's sound by itself. It keeps its loudness, as the video does, so that the two compare."""

    def _set_loudness(self, samples: np.ndarray) -> np.ndarray:
        return samples


def _trim(samples: np.ndarray, recipe: Recipe) -> np.ndarray:
    if recipe.trim_silence:
        sound = waves.find_sound(samples)
        kept = samples[max(sound.start - KEPT_SILENCE, 0) : sound.stop + KEPT_SILENCE]
        # A file that came with less silence than is kept would otherwise stand out.
        short_of = KEPT_SILENCE - sound.start, KEPT_SILENCE - (len(samples) - sound.stop)
        samples = np.pad(kept, np.maximum(short_of, 0))
    return samples[: round(recipe.trim_length_s * RATE)] if recipe.trim_length_s else samples


def _add_noise(samples: np.ndarray, level_db: int) -> np.ndarray:
    """Top the noise up to a level under the loud parts. Every file gets the same hiss."""
    noise, loud = waves.measure_range_db(samples)
    lacking = max(10 ** ((loud + level_db) / 10) - 10 ** (noise / 10), 0)
    # Like the noise of a room, it is stronger in the low frequencies.
    hiss = np.random.default_rng(0).standard_normal(len(samples), np.float32)
    hiss = waves.apply_filters(hiss, ("lowpass", "f=2000:p=1"))
    return samples + hiss * np.float32(lacking**0.5 / hiss.std())


def _fade(samples: np.ndarray) -> np.ndarray:
    ramp = np.linspace(0, 1, FADE, dtype=np.float32)
    samples[:FADE] *= ramp
    samples[-FADE:] *= ramp[::-1]
    return samples


def _even_loudness(samples: np.ndarray) -> np.ndarray:
    """One gain for the whole file. Only peaks that would clip are held down, and the loss is made up."""
    # The meter passes over whatever is very quiet, so it is given the file at full scale.
    samples = samples / np.abs(samples).max()
    for _ in range(4):
        samples *= np.float32(10 ** ((LOUDNESS_LUFS - waves.measure_loudness_lufs(samples)) / 20))
        if np.abs(samples).max() <= MAX_PEAK:
            break
        samples = waves.apply_filters(samples, ("alimiter", f"limit={0.9 * MAX_PEAK}:level=0:latency=1"))
    return samples
