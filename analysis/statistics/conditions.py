"""Comparisons between conditions: each level against its control, changes between blocks, interactions.

Each is a weighted sum of cells, so it is made the same way for a mean as for sensitivity or bias.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.regression.coding import show_level
from analysis.regression.estimator import Fit, regress
from analysis.regression.inference import judge_estimates
from analysis.regression.least_squares import NotEstimable
from analysis.wording import FACTOR_PREFIX, say_level

# A value of each column that the rows are divided by.
Cell = tuple[Any, ...]
Weights = Mapping[Cell, float]
Estimate = dict[str, float]

UNKNOWN = dict.fromkeys(["estimate", "se", "df", "p", "low", "high"], np.nan)
# No standard error is given that rests on fewer people than this.
FEWEST_PEOPLE = 3
NEGLIGIBLE_VARIANCE = 1e-20


@dataclass(frozen=True)
class Treatment:
    """A column that was randomised: an arm, a level within a person, or the transform."""

    column: str
    # The reference first.
    levels: Sequence[Any]

    @property
    def term(self) -> str:
        """As a formula spells it."""
        return f"C(`{self.column}`, ref={show_level(self.levels[0])!r})"

    @property
    def factor(self) -> str:
        return FACTOR_PREFIX.sub("", self.column)

    @property
    def controls(self) -> dict[Any, Any]:
        """What each level is compared with. A control that has an arm of its own is compared with nothing."""
        own = {
            level: control
            for level in self.levels
            for control in (f"control_{level}", f"{level}_control")
            if control in self.levels
        }
        others = (level for level in self.levels[1:] if level not in own.values())
        return {level: own.get(level, self.levels[0]) for level in others}

    def say(self, level: Any) -> str:
        return say_level(self.column, level)


# Stands in where nothing was randomised. The report gives every row this column.
EVERYONE = Treatment("everyone", ["everyone"])


@dataclass(frozen=True)
class Cells:
    # Each cell's `number`, from 0, and its count of `participants` and `trials`.
    sizes: Mapping[Cell, Mapping[str, int]]
    # Estimates the sum of the cells' figures with these weights, in the order of their numbers.
    combine: Callable[[np.ndarray], Estimate]

    def estimate(self, weights: Weights) -> Estimate:
        if not weights.keys() <= self.sizes.keys():
            return UNKNOWN
        vector = np.zeros(len(self.sizes))
        vector[[self.sizes[cell]["number"] for cell in weights]] = list(weights.values())
        found = self.combine(vector)
        # A small cell's variance is known no better than its own people tell it.
        people = min(self.sizes[cell]["participants"] for cell in weights)
        if people < FEWEST_PEOPLE or np.isnan(found["se"]):
            return UNKNOWN | {"estimate": found["estimate"]}
        freedom = min(found["df"], people - 1)
        judged = judge_estimates(np.array(found["estimate"]), np.array(found["se"]), freedom)
        return {name: float(value) for name, value in judged.items()} | {"df": freedom}


def number_cells(rows: pd.DataFrame, by: Sequence[str]) -> tuple[pd.DataFrame, dict[Cell, dict[str, int]]]:
    """The rows with their `cell`, and the cells' sizes. No value of `by` may be empty."""
    groups = rows.groupby(list(by))
    counts = groups["participant"].agg(participants="nunique", trials="size")
    cells = counts.index.to_frame().itertuples(index=False, name=None)
    sizes = counts.assign(number=range(len(counts))).to_dict("records")
    return rows.assign(cell=groups.ngroup()), dict(zip(cells, sizes, strict=True))


def estimate_means(rows: pd.DataFrame, outcome: str, by: Sequence[str] = (EVERYONE.column,)) -> Cells:
    """Each error is the larger of two: clustered on participant, and on participant and stimulus.

    The second alone is unsteady, and can be negative, where stimuli are few.
    """
    units = [name for name in ("participant", "stimulus") if name in rows]
    rows = rows[[*units, *by]].assign(outcome=rows[outcome].astype(float)).dropna()
    rows, sizes = number_cells(rows, by)
    fits: list[Fit] = []
    for count in range(1, len(units) + 1):
        with suppress(NotEstimable):
            fits.append(regress(rows, "outcome ~ 0 + C(cell)", units[:count]))
    return Cells(sizes, partial(_combine_means, rows.groupby("cell")["outcome"].mean().to_numpy(), fits))


def estimate_mean(rows: pd.DataFrame, outcome: str) -> Estimate:
    return estimate_means(rows, outcome).estimate({(EVERYONE.levels[0],): 1})


def _combine_means(means: np.ndarray, fits: Sequence[Fit], weights: np.ndarray) -> Estimate:
    errors = [(weights @ fit.uncertainty.covariance @ weights, fit.degrees_of_freedom) for fit in fits]
    variance, freedom = max(errors, default=(0, 0))
    error = np.sqrt(variance) if variance > NEGLIGIBLE_VARIANCE else np.nan
    return {"estimate": weights @ means, "se": error, "df": freedom}


def name_interval(found: Estimate, name: str) -> Estimate:
    return {name: found["estimate"], f"{name}_low": found["low"], f"{name}_high": found["high"]}


def _name_difference(found: Estimate) -> Estimate:
    return {"difference": found["estimate"], **{key: found[key] for key in ("low", "high", "p", "se", "df")}}


def compare_levels(cells: Cells, treatment: Treatment, *outer: Any) -> pd.DataFrame:
    """Each level's figure, and its difference from its control. `outer` are the cells' other values."""
    rows = []
    for level in treatment.levels:
        if not (size := cells.sizes.get(cell := (level, *outer))):
            continue
        control = treatment.controls.get(level)
        against = (control, *outer)
        rows.append(
            {
                "condition": treatment.say(level),
                "participants": size["participants"],
                "trials": size["trials"],
                **name_interval(cells.estimate({cell: 1}), "mean"),
                "against": treatment.say(control) if against in cells.sizes else None,
                **_name_difference(cells.estimate({cell: 1, against: -1})),
            }
        )
    if not rows:
        raise NotEstimable("No condition has the answers that it needs.")
    return pd.DataFrame(rows)


def compare_changes(cells: Cells, treatment: Treatment, before: str, after: str) -> pd.DataFrame:
    """Each level's change from one block to another, and how far it differs from its control's change."""
    rows = []
    for level in treatment.levels:
        change = {(level, after): 1, (level, before): -1}
        if not change.keys() <= cells.sizes.keys():
            continue
        control = treatment.controls.get(level)
        baseline = {(control, after): -1, (control, before): 1}
        rows.append(
            {
                "condition": treatment.say(level),
                "participants": cells.sizes[level, after]["participants"],
                "before": cells.estimate({(level, before): 1})["estimate"],
                "after": cells.estimate({(level, after): 1})["estimate"],
                **name_interval(cells.estimate(change), "change"),
                "against": treatment.say(control) if baseline.keys() <= cells.sizes.keys() else None,
                **_name_difference(cells.estimate(change | baseline)),
            }
        )
    if not rows:
        raise NotEstimable("No condition has answers in both blocks.")
    return pd.DataFrame(rows)


def compare_effects(cells: Cells, first: Treatment, second: Treatment) -> pd.DataFrame:
    """Each effect of the first treatment, under a level of the second and under that level's control."""
    rows = []
    for level, control in first.controls.items():
        for other, other_control in second.controls.items():
            under = {(level, other): 1, (control, other): -1}
            without = {(level, other_control): 1, (control, other_control): -1}
            interaction = under | {cell: -weight for cell, weight in without.items()}
            if interaction.keys() <= cells.sizes.keys():
                rows.append(
                    {
                        "effect_of": first.say(level),
                        "under": second.say(other),
                        "effect_there": cells.estimate(under)["estimate"],
                        "against": second.say(other_control),
                        "effect_in_control": cells.estimate(without)["estimate"],
                        **_name_difference(cells.estimate(interaction)),
                    }
                )
    if not rows:
        raise NotEstimable("Some combinations of conditions have no answers.")
    return pd.DataFrame(rows)


def as_shares(rows: pd.DataFrame, name: str = "share_correct") -> pd.DataFrame:
    """For an outcome of 0 or 1: means as shares, and differences between them in percentage points."""
    shares = {"mean": name, "mean_low": "share_low", "mean_high": "share_high"}
    shares |= {"before": "share_before", "after": "share_after"}
    points = rows.filter(regex="^(difference|low|high|se|change.*|effect_there|effect_in_control)$")
    return rows.assign(**rows.filter(list(shares)).clip(0, 1), **100 * points).rename(columns=shares)
