"""A study's trials without a database: its own assignment, answered by simulated participants."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import pandas as pd

from analysis.dataset.parsing import ARM_PREFIX
from analysis.dataset.scores import score_trials
from experiments.assignment.arms import draw_arms
from experiments.assignment.plans import draw_plan
from experiments.design.frozen import Design
from experiments.simulation.bots import Bot
from experiments.simulation.effects import Effect
from experiments.vocabulary import Cohort


def simulate_trials(
    design: Design, treated_as: str, count: int, effects: Sequence[Effect], seed: int
) -> pd.DataFrame:
    """Scored first answers to the first round of trials, as if everyone finished it."""
    bots = (Bot(Random(f"bot {seed} {number}"), effects) for number in range(count))
    rows = [row for number, bot in enumerate(bots) for row in _answer(design, treated_as, number, bot)]
    return score_trials(pd.DataFrame(rows).astype({"participant": "category", "stimulus": "category"}))


def _answer(design: Design, treated_as: str, number: int, bot: Bot) -> Iterator[dict[str, Any]]:
    arms = draw_arms(design, Cohort.SIMULATED, treated_as, number)
    bot.join(arms)
    person = {"participant": number, **{ARM_PREFIX + factor: arm for factor, arm in arms.items()}}
    plan = draw_plan(design, Cohort.SIMULATED, treated_as, number, arms)
    for position, trial in enumerate(plan[: bool(design.check) + design.trial_step["count"]], 1):
        clip = design.clips[trial.stimulus]
        shown = {"position": position, "stimulus": clip.name, "transform": trial.transform}
        shown |= {"role": clip.role, "group": clip.group or None}
        if design.trial_step["kind"] == "pair":
            yield person | shown | {"correct": float(bot.spots_fake(clip, trial.transform))}
        else:
            yield (
                person
                | shown
                | {"is_fake": float(clip.is_fake), "fake_percent": bot.judge(clip, trial.transform)}
            )
