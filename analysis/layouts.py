"""Regressions side by side, as journals print them: terms down, and cohorts and videos across."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from analysis.regression.estimator import INTERCEPT
from analysis.wording import GAP, capitalise, say_number, say_stars, say_term

REGRESSION_CAPTION = (
    "With stimulus fixed effects. SEs in parentheses are clustered on participant, as in the paper; stars go "
    "with them: * p < 0.1, ** p < 0.05, *** p < 0.01. SEs in brackets are clustered on participant and "
    "stimulus, so that they speak of other videos too; a dash means that none can be estimated."
)
FOOTER = {
    "control_mean": ("Control mean", 3),
    "n": ("Observations", 0),
    "participants": ("Participants", 0),
    "r_squared": ("R²", 3),
}


def lay_out_regressions(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[rows["term"] != INTERCEPT]
    labels = rows["term"].map(say_term)
    if "outcome" in rows:
        return _finish(_spread(rows, labels + ", on " + rows["outcome"], _say_regression))
    footer = [
        _spread(rows, label, lambda row, name=name, digits=digits: say_number(row[name], digits))
        for name, (label, digits) in FOOTER.items()
        if name in rows
    ]
    return _finish(pd.concat([_spread(rows, labels, _say_regression), *footer]))


def lay_out_features(rows: pd.DataFrame) -> pd.DataFrame:
    return _finish(_spread(rows, rows["term"].map(say_term), _say_feature))


def _say_regression(row: Any) -> str:
    return f"{_say_estimate(row, row['p'])}\n[{say_number(row['se_across_videos'])}]"


def _say_feature(row: Any) -> str:
    having = "" if pd.isna(row["videos_with_it"]) else f"{row['videos_with_it']:.0f} of "
    return f"{_say_estimate(row, row['p_bonferroni'])}\n{having}{row['n']}"


def _say_estimate(row: Any, p: float) -> str:
    return f"{say_number(row['estimate'])}{say_stars(p)}\n({say_number(row['se'])})"


def _spread(rows: pd.DataFrame, labels: pd.Series | str, say: Callable[..., str]) -> pd.DataFrame:
    """The table's first column, whatever its name, spans the columns."""
    columns: dict[tuple[str, str], dict[str, str]] = {}
    rows = rows.assign(label=labels)
    for _, row in rows.iterrows():
        columns.setdefault((row.iloc[0], row.get("videos", "all")), {})[row["label"]] = say(row)
    return pd.DataFrame(columns, rows["label"].unique())


def _finish(cells: pd.DataFrame) -> pd.DataFrame:
    cells = cells.fillna("").replace(GAP, "")
    cells.insert(0, ("", ""), [capitalise(label) for label in cells.index])
    return cells
