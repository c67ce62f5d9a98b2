"""How long answers took, and whether slower ones were better."""

from typing import Any

import pandas as pd

from analysis.blocks import Blocks, Table, attempt, stack
from analysis.evidence import Cohorts, Evidence
from analysis.statistics.effects import estimate

LONGEST_S = 300
CAPTION = (
    f"With stimulus fixed effects, clustered on participant. Answers that took over {LONGEST_S} s are left "
    "out. People take longer when unsure, so this is an association and not the effect of taking time."
)


def analyse(evidence: Evidence) -> Blocks:
    cohorts = evidence.having("response_s", "No response times were recorded.")
    yield Table("response_times", "Seconds to answer", stack("cohort", cohorts, _describe), digits=1)
    yield from attempt("Accuracy and response time", _relate_to_accuracy(cohorts))


def _describe(rows: pd.DataFrame) -> dict[str, Any]:
    quartiles = dict(
        zip(
            ["lower_quartile", "median", "upper_quartile"],
            rows["response_s"].quantile([0.25, 0.5, 0.75]),
            strict=True,
        )
    )
    updates = {"median_to_update": rows["update_s"].dropna().median()} if "update_s" in rows else {}
    return {"trials": len(rows), **quartiles, **updates}


def _relate_to_accuracy(cohorts: Cohorts) -> Blocks:
    def measure(rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows.assign(ten_seconds=rows["response_s"] / 10)[rows["response_s"] <= LONGEST_S]
        return estimate(rows, "accuracy ~ ten_seconds | stimulus").drop(columns=["term", "r_squared"])

    rows = stack("cohort", cohorts, measure)
    yield Table("response_time_slopes", "Change in accuracy per 10 s taken", rows, CAPTION, digits=4)
