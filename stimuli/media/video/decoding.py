"""A clip's frames, as participants will see them."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import ffmpeg
import numpy as np

from detectfakes.errors import InputError
from stimuli.media.pictures import Frame
from stimuli.media.recipe import DAMAGED, MAX_DURATION_S, TOO_LONG, Recipe
from stimuli.media.video.filters import build_filters, choose_format
from stimuli.media.video.probing import CONFINED, probe
from stimuli.media.video.process import run_ffmpeg, running_ffmpeg

SPOOL_BYTES = 2**30


class Clip:
    """A video file under a recipe. Each iteration yields all of its frames, holding one at a time."""

    def __init__(self, path: Path, recipe: Recipe = Recipe()) -> None:  # noqa: B008
        self.probed, self.recipe = probe(path), recipe
        self.format = choose_format(self.probed, recipe)
        self._expected_s = self._find_expected_s()
        self._spool: IO[bytes] | None = None
        self._frame_count = 0

    def __iter__(self) -> Iterator[Frame]:
        count = 0
        with self._open_raw() as raw:
            while raw.readinto(buffer := np.empty(self.format.frame_bytes, np.uint8)) == buffer.size:
                count += 1
                yield Frame.from_buffer(buffer, self.format.width, self.format.height)
        self._check_length(float(count / self.format.frame_rate))
        self._frame_count = count

    @property
    def is_decoded(self) -> bool:
        """Whether `decoded_once` is keeping its frames."""
        return self._spool is not None

    def count_frames(self) -> int:
        return self._frame_count or sum(1 for _ in self)

    @contextmanager
    def decoded_once(self) -> Iterator[None]:
        """Keep a short clip's frames in a nameless file, so that a second pass costs no second decode."""
        size = (self._expected_s or MAX_DURATION_S) * self.format.frame_rate * self.format.frame_bytes
        if size > min(SPOOL_BYTES, shutil.disk_usage(tempfile.gettempdir()).free / 16):
            yield
            return
        with tempfile.TemporaryFile() as spool:
            run_ffmpeg(self._decoder(fs=2 * SPOOL_BYTES), DAMAGED, stdout=spool)
            # A header that understates the length must not fill the disk, nor cut the clip short.
            self._spool = spool if spool.tell() < 2 * SPOOL_BYTES else None
            try:
                yield
            finally:
                self._spool = None

    def open_stream(self, index: int) -> Any:
        """One of the file's streams from the trim's start, as an ffmpeg-python input."""
        seek = {"ss": self.recipe.trim_start_s} if self.recipe.trim_start_s else {}
        return ffmpeg.input(f"file:{self.probed.path}", threads=1, **seek, **CONFINED)[str(index)]

    @contextmanager
    def _open_raw(self) -> Iterator[Any]:
        if self._spool:
            self._spool.seek(0)
            yield self._spool
        else:
            with running_ffmpeg(self._decoder(), DAMAGED, stdout=subprocess.PIPE) as process:
                yield process.stdout

    def _decoder(self, **options: Any) -> Any:
        return self.open_stream(self.probed.video_index).output(
            "pipe:",
            format="rawvideo",
            vf=build_filters(self.probed, self.format),
            r=str(self.format.frame_rate),
            fps_mode="cfr",
            t=self.recipe.trim_length_s or MAX_DURATION_S + 1,
            threads=1,
            # FFmpeg would paper over damage, with smears that a participant would take for a fake's faults.
            xerror=None,
            **options,
        )

    def _find_expected_s(self) -> float | None:
        if self.probed.duration_s is None:
            return None
        remaining_s = self.probed.duration_s - self.recipe.trim_start_s
        if remaining_s <= 0:
            raise InputError(f"It ends at {self.probed.duration_s:.1f} s, before the set's trim starts.")
        expected_s = min(remaining_s, self.recipe.trim_length_s or remaining_s)
        if expected_s > MAX_DURATION_S:
            raise InputError(TOO_LONG)
        return expected_s

    def _check_length(self, decoded_s: float) -> None:
        if decoded_s > MAX_DURATION_S + 0.5:
            raise InputError(TOO_LONG)
        if not decoded_s:
            raise InputError("It has no frames to show.")
        if self._expected_s and decoded_s < 0.95 * self._expected_s - 0.25:
            raise InputError(f"{DAMAGED}: only {decoded_s:.1f} s of {self._expected_s:.1f} s are there.")
