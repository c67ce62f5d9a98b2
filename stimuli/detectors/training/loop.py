"""The training loop. Each step depends only on the seed and its number, so a run resumes exactly."""

import math
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from tqdm import tqdm

from detectfakes.errors import InputError
from stimuli.detectors.augmentation import augment_run
from stimuli.detectors.config import Config

LABEL_SMOOTHING = 0.05
SAVE_EVERY_S = 300


class Example(NamedTuple):
    path: Path
    is_fake: bool


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    learning_rate: float
    seed: int

    def __post_init__(self) -> None:
        if self.epochs < 1 or self.batch_size < 2 or not 0 < self.learning_rate < 1 or self.seed < 0:
            raise InputError(
                "Training needs an epoch or more, batches of 2 or more, a learning rate between 0 and 1, "
                "and a seed that is not negative."
            )


class Batches:
    """The pictures, targets and weights of each step."""

    def __init__(self, examples: list[Example], config: Config, schedule: Schedule) -> None:
        self._examples, self._config, self._schedule = examples, config, schedule
        self._fake_share = np.mean([example.is_fake for example in examples])
        self.per_epoch = math.ceil(len(examples) / schedule.batch_size)

    def __len__(self) -> int:
        return self._schedule.epochs * self.per_epoch

    def __getitem__(self, step: int) -> list[np.ndarray]:
        epoch, position = divmod(step, self.per_epoch)
        order = np.random.default_rng([self._schedule.seed, epoch]).permutation(len(self._examples))
        chosen = [self._examples[index] for index in order[position :: self.per_epoch]]
        random = np.random.default_rng([self._schedule.seed, epoch, position + 1])
        runs = np.stack([augment_run(_read_run(each.path), random) for each in chosen])
        is_fake = np.array([example.is_fake for example in chosen])
        targets = np.where(is_fake, 1 - LABEL_SMOOTHING, LABEL_SMOOTHING)
        # 16 and 4 frames balance the labels only in a set with four fakes to each real clip.
        weights = 0.5 / np.where(is_fake, self._fake_share, 1 - self._fake_share)
        return [
            self._config.normalise(runs if runs.shape[1] > 1 else runs[:, 0]),
            targets.astype(np.float32),
            weights.astype(np.float32),
        ]


def _read_run(path: Path) -> np.ndarray:
    column = np.asarray(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB))
    return column.reshape(-1, column.shape[1], *column.shape[1:])


def fit(network: Any, batches: Batches, schedule: Schedule, checkpoint: Path) -> None:
    has_gpu = torch.cuda.is_available()
    device = "cuda" if has_gpu else "cpu"
    network.to(device, memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(network.parameters())
    steps = range(_restore(checkpoint, network, optimiser), len(batches))
    loaders = min(os.cpu_count() or 1, 8) if has_gpu else 0
    loader = torch.utils.data.DataLoader(batches, batch_size=None, sampler=steps, num_workers=loaders)
    saved_at = time.monotonic()
    with tqdm(loader, "Training", len(batches), initial=steps.start, unit="step") as progress:
        for step, batch in enumerate(progress, steps.start):
            optimiser.param_groups[0]["lr"] = schedule.learning_rate * _pace((step + 0.5) / len(batches))
            loss = _learn(network, optimiser, *(part.to(device) for part in batch))
            progress.set_postfix(epoch=step // batches.per_epoch + 1, loss=f"{loss:.3f}", refresh=False)
            if (step + 1) % batches.per_epoch == 0 or time.monotonic() - saved_at > SAVE_EVERY_S:
                _save(checkpoint, network, optimiser, step + 1)
                saved_at = time.monotonic()


def _learn(network: Any, optimiser: Any, pictures: Any, targets: Any, weights: Any) -> float:
    layout = torch.channels_last if pictures.ndim == 4 else torch.channels_last_3d
    logits = network(pictures.contiguous(memory_format=layout))[:, 0]
    loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, targets, weights)
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    return loss.item()


def _pace(share_done: float) -> float:
    """Warm up over the first tenth, and slow to a stop along a cosine."""
    return min(10 * share_done, 1) * (1 + math.cos(math.pi * share_done)) / 2


def _save(checkpoint: Path, network: Any, optimiser: Any, steps_done: int) -> None:
    partial = checkpoint.with_suffix(".partial")
    torch.save([network.state_dict(), optimiser.state_dict(), steps_done], partial)
    partial.replace(checkpoint)


def _restore(checkpoint: Path, network: Any, optimiser: Any) -> int:
    if not checkpoint.exists():
        return 0
    weights, moments, steps_done = torch.load(checkpoint, "cpu", weights_only=True)
    network.load_state_dict(weights)
    optimiser.load_state_dict(moments)
    return steps_done
