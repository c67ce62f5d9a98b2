"""A table as a reader sees it: headings, rounded cells and footnotes, for both HTML and LaTeX."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

from analysis.blocks import Table
from analysis.wording import GAP, capitalise, say_list, say_number, say_p, say_share, say_term

MOST_ROWS = 200
MOST_NOTES = 8
HEADINGS = {
    "auc": "AUC",
    "d_prime": "d′",
    "is_fake": "Label",
    "n": "n",
    "p": "p",
    "se": "SE",
    "p_assignment": "p, assignment",
    "p_attrition": "p, attrition",
    "low": "95% interval",
    "share_low": "95% interval",
    "halves_low": "Half crowds",
    "share_halves_low": "Half crowds",
    "compared": "People",
    "trials_compared": "Trials",
    "share_correct_per_person": "Mean of people’s scores",
    "share_beat_model": "Share beating model",
    "share_beat_on_accuracy": "On accuracy score",
    "share_of_fakes": "Correct on fakes",
    "share_of_reals": "Correct on reals",
    "share_gain": "Gain",
    "mean_accuracy": "Mean accuracy score",
    "model_accuracy": "Model’s accuracy score",
}
# The two ends of an interval share a column.
INTERVALS = {f"{kind}low": f"{kind}high" for kind in ("", "share_", "halves_", "share_halves_")}
COUNTS = {"only_crowd", "only_model"}
# Columns that name a block of rows, and are printed only where it starts.
LEADING = ("cohort", "model", "group", "question")


@dataclass(frozen=True)
class Printed:
    # An upper row of headings, as (text, number of columns); empty if there is none.
    spans: list[tuple[str, int]]
    headings: list[str]
    is_text: list[bool]
    rows: list[list[str]]
    notes: list[str]


def print_table(table: Table) -> Printed:
    shown = table.lay_out(table.rows) if table.lay_out else _drop_empty(table.rows)
    notes = _list_notes(table.rows)
    if len(shown) > MOST_ROWS:
        notes.append(f"These are the first {MOST_ROWS} of {len(shown):,} rows. The CSV file has them all.")
    shown = shown.head(MOST_ROWS)
    uppers = list(shown.columns.get_level_values(0)) if shown.columns.nlevels > 1 else []
    shown = shown.set_axis(shown.columns.get_level_values(-1), axis=1)
    columns = [column for name, column in shown.items() if name not in INTERVALS.values()]
    return Printed(
        spans=[(capitalise(text), len(list(run))) for text, run in groupby(uppers)],
        headings=[
            HEADINGS.get(column.name) or capitalise(say_term(column.name.removeprefix("share_")))
            for column in columns
        ],
        is_text=[
            not (uppers[index] if uppers and uppers[index] else is_numeric_dtype(column))
            for index, column in enumerate(columns)
        ],
        rows=[
            list(row)
            for row in zip(*(_say_column(column, shown, table.digits) for column in columns), strict=True)
        ],
        notes=notes,
    )


def _drop_empty(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop(columns="notes", errors="ignore").dropna(axis=1, how="all")


def _say_column(column: pd.Series, rows: pd.DataFrame, digits: int) -> list[str]:
    say = _choose_format(column, digits)
    cells = [GAP if pd.isna(value) else say(value) for value in column]
    if column.name in INTERVALS:
        highs = rows[INTERVALS[column.name]]
        return [
            low if low == GAP else f"{low} to {say(high)}" for low, high in zip(cells, highs, strict=True)
        ]
    if column.name in LEADING:
        outer = rows.loc[:, : column.name]
        return list(pd.Series(cells, rows.index).mask(outer.eq(outer.shift()).all(axis=1), ""))
    return cells


def _choose_format(column: pd.Series, digits: int) -> Callable[[Any], str]:
    name = str(column.name)
    if not is_numeric_dtype(column):
        return say_term if name == "term" else str
    if name == "is_fake":
        return lambda is_fake: "fake" if is_fake else "real"
    if name == "p" or name.startswith("p_"):
        return say_p
    if name.startswith("share_"):
        return say_share
    return partial(say_number, digits=0 if column.dtype.kind in "iu" or name in COUNTS else digits)


def _list_notes(rows: pd.DataFrame) -> list[str]:
    """Each note once, with the parts of the table that it is about."""
    about: dict[str, dict[str, None]] = defaultdict(dict)
    if "notes" in rows:
        parts = [name for name in (rows.columns[0], "videos", "arm", "outcome") if name in rows]
        for *names, notes in rows[[*parts, "notes"]].itertuples(index=False):
            for note in notes.splitlines():
                about[note][" / ".join(name for name in names if name != "all") or "all"] = None
    notes = [*rows.attrs.get("gaps", []), *(f"{say_list(parts)}: {note}" for note, parts in about.items())]
    more = [f"There are {len(notes) - MOST_NOTES:,} more such notes."] if len(notes) > MOST_NOTES else []
    return [capitalise(note) for note in notes[:MOST_NOTES]] + more
