"""One ONNX network of a detector."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from detectfakes.errors import InputError
from stimuli.detectors.config import Config

GPU_PROVIDERS = ["CUDAExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider"]
# A CPU gains nothing from a batch, whose activations only fall out of its cache.
GPU_BATCH, CPU_BATCH = 16, 1
USUAL_RUN_LENGTH = 10


class Network:
    def __init__(self, path: Path, config: Config) -> None:
        self._name, self._config = path.name, config
        self._session = _open(path)
        self._input = self._session.get_inputs()[0]
        shape = [side if isinstance(side, int) else None for side in self._input.shape]
        self._takes_runs = len(shape) == 5
        self.run_length = (shape[2] or USUAL_RUN_LENGTH) if self._takes_runs else 1
        self._fixed_batch = shape[0] if shape else None
        # A network that does not fit its settings is refused now, not on every clip.
        self.predict([np.full((self.run_length, config.size, config.size, 3), 128, np.uint8)])

    def predict(self, runs: Iterable[np.ndarray]) -> np.ndarray:
        """The probability of fake for each run of `run_length` RGB crops."""
        is_on_gpu = self._session.get_providers()[0] in GPU_PROVIDERS
        waiting, logits = iter(runs), []
        while batch := list(islice(waiting, self._fixed_batch or (GPU_BATCH if is_on_gpu else CPU_BATCH))):
            filled = np.stack(batch + batch[:1] * ((self._fixed_batch or 0) - len(batch)))
            pictures = self._config.normalise(filled if self._takes_runs else filled[:, 0])
            logits += self.run(pictures)[: len(batch)].tolist()
        return np.exp(-np.logaddexp(0, np.negative(logits)))

    def run(self, pictures: np.ndarray) -> np.ndarray:
        """One logit for each normalised picture."""
        try:
            logits = np.asarray(self._session.run(None, {self._input.name: pictures})[0], float)
        except Exception as error:  # onnxruntime's errors share no narrower base.
            shape = "×".join(map(str, pictures.shape[1:]))
            raise InputError(
                f"{self._name} could not be run on floats of shape N×{shape}: {error}"
            ) from error
        if logits.size != len(pictures):
            count = logits.size // len(pictures)
            raise InputError(
                f"{self._name} gives {count} numbers for a face. It should give one logit for fake."
            )
        if not np.isfinite(logits).all():
            raise InputError(f"{self._name} gave a logit that is not a finite number.")
        return logits.ravel()


def _open(path: Path) -> Any:
    try:
        import onnxruntime
    except ModuleNotFoundError as error:
        raise InputError(
            "Scoring needs onnxruntime, which is not installed. On an Intel Mac it has no wheel past "
            "Python 3.13: install Detect Fakes under that, or import predictions that were made elsewhere."
        ) from error
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    # Clips are scored side by side, so a thread that waits must not hold a core.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    gpus = [provider for provider in GPU_PROVIDERS if provider in onnxruntime.get_available_providers()]
    try:
        session = onnxruntime.InferenceSession(path, options, [*gpus, "CPUExecutionProvider"])
    except Exception as error:
        raise InputError(f"{path.name} is not an ONNX network that can be loaded: {error}") from error
    if len(session.get_inputs()) != 1:
        raise InputError(f"{path.name} should have one input, for the faces.")
    return session
