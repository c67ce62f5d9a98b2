"""Reads a dataset from a folder, a lone trials file or an export held in memory."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.dataset.parsing import parse_columns
from analysis.dataset.scores import ANSWERS, REQUIRED, score_trials
from stimuli.errors import InputError
from stimuli.tables import parse_table, read_table, require_columns

STUDY_FILE = "study.json"
REQUIRED_COLUMNS = {
    "trials": REQUIRED,
    "participants": ("participant",),
    "answers": ("participant", "question", "value"),
    "stimuli": ("stimulus",),
    "predictions": ("model", "stimulus", "transform", "fake_probability"),
}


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


def read_trials_file(path: Path) -> Dataset:
    return Dataset(path.stem, _read("trials", path.name, partial(read_table, path)))


def read_folder(folder: Path) -> Dataset:
    paths = {table: folder / f"{table}.csv" for table in REQUIRED_COLUMNS}
    if not paths["trials"].is_file():
        raise InputError(f"{folder} holds no trials.csv. Name a dataset's folder, or a trials file itself.")
    found = {table: path for table, path in paths.items() if path.is_file()}
    tables = {table: _read(table, path.name, partial(read_table, path)) for table, path in found.items()}
    study = _read_study((folder / STUDY_FILE).read_bytes()) if (folder / STUDY_FILE).is_file() else {}
    return Dataset(study.get("title", folder.resolve().name), study=study, **tables)


def read_export(files: Mapping[str, bytes]) -> Dataset:
    """A study is analysed through its export, so that the two can never disagree."""
    names = {table: f"{table}.csv" for table in REQUIRED_COLUMNS}
    tables = {
        table: _read(table, name, partial(parse_table, files[name], name)) for table, name in names.items()
    }
    study = _read_study(files[STUDY_FILE])
    return Dataset(study["title"], study=study, **tables)


def _read(table: str, file_name: str, read_cells: Callable[[tuple[str, ...]], pd.DataFrame]) -> pd.DataFrame:
    cells = read_cells((*REQUIRED_COLUMNS[table], *(ANSWERS if table == "trials" else ())))
    try:
        require_columns(cells, REQUIRED_COLUMNS[table])
        rows = parse_columns(cells)
        return score_trials(rows) if table == "trials" else rows
    except InputError as error:
        raise InputError(f"{file_name}: {error}") from error


def _read_study(content: bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(content))
    except (ValueError, TypeError) as error:
        raise InputError(f"{STUDY_FILE} is damaged. Export it again, or remove it.") from error
