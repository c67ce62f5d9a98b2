"""These download the ImageNet weights of EfficientNet-B0."""

import re

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from stimuli.detectors.detector import Detector
from stimuli.detectors.training import loop
from stimuli.models import StimulusSet
from stimuli.samples import plan_scene, write_clips
from tests.support.detectors import add_clip

B0 = ["--architecture", "efficientnet_b0.ra_in1k"]


@pytest.fixture
def draw_set(db, tmp_path):
    def draw_set(pairs):
        stimulus_set = StimulusSet.objects.create(name="clips")
        for number in range(1, pairs + 1):
            real, fake = tmp_path / "real.mp4", tmp_path / "fake.mp4"
            write_clips(plan_scene(number, seconds=0.7, width=480), real, fake)
            original = add_clip(stimulus_set, f"real{number}", False, real)
            add_clip(stimulus_set, f"fake{number}", True, fake, family=original.family, original=original)

    return draw_set


def test_b0_learns_to_tell_swaps_of_people_it_has_not_seen(draw_set, tmp_path, capsys):
    draw_set(60)

    call_command("train_detector", "clips", "--out", tmp_path / "out", *B0, "--size", 128, "--epochs", 4)

    said = capsys.readouterr().out
    print(said)
    log_loss, auc = re.search(r"On 24 held-out clips: log loss (\S+), AUC (\S+)\.", said).groups()
    assert float(log_loss) < 0.55
    assert float(auc) > 0.85
    assert len(Detector(tmp_path / "out").trained_on) == 96
    assert not (tmp_path / "out" / "training").exists()


def test_an_interrupted_run_resumes_to_the_same_network(draw_set, tmp_path, monkeypatch):
    def train(folder, epochs=2):
        call_command(
            "train_detector", "clips", "--out", tmp_path / folder, *B0, "--size", 64, "--epochs", epochs
        )
        return Detector(tmp_path / folder).networks[0].run(np.ones((1, 3, 64, 64), np.float32))

    def learn_until_interrupted(*arguments):
        steps.append(1)
        if len(steps) == 3:
            raise KeyboardInterrupt
        return learn(*arguments)

    draw_set(2)
    expected, learn, steps = train("whole"), loop._learn, []
    monkeypatch.setattr(loop, "_learn", learn_until_interrupted)
    with pytest.raises(KeyboardInterrupt):
        train("resumed")
    with pytest.raises(CommandError, match="other clips or options"):
        train("resumed", epochs=3)

    assert train("resumed") == pytest.approx(expected, rel=1e-3)
    assert len(steps) == 5  # Two epochs of two steps, and the one that was interrupted.
    with pytest.raises(CommandError, match="already holds a detector"):
        train("resumed")
