"""These download the ImageNet weights of EfficientNet-B0."""

import re
from dataclasses import replace

import torch
from django.core.management import call_command

from stimuli.detectors.detector import Detector
from stimuli.detectors.training.inflation import InflatedNetwork
from stimuli.detectors.training.onnx_files import create_network
from stimuli.models import StimulusSet
from stimuli.samples import plan_scene, write_clips
from stimuli.samples.scenes import Swap
from tests.support.detectors import add_clip
from tests.training.test_training import B0


def test_on_a_run_that_never_changes_it_starts_as_the_flat_network():
    torch.manual_seed(0)
    flat, pictures = create_network(B0[1], classes=1000, pretrained=True).eval(), torch.rand(2, 3, 64, 64)
    expected = flat(pictures)
    found = InflatedNetwork(flat, 4)(pictures[:, :, None].repeat(1, 1, 4, 1, 1))
    assert torch.allclose(found, expected, atol=1e-3, rtol=1e-3)


def test_it_learns_fakes_whose_only_fault_is_flicker(db, tmp_path, capsys):
    clips = StimulusSet.objects.create(name="clips")
    for number in range(1, 31):
        scene = plan_scene(number, seconds=0.7, width=320)
        for is_fake in (False, True):
            # Both halves wear the person's own face, laid on in the same way.
            swap = Swap(scene.actors[0].person, softness=0, seam=0, flicker=2 * is_fake)
            write_clips(replace(scene, actors=scene.actors[:1], swap=swap), fake=tmp_path / "clip.mp4")
            add_clip(clips, f"{number}-{is_fake}", is_fake, tmp_path / "clip.mp4", family=str(number))

    call_command(
        "train_detector",
        "clips",
        "--out",
        tmp_path / "out",
        *B0,
        "--size",
        32,
        "--epochs",
        2,
        "--batch-size",
        8,
        "--i3d",
    )

    print(said := capsys.readouterr().out)
    log_loss, auc = re.search(r"On 12 held-out clips: log loss (\S+), AUC (\S+)\.", said).groups()
    assert float(auc) > 0.9
    assert float(log_loss) < 0.5
    assert Detector(tmp_path / "out").networks[0].run_length == 10
