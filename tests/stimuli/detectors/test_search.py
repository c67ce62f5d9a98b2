"""Searching few frames whole must find what searching all of them does."""

from itertools import chain

import cv2
import numpy as np
import pytest

from stimuli.detectors.search import search_frames
from stimuli.faces.detection import detect_faces
from stimuli.media.pictures import Frame
from stimuli.media.recipe import Recipe
from stimuli.media.video.decoding import Clip
from stimuli.transforms import TRANSFORMS


def assert_same_as_whole_searches(frames):
    whole = [sorted(sighting.face for sighting in detect_faces(frame)) for frame in frames]
    ours = [sorted(sighting.face for sighting in found) for found in search_frames(frames)]
    assert any(whole)
    assert list(map(len, ours)) == list(map(len, whole))
    assert np.array([*chain(*ours)]) == pytest.approx(np.array([*chain(*whole)]), abs=4)


def test_a_transformed_face_is_found_in_the_same_frames(reference_dir):
    clip = Clip(reference_dir / "clips/dfdc/knqhpwoigk.mp4", Recipe(max_short_side=360, trim_length_s=2))
    frames = list(clip)[::4]
    faces = [detect_faces(frames[0])[0].face]
    for transform in ("inversion", "occlusion"):
        assert_same_as_whole_searches([TRANSFORMS[transform].draw(frame, faces) for frame in frames])


def test_someone_who_comes_and_goes_between_two_scouts_is_found(clips):
    person = cv2.resize(next(iter(Clip(clips / "real.mp4"))).to_rgb(), (160, 120))
    pictures = np.full((9, 120, 480, 3), 90, np.uint8)
    for number in range(2, 7):
        pictures[number, :, 45 * number : 45 * number + 160] = person
    assert_same_as_whole_searches(list(map(Frame.from_rgb, pictures)))
