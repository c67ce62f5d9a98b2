"""Turns the DFDC winner's checkpoints, or a timm classifier's, into a detector."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch

from detectfakes.errors import InputError
from detectfakes.storage import scratch_folder
from stimuli.detectors.config import Config
from stimuli.detectors.training.onnx_files import (
    configure,
    create_network,
    export_network,
    refuse_detector_in,
)

Weights = dict[str, Any]

WINNER_ARCHITECTURE, WINNER_SIZE = "tf_efficientnet_b7.ns_jft_in1k", 380
# Beside the weights, a checkpoint holds its best loss, which may be a NumPy 1 or NumPy 2 number.
_make_scalar = np.float64().__reduce__()[0]
NUMBERS = [np.dtype, np.dtypes.Float32DType, np.dtypes.Float64DType, _make_scalar]
OLD_NUMBERS = [(_make_scalar, "numpy.core.multiarray.scalar")]


def convert_detector(
    checkpoints: list[Path],
    out: Path,
    architecture: str | None = None,
    size: int | None = None,
    fake_class: int | None = None,
    tell: Callable[[str], None] = lambda remark: None,
) -> None:
    refuse_detector_in(out)
    configs = []
    with scratch_folder() as folder:
        for number, checkpoint in enumerate(checkpoints, 1):
            tell(f"Converting {checkpoint.name} ({number} of {len(checkpoints)})")
            network, config = _rebuild(checkpoint, architecture, size, fake_class)
            configs.append(config)
            if config != configs[0]:
                raise InputError(f"{checkpoint.name} is not the same kind of checkpoint as the first.")
            gap = export_network(network, config, folder / f"{number}-{checkpoint.stem}.onnx")
            tell(f"ONNX and torch agree to {gap:.1e}.")
        shutil.copytree(folder, out, copy_function=shutil.copyfile, dirs_exist_ok=True)
    configs[0].write(out)


def _rebuild(
    path: Path, architecture: str | None, size: int | None, fake_class: int | None
) -> tuple[Any, Config]:
    weights = _read_weights(path)
    if "fc.weight" in weights and any(key.startswith("encoder.") for key in weights):
        network = _fill(architecture or WINNER_ARCHITECTURE, _as_timm(weights), fake_class, path)
        return network, configure(network, "dfdc-winner", size or WINNER_SIZE)
    if not architecture:
        raise InputError(
            f"{path.name} is not the DFDC winner's. Name its timm architecture with --architecture."
        )
    network = _fill(architecture, weights, fake_class, path)
    return network, configure(network, "face-max", size)


def _read_weights(path: Path) -> Weights:
    """Tensors and numbers only: a file that names any other code is refused, not run."""
    if not path.is_file():
        raise InputError(f"{path} is not a file.")
    try:
        with torch.serialization.safe_globals([*NUMBERS, *OLD_NUMBERS]):
            is_safetensors = path.suffix == ".safetensors"
            saved = (
                safetensors.torch.load_file(path)
                if is_safetensors
                else torch.load(path, "cpu", weights_only=True)
            )
        return {key.removeprefix("module."): value for key, value in saved.get("state_dict", saved).items()}
    except Exception as error:  # Unpickling bytes that are no checkpoint can raise anything.
        raise InputError(
            f"{path.name} is not a checkpoint of plain weights, and pickled code is never run. "
            "Save the model's state_dict(), or use safetensors."
        ) from error


def _as_timm(weights: Weights) -> Weights:
    """The winner's network is a timm EfficientNet whose own classifier is passed over for `fc`."""
    encoder = {
        key.removeprefix("encoder."): value for key, value in weights.items() if not key.startswith("fc.")
    }
    return encoder | {"classifier.weight": weights["fc.weight"], "classifier.bias": weights.get("fc.bias")}


def _fill(architecture: str, weights: Weights, fake_class: int | None, path: Path) -> Any:
    network = create_network(architecture)
    head = network.pretrained_cfg["classifier"]
    try:
        for key in (f"{head}.weight", f"{head}.bias"):
            weights[key] = _keep_one_logit(weights[key], fake_class)
        network.load_state_dict(weights)
    except (KeyError, TypeError, RuntimeError) as error:
        raise InputError(
            f"{path.name} does not hold the weights of {architecture}: {error!s:.300}"
        ) from error
    return network


def _keep_one_logit(rows: Any, fake_class: int | None) -> Any:
    if len(rows) == 1:
        return -rows if fake_class == 0 else rows
    if len(rows) > 2:
        raise InputError(f"The classifier has {len(rows)} classes. A detector has one, or real and fake.")
    if fake_class is None:
        raise InputError("The classifier has two classes. Say which is fake with --fake-class 0 or 1.")
    # The softmax of two logits is the sigmoid of their difference.
    return (rows[fake_class] - rows[1 - fake_class])[None]
