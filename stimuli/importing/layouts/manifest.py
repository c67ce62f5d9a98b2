"""A table with a row for each stimulus: its file or text, its label, and whatever else is known of it."""

import hashlib
import os
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from detectfakes.errors import InputError
from detectfakes.headers import Columns, describe_lookalikes, refuse_misspelt
from detectfakes.tables import (
    FLAGS,
    LABELS,
    MISSING,
    match_zeros,
    parse_flags,
    read_table,
    require_columns,
)
from stimuli.importing.layouts.entry import Entry, Tell, add_transcripts, list_files, list_tables
from stimuli.importing.layouts.features import parse_feature
from stimuli.media import MEDIA, SUFFIXES, TEXT, TRANSCRIPT_SUFFIXES, find_medium
from stimuli.models import Role
from stimuli.naming import Finder, split_path
from stimuli.transforms import check_own_name

COLUMNS = ("file", "label", "original", "group", "role", "transcript")
OWN_PREFIX = "rendition_"
# In a table of texts with no column of files, one of these names them.
NAME_COLUMNS = ("stimulus", "name", "id")
OTHER_NAMES = {
    **dict.fromkeys(["file_name", "file_path"], "file"),
    **dict.fromkeys(["original_file", "original_file_name", "original_video", "original_clip"], "original"),
}
MAX_GROUP_LENGTH = 100
MAX_TRIED_TABLES = 20


def read_folder(folder: Path, tell: Tell) -> list[Entry]:
    tables = list_tables(folder, with_text=True)
    named = [path for path in tables if re.search("manifest(?!o)", path.stem.lower())]
    # A folder of texts can hold thousands, of which none is a table.
    others = tables if len(tables) <= MAX_TRIED_TABLES else list_tables(folder)
    manifests = named or [path for path in others if _looks_like_manifest(path)]
    if len(manifests) > 1:
        raise InputError(
            f"There are several manifests: {', '.join(path.name for path in manifests)}. Give one."
        )
    return read_manifest(manifests[0], tell) if manifests else []


def read_manifest(path: Path, tell: Tell) -> list[Entry]:
    table = _read_rows(path)
    own_columns = [name for name in table if name.startswith(OWN_PREFIX)]
    others = [name for name in table if name not in own_columns]
    refuse_misspelt(others, COLUMNS)
    for remark in describe_lookalikes(others, COLUMNS):
        tell(remark)
    labels = parse_flags(table["label"], LABELS)
    _restore_zeros(table, path.parent)
    locator = _Locator(path.parent)
    texts = _take_texts(table, locator)
    if (blank := labels.isna() | (table["file"] == "")).any():
        raise InputError(f"Row {blank.idxmax()}: give both a file and its label, real or fake.")
    features = {
        name: parse_feature(table[name], tell) for name in others if name in table and name not in COLUMNS
    }
    files, entries = locator.locate_all(table["file"]), {}
    for number, cells in table.to_dict("index").items():
        row = {name: "" if text.lower() in MISSING else text for name, text in cells.items()}
        entry = Entry(
            files[number], bool(labels[number]), place=f"Row {number}: ", text=texts.get(number, "")
        )
        entry.details = _read_details(row, entry.place)
        if features:
            # An empty cell takes that feature away. One with no column stays as it is.
            entry.details["features"] = {name: values.get(number) for name, values in features.items()}
        entries[number] = entry
    _read_transcripts(entries, table, locator)
    for column in own_columns:
        check_own_name(name := column.removeprefix(OWN_PREFIX))
        for number, file in locator.locate_all(_drop_empty(table[column])).items():
            entries[number].own_files[name] = file
    _refuse_repeats(list(entries.values()))
    _find_originals(list(entries.values()))
    return list(entries.values())


def _read_rows(path: Path) -> pd.DataFrame:
    table = read_table(path, Columns([*COLUMNS, "is_fake", "text"], OTHER_NAMES, ["rendition"]))
    if "file" not in table and ("text" in table or "transcript" in table):
        names = next((name for name in NAME_COLUMNS if name in table), None)
        table["file"] = table.pop(names) if names else ""
        if "text" in table:
            # So that no file that happens to have a text's name is taken for it.
            table["file"] = table["file"].str.replace(r"(?i)(?<=.)(\.txt)?$", TEXT.suffix, n=1, regex=True)
    if "label" not in table and "is_fake" in table:
        table["label"] = parse_flags(table.pop("is_fake"), LABELS | FLAGS).map({True: "fake", False: "real"})
        table["label"] = table["label"].astype("str").fillna("")
    require_columns(table, ["file", "label"])
    if table.empty:
        raise InputError(f"{path.name} lists no stimuli.")
    return table


def _looks_like_manifest(path: Path) -> bool:
    """Data sets keep other tables beside their stimuli, such as Kaggle's sample submission."""
    with suppress(InputError):
        return bool(_read_rows(path)["label"].str.lower().isin(list(LABELS)).any())
    return False


def _restore_zeros(table: pd.DataFrame, folder: Path) -> None:
    """A spreadsheet turns 007, given without its extension, into 7."""
    for name in table.columns.intersection(["file", "original"]):
        if table[name].str.isdecimal().any():
            stems = (path.stem for path in list_files(folder, SUFFIXES))
            table[name] = table[name].replace(match_zeros(table[name], stems))


def _read_details(row: dict[str, str], place: str) -> dict[str, Any]:
    details = {"group": " ".join(row["group"].split())} if "group" in row else {}
    if len(row.get("group", "")) > MAX_GROUP_LENGTH:
        raise InputError(f"{place}the group is longer than {MAX_GROUP_LENGTH} characters.")
    if "original" in row:
        details["original_file"] = row["original"]
    if "role" in row:
        details["role"] = row["role"].lower() or Role.TRIAL
        if details["role"] not in Role.values:
            raise InputError(f'{place}the role "{row["role"]}" should be trial, check or example.')
    return details


def _take_texts(table: pd.DataFrame, locator: "_Locator") -> dict[int, str]:
    """The texts that are stimuli themselves, as their rows name no file. Each row is given a file's name."""
    texts: dict[int, str] = {}
    names = table["file"].mask(table["file"].str.lower().isin(MISSING), "")
    for column in [name for name in ("text", "transcript") if name in table]:
        # A name with no file behind it names a text. A transcript is one only where there is no name.
        is_free = names.map(locator.is_free) if column == "text" else names == ""
        found = _drop_empty(table[column][is_free]).drop(list(texts), errors="ignore")
        texts |= found.to_dict()
        table.loc[found.index, column] = ""
    if texts and "text" in table:
        del table["text"]  # Otherwise it is a feature like any other.
    for number, text in texts.items():
        name = names[number] or f"text_{hashlib.sha256(text.encode()).hexdigest()[:8]}"
        table.loc[number, "file"] = name if name.lower().endswith(TEXT.suffix) else name + TEXT.suffix
    return texts


def _read_transcripts(entries: dict[int, Entry], table: pd.DataFrame, locator: "_Locator") -> None:
    if "transcript" not in table:
        add_transcripts(list(entries.values()))
        return
    cells = _drop_empty(table["transcript"])
    files = locator.locate_all(
        cells[cells.str.lower().str.endswith(TRANSCRIPT_SUFFIXES)], TRANSCRIPT_SUFFIXES
    )
    for number, text in cells.items():
        entries[number].transcript = files.get(number, text)


def _drop_empty(column: pd.Series) -> pd.Series:
    return column[~column.str.lower().isin(MISSING)]


class _Locator:
    """Finds listed files, allowing for letter case, no extension, or an upload that lost its folders."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._finders: dict[tuple[str, ...], Finder[Path]] = {}

    def locate_all(self, names: pd.Series, suffixes: tuple[str, ...] = ()) -> dict[int, Path]:
        stems = Counter(split_path(name)[-1] for name in set(names))
        return {
            number: self._locate(name, suffixes, stems[split_path(name)[-1]] == 1)
            for number, name in names.items()
        }

    def is_free(self, name: str) -> bool:
        """Whether a name is that of no file, and could be a text's."""
        if not name:
            return True
        is_other_medium = name.lower().endswith(SUFFIXES) and not name.lower().endswith(TEXT.suffixes)
        return not is_other_medium and not os.path.isfile(self._locate(name, (), True))  # noqa: PTH113

    def _locate(self, name: str, suffixes: tuple[str, ...], is_only_one: bool) -> Path:
        path = Path(os.path.normpath(self._folder / name.replace("\\", "/")))
        if os.path.isfile(path):  # noqa: PTH113 (a Path raises if the name is too long)
            return path
        media = [find_medium(name)] if name.lower().endswith(SUFFIXES) else MEDIA.values()
        for endings in [suffixes] if suffixes else [medium.suffixes for medium in media]:
            found = self._find(name, endings)
            if not found and is_only_one:
                found = [
                    file for file in self._find(split_path(name)[-1], endings) if file.parent == self._folder
                ]
            if found:
                return found[0] if len(found) == 1 else path
        return path

    def _find(self, name: str, suffixes: tuple[str, ...]) -> list[Path]:
        if suffixes not in self._finders:
            self._finders[suffixes] = Finder(
                (path.as_posix(), path) for path in list_files(self._folder, suffixes)
            )
        return self._finders[suffixes].find(name)


def _refuse_repeats(entries: list[Entry]) -> None:
    seen: dict[Path, Entry] = {}
    for entry in entries:
        if (first := seen.setdefault(entry.path, entry)) is not entry:
            raise InputError(
                f"{entry.place}{entry.path.name} is already in {first.place.lower()}keep one of them."
            )


def _find_originals(entries: list[Entry]) -> None:
    """Point each row at the row of its original. One that is absent may arrive in a later import."""
    finder = Finder((entry.origin, entry) for entry in entries)
    for entry in entries:
        if not (name := entry.details.get("original_file")):
            continue
        found = finder.find(name)
        others = [other for other in found if other is not entry]
        reals = [other for other in others if not other.is_fake]
        if not entry.is_fake and len(others) < len(found):
            entry.details["original_file"] = ""
        elif len(reals) > 1:
            raise InputError(
                f'{entry.place}the original "{name}" could be several files. Give its folder too.'
            )
        elif reals:
            entry.details["original_file"] = reals[0].origin
        elif others:
            raise InputError(f'{entry.place}its original "{name}" is labelled fake. Correct one of the rows.')
