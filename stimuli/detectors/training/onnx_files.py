"""Writes timm networks as a detector's folder."""

import logging
import warnings
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import timm
import torch

from detectfakes.errors import InputError
from stimuli.detectors.config import Config
from stimuli.detectors.networks import Network
from stimuli.detectors.sources import SETTINGS_FILE

# Rounding stays far below this.
BROKEN_GAP = 1e-2


def create_network(architecture: str, classes: int = 1, *, pretrained: bool = False) -> Any:
    if not timm.is_model(architecture):
        raise InputError(f'timm has no architecture "{architecture}". One that it has is efficientnet_b0.')
    try:
        return timm.create_model(architecture, pretrained, num_classes=classes, exportable=True)
    except Exception as error:  # A wrong tag, or any of the ways in which a download fails.
        raise InputError(f'timm could not create "{architecture}": {error}') from error


def configure(network: Any, recipe: str, size: int | None) -> Config:
    """The settings that the network's architecture was published with."""
    usual = network.pretrained_cfg
    return Config(recipe, size or usual["input_size"][-1], list(usual["mean"]), list(usual["std"]))


def refuse_detector_in(folder: Path) -> None:
    if (folder / SETTINGS_FILE).exists() or any(folder.glob("*.onnx")):
        raise InputError(f"{folder} already holds a detector or a network. Choose another folder.")


def export_network(network: Any, config: Config, path: Path, run_length: int = 1) -> float:
    """Write a network as ONNX. Returns how far its logits then lie from torch's, on random pictures."""
    runs = _make_blotches(config.size, 2 * run_length).reshape(2, run_length, config.size, config.size, 3)
    pictures = torch.from_numpy(config.normalise(runs if run_length > 1 else runs[:, 0]))
    network.cpu().eval()
    with torch.no_grad():
        expected = network(pictures).numpy().ravel()
    _write_onnx(network, pictures, path)
    found = Network(path, config).run(pictures.numpy())
    if not np.allclose(found, expected, atol=BROKEN_GAP, rtol=BROKEN_GAP):
        raise InputError(f"As ONNX the network gives the logits {found}, where torch gives {expected}.")
    return float(np.abs(found - expected).max())


def _make_blotches(size: int, count: int) -> np.ndarray:
    """Smooth pictures: white noise drives a trained network's logits into the hundreds."""
    coarse = np.random.default_rng(0).integers(80, 176, size=(count, 6, 6, 3), dtype=np.uint8)
    return np.stack([cv2.resize(picture, (size, size)) for picture in coarse])


def _write_onnx(network: Any, example: Any, path: Path) -> None:
    # The exporter's remarks are about torch's own insides.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (example,),
            path,
            input_names=["faces"],
            output_names=["fake_logit"],
            dynamic_shapes=({0: "batch"},),
            dynamo=True,
            external_data=False,
            verbose=False,
        )
