import numpy as np
import pytest
import safetensors.torch
import timm
import torch
from django.core.management import CommandError, call_command

from stimuli.detectors.config import Config
from stimuli.detectors.detector import Detector

SMALL = ["--architecture", "test_resnet", "--size", "64"]


class Winner(torch.nn.Module):
    """Has the keys of the DFDC winner's checkpoints, down to the encoder's unused classifier."""

    def __init__(self):
        super().__init__()
        self.encoder = timm.create_model("tf_efficientnet_b7")
        self.fc = torch.nn.Linear(self.encoder.num_features, 1)

    def forward(self, pictures):
        return self.fc(self.encoder.forward_features(pictures).mean((2, 3)))


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def make_pictures(count, size):
    return torch.randn(count, 3, size, size) * torch.rand(count, 3, 1, 1) + torch.randn(count, 3, 1, 1) / 2


def settle(network, size):
    """Give its batch norms real statistics, without which a deep random network ignores its input."""
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
            torch.nn.init.uniform_(layer.weight, 0.3, 0.6)
    with torch.no_grad():
        network(make_pictures(4, size))
    return network.eval().requires_grad_(False)


def test_the_winners_checkpoint_gives_the_same_logits_as_onnx(tmp_path):
    winner = settle(Winner(), 380)
    weights = {f"module.{key}": value for key, value in winner.state_dict().items()}
    checkpoint = tmp_path / "final_111_DeepFakeClassifier_tf_efficientnet_b7_ns_0_36"
    # As torch and NumPy wrote it in 2020.
    saved = {"epoch": 37, "state_dict": weights, "bce_best": np.float64(0.2)}
    torch.save(saved, checkpoint, _use_new_zipfile_serialization=False)
    checkpoint.write_bytes(checkpoint.read_bytes().replace(b"numpy._core.", b"numpy.core.", 1))

    call_command("convert_detector", checkpoint, "--out", tmp_path / "out")

    detector, pictures = Detector(tmp_path / "out"), make_pictures(3, 380)
    expected = winner(pictures).numpy().ravel()
    assert np.ptp(expected) > 1e-3
    assert detector.networks[0].run(pictures.numpy()) == pytest.approx(expected, abs=1e-4)
    assert detector.config == Config("dfdc-winner", 380, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225])


@pytest.mark.parametrize("fake_class", [0, 1])
def test_two_class_timm_classifiers_give_the_probability_of_the_fake_class(tmp_path, fake_class):
    classifiers = [settle(timm.create_model("test_resnet", num_classes=2), 64) for _ in range(2)]
    files = [tmp_path / "model.safetensors", tmp_path / "model.pt"]
    safetensors.torch.save_file(classifiers[0].state_dict(), files[0])
    torch.save(classifiers[1].state_dict(), files[1])

    call_command("convert_detector", *files, "--out", tmp_path / "out", *SMALL, "--fake-class", fake_class)

    pictures = make_pictures(3, 64)
    for network, classifier in zip(Detector(tmp_path / "out").networks, classifiers, strict=True):
        expected = classifier(pictures).softmax(1)[:, fake_class].logit().numpy()
        assert network.run(pictures.numpy()) == pytest.approx(expected, abs=1e-4)


def test_pickled_code_is_refused_and_not_run(tmp_path):
    torch.save({"state_dict": {}, "extra": Trap(tmp_path / "sprung")}, tmp_path / "model.pt")

    with pytest.raises(CommandError, match="pickled code is never run"):
        call_command("convert_detector", tmp_path / "model.pt", "--out", tmp_path / "out")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("classes", "options", "cause"),
    [
        (1, [], "Name its timm architecture"),
        (1, ["--architecture", "resnet18"], "does not hold the weights of resnet18"),
        (1, ["--architecture", "resnet19"], "no architecture"),
        (2, SMALL, "--fake-class"),
        (1000, SMALL, "1000 classes"),
    ],
)
def test_a_checkpoint_that_does_not_fit_leaves_nothing_behind(tmp_path, classes, options, cause):
    torch.save(timm.create_model("test_resnet", num_classes=classes).state_dict(), tmp_path / "model.pt")

    with pytest.raises(CommandError, match=cause):
        call_command("convert_detector", tmp_path / "model.pt", "--out", tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()
