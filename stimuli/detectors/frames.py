"""Chosen frames of a rendition, decoding as few of the others as H.264 allows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np

from detectfakes.errors import InputError
from stimuli.media import IMAGE, VIDEO
from stimuli.media.image.decoding import decode
from stimuli.media.pictures import Frame, Still
from stimuli.media.video.filters import assumed_matrix

COLOURSPACES = {"bt601": "ITU601", "bt709": "ITU709"}


class FrameReader:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            with av.open(f"file:{path}", format="mp4") as container:
                packets = [packet for packet in container.demux(video=0) if packet.pts is not None]
        except av.FFmpegError as error:
            raise InputError("Its rendition cannot be read. Render it again.") from error
        self._stamps = sorted(packet.pts or 0 for packet in packets)
        self._keyframes = [packet.pts or 0 for packet in packets if packet.is_keyframe]
        self.frame_count = len(packets)

    def spread(self, count: int) -> list[int]:
        """Evenly spaced frame numbers from the first to the last: every frame, if the clip is short."""
        return np.unique(np.linspace(0, self.frame_count - 1, count).astype(int)).tolist()

    def read(self, numbers: Iterable[int]) -> Iterator[tuple[int, av.VideoFrame]]:
        """Each of the frames once, in order of time, with its number."""
        wanted = {self._stamps[number] for number in numbers}
        # After a group's last wanted frame, nothing is needed until the next keyframe.
        last_wanted = {self._group(stamp): stamp for stamp in sorted(wanted)}
        with av.open(f"file:{self._path}", format="mp4") as container:
            decoder = container.streams.video[0].codec_context
            decoder.thread_count = 1
            for packet in container.demux(video=0):
                if packet.pts is not None and (packet.dts or 0) > last_wanted.get(
                    self._group(packet.pts), -np.inf
                ):
                    continue
                decoder.skip_frame = "DEFAULT" if packet.pts in wanted else "NONREF"
                for frame in packet.decode():
                    if isinstance(frame, av.VideoFrame) and frame.pts in wanted:
                        yield bisect_left(self._stamps, frame.pts), frame

    def _group(self, stamp: int) -> int:
        return bisect_right(self._keyframes, stamp)


class StillReader(FrameReader):
    """An image, as a clip of one frame."""

    def __init__(self, path: Path) -> None:
        self._rgb, self.frame_count = decode(path, IMAGE.short_side or 0).rgb, 1

    def read(self, numbers: Iterable[int]) -> Iterator[tuple[int, av.VideoFrame]]:
        yield 0, av.VideoFrame.from_ndarray(self._rgb, format="rgb24")


# The media that a detector of faces can score.
READERS = {VIDEO.name: FrameReader, IMAGE.name: StillReader}


def to_planes(frame: av.VideoFrame) -> Frame:
    if frame.format.is_rgb:
        return Still(frame.to_ndarray()).to_frame()
    rows = (np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1) for plane in frame.planes)
    return Frame(*(row[:, : plane.width] for row, plane in zip(rows, frame.planes, strict=True)))


def to_rgb(frame: av.VideoFrame) -> np.ndarray:
    """The colours that a browser shows."""
    return frame.to_ndarray(format="rgb24", src_colorspace=COLOURSPACES[assumed_matrix(frame.height)])
