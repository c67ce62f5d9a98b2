"""A dataset laid out as Psych-DS: https://psychds-docs.readthedocs.io."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from detectfakes.errors import InputError
from detectfakes.spreadsheets import escape

DESCRIPTION_FILE = "dataset_description.json"
DATA_FILES = ("trials.csv", "participants.csv", "answers.csv", "stimuli.csv", "predictions.csv")


def place_file(name: str, slug: str) -> str:
    """Where a file of the usual export goes. A data file is named by two of the standard's own keywords."""
    if name in DATA_FILES:
        study = re.sub("[^a-zA-Z0-9]", "", slug) or "study"
        return f"data/study-{study}_description-{Path(name).stem}_data.csv"
    return f"{'analysis' if name.endswith('.R') else 'documentation'}/{name}"


def find_file(folder: Path, name: str) -> Path:
    """Where a folder in either layout has, or would have, a file of the usual export."""
    if not (folder / DESCRIPTION_FILE).is_file() or (folder / DATA_FILES[0]).is_file():
        return folder / name
    found = sorted(folder.glob(place_file(name, "any").replace("study-any", "study-*")))
    if len(found) > 1:
        raise InputError(f"{folder} holds more than one study's {name}. Export each to a folder of its own.")
    return found[0] if found else folder / name


def describe_dataset(tables: Mapping[str, pd.DataFrame], about: Mapping[str, Any]) -> dict[str, Any]:
    """What dataset_description.json says: a schema.org Dataset that lists every column, and no other."""
    for name in DATA_FILES:
        if "row_id" in tables[name] and tables[name]["row_id"].duplicated().any():
            raise InputError(f"{name} has a column row_id whose values repeat, which Psych-DS forbids.")
    codebook = tables["codebook.csv"]
    entries = codebook[codebook["file"].isin(DATA_FILES)].groupby("column", sort=False)
    remarks = ["Exported from Detect Fakes. An empty cell has no value; flags are 1 for yes and 0 for no."]
    if (tables["participants.csv"]["cohort"] == "simulated").any():
        remarks.append("SIMULATED DATA: rows whose cohort is simulated were made up by a program.")
    if about["holds_personal_data"]:
        remarks.append("It holds personal data.")
    return {
        "@context": "http://schema.org/",
        "@type": "Dataset",
        "name": about["title"],
        "description": f"{' '.join(remarks)}\n\n{about['methods']}",
        "identifier": f"sha256:{about['protocol_sha256']}",
        "dateCreated": about["exported_at"],
        "variableMeasured": [_describe_variable(str(name), rows) for name, rows in entries],
    }


def _describe_variable(name: str, entries: pd.DataFrame) -> dict[str, str]:
    """One name may mean different things in different files."""
    meanings = entries["meaning"] + entries["values"].map(
        lambda values: f" Values: {'; '.join(values.splitlines())}." if values else ""
    )
    if meanings.nunique() > 1:
        meanings = "In the " + entries["file"].str.removesuffix(".csv") + ": " + meanings
    return {"@type": "PropertyValue", "name": escape(name), "description": " ".join(meanings.unique())}
