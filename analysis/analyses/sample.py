"""Who was left out and why, and whether the arms filled and emptied alike."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency, chisquare

from analysis.blocks import Blocks, Finding, Table, attempt, stack
from analysis.dataset.parsing import ARM_PREFIX
from analysis.evidence import Evidence, order_cohorts
from analysis.regression.least_squares import NotEstimable
from analysis.statistics.effects import find_factors
from analysis.wording import say_size


def analyse(evidence: Evidence) -> Blocks:
    for cohort, rows in evidence.cohorts.items():
        yield Finding(f"The sample is {say_size(rows)}.", cohort, is_headline=True)
    if len(left_out := evidence.sample.count_left_out()):
        caption = (
            "A trial is counted under the first reason that applies to it, beside the people it came from."
        )
        yield Table("exclusions", "Trials left out", left_out, caption)
    else:
        yield Finding("No trial was left out.")
    yield from map(Finding, evidence.sample.list_doubts())
    yield from attempt("Drop-out and balance by arm", _follow_arms(evidence))


def _follow_arms(evidence: Evidence) -> Blocks:
    people = _list_people(evidence)
    cohorts = order_cohorts(dict(list(people.groupby("cohort"))))
    flow = stack("cohort", cohorts, _count_by_arm)
    yield Table("participants", "Participants by arm", flow, "Analysed people have a trial in the sample.")
    if "last_step" in people and "status" in people and len(left := people[people["status"] != "finished"]):
        steps = (
            left[["cohort", "status", "last_step"]]
            .astype("str")
            .value_counts()
            .reset_index(name="participants")
        )
        steps = steps.sort_values("cohort", kind="stable")
        yield Table("last_steps", "Where the unfinished stopped", steps)
    yield Table(
        "balance",
        "Balance of arms",
        stack("cohort", cohorts, partial(_test_balance, weights=evidence.dataset.study.get("factors", {}))),
        "Chi-squared tests: of the numbers assigned, against the design’s weights (equal, if it is unknown); "
        "and of whether the share who were analysed differs by arm. If it does, arm effects may be biased.",
    )


def _list_people(evidence: Evidence) -> pd.DataFrame:
    people, trials = evidence.dataset.participants, evidence.dataset.trials
    if people.empty:
        raise NotEstimable("There is no participants.csv, so people who left before answering are unknown.")
    analysed = evidence.sample.select()
    cohort = people.get("cohort", pd.Series(index=people.index)).astype("str").fillna("all")
    people = people.assign(
        cohort=cohort,
        answered=people["participant"].isin(trials["participant"][trials["accuracy"].notna()].unique()),
        failed_check=people["participant"].isin(trials["participant"][trials["passed_check"] == 0].unique()),
        analysed=people["participant"].isin(analysed["participant"].unique()),
    )
    return people[~cohort.isin({"preview", "simulated"} - set(analysed["cohort"].unique()))]


def _count_by_arm(people: pd.DataFrame) -> pd.DataFrame:
    arms = {"everyone": people}
    for factor in find_factors(people):
        arms |= {f"{factor.removeprefix(ARM_PREFIX)}: {arm}": part for arm, part in people.groupby(factor)}
    return stack("arm", arms, _count)


def _count(people: pd.DataFrame) -> dict[str, Any]:
    counts = {"enrolled": len(people), "answered": people["answered"].sum()}
    if "status" in people:
        finished, withdrew = (people["status"].eq(status).sum() for status in ("finished", "withdrawn"))
        counts |= {
            "finished": finished,
            "withdrew": withdrew,
            "unfinished": len(people) - finished - withdrew,
        }
    return counts | people[["failed_check", "analysed"]].sum().to_dict()


def _test_balance(people: pd.DataFrame, weights: dict[str, dict[str, float]]) -> pd.DataFrame:
    if not (factors := [name.removeprefix(ARM_PREFIX) for name in find_factors(people)]):
        raise NotEstimable("Nobody was given an arm.")
    return stack(
        "factor",
        {name: name for name in factors},
        lambda name: _test_factor(people, name, weights.get(name, {})),
    )


def _test_factor(people: pd.DataFrame, factor: str, weights: dict[str, float]) -> dict[str, Any]:
    outcomes = pd.crosstab(people[ARM_PREFIX + factor], people["analysed"])
    assigned = outcomes.sum(axis=1)
    shares = pd.Series(weights or dict.fromkeys(assigned.index, 1))
    assigned = assigned.reindex(shares.index, fill_value=0)
    return {
        "arms": len(shares),
        "empty_arms": (assigned == 0).sum(),
        "p_assignment": chisquare(assigned, shares / shares.sum() * assigned.sum()).pvalue,
        "p_attrition": chi2_contingency(outcomes).pvalue if len(outcomes) > 1 else np.nan,
    }
