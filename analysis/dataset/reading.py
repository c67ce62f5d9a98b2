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
from analysis.dataset.parsing import COLUMNS, PARSERS, UNTOUCHED, parse_columns
from analysis.dataset.platforms import AS_IT_IS, Guide
from analysis.dataset.psych_ds import find_file
from analysis.dataset.scores import RESPONSE, score_trials
from analysis.wording import say_count
from detectfakes.errors import InputError
from detectfakes.headers import Columns, describe_lookalikes, header_key, refuse_misspelt
from detectfakes.spreadsheets import escape
from detectfakes.tables import (
    categorise,
    match_zeros,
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

# The optional columns that decide which trials count and what they are compared by, and then the rest.
DECIDING = {
    "trials": ("transform", "role", "group", "cohort", "passed_check", "skipped"),
    "participants": ("cohort", "passed_check"),
    "stimuli": ("role", "group"),
}
FURTHER = {
    "trials": ("position", "response_s", "model_fake_percent", "updated_fake_percent", "others_fake_percent"),
    "predictions": ("model_is_simulated",),
}
# A trials file with these is one of our exports. We write nothing in an empty cell and names in lower case,
# so even away from its study.json, these words in it are the study's own.
EXPORT_COLUMNS = {"saw_truth", "answered_at"}
EXPORT_WORDS = {"na", "nan", "null", "undefined", *UNTOUCHED}

# What stands under an id's header in a row of units, or in a Markdown code fence.
NO_ID = ["", "-", "–", "```", "~~~"]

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
    cells, doubts = _drop_strays("trials", cells)
    with _blaming(path.name):
        doubts += [] if _is_export(cells) else _check_headers("trials", cells)
        trials = score_trials(_parse("trials", cells, _list_own_words(cells, study), codebook, unread))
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
        cells[table], strays = _drop_strays(table, cells[table])
        doubts += strays
        with _blaming(f"{table}.csv"):
            if not _is_export(cells["trials"]):
                doubts += _check_headers(table, cells[table])
            if table != "trials":
                _restore_zeros(cells[table], cells["trials"])
            tables[table] = _parse(table, cells[table], own_words, codebook, unread)
    trials = tables.pop("trials")
    for table, wanted in INHERITED.items():
        if table in tables:
            [key] = REQUIRED_COLUMNS[table]
            names = [name for name in tables[table] if wanted.fullmatch(name)]
            if (
                table == "stimuli"
                and "is_fake" in tables[table]
                and {"fake_percent", "says_fake"} & set(trials)
            ):
                names.append("is_fake")
            lacking = [name for name in names if name not in trials]
            trials = trials.join(_look_up(tables[table][[key, *lacking]], trials[key]))
            doubts += _find_conflicts(tables[table], key, f"{table}.csv")
    if "participants" in tables:
        doubts += _find_unlisted(trials["participant"], tables["participants"]["participant"])
    with _blaming("trials.csv"):
        trials = score_trials(trials)
    title = study.get("title", name)
    return Dataset(title, trials, study=study, codebook=codebook, doubts=tuple(doubts), **tables)


def _drop_strays(table: str, cells: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Without rows that are about nobody and nothing, such as units or a code fence; and a note of them."""
    keys = [name for name in ("participant", "stimulus") if name in REQUIRED_COLUMNS[table]]
    if not set(keys) <= set(cells):
        return cells, []
    is_stray = cells[keys].isin(NO_ID).all(axis=1)
    if not is_stray.any():
        return cells, []
    note = (
        f"Passed over in the {table}: {say_count(is_stray.sum(), 'row')} with no {' and no '.join(keys)}, "
        f"such as row {is_stray.idxmax()}."
    )
    return cells[~is_stray], [note]


def _look_up(table: pd.DataFrame, keys: pd.Series) -> pd.DataFrame:
    """The table's row for each of the keys."""
    facts = table.dropna(subset=keys.name).drop_duplicates(keys.name).set_index(keys.name)
    codes, distinct = keys.factorize(use_na_sentinel=False)
    return facts.reindex(distinct.astype("str")).take(codes).set_axis(keys.index)


def _parse(
    table: str, cells: pd.DataFrame, own_words: Set[str], codebook: pd.DataFrame, unread: Unread
) -> pd.DataFrame:
    require_columns(cells, REQUIRED_COLUMNS[table])
    if table == "trials":
        cells = cells.drop(columns=list(unread), errors="ignore")
    features = set(cells) - set(STIMULUS_COLUMNS) if table == "stimuli" else set()
    if table == "participants":
        # A questionnaire may well ask for someone's role, group or position.
        features = set(cells) & set(PARSERS) - {"participant", "cohort", "status", "passed_check"}
    entries = codebook[codebook["file"] == f"{table}.csv"]
    return parse_columns(
        cells, features, own_words, dict(zip(entries["column"], entries["level"], strict=True))
    )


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


def _check_headers(table: str, cells: pd.DataFrame) -> list[str]:
    """Refuse a header that is a slip for one of ours, and remark on any that may be one."""
    ours = (*DECIDING.get(table, ()), *FURTHER.get(table, ()))
    headers = [
        name
        for name in cells
        if name in ours or (name not in COLUMNS.names and name.partition("_")[0] not in COLUMNS.prefixes)
    ]
    headers = [name for name in headers if not RESPONSE.fullmatch(name)]
    refuse_misspelt(headers, DECIDING.get(table, ()))
    return describe_lookalikes(headers, ours)


def _restore_zeros(cells: pd.DataFrame, trials: pd.DataFrame) -> None:
    """Spell a table's ids as the trials do, if only one of the files has been through a spreadsheet."""
    for key, sources in {"participant": ["participant"], "stimulus": ["stimulus", "original"]}.items():
        if key in cells:
            known = (name for source in sources if source in trials for name in trials[source].unique())
            if matches := match_zeros(cells[key].unique(), known):
                cells[key] = cells[key].astype("str").replace(matches)


def _find_unlisted(in_trials: pd.Series, listed: pd.Series) -> Iterator[str]:
    if unlisted := sorted(set(in_trials.dropna().unique()) - set(listed)):
        yield (
            f"participants.csv has no row for {len(unlisted):,} of the ids in trials.csv, such as "
            f'"{unlisted[0]}". Check that both files spell them alike.'
        )


def _find_conflicts(table: pd.DataFrame, key: str, file_name: str) -> Iterator[str]:
    keys = table.dropna(subset=key).drop_duplicates()[key]
    if (repeated := keys[keys.duplicated()]).size:
        yield f'{file_name} has differing rows for one {key}, such as "{repeated.iloc[0]}". The first counts.'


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
