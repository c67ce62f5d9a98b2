"""Another platform's file as one of ours: only its trials' rows, one for each, under our headers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from analysis.dataset.parsing import COLUMNS
from analysis.dataset.scores import SET_ASIDE
from detectfakes.errors import InputError
from detectfakes.headers import header_key, normalise_header

# In a header, it stands for the stimulus's name.
STAR = "*"
MILLISECONDS = re.compile(r"(?i:(^|[\W_])(ms|msecs?|millis\w*)($|[\W_]))|[a-z]Ms$")
# Nobody judges a stimulus in so few milliseconds, and few take so many seconds.
LONGEST_USUAL_S = 150

Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Guide:
    """How to read the file. An empty one leaves it as it is."""

    # For each of our columns, its header there.
    columns: Mapping[str, str] = field(default_factory=dict)
    # By their header, the value that marks a row as a trial.
    rows: Mapping[str, str] = field(default_factory=dict)

    @property
    def headers(self) -> list[str]:
        return [name for name in (*self.columns.values(), *self.rows) if STAR not in name]

    def follow(self, tables: Tables) -> Tables:
        found = {header_key(name) for cells in tables.values() for name in cells}
        if absent := [name for name in self.headers if header_key(name) not in found]:
            raise _explain_absent(absent[0], tables["trials"])
        pairs = zip(COLUMNS.name(list(self.columns)), self.columns.values(), strict=True)
        columns = {_follow_unit(ours, theirs): theirs for ours, theirs in pairs}
        trials = _keep_rows(tables["trials"], self.rows)
        if patterns := {ours: theirs for ours, theirs in columns.items() if STAR in theirs}:
            trials = _stack(trials, patterns)
        renames = {ours: theirs for ours, theirs in columns.items() if ours not in patterns}
        return {name: _rename(cells, renames) for name, cells in (tables | {"trials": trials}).items()}

    def check_seconds(self, trials: pd.DataFrame) -> None:
        """Most platforms record milliseconds. A file whose own header says seconds is given more room."""
        for name in {"response_s", "update_s"} & set(trials):
            theirs = self.columns.get(name)
            limit = LONGEST_USUAL_S if theirs else 4 * LONGEST_USUAL_S
            spelt = trials[name].head(10_000).astype("str").str.replace(",", ".")
            if pd.to_numeric(spelt, errors="coerce").median() > limit:
                way = "read it as response_ms" if name == "response_s" else "divide it by 1,000"
                rename = f" If it does hold seconds, rename it {name} in the file." if theirs else ""
                raise InputError(
                    f"Most of {theirs or name} is above {limit}, which is long for seconds. "
                    f"If it holds milliseconds, {way}.{rename}"
                )


AS_IT_IS = Guide()


def _explain_absent(header: str, cells: pd.DataFrame) -> InputError:
    text = f'There is no column "{header}". The columns are: {", ".join(cells)}.'
    if sum(name.endswith(f"_{normalise_header(header)}") for name in cells) > 1:
        text += f' If there is one for each stimulus, write "{STAR}_{header}".'
    return InputError(text)


def _follow_unit(ours: str, theirs: str) -> str:
    """A time whose own header says that it is in milliseconds is read as that."""
    return "response_ms" if ours == "response_s" and MILLISECONDS.search(theirs) else ours


def _keep_rows(cells: pd.DataFrame, wanted: Mapping[str, str]) -> pd.DataFrame:
    headers = {header_key(name): name for name in cells}
    for header, value in wanted.items():
        if header_key(header) not in headers:
            raise _explain_absent(header, cells)
        column = cells[headers[header_key(header)]]
        texts = list(column.unique())
        if not (matches := [text for text in texts if text.lower() == value.lower()]):
            listed = ", ".join(text[:40] for text in sorted(filter(None, texts))[:12])
            raise InputError(f'{header} is never "{value}". Its values include: {listed}.')
        cells = cells[column.isin(matches)]
    return cells


def _stack(cells: pd.DataFrame, patterns: Mapping[str, str]) -> pd.DataFrame:
    """From a row for each person to one for each trial. Where all its cells are empty, there was no trial."""
    by_stimulus: dict[str, dict[str, str]] = {}
    for ours, pattern in patterns.items():
        before, _, after = map(re.escape, normalise_header(pattern).partition(STAR))
        if not (
            matches := [found for name in cells if (found := re.fullmatch(f"{before}(.+){after}", name))]
        ):
            raise _explain_absent(pattern, cells)
        for found in matches:
            by_stimulus.setdefault(found[1], {})[ours] = found[0]
    shared = cells.drop(columns=[name for headers in by_stimulus.values() for name in headers.values()])
    shared = shared.rename(columns={name: name + SET_ASIDE for name in ("stimulus", *patterns)})
    parts = []
    for stimulus, headers in by_stimulus.items():
        own = pd.DataFrame({ours: cells[headers[ours]] if ours in headers else "" for ours in patterns})
        part = shared.join(own).assign(stimulus=stimulus)[own.astype("str").ne("").any(axis=1)]
        # Messages name a row by its label.
        parts.append(part.set_axis([f"{row} (stimulus {stimulus})" for row in part.index]))
    return pd.concat(parts).astype("str")


def _rename(cells: pd.DataFrame, renames: Mapping[str, str]) -> pd.DataFrame:
    """A column that already has our name is set aside, as jsPsych's `stimulus` of HTML has to be."""
    headers = {header_key(name): name for name in cells}
    found = {ours: headers[key] for ours, theirs in renames.items() if (key := header_key(theirs)) in headers}
    rest = cells.drop(columns=list(found.values())).rename(columns={ours: ours + SET_ASIDE for ours in found})
    return rest.assign(**{ours: cells[theirs] for ours, theirs in found.items()})
