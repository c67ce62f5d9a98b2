"""The one encoder setting, so that compression is never confounded with a transform or a label."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import ffmpeg
import numpy as np

from stimuli.video.decoding import Clip
from stimuli.video.filters import Format
from stimuli.video.frames import Frame
from stimuli.video.process import run_ffmpeg, running_ffmpeg

PICTURE = {
    "vcodec": "libx264",
    "pix_fmt": "yuv420p",
    "preset": "veryfast",
    "crf": 20.1,
    # A short motion search, paid for in bits, keeps the fine detail in which a fake's faults lie.
    "x264-params": "me=dia:subme=1:weightp=0:aq-strength=0.5:rc-lookahead=16:qcomp=0.56:bframes=4",
    # Renditions and clips already encode side by side, and one thread gives the same bytes on any machine.
    "threads": 1,
}
UNTAGGED = {"map_metadata": -1, "map_chapters": -1, "fflags": "+bitexact", "flags": "+bitexact"}


@contextmanager
def encoding(path: Path, target: Format, sound: Path | None = None) -> Iterator[Callable[[Frame], None]]:
    """Yield a function that takes each frame in turn. The file is whole once the block ends."""
    size = f"{target.width}x{target.height}"
    streams = [
        ffmpeg.input(
            "pipe:", format="rawvideo", threads=1, pix_fmt="yuv420p", s=size, framerate=target.frame_rate
        )
    ]
    if sound:
        streams.append(ffmpeg.input(f"file:{sound}").audio)
    graph = ffmpeg.output(
        *streams, f"file:{path}", format="mp4", acodec="copy", movflags="+faststart", **PICTURE, **UNTAGGED
    )
    with running_ffmpeg(graph, "It could not be encoded", stdin=subprocess.PIPE) as process:

        def write(frame: Frame) -> None:
            assert process.stdin
            process.stdin.writelines(np.ascontiguousarray(plane).data for plane in frame)

        yield write


def encode_sound(clip: Clip, duration_s: float, path: Path) -> Path | None:
    """Encode the sound once for all renditions, padded or cut to start and end with the picture."""
    if clip.source.sound_index is None or not clip.recipe.keep_sound:
        return None
    filters = (
        f"aresample=48000:async=1:first_pts=0,aformat=channel_layouts=mono|stereo,apad,atrim=end={duration_s}"
    )
    graph = clip.open_stream(clip.source.sound_index).output(
        f"file:{path}", format="mp4", af=filters, acodec="aac", **UNTAGGED
    )
    run_ffmpeg(graph, "Its sound could not be converted")
    return path
