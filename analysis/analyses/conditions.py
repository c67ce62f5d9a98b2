"""How often people were right in each arm, under each transform and at each level within a person."""

from functools import partial

import pandas as pd
from scipy.special import stdtrit

from analysis.analyses.evidence import Evidence
from analysis.analyses.outputs import Chart, Finding, Outputs, Table, stack
from analysis.figures.intervals import draw_conditions
from analysis.statistics.conditions import Treatment, as_shares, compare_levels, estimate_means
from analysis.wording import quote_level, say_estimate, say_factor, say_list, say_share

ERRORS = (
    "Each error is the larger of two, clustered on participant and on both participant and stimulus, so the "
    "intervals speak of other people and other stimuli."
)
CAPTION = (
    f"Differences are in percentage points. {ERRORS} “Equivalent within” is the narrowest bound, in points "
    "either way, that two one-sided tests at 5% would accept: larger effects are ruled out."
)
PAIRS_NOTE = (
    "Choosing between two is easier than judging one, for the same sensitivity. Compare their d′ instead."
)


def analyse(evidence: Evidence) -> Outputs:
    parts = evidence.split_blocks(evidence.cohorts)
    if not (parts := {name: rows for name, rows in parts.items() if evidence.list_treatments(rows)}):
        return
    table = stack("cohort", parts, partial(_compare_treatments, evidence))
    final = table[table["verdict"] == "final"] if "verdict" in table else table
    subject = "Final verdicts" if evidence.has_updates else "Verdicts"
    for (cohort, factor), levels in final.groupby(["cohort", "factor"], sort=False):
        yield Finding(
            f"By {factor}, {subject.lower()} were correct on {_say(levels)}.", str(cohort), is_headline=True
        )
    panels = {
        str(name): partial(draw_conditions, rows=rows, beside=final)
        for name, rows in final.groupby("cohort", sort=False)
    }
    yield Chart("conditions", f"{subject} that were correct", "With 95% intervals.", panels)
    is_mixed = any(rows["is_pair"].nunique() > 1 for rows in parts.values())
    caption = CAPTION + (evidence.compared_note if evidence.advice_varies else "")
    yield Table(
        "conditions",
        "Accuracy by condition",
        table,
        caption,
        digits=1,
        notes=[PAIRS_NOTE] if is_mixed else [],
    )


def _compare_treatments(evidence: Evidence, rows: pd.DataFrame) -> pd.DataFrame:
    treatments = {say_factor(each.column): each for each in evidence.list_treatments(rows)}

    def compare(outcome: str) -> pd.DataFrame:
        return stack("factor", treatments, partial(_compare, rows, outcome))

    if evidence.has_updates and not evidence.advice_varies:
        return stack("verdict", {"first": "correct", "final": "final_correct"}, compare)
    return compare("final_correct")


def _compare(rows: pd.DataFrame, outcome: str, treatment: Treatment) -> pd.DataFrame:
    levels = as_shares(compare_levels(estimate_means(rows, outcome, [treatment.column]), treatment))
    return levels.assign(
        equivalent_within=levels["difference"].abs() + stdtrit(levels["df"], 0.95) * levels["se"]
    )


def _say(levels: pd.DataFrame) -> str:
    shares = [
        f"{say_share(each.share_correct)} for {quote_level(each.condition)}" for each in levels.itertuples()
    ]
    return say_list(shares) + say_differences(levels)


def say_differences(levels: pd.DataFrame) -> str:
    said = [
        f"{quote_level(each.condition)} less {quote_level(each.against)} was "
        + say_estimate(each.difference, each.low, each.high, unit=" points")
        for each in levels.dropna(subset="against").itertuples()
    ]
    return f". The difference for {'; for '.join(said)}" if said else ""
