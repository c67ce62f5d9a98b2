from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stimuli.detectors.frames import FrameReader, to_planes, to_rgb
from stimuli.media.pictures import Frame
from stimuli.media.video.encoding import encoding
from stimuli.media.video.filters import Format

FRAMES = 600


@pytest.fixture(scope="module")
def long_clip(tmp_path_factory):
    """Several keyframes, and rows that the decoder pads. Comes with every frame's brightness plane."""
    path = tmp_path_factory.mktemp("long") / "clip.mp4"
    texture = np.random.default_rng(0).integers(256, size=(34, 50, 3), dtype=np.uint8)
    with encoding(path, Format(50, 34, Fraction(30000, 1001))) as write:
        for number in range(FRAMES):
            write(Frame.from_rgb(np.roll(texture, number, axis=1)))
    with av.open(path) as container:
        return path, [frame.to_ndarray()[:34] for frame in container.decode(video=0)]


@settings(max_examples=25)
@given(st.sets(st.integers(0, FRAMES - 1) | st.sampled_from([0, 249, 250, 251, FRAMES - 1]), max_size=12))
def test_skipping_frames_gives_the_same_pictures_as_decoding_all(long_clip, numbers):
    path, planes = long_clip
    read = list(FrameReader(path).read(numbers))

    assert [number for number, _ in read] == sorted(numbers)
    assert all(np.array_equal(to_planes(frame).y, planes[number]) for number, frame in read)


def test_frames_are_spread_from_first_to_last_and_never_repeated(long_clip, clips):
    assert FrameReader(long_clip[0]).spread(4) == [0, 199, 399, 599]
    assert FrameReader(clips / "two.mp4").spread(40) == list(range(12))


@pytest.mark.parametrize(("height", "red"), [(480, (81, 90, 240)), (720, (63, 102, 240))])
def test_colours_are_those_that_a_browser_shows_at_that_size(height, red):
    planes = np.repeat(np.uint8(red), [16 * height, 4 * height, 4 * height]).reshape(-1, 16)

    assert to_rgb(av.VideoFrame.from_ndarray(planes, "yuv420p"))[0, 0] == pytest.approx([255, 0, 0], abs=3)
