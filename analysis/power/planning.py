"""A power analysis from start to finish."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from analysis.power.contrast import CHANCE_ACCURACY, Wishes, find_contrast, list_contrasts
from analysis.power.curve import Curve, Pool, simulate_pool, trace_curve
from analysis.power.pilot import Spread, measure_pilot
from analysis.regression.least_squares import NotEstimable
from experiments.protocol.design import Design
from experiments.simulation.bots import PAIR_ACCURACY, SINGLE_ACCURACY
from experiments.simulation.effects import parse_effect

MULTIPLES = np.arange(1, 41) / 20
SIMULATED_MULTIPLES = np.array([0.25, 0.5, 1, 1.5])
STUDIES = 200
# Larger studies would take minutes to simulate, and at such sizes the curve needs no check.
MOST_SIMULATED = 5000


@dataclass(frozen=True)
class Plan:
    effect: str
    # How many must finish.
    needed: int
    curve: Curve
    spread: Spread | None

    @property
    def summary(self) -> str:
        curve, contrast, needed = self.curve, self.curve.contrast, self.needed
        sentences = [
            f"{needed:,} participants give {curve.predict(needed):.0%} power to detect {self.effect} in "
            f"{contrast.outcome}, comparing {contrast.describe()} at p < 0.05.",
            f"About {needed * curve.share_compared:,.0f} of them count in that comparison.",
            "Add to the number for people who leave early.",
        ]
        if self.spread:
            sentences += self.spread.describe(contrast)
        else:
            sentences.append("People are taken to vary as much as in Groh et al. (2022).")
        return " ".join(sentences)

    def tabulate(self, seed: int) -> pd.DataFrame:
        """The curve, and at a few sizes the share of simulated studies that detected the effect."""
        sizes, checked = (
            np.ceil(self.needed * each).astype(int) for each in (MULTIPLES, SIMULATED_MULTIPLES)
        )
        rng = np.random.default_rng(seed)
        detected = {
            size: self.curve.simulate(size, STUDIES, rng) for size in checked if size <= MOST_SIMULATED
        }
        rows = pd.DataFrame({"participants": sizes, "power": self.curve.predict(sizes)}).drop_duplicates()
        return rows.assign(share_detected=rows["participants"].map(detected).astype(float))


def plan_study(
    design: Design,
    effect_text: str,
    power: float = 0.8,
    seed: int = 0,
    wishes: Wishes | None = None,
    pilot: pd.DataFrame | None = None,
) -> Plan:
    """How many must finish, for an effect such as `feedback:posttest=0.1`. `pilot` is a primary sample."""
    effect = parse_effect(effect_text, design)
    contrast = find_contrast(design, effect, wishes)
    spread = None if pilot is None else measure_pilot(pilot, contrast)
    planted = effect
    if contrast.is_against_chance:
        # Answers vary most near chance, so simulated people are brought down to where the effect puts them.
        usual = PAIR_ACCURACY if all(block.is_pair for block in design.met_blocks) else SINGLE_ACCURACY
        planted = effect._replace(size=CHANCE_ACCURACY + effect.size - usual)
    pool = simulate_pool(design, contrast.treated_as, [planted], contrast.outcome.startswith("final"), seed)
    curve = trace_curve(pool, contrast, effect.size, spread, seed)
    return Plan(str(effect), curve.find_needed(power), curve, spread)


def list_detectable_effects(design: Design, participants: int, power: float = 0.8) -> pd.DataFrame:
    """For each comparison that the design randomises, the smallest effect that so many who finish detect.

    The `effect` is in the `outcome`'s units, and NaN if they are too few for any.
    """
    contrasts, rows = list(list_contrasts(design)), []
    needs_last_verdicts = any(contrast.outcome.startswith("final") for contrast in contrasts)

    @cache
    def find_pool(treated_as: str) -> Pool:
        return simulate_pool(design, treated_as, [], needs_last_verdicts, seed=0)

    for contrast in contrasts:
        with suppress(NotEstimable):
            curve = trace_curve(find_pool(contrast.treated_as), contrast, 0, None, seed=0)
            effect = curve.find_detectable(participants, power)
            rows.append((contrast.describe(), contrast.outcome, effect, contrast.formula, contrast.where))
    return pd.DataFrame(rows, columns=["comparison", "outcome", "effect", "formula", "where"])
