"""How a simulated participant behaves.

Expected accuracy is a sum of parts, so a planted effect is exactly what a linear regression should find.
The sizes of the parts give about the means and standard errors of the paper's Table 1.

People differ more than such a sum allows without passing 0 or 1. So each makes two attempts, and keeps the
better with a chance of their own. Those chances average one half, which leaves every mean as it was.
"""

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import Any

from experiments.design.frozen import Arms, Clip
from experiments.simulation.effects import Effect

SINGLE_ACCURACY, PAIR_ACCURACY, CHECK_ACCURACY = 0.66, 0.74, 0.76
SKILL_SPREAD, BIAS_SPREAD, STIMULUS_SPREAD = 0.07, 0.06, 0.17
CHANCE_SKILL, CHANCE_LEAN_TO_FAKE = 0.16, 0.32
# Small, since people often answer near either end of the slider.
CONCENTRATION = 1.1
UPDATE_CHANCE, FALSE_CONSENSUS = 0.3, 0.4


@lru_cache(maxsize=4096)
def draw_ease(stimulus: str) -> float:
    return Random(f"ease {stimulus}").uniform(-STIMULUS_SPREAD, STIMULUS_SPREAD)


class Bot:
    def __init__(self, random: Random, effects: Sequence[Effect]) -> None:
        self.random, self.effects = random, effects
        self.skill = random.uniform(-SKILL_SPREAD, SKILL_SPREAD)
        self.bias_to_fake = random.uniform(-BIAS_SPREAD, BIAS_SPREAD)
        self.chance_of_better = 0.5 + random.choice([-CHANCE_SKILL, CHANCE_SKILL])
        self.lean = random.choice([-CHANCE_LEAN_TO_FAKE, CHANCE_LEAN_TO_FAKE])
        self.arms: set[str] = set()

    def join(self, arms: Arms) -> None:
        self.arms = {name for factor, arm in arms.items() for name in (arm, f"{factor}.{arm}")}

    def judge(self, clip: Clip, transform: str) -> int:
        """A first answer on the slider."""
        label, bias = ("fake", self.bias_to_fake) if clip.is_fake else ("real", -self.bias_to_fake)
        mean = (
            CHECK_ACCURACY
            if clip.role == "check"
            else self._expect(SINGLE_ACCURACY + bias, clip, transform, label)
        )
        attempts = [
            self.random.betavariate(mean * CONCENTRATION, (1 - mean) * CONCENTRATION) for _ in range(2)
        ]
        accuracy = self._keep_one(attempts, self.lean if clip.is_fake else -self.lean)
        return round(100 * (accuracy if clip.is_fake else 1 - accuracy))

    def spots_fake(self, clip: Clip, transform: str) -> bool:
        chance = self._expect(PAIR_ACCURACY, clip, transform, "")
        return bool(self._keep_one([self.random.random() < chance for _ in range(2)], 0))

    def guess_crowd(self, fake_percent: int, shares: Sequence[int]) -> int:
        """People expect others to lean their own way, but less."""
        expected = self.random.gauss(50 + (fake_percent - 50) * FALSE_CONSENSUS, 15)
        return min(shares, key=lambda share: abs(share - expected))

    def update(self, fake_percent: int, model_fake_percent: int) -> int:
        trust = self.random.uniform(0.3, 1) if self.random.random() < UPDATE_CHANCE else 0
        return round(fake_percent + trust * (model_fake_percent - fake_percent))

    def rate(self, step_name: str, values: Sequence[Any]) -> Any:
        """People in the arm `anger` answer a step called `anger_...` toward its last options."""
        is_moved = any(step_name.startswith(f"{arm}_") for arm in self.arms)
        share = self.random.betavariate(3, 2) if is_moved else self.random.betavariate(1, 3)
        return values[min(int(share * len(values)), len(values) - 1)]

    def take_time_ms(self, kind: str) -> int:
        return round(self.random.lognormvariate(0, 0.5) * (3000 if kind == "update" else 20_000))

    def _keep_one(self, attempts: Sequence[float], lean: float) -> float:
        return max(attempts) if self.random.random() < self.chance_of_better + lean else min(attempts)

    def _expect(self, base: float, clip: Clip, transform: str, label: str) -> float:
        planted = sum(
            effect.size
            for effect in self.effects
            if (effect.cause == transform or effect.cause in self.arms) and effect.label in ("", label)
        )
        return min(max(base + self.skill + draw_ease(clip.name) + planted, 0.01), 0.99)
