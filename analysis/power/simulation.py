"""A study's trials without a database: its own assignment, answered by simulated participants."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import numpy as np
import pandas as pd

from analysis.dataset.parsing import ARM_PREFIX, WITHIN_PREFIX
from analysis.dataset.scores import score_trials
from experiments.assignment.arms import draw_arms
from experiments.assignment.plans import draw_plan
from experiments.protocol.ask import Keyed
from experiments.protocol.design import Design
from experiments.protocol.route import Round, Route, Stop, lay_route
from experiments.protocol.steps import Questionnaire
from experiments.runs.trials import Showing, resolve_trial
from experiments.runs.turns import Turn
from experiments.simulation.bots import ATTENTION_CHANCE, Bot
from experiments.simulation.effects import Effect
from experiments.vocabulary import Cohort
from stimuli.scoring import is_correct


def simulate_trials(
    design: Design,
    treated_as: str,
    count: int,
    effects: Sequence[Effect],
    seed: int,
    with_last_verdicts: bool = False,
) -> pd.DataFrame:
    """Scored verdicts, as if everyone finished the study and took no further round."""
    rows: list[dict[str, Any]] = []
    for number in range(count):
        bot = Bot(Random(f"bot {seed} {number}"), effects)
        rows += _answer(design, treated_as, number, bot, with_last_verdicts)
    table = pd.DataFrame(rows)
    texts = ["participant", *table.select_dtypes(exclude="number")]
    return score_trials(table.astype(dict.fromkeys(texts, "category")))


def _answer(
    design: Design, treated_as: str, number: int, bot: Bot, with_last_verdicts: bool
) -> Iterator[dict[str, Any]]:
    arms = draw_arms(design, Cohort.SIMULATED, treated_as, number)
    bot.join(arms)
    route = lay_route(design, treated_as, arms)
    person = {"participant": number, **{ARM_PREFIX + factor: arm for factor, arm in arms.items()}}
    # Where it is left empty, the check trial decides.
    person["passed_check"] = np.nan if _passes_attention_items(route, bot) else 0
    plan = draw_plan(design, Cohort.SIMULATED, treated_as, number, arms)
    rounds = (each for each in route.rounds if not each.is_further)
    for round, position in ((each, position) for each in rounds for position in each.positions):
        trial = resolve_trial(design, round, plan[position - 1])
        if not trial.block.verdicts:
            continue
        clip = trial.clip
        row = person | {WITHIN_PREFIX + factor: level for factor, level in trial.levels.items()}
        row |= {"position": position, "block": round.block.name, "stimulus": clip.name}
        row |= {"transform": trial.transform, "role": trial.role, "group": clip.group or None}
        row |= {"original": clip.original, "verdict_kind": trial.block.verdicts[0].kind}
        row |= _record(trial, bot.give_first_verdict(trial), "")
        if with_last_verdicts and len(trial.block.verdicts) > 1:
            row |= _record(trial, _give_last_verdict(bot, round, trial), "updated_")
        yield row


def _record(trial: Showing, percent: int, prefix: str) -> dict[str, float]:
    if trial.fake_side:
        return {f"{prefix}correct": float(is_correct(percent, trial.truth))}
    return {"is_fake": float(trial.clip.is_fake), f"{prefix}fake_percent": percent}


def _give_last_verdict(bot: Bot, round: Round, trial: Showing) -> int:
    """Go through the screens that follow the first verdict."""
    screens = [(at, screen) for at, screen in enumerate(trial.block.screens) if screen.is_shown]
    first = next(at for at, screen in screens if screen.verdict)
    percents = []
    for at, screen in screens:
        if at > first and (screen.verdict or screen.advises):
            responses = bot.respond(Turn(Stop(round.block, 1, round, 1, at), trial, {}, ""))
            if responses and screen.verdict:
                percents.append(screen.verdict.read_fake_percent(responses[screen.verdict.name]))
    return percents[-1]


def _passes_attention_items(route: Route, bot: Bot) -> bool:
    asks = (ask for stop in route.stops if isinstance(stop.step, Questionnaire) for ask in stop.step.ask)
    return all(
        bot.random.random() < ATTENTION_CHANCE for ask in asks if isinstance(ask, Keyed) and ask.is_check
    )
