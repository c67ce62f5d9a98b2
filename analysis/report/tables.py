"""A table as a reader sees it: headings, rounded cells and footnotes, for both HTML and LaTeX."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

from analysis.analyses.outputs import Table
from analysis.wording import (
    GAP,
    STIMULI,
    Noun,
    capitalise,
    drop_factor,
    say_list,
    say_number,
    say_p,
    say_share,
    say_term,
)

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
    "df": "df",
    "sd": "SD",
    "sd_x": "SD of x",
    "sd_y": "SD of y",
    "cohort": "Sample",
    "participants": "People",
    "low_90": "90% interval",
    "p_equivalence": "p, equivalence",
    "share_crossed_50": "Crossed over",
    "share_back": "Share",
    "effect_in_control": "Its effect",
    "effect_there": "Its effect",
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
# The low end of an interval, which shares a column with the high one.
LOW = re.compile(r"(.+_)?low(_90)?")
COUNTS = {"only_crowd", "only_model", "participants", "trials", "fakes", "reals"}
# Beside a difference's interval and the name of its condition, these are for the CSV file alone.
DETAILS = ["factor", "se", "df"]
# Columns that name a run of rows, and are printed only where it starts.
LEADING = (
    "cohort",
    "model",
    "group",
    "question",
    "scale",
    "verdict",
    "model_was",
    "block",
    "since",
    "session",
)


@dataclass(frozen=True)
class Printed:
    # An upper row of headings, as (text, number of columns); empty if there is none.
    spans: list[tuple[str, int]]
    headings: list[str]
    is_text: list[bool]
    rows: list[list[str]]
    notes: list[str]


def print_table(table: Table, noun: Noun = STIMULI) -> Printed:
    shown = table.lay_out(table.rows) if table.lay_out else _drop_details(table.rows)
    if len(shown.columns) > 1 and "cohort" in list(shown.columns) and shown["cohort"].nunique() == 1:
        shown = shown.drop(columns="cohort")
    notes = [*table.notes, *_list_notes(table.rows)]
    if len(shown) > table.most_rows:
        notes.append(
            f"These are the first {table.most_rows} of {len(shown):,} rows. The CSV file has them all."
        )
    shown = shown.head(table.most_rows)
    uppers = list(shown.columns.get_level_values(0)) if shown.columns.nlevels > 1 else []
    shown = shown.set_axis(shown.columns.get_level_values(-1), axis=1)
    highs = {name: _name_high(name) for name in shown if LOW.fullmatch(name) and _name_high(name) in shown}
    columns = [column for name, column in shown.items() if name not in highs.values()]
    cells = (_say_column(column, shown, highs.get(column.name), table.digits) for column in columns)
    return Printed(
        spans=[(capitalise(text), len(list(run))) for text, run in groupby(uppers)],
        headings=[_say_heading(str(column.name), column.name in highs, noun) for column in columns],
        is_text=[
            not (uppers[index] if uppers and uppers[index] else is_numeric_dtype(column))
            for index, column in enumerate(columns)
        ],
        rows=[list(row) for row in zip(*cells, strict=True)],
        notes=notes,
    )


def _drop_details(rows: pd.DataFrame) -> pd.DataFrame:
    details = DETAILS if "against" in rows or "condition" in rows else []
    return rows.drop(columns=["notes", *details], errors="ignore").dropna(axis=1, how="all")


def _name_high(low: str) -> str:
    return "high".join(low.rsplit("low", 1))


def _say_heading(name: str, is_interval: bool, noun: Noun) -> str:
    if name in HEADINGS or is_interval:
        return HEADINGS.get(name, "95% interval")
    return capitalise(noun.many if name == "videos" else say_term(name.removeprefix("share_")))


def _say_column(column: pd.Series, rows: pd.DataFrame, high: str | None, digits: int) -> list[str]:
    say = _choose_format(column, digits)
    cells = [GAP if pd.isna(value) else say(value) for value in column]
    if high:
        return [
            low if low == GAP else f"{low} to {say(end)}" for low, end in zip(cells, rows[high], strict=True)
        ]
    if column.name in LEADING:
        outer = rows.loc[:, : column.name].astype(object).fillna("")
        return list(pd.Series(cells, rows.index).mask(outer.eq(outer.shift()).all(axis=1), ""))
    return cells


def _choose_format(column: pd.Series, digits: int) -> Callable[[Any], str]:
    name = str(column.name)
    if not is_numeric_dtype(column):
        return say_term if name == "term" else drop_factor if name == "against" else str
    if name == "is_fake":
        return lambda is_fake: "fake" if is_fake else "real"
    if name == "p" or name.startswith("p_"):
        return say_p
    if name.startswith("share_"):
        return say_share
    if name in ("hits", "false_alarms"):  # An answer of neither counts half.
        return "{:g}".format
    if name == "df" or name.startswith("points"):
        return partial(say_number, digits=1)
    return partial(say_number, digits=0 if column.dtype.kind in "iu" or name in COUNTS else digits)


def _list_notes(rows: pd.DataFrame) -> list[str]:
    """Each note once, with the parts of the table that it is about, unless it is about them all."""
    about: dict[str, list[str]] = defaultdict(list)
    if "notes" in rows:
        parts = [name for name in (rows.columns[0], "factor", "videos", "arm", "outcome") if name in rows]
        for *names, notes in rows[[*parts, "notes"]].itertuples(index=False):
            for note in notes.splitlines():
                about[note].append(" / ".join(name for name in names if name != "all") or "all")
    notes = list(rows.attrs.get("gaps", []))
    for note, places in about.items():
        notes.append(note if len(places) == len(rows) else f"{say_list(dict.fromkeys(places))}: {note}")
    more = [f"There are {len(notes) - MOST_NOTES:,} more such notes."] if len(notes) > MOST_NOTES else []
    return [capitalise(note) for note in notes[:MOST_NOTES]] + more
