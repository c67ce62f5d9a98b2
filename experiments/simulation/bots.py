"""How a simulated participant behaves.

Expected accuracy is a sum of parts, so a planted effect is exactly what a linear regression should find.
The sizes of the parts give about the means and standard errors of the paper's Table 1.

People differ more than such a sum allows without passing 0 or 1. So each makes two attempts, and keeps the
better with a chance of their own. Those chances average one half, which leaves every mean as it was.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from random import Random
from typing import Any

from experiments.protocol.ask import Ask, Keyed, Mind, Unreadable
from experiments.protocol.steps import Arms
from experiments.runs.trials import Showing
from experiments.runs.turns import Responses, Turn
from experiments.simulation.effects import Effect, list_trial_causes

SINGLE_ACCURACY, PAIR_ACCURACY, CHECK_ACCURACY = 0.66, 0.74, 0.76
SKILL_SPREAD, BIAS_SPREAD, STIMULUS_SPREAD = 0.07, 0.06, 0.17
CHANCE_SKILL, CHANCE_LEAN_TO_FAKE = 0.16, 0.32
# Small, since people often answer near either end of the slider.
CONCENTRATION = 1.1
UPDATE_CHANCE = 0.3
# What a plain verdict is taken to mean, in percent.
VERDICT_WEIGHT = {True: 85, False: 15}
QUIZ_CHANCE, ATTENTION_CHANCE, OPTIONAL_CHANCE, PREFER_NOT_CHANCE = 0.65, 0.95, 0.6, 0.03
TRIES = 50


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
        self.traits: dict[str, float] = {}
        # The trial in view, the belief that it is fake, and the belief above which a plain verdict is "fake".
        self.trial: Showing | None = None
        self.fake_percent, self.threshold = 50, 50.0

    def join(self, arms: Arms) -> None:
        self.arms = {name for factor, arm in arms.items() for name in (arm, f"{factor}.{arm}")}

    def respond(self, turn: Turn) -> Responses | None:
        """Its answer to a screen, read as a person's is."""
        if turn.trial and turn.screen:
            if turn.trial is not self.trial:
                self.look(turn.trial)
            if turn.screen.advises:
                self._heed(turn.trial.advise(turn.screen))
        return turn.read({"responses": {ask.name: self._answer(ask, bool(turn.trial)) for ask in turn.asks}})

    def give_first_verdict(self, trial: Showing) -> int:
        """As a percent, without walking through the trial's screens."""
        self.look(trial)
        if trial.block.advice_screen and trial.block.advice_timing == "before":
            self._heed(trial.advise(trial.block.advice_screen))
        verdict = trial.block.verdicts[0]
        return verdict.read_fake_percent(verdict.imitate(self._make_mind(0.5)))

    def _make_mind(self, leaning: float) -> Mind:
        return Mind(self.random, leaning, self.fake_percent, self.fake_percent > self.threshold)

    def look(self, trial: Showing) -> None:
        """Form a first belief. With a threshold drawn at random, plain verdicts are as accurate as it is."""
        self.trial, self.threshold = trial, self.random.uniform(0, 100)
        accuracy = self._compare(trial) if trial.fake_side else self._judge(trial)
        self.fake_percent = round(100 * (accuracy if trial.truth else 1 - accuracy))

    def _judge(self, trial: Showing) -> float:
        bias, lean = (self.bias_to_fake, self.lean) if trial.truth else (-self.bias_to_fake, -self.lean)
        mean = CHECK_ACCURACY if trial.role == "check" else self._expect(SINGLE_ACCURACY + bias, trial)
        attempts = [
            self.random.betavariate(mean * CONCENTRATION, (1 - mean) * CONCENTRATION) for _ in range(2)
        ]
        return self._keep_one(attempts, lean)

    def _compare(self, trial: Showing) -> float:
        chance = self._expect(PAIR_ACCURACY, trial)
        return self._keep_one([self.random.random() < chance for _ in range(2)], 0)

    def _heed(self, advice: dict[str, Any]) -> None:
        says_fake = advice.get("says_fake", advice.get("side") == "right")
        advised = advice.get("fake_percent", VERDICT_WEIGHT[says_fake])
        trust = self.random.uniform(0.3, 1) if self.random.random() < UPDATE_CHANCE else 0
        self.fake_percent = round(self.fake_percent + trust * (advised - self.fake_percent))

    def _answer(self, ask: Ask, is_in_trial: bool) -> Any:
        if isinstance(ask, Keyed) and (ask.correct or ask.may_end_run):
            return self._answer_keyed(ask)
        if not ask.required and self.random.random() > OPTIONAL_CHANCE:
            return None
        if ask.prefer_not and self.random.random() < PREFER_NOT_CHANCE:
            return None
        leaning = self._find_trait(ask.name)
        if is_in_trial:
            leaning = min(max(self.random.gauss(leaning, 0.2), 0), 1)
        return ask.imitate(self._make_mind(leaning))

    def _find_trait(self, name: str) -> float:
        """People in the arm `anger` answer an ask called `anger_...` toward its last options."""
        if name not in self.traits:
            is_moved = any(name.startswith(f"{arm}_") for arm in self.arms)
            self.traits[name] = self.random.betavariate(4, 2) if is_moved else self.random.betavariate(2, 3)
        return self.traits[name]

    def _answer_keyed(self, ask: Keyed) -> Any:
        """It is never screened out, if it can help it, and is right about as often as people are."""
        wants_right = self.random.random() < (ATTENTION_CHANCE if ask.is_check else QUIZ_CHANCE)
        fallback = None
        for value in self._try_answers(ask):
            if not ask.find_ending(value):
                if not ask.correct or ask.is_right(value) == wants_right:
                    return value
                fallback = value
        return value if fallback is None else fallback

    def _try_answers(self, ask: Keyed) -> Iterator[Any]:
        if ask.correct:
            key = ask.read_test(ask.correct).values
            # Each value alone, and then all of them, for an ask that takes several.
            for written in (*key, list(key)):
                with suppress(Unreadable):
                    yield ask.read(written)
        leanings = [self._find_trait(ask.name), *(self.random.random() for _ in range(TRIES)), 0, 1]
        yield from (ask.imitate(Mind(self.random, leaning)) for leaning in leanings)

    def take_time_ms(self, turn: Turn) -> int:
        return round(self.random.lognormvariate(0, 0.5) * (3000 if turn.is_later_verdict else 20_000))

    def _keep_one(self, attempts: Sequence[float], lean: float) -> float:
        return max(attempts) if self.random.random() < self.chance_of_better + lean else min(attempts)

    def _expect(self, base: float, trial: Showing) -> float:
        causes = self.arms | list_trial_causes(trial)
        planted = sum(
            effect.size for effect in self.effects if effect.cause in causes and effect.falls_on(trial)
        )
        return min(max(base + self.skill + draw_ease(trial.clip.name) + planted, 0.01), 0.99)
