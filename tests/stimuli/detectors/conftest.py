from fractions import Fraction

import numpy as np
import pytest

from stimuli.media.pictures import Frame
from stimuli.media.video.encoding import encoding
from stimuli.media.video.filters import Format
from stimuli.models import StimulusSet
from stimuli.samples import plan_scene, write_clips
from tests.support.detectors import add_clip, write_detector


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """real.mp4 and fake.mp4 of one person, two.mp4 and two_fake.mp4 of two, and blank.mp4 of nobody."""
    folder = tmp_path_factory.mktemp("clips")
    write_clips(plan_scene(1, seconds=1, width=240), folder / "real.mp4", folder / "fake.mp4")
    # It lasts until the listener has blinked, or she could pass for a photo on the wall.
    write_clips(plan_scene(6, seconds=0.5, width=320), folder / "two.mp4", folder / "two_fake.mp4")
    with encoding(folder / "blank.mp4", Format(96, 64, Fraction(24))) as write:
        write(Frame.from_rgb(np.full((64, 96, 3), 120, np.uint8)))
    return folder


@pytest.fixture
def detector(tmp_path):
    return write_detector(tmp_path / "detector")


@pytest.fixture
def small_set(transactional_db, clips):
    stimulus_set = StimulusSet.objects.create(name="clips")
    add_clip(stimulus_set, "two", True, clips / "two_fake.mp4")
    add_clip(stimulus_set, "blank", False, clips / "blank.mp4")
    return stimulus_set
