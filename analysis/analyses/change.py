"""How accuracy changed from the first block to each later one, by arm, and who came back after a break."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from analysis.analyses.conditions import ERRORS, say_differences
from analysis.analyses.evidence import Cohorts, Evidence
from analysis.analyses.outputs import Chart, Finding, Outputs, Table, attempt, stack
from analysis.figures.intervals import draw_blocks
from analysis.statistics.conditions import (
    EVERYONE,
    Treatment,
    as_shares,
    compare_changes,
    compare_levels,
    estimate_means,
)
from analysis.wording import quote_level, say_estimate, say_factor, say_list, say_name

CAPTION = (
    "The change in the share correct since the first block of the design, in percentage points, among people "
    f"who answered in both. The difference is between an arm’s change and its control’s. {ERRORS}"
)
RETURNS_CAPTION = (
    "Of the analysed people who answered in the session before. Some of those who are not back may not be "
    "due yet. The p-value is a chi-squared test of whether arms came back alike; if they did not, or if "
    "those who did had scored differently, later sessions’ results may be biased."
)


def analyse(evidence: Evidence) -> Outputs:
    if cohorts := {
        name: rows for name, rows in evidence.compared.items() if len(evidence.list_blocks(rows)) > 1
    }:
        yield from attempt("Change between blocks", _compare_blocks(evidence, cohorts))
    if "session" in (trials := evidence.dataset.trials) and trials["session"].nunique() > 1:
        rows = stack("cohort", evidence.trials, partial(_follow_sessions, evidence))
        yield Table("returns", "Who came back", rows, RETURNS_CAPTION)


def stack_changes(
    evidence: Evidence, rows: pd.DataFrame, compare: Callable[[Treatment, str, str], pd.DataFrame]
) -> pd.DataFrame:
    """Each later block against the first, for each factor between people."""
    first, *later = evidence.list_blocks(rows)

    def compare_block(block: str) -> pd.DataFrame:
        table = stack("factor", name_arms(evidence, rows), lambda treatment: compare(treatment, first, block))
        return table.assign(since=say_name(first))[["since", *table]]

    return stack("block", {say_name(block): block for block in later}, compare_block)


def name_arms(evidence: Evidence, rows: pd.DataFrame) -> dict[str, Treatment]:
    return {say_factor(each.column): each for each in evidence.list_arms(rows) or [EVERYONE]}


def _compare_blocks(evidence: Evidence, cohorts: Cohorts) -> Outputs:
    table = stack("cohort", cohorts, lambda rows: stack_changes(evidence, rows, partial(_compare, rows)))
    for (cohort, block, since, _), arms in table.groupby(["cohort", "block", "since", "factor"], sort=False):
        text = f"From “{since}” to “{block}”, the share correct changed by {_say(arms)}."
        yield Finding(text, str(cohort), is_headline=True)
    panels = {
        factor if len(cohorts) == 1 else f"{cohort}, {factor}": partial(
            draw_blocks, rows=_trace(rows, treatment, evidence.list_blocks(rows))
        )
        for cohort, rows in cohorts.items()
        for factor, treatment in name_arms(evidence, rows).items()
    }
    yield Chart("blocks", "Accuracy in each block", "Everyone in each block, with 95% intervals.", panels)
    is_mixed = any(rows.groupby("block")["verdict_kind"].first().nunique() > 1 for rows in cohorts.values())
    notes = (
        ["The blocks ask for different kinds of verdict, so a change may be one of task."] if is_mixed else []
    )
    yield Table("change", "Change by arm", table, CAPTION + evidence.compared_note, digits=1, notes=notes)


def _compare(rows: pd.DataFrame, treatment: Treatment, before: str, after: str) -> pd.DataFrame:
    rows = rows[rows["block"].isin([before, after])]
    rows = rows[rows.groupby("participant")["block"].transform("nunique") == 2]
    cells = estimate_means(rows, "correct", [treatment.column, "block"])
    return as_shares(compare_changes(cells, treatment, before, after))


def _trace(rows: pd.DataFrame, treatment: Treatment, blocks: list[str]) -> pd.DataFrame:
    cells = estimate_means(rows, "correct", [treatment.column, "block"])
    return as_shares(
        stack("block", {say_name(name): name for name in blocks}, partial(compare_levels, cells, treatment))
    )


def _say(arms: pd.DataFrame) -> str:
    changes = [
        say_estimate(arm.change, arm.change_low, arm.change_high, unit=" points")
        + (f" for {quote_level(arm.condition)}" if arm.condition != EVERYONE.column else "")
        for arm in arms.itertuples()
    ]
    return say_list(changes) + say_differences(arms)


def _follow_sessions(evidence: Evidence, rows: pd.DataFrame) -> pd.DataFrame:
    trials = evidence.dataset.trials
    reached = (
        pd.to_numeric(trials["session"].astype(object), errors="coerce").groupby(trials["participant"]).max()
    )
    sessions = pd.to_numeric(rows["session"].astype(object), errors="coerce")

    def follow(session: int) -> pd.DataFrame:
        earlier = rows[sessions == session - 1].groupby("participant")
        people = earlier[[EVERYONE.column, *(each.column for each in evidence.list_arms(rows))]].first()
        people = people.assign(score=earlier["final_correct"].mean(), is_back=reached >= session)
        return stack("factor", name_arms(evidence, rows), partial(_count_returns, people))

    return stack("session", {str(each): each for each in range(2, int(reached.fillna(1).max()) + 1)}, follow)


def _count_returns(people: pd.DataFrame, treatment: Treatment) -> pd.DataFrame:
    def count(level: str) -> dict[str, float]:
        own = people[people[treatment.column] == level]
        return {
            "participants": len(own),
            "came_back": own["is_back"].sum(),
            "share_back": own["is_back"].mean(),
            "share_earlier_score_if_back": own["score"][own["is_back"]].mean(),
            "share_earlier_score_if_not": own["score"][~own["is_back"]].mean(),
        }

    table = stack("condition", {treatment.say(level): level for level in treatment.levels}, count)
    outcomes = pd.crosstab(people[treatment.column].astype("str"), people["is_back"])
    return table.assign(p=chi2_contingency(outcomes).pvalue if min(outcomes.shape) > 1 else np.nan)
