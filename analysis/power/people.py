"""Simulated participants who differ from each other as much as the paper's did.

That spread decides the power of a comparison between arms. Widening each person's expected accuracy would
push it past 0 or 1 and bend the planted effects. So they make two attempts, and keep the better one with a
chance of their own. Those chances average one half, which leaves every mean as it was.
"""

from collections.abc import Sequence
from random import Random

from experiments.design.frozen import Clip
from experiments.simulation.bots import Bot
from experiments.simulation.effects import Effect

# Chosen so that the paper's design gives about the standard errors of its Table 1.
SKILL, LEAN_TO_FAKE = 0.16, 0.32


class VariedBot(Bot):
    def __init__(self, random: Random, effects: Sequence[Effect]) -> None:
        super().__init__(random, effects)
        self.chance_of_better = 0.5 + random.choice([-SKILL, SKILL])
        self.lean = random.choice([-LEAN_TO_FAKE, LEAN_TO_FAKE])

    def judge(self, clip: Clip, transform: str) -> int:
        attempts = super().judge(clip, transform), super().judge(clip, transform)
        chance_of_higher = (self.chance_of_better if clip.is_fake else 1 - self.chance_of_better) + self.lean
        return max(attempts) if self.random.random() < chance_of_higher else min(attempts)

    def spots_fake(self, clip: Clip, transform: str) -> bool:
        attempts = super().spots_fake(clip, transform), super().spots_fake(clip, transform)
        return max(attempts) if self.random.random() < self.chance_of_better else min(attempts)
