"""The encoder. A set keeps one setting for good, so that compression never follows a transform or a label."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import av
import ffmpeg
import numpy as np
from av.container import OutputContainer

from stimuli.media.pictures import Picture
from stimuli.media.recipe import USUAL_SETTING
from stimuli.media.video.decoding import Clip
from stimuli.media.video.filters import Format
from stimuli.media.video.process import run_ffmpeg

# Check any change with benchmarks.rendering: speed must never be bought with quality.
QUICK_SEARCH = "me=dia:subme=1:partitions=none:bframes=3:b-adapt=0:weightp=0:weightb=0"
SPREAD_BITS = "crf=21.9:aq-mode=2:aq-strength=0.5:rc-lookahead=24:qcomp=0.56:chroma-qp-offset=-1:deblock=1,1"
# x264 would drop small changes between frames, and in a dark face those are all that there is to judge.
KEEP_FAINT_DETAIL = "fast-pskip=0:dct-decimate=0:deadzone-inter=15"
SETTINGS = {
    USUAL_SETTING: ("veryfast", ":".join([QUICK_SEARCH, SPREAD_BITS, KEEP_FAINT_DETAIL])),
    # As faithful in half the time, for four times the bytes, which suits small clips on one machine.
    "samples": ("ultrafast", "qp=18"),
    # Of sets that already had videos in version 0.1.
    "0.1": (
        "veryfast",
        "crf=20.8:me=dia:subme=1:weightp=0:aq-strength=0.5:rc-lookahead=16:qcomp=0.56:bframes=4"
        ":fast-pskip=0:dct-decimate=0",
    ),
}
# Clips already encode side by side, and one thread gives the same bytes on any machine.
REPEATABLE = {"threads": "1", "flags": "+bitexact"}
CONTAINER = {"movflags": "+faststart", "fflags": "+bitexact"}
UNTAGGED = {"map_metadata": -1, "map_chapters": -1, "fflags": "+bitexact", "flags": "+bitexact"}


@contextmanager
def encoding(
    path: Path, target: Format, sound: Path | None = None, setting: str = USUAL_SETTING
) -> Iterator[Callable[[Picture], None]]:
    """Yield a function that takes each frame in turn. The file is whole once the block ends."""
    with av.open(f"file:{path}", "w", format="mp4", container_options=CONTAINER) as container:
        encoder = _Encoder(container, target, sound, setting)
        yield encoder.write
        encoder.finish()


class _Encoder:
    """It runs in this process, since piping frames to FFmpeg adds a third to their cost.

    Only our own raw frames reach it. Sources are still decoded apart, where a crash fails one clip.
    """

    def __init__(self, container: OutputContainer, target: Format, sound: Path | None, setting: str) -> None:
        self._container = container
        preset, parameters = SETTINGS[setting]
        options = {"preset": preset, "x264-params": parameters, **REPEATABLE}
        self._stream = container.add_stream("libx264", target.frame_rate, options=options)
        self._stream.width, self._stream.height, self._stream.pix_fmt = *target[:2], "yuv420p"
        # x264 copies what it is given, so one frame carries every picture.
        self._frame = av.VideoFrame(target.width, target.height, "yuv420p")
        self._frame.time_base = 1 / target.frame_rate
        self._numbers = count()
        self._planes = [
            np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
            for plane in self._frame.planes
        ]
        self._sound = self._read_sound(sound) if sound else deque()

    def write(self, picture: Picture) -> None:
        for plane, source in zip(self._planes, picture, strict=True):
            plane[:] = source
        self._frame.pts = next(self._numbers)
        self._container.mux(self._stream.encode(self._frame))
        # The sound goes in beside the picture, so that a player can start before the file is whole.
        while self._sound and _start_s(self._sound[0]) < self._frame.time:
            self._container.mux(self._sound.popleft())

    def finish(self) -> None:
        self._container.mux([*self._stream.encode(None), *self._sound])

    def _read_sound(self, path: Path) -> deque[av.Packet]:
        with av.open(f"file:{path}") as source:
            stream = self._container.add_stream_from_template(source.streams.audio[0])
            packets = deque(packet for packet in source.demux() if packet.size)
        for packet in packets:
            packet.stream = stream
        return packets


def _start_s(packet: av.Packet) -> float:
    return float((packet.dts or 0) * packet.time_base)


def drop_sound(path: Path) -> Path:
    """Write a copy of a rendition with the very same picture and no sound."""
    silent = path.with_suffix(".silent.mp4")
    options = {"format": "mp4", "vcodec": "copy", "movflags": "+faststart", **UNTAGGED}
    run_ffmpeg(
        ffmpeg.input(f"file:{path}").video.output(f"file:{silent}", **options), "It could not be copied"
    )
    return silent


def encode_sound(clip: Clip, duration_s: float, path: Path) -> Path | None:
    """Encode the sound once for all renditions, padded or cut to start and end with the picture."""
    if clip.probed.sound_index is None or not clip.recipe.keep_sound:
        return None
    filters = (
        f"aresample=48000:async=1:first_pts=0,aformat=channel_layouts=mono|stereo,apad,atrim=end={duration_s}"
    )
    graph = clip.open_stream(clip.probed.sound_index).output(
        f"file:{path}", format="mp4", af=filters, acodec="aac", **UNTAGGED
    )
    run_ffmpeg(graph, "Its sound could not be converted")
    return path
