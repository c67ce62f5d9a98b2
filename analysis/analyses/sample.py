"""Who was left out and why, whether the arms filled and emptied alike, and what was amended."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency, chisquare

from analysis.analyses.evidence import Evidence, split_cohorts
from analysis.analyses.outputs import Finding, Outputs, Table, attempt, stack
from analysis.dataset.parsing import ARM_PREFIX
from analysis.dataset.scores import find_skips
from analysis.wording import say_count, say_level, say_size

# Each is counted only where it applies to someone.
MARKS = ("failed_check", "excluded", "flagged")
FLAG_CAPTION = " Flagged people showed signs of automation. A flag by itself excludes nobody."


def analyse(evidence: Evidence) -> Outputs:
    for cohort, rows in evidence.trials.items():
        yield Finding(f"The sample is {say_size(rows)}.", cohort)
    if len(left_out := evidence.sample.count_left_out()):
        caption = (
            "A trial is counted under the first reason that applies to it, beside the people it came from."
        )
        yield Table("exclusions", "Trials left out", left_out, caption)
    else:
        yield Finding("No trial was left out.")
    if previews := evidence.dataset.study.get("recruiter_previews"):
        yield Finding(f"The data leave out {say_count(previews, 'run')} from the recruiter’s own preview.")
    yield from map(Finding, evidence.sample.list_doubts())
    if not evidence.dataset.participants.empty:
        yield from attempt("Drop-out and balance by arm", _follow_arms(evidence))


def list_amendments(evidence: Evidence) -> Outputs:
    if not (amendments := evidence.dataset.study.get("amendments")):
        return
    trials, rows = evidence.sample.select(), []
    revisions = trials.reindex(columns=["revision"])["revision"].astype(float)
    for each in amendments:
        facts = {"revision": each["revision"], "date": each["made_at"][:10], "reason": each["reason"]}
        facts["participants"] = trials["participant"][revisions >= each["revision"]].nunique()
        rows += [
            facts | {name: _spell(value) for name, value in change.items()} for change in each["changes"]
        ]
    caption = (
        "Only wording can be amended once a study is open. The participants are the analysed people who "
        "answered a trial under this revision or a later one."
    )
    yield Table("amendments", "Changes after the study opened", pd.DataFrame(rows), caption)


def _spell(wording: Any) -> str:
    if isinstance(wording, dict):
        wording = [f"{name}: {value}" for name, value in wording.items()]
    return " / ".join(map(str, wording)) if isinstance(wording, list) else str(wording)


def _list_factors(people: pd.DataFrame) -> list[str]:
    return [name for name in people if name.startswith(ARM_PREFIX) and people[name].notna().any()]


def _follow_arms(evidence: Evidence) -> Outputs:
    people = _list_people(evidence)
    cohorts = split_cohorts(people)
    flow = stack("cohort", cohorts, _count_by_arm)
    caption = "Analysed people have a trial in the sample." + (FLAG_CAPTION if "flagged" in flow else "")
    yield Table("participants", "Participants", flow, caption)
    if "excluded" in people and "exclusion_reason" in people:
        reasons = people.loc[people["excluded"], ["cohort", "exclusion_reason"]].astype("str").fillna("")
        counts = reasons.value_counts().reset_index(name="participants").sort_values("cohort", kind="stable")
        yield Table(
            "excluded_people", "People who were excluded", counts, "Whether or not they answered a trial."
        )
    if "last_step" in people and "status" in people and len(left := people[people["status"] != "finished"]):
        steps = (
            left[["cohort", "status", "last_step"]]
            .astype("str")
            .value_counts()
            .reset_index(name="participants")
        )
        steps = steps.sort_values("cohort", kind="stable")
        yield Table("last_steps", "Where the unfinished stopped", steps)
    if not (cohorts := {name: rows for name, rows in cohorts.items() if _list_factors(rows)}):
        return
    yield Table(
        "balance",
        "Balance of arms",
        stack("cohort", cohorts, partial(_test_balance, weights=evidence.dataset.study.get("factors", {}))),
        "Chi-squared tests: of the numbers assigned, against the design’s weights (equal, if it is unknown); "
        "and of whether the share who were analysed differs by arm. If it does, arm effects may be biased.",
    )


def _list_people(evidence: Evidence) -> pd.DataFrame:
    people, trials = evidence.dataset.participants, evidence.dataset.trials
    analysed = evidence.sample.select()
    cohort = people.get("cohort", pd.Series(index=people.index)).astype("str").fillna("all")
    people = people.assign(
        cohort=cohort,
        answered=people["participant"].isin(trials["participant"][~find_skips(trials)].unique()),
        failed_check=people["participant"].isin(trials["participant"][trials["passed_check"] == 0].unique())
        | people.reindex(columns=["passed_check"])["passed_check"].eq(0),
        analysed=people["participant"].isin(analysed["participant"].unique()),
    )
    marks = people.reindex(columns=["excluded", "is_flagged"]).eq(1)
    people = people.assign(excluded=marks["excluded"], flagged=marks["is_flagged"])
    people = people.drop(columns=[name for name in MARKS if not people[name].any()])
    return people[~cohort.isin({"preview", "simulated"} - set(analysed["cohort"].unique()))]


def _count_by_arm(people: pd.DataFrame) -> pd.DataFrame:
    arms = {"everyone": people}
    for factor in _list_factors(people):
        arms |= {say_level(factor, arm): part for arm, part in people.groupby(factor)}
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
    return counts | people.filter([*MARKS, "analysed"]).sum().to_dict()


def _test_balance(people: pd.DataFrame, weights: dict[str, dict[str, float]]) -> pd.DataFrame:
    factors = [name.removeprefix(ARM_PREFIX) for name in _list_factors(people)]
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
