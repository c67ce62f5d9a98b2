import os
import subprocess
import sys

import numpy as np
import onnx
import pytest

from detectfakes.errors import InputError
from stimuli.detectors.crops import SampledClip
from stimuli.detectors.detector import Detector
from stimuli.detectors.recipes import RECIPES
from stimuli.detectors.sources import choose_source
from stimuli.samples import plan_scene
from tests.support.detectors import write_detector, write_network


def sigmoid(logit):
    return 1 / (1 + np.exp(-logit))


@pytest.mark.parametrize(
    "shape", [("N", 3, 32, 32), (1, 3, "H", "W"), (2, 3, 32, 32), ("N", 3, 4, 32, 32), ("N", 3, "T", 32, 32)]
)
def test_a_network_gets_rgb_scaled_then_normalised(tmp_path, shape):
    [network] = Detector(write_detector(tmp_path, weights=(1, 2, 3), shape=shape)).networks
    runs = [np.full((network.run_length, 32, 32, 3), (255, 51, blue), np.uint8) for blue in (0, 51, 102)]

    assert network.run_length == {4: 4, "T": 10}.get(shape[2], 1)
    assert network.predict(runs) == pytest.approx(
        sigmoid(2 - 0.8 + 3 * np.array([-0.3, -0.1, 0.1])), abs=1e-4
    )


def test_without_onnxruntime_scoring_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match="Scoring needs onnxruntime"):
        Detector(write_detector(tmp_path))


@pytest.mark.parametrize("recipe", RECIPES)
def test_each_face_is_scored_from_left_to_right(tmp_path, clips, recipe):
    verdict = Detector(write_detector(tmp_path, recipe)).score(clips / "two.mp4")

    # The network scores redness, of which pale skin has more.
    left, right = sorted(plan_scene(6).actors, key=lambda actor: actor.place[0])
    assert left.person.skin[0] > right.person.skin[0]
    assert len(verdict.face_scores) == 2
    assert verdict.face_scores[0] > verdict.face_scores[1] + 0.1
    pool = max if recipe == "face-max" else np.mean
    assert verdict.fake_probability == pytest.approx(pool(verdict.face_scores))


def test_networks_of_frames_and_of_runs_are_averaged(tmp_path, clips):
    write_detector(tmp_path, weights=(0, 0, 0), bias=2)
    write_network(tmp_path / "runs.onnx", (0, 0, 0), bias=-1, shape=("N", 3, 10, 32, 32))

    verdict = Detector(tmp_path).score(clips / "two.mp4")

    assert verdict.fake_probability == pytest.approx((sigmoid(2) + sigmoid(-1)) / 2)


def test_a_run_is_consecutive_frames_and_stays_within_the_clip(clips):
    clip = SampledClip(clips / "real.mp4", RECIPES["face-max"]._replace(frames=3))
    face = clip.find_tracks()[0][0]
    every_frame = np.concatenate(list(clip.crop(dict.fromkeys(range(24), face), 32)))

    runs = list(clip.crop(dict.fromkeys([0, 11, 23], face), 32, run_length=10))

    assert np.array_equal(runs, [every_frame[:10], every_frame[11:21], every_frame[14:]])


def test_no_face_gives_one_half(detector, clips):
    assert Detector(detector).score(clips / "blank.mp4") == (0.5, [])


def test_the_hash_covers_the_settings_and_networks_alone(tmp_path, detector):
    twin = write_detector(tmp_path / "twin")
    (twin / "README.md").write_text("Notes")
    (twin / "._network.onnx").write_text("Left by macOS")
    others = [write_detector(tmp_path / "a", "dfdc-winner"), write_detector(tmp_path / "b", bias=1)]

    assert Detector(twin).sha256 == Detector(detector).sha256
    assert len({Detector(folder).sha256 for folder in [detector, *others]}) == 3


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("face-max", "best", "face-max or dfdc-winner"),
        ("size = 32", "", "lacks the setting 'size'"),
        ("32", "100000", "whole number"),
        ("32", "64", "N×3×64×64"),
        ("0.5, 0.4", "127, 115", "scale 0 to 1"),
        ("0.25", "0", "above 0"),
        ("0.25", "nan", "above 0"),
        ("size =", "size:", "line 2"),
    ],
)
def test_wrong_settings_are_refused_with_the_cause(detector, old, new, cause):
    settings = detector / "detector.toml"
    settings.write_text(settings.read_text().replace(old, new))

    with pytest.raises(InputError, match=cause):
        Detector(detector)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "no .onnx file"),
        (lambda path: path.write_text("version 1\noid sha256:0"), "not an ONNX network"),
        (lambda path: write_network(path, [1] * 6), "2 numbers for a face"),
        (lambda path: write_network(path, bias=np.nan), "not a finite number"),
        (lambda path: write_network(path, shape=("N", 32, 32, 3)), "network.onnx"),
    ],
)
def test_a_wrong_network_is_refused_with_the_cause(detector, spoil, cause):
    spoil(detector / "network.onnx")

    with pytest.raises(InputError, match=cause):
        Detector(detector)


def test_a_mistyped_folder_is_not_taken_for_a_repository(detector, monkeypatch):
    monkeypatch.chdir(detector.parent)

    assert choose_source("detector") == str(detector)
    assert choose_source("lab/model") == "lab/model"
    with pytest.raises(InputError, match="neither a folder"):
        choose_source("detector/typo")


def test_a_repository_is_read_through_the_hubs_cache(tmp_path):
    repository, commit = tmp_path / "models--lab--model", "0" * 40
    snapshot = write_detector(repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    script = "from stimuli.detectors.sources import fetch; print(fetch('lab/model')); fetch('lab/absent')"
    offline = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}

    result = subprocess.run([sys.executable, "-c", script], env=offline, capture_output=True, text=True)

    assert result.stdout == f"{snapshot}\n"
    assert 'InputError: "lab/absent" is not a folder here' in result.stderr


def test_weights_kept_apart_under_any_name_are_part_of_the_hash(detector):
    path = detector / "network.onnx"
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="weights.bin", size_threshold=0)
    before = Detector(detector).sha256
    (detector / "weights.bin").write_bytes(bytes((detector / "weights.bin").stat().st_size))
    assert Detector(detector).sha256 != before
