"""Reads a dataset from a folder, a lone trials file or an export held in memory."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.dataset.cells import Spelt, spell_column
from analysis.dataset.codebook import STIMULUS_COLUMNS
from analysis.dataset.doubts import (
    check_headers,
    drop_strays,
    find_conflicts,
    find_spoilt_numbers,
    find_unlisted,
    restore_zeros,
)
from analysis.dataset.parsing import COLUMNS, PARSERS, UNTOUCHED, parse_columns
from analysis.dataset.platforms import AS_IT_IS, Guide
from analysis.dataset.psych_ds import find_file
from analysis.dataset.scores import score_trials
from detectfakes.errors import InputError
from detectfakes.headers import Columns, header_key
from detectfakes.spreadsheets import escape
from detectfakes.tables import (
    categorise,
    parse_table,
    read_table,
    require_columns,
    tidy_cell,
)

STUDY_FILE = "study.json"
CODEBOOK_FILE = "codebook.csv"
CODEBOOK_COLUMNS = ["file", "column", "meaning", "level", "values"]
REQUIRED_COLUMNS = {
    "trials": ("participant", "stimulus"),
    "participants": ("participant",),
    "answers": ("participant", "question", "value"),
    "stimuli": ("stimulus",),
    "predictions": ("model", "stimulus", "transform", "fake_probability"),
}
# What a trial takes from its participant's or its stimulus's row, where it has no such column itself.
INHERITED = {"participants": re.compile(r"cohort|passed_check|arm_.+"), "stimuli": re.compile(r"role|group")}

# A trials file with these is one of our exports. We write nothing in an empty cell and names in lower case,
# so even away from its study.json, these words in it are the study's own.
EXPORT_COLUMNS = {"saw_truth", "answered_at"}
EXPORT_WORDS = {"na", "nan", "null", "undefined", *UNTOUCHED}

CellReader = Callable[[Columns], pd.DataFrame]
# The names of tables, and of columns of the trials, that the caller has no use for. They are left out.
Unread = Set[str]
NOTHING: Unread = frozenset()


@dataclass(frozen=True)
class Dataset:
    """Only the trials are needed: any other table may be empty, and so may the study's description."""

    name: str
    trials: pd.DataFrame
    participants: pd.DataFrame = field(default_factory=pd.DataFrame)
    answers: pd.DataFrame = field(default_factory=pd.DataFrame)
    stimuli: pd.DataFrame = field(default_factory=pd.DataFrame)
    predictions: pd.DataFrame = field(default_factory=pd.DataFrame)
    study: dict[str, Any] = field(default_factory=dict)
    # What was read one way, and may have been meant another.
    doubts: tuple[str, ...] = ()
    codebook: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=CODEBOOK_COLUMNS))
    # Only of a study: the stored file of each still picture, by stimulus and transform. No export has them.
    pictures: Mapping[tuple[str, str], str] = field(default_factory=dict)

    def add_facts(self, trials: pd.DataFrame) -> pd.DataFrame:
        """Give trials every column of their participant and their stimulus.

        A name that two tables have is prefixed: `participant_age` and `stimulus_age`.
        """
        tables = {"participant": self.participants, "stimulus": self.stimuli}
        uses = Counter(name for table in (trials, *tables.values()) for name in table)
        for key, table in tables.items():
            if key in table:
                facts = _look_up(table, trials[key])
                named = {name if uses[name] == 1 else f"{key}_{name}": facts[name] for name in facts}
                new = {name: column for name, column in named.items() if name not in trials}
                trials = pd.concat([trials, pd.DataFrame(new, trials.index)], axis=1)
        return trials


def read_trials_file(path: Path, guide: Guide = AS_IT_IS, unread: Unread = NOTHING) -> Dataset:
    """A trials.csv that is still beside its study.json is read with the dataset's other files."""
    is_beside_study = path.with_name(STUDY_FILE).is_file()
    if is_beside_study and path.name == "trials.csv":
        return read_folder(path.parent, guide, unread)
    [cells] = _read_cells({"trials": partial(read_table, path, as_categories=True)}, guide, unread).values()
    notes = _read_notes(path.parent) if is_beside_study and _is_export(cells) else {}
    study = _read_study(notes[STUDY_FILE]) if notes else {}
    codebook = _read_codebook(notes.get(CODEBOOK_FILE))
    own_words = _list_own_words(cells, study)
    with _blaming(path.name):
        trials, doubts = _parse("trials", cells, cells, own_words, codebook, unread)
        trials = score_trials(trials)
    # Under another name it may hold only some of the study's trials, so the rest of study.json is left out.
    rules = {name: study[name] for name in ["exclude_failed_check"] if name in study}
    return Dataset(path.stem, trials, study=rules, codebook=codebook, doubts=tuple(doubts))


def read_folder(folder: Path, guide: Guide = AS_IT_IS, unread: Unread = NOTHING) -> Dataset:
    paths = {
        table: path for table in REQUIRED_COLUMNS if (path := find_file(folder, f"{table}.csv")).is_file()
    }
    if "trials" not in paths:
        raise InputError(f"{folder} holds no trials.csv. Name a dataset's folder, or a trials file itself.")
    readers = {table: partial(read_table, path, as_categories=True) for table, path in paths.items()}
    return _assemble(folder.resolve().name, _read_cells(readers, guide, unread), _read_notes(folder), unread)


def _read_notes(folder: Path) -> dict[str, bytes]:
    paths = [find_file(folder, name) for name in (STUDY_FILE, CODEBOOK_FILE)]
    return {path.name: path.read_bytes() for path in paths if path.is_file()}


def read_tables(
    tables: Mapping[str, pd.DataFrame], notes: Mapping[str, bytes], guide: Guide, unread: Unread
) -> Dataset:
    """A study is read from the cells that its export would hold, so that the two can never disagree."""
    readers = {table: partial(_spell_cells, tables[f"{table}.csv"]) for table in REQUIRED_COLUMNS}
    return _assemble("", _read_cells(readers, guide, unread), notes, unread)


def _spell_cells(table: pd.DataFrame, known: Columns) -> pd.DataFrame:
    cells = {}
    for name, (_, column) in zip(known.name([escape(name) for name in table]), table.items(), strict=True):
        empty = Spelt(np.zeros(len(table), np.int8), [""])
        codes, spellings, is_plain = empty if name in known.unread else spell_column(column)
        cells[name] = categorise(spellings if is_plain else list(map(tidy_cell, spellings)), codes)
    # A file's rows are numbered from its header.
    return pd.DataFrame(cells, pd.RangeIndex(2, len(table) + 2), copy=False)


def _read_cells(readers: Mapping[str, CellReader], guide: Guide, unread: Unread) -> dict[str, pd.DataFrame]:
    tables = {}
    for table, read in readers.items():
        if table in unread:
            continue
        known = Columns(STIMULUS_COLUMNS) if table == "stimuli" else COLUMNS
        ours = {header_key(name) for name in known.names}
        theirs = [name for name in guide.headers if header_key(name) not in ours]
        tables[table] = read(
            replace(known, names=[*known.names, *theirs], unread=unread if table == "trials" else ())
        )
    tables = guide.follow(tables)
    if not _is_export(tables["trials"]):
        guide.check_seconds(tables["trials"])
    return tables


def _assemble(
    name: str, cells: dict[str, pd.DataFrame], files: Mapping[str, bytes], unread: Unread
) -> Dataset:
    study = _read_study(files[STUDY_FILE]) if STUDY_FILE in files else {}
    codebook, own_words = _read_codebook(files.get(CODEBOOK_FILE)), _list_own_words(cells["trials"], study)
    tables, doubts = {}, []
    for table in cells:
        with _blaming(f"{table}.csv"):
            tables[table], found = _parse(table, cells[table], cells["trials"], own_words, codebook, unread)
        doubts += found
    trials = tables.pop("trials")
    for table in (name for name in INHERITED if name in tables):
        [key], facts = REQUIRED_COLUMNS[table], tables[table]
        trials = trials.join(_look_up(facts[[key, *_list_inherited(table, facts, trials)]], trials[key]))
        doubts += find_conflicts(facts, key, f"{table}.csv")
        doubts += find_unlisted(trials[key], facts[key], f"{table}.csv")
    with _blaming("trials.csv"):
        trials = score_trials(trials)
    title = study.get("title", name)
    return Dataset(title, trials, study=study, codebook=codebook, doubts=tuple(doubts), **tables)


def _list_inherited(table: str, facts: pd.DataFrame, trials: pd.DataFrame) -> list[str]:
    names = [name for name in facts if INHERITED[table].fullmatch(name)]
    # A pair has no one label.
    if table == "stimuli" and "is_fake" in facts and {"fake_percent", "says_fake"} & set(trials):
        names.append("is_fake")
    return [name for name in names if name not in trials]


def _look_up(table: pd.DataFrame, keys: pd.Series) -> pd.DataFrame:
    """The table's row for each of the keys."""
    facts = table.dropna(subset=keys.name).drop_duplicates(keys.name).set_index(keys.name)
    codes, distinct = keys.factorize(use_na_sentinel=False)
    return facts.reindex(distinct.astype("str")).take(codes).set_axis(keys.index)


def _parse(
    table: str,
    cells: pd.DataFrame,
    trial_cells: pd.DataFrame,
    own_words: Set[str],
    codebook: pd.DataFrame,
    unread: Unread,
) -> tuple[pd.DataFrame, list[str]]:
    """The table with its columns' types, and any doubts about it."""
    keys = [name for name in ("participant", "stimulus") if name in REQUIRED_COLUMNS[table]]
    cells, doubts = drop_strays(table, cells, keys)
    if not _is_export(trial_cells):
        doubts += check_headers(table, cells)
    require_columns(cells, REQUIRED_COLUMNS[table])
    if table == "trials":
        cells = cells.drop(columns=list(unread), errors="ignore")
    else:
        restore_zeros(cells, trial_cells)
    entries = codebook[codebook["file"] == f"{table}.csv"]
    levels = dict(zip(entries["column"], entries["level"], strict=True))
    parsed = parse_columns(cells, _list_features(table, cells), own_words, levels)
    if not _is_export(trial_cells):
        doubts += find_spoilt_numbers(parsed, levels)
    return parsed, doubts


def _list_features(table: str, cells: pd.DataFrame) -> set[str]:
    """The columns that may share a name with one of ours, and hold anything."""
    if table == "participants":
        # A questionnaire may well ask for someone's role, group or position.
        return set(cells) & set(PARSERS) - {"participant", "cohort", "status", "passed_check"}
    return set(cells) - set(STIMULUS_COLUMNS) if table == "stimuli" else set()


def _read_codebook(content: bytes | None) -> pd.DataFrame:
    """A codebook in someone else's form is for people to read, and says nothing here."""
    entries = pd.DataFrame()
    if content:
        with suppress(InputError):
            entries = parse_table(content, CODEBOOK_FILE, CODEBOOK_COLUMNS)
    return entries.reindex(columns=CODEBOOK_COLUMNS, fill_value="")


def _is_export(trials: pd.DataFrame) -> bool:
    return set(trials) >= EXPORT_COLUMNS


def _list_own_words(trials: pd.DataFrame, study: dict[str, Any]) -> Set[str]:
    """The study's names for its arms, transforms and options: all the text in its description."""
    if not _is_export(trials):
        return set(_list_texts(study.get("factors"))) - UNTOUCHED
    return set(_list_texts(study)) - {""} or EXPORT_WORDS


def _list_texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _list_texts(part)


@contextmanager
def _blaming(file_name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{file_name}: {error}") from error


def _read_study(content: bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(content))
    except (ValueError, TypeError) as error:
        raise InputError(f"{STUDY_FILE} is damaged. Export it again, or remove it.") from error
