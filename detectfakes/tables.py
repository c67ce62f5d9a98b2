"""The one reader of tables, as people and spreadsheets save them.

Every cell is read as text, so ids such as 007 and NA survive; `parse_numbers` and `parse_flags` convert
a column. Rows are indexed by their number in the file, for messages.
"""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice, zip_longest
from pathlib import Path
from string import ascii_lowercase
from typing import Any
from unicodedata import normalize
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd

from detectfakes.errors import InputError
from detectfakes.headers import Columns
from detectfakes.headers import normalise_header as normalise_header
from detectfakes.text import decode_text as decode_text

MAX_BYTES = 2**30
ROWS_ABOVE_HEADER = 50
# The space comes last.
SEPARATORS = ",;\t| "
# How R, pandas, JavaScript, SQL, Excel, SPSS, SAS and Stata write an empty cell, in lower case.
MISSING = {"", "na", "n/a", "n.a.", "<na>", "nan", "null", "none", "undefined", "\\n", "-", "–"}
MISSING |= {"#n/a", "#null!", "#num!", ".", "._", *(f".{letter}" for letter in ascii_lowercase)}
# Among words, "none" is a value and not a gap.
MISSING_TEXT = MISSING - {"none"}
FLAGS = dict.fromkeys(["1", "1.0", "1,0", "true", "t", "yes", "y", "wahr", "vrai"], True)
FLAGS |= dict.fromkeys(["0", "0.0", "0,0", "false", "f", "no", "n", "falsch", "faux"], False)
# Whether each word says that a stimulus is fake.
LABELS = dict.fromkeys(["fake", "deepfake", "manipulated", "synthetic", "spoof"], True)
LABELS |= dict.fromkeys(["generated", "ai", "ai-generated"], True)
LABELS |= dict.fromkeys(["real", "authentic", "genuine", "original", "bonafide", "human"], False)

csv.field_size_limit(MAX_BYTES)


class ColumnsMissing(InputError):
    """The file may well have them under other names."""


def read_table(path: Path, expected: Columns | Collection[str], as_categories: bool = False) -> pd.DataFrame:
    """Read a CSV, TSV or XLSX file. Its header is the early row that names the most `expected` columns.

    Text `as_categories` makes a long table much smaller, and quicker to convert.
    """
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is larger than the limit of {MAX_BYTES // 2**20} MB.")
    return parse_table(path.read_bytes(), path.name, expected, as_categories)


def parse_table(
    content: bytes, name: str, expected: Columns | Collection[str], as_categories: bool = False
) -> pd.DataFrame:
    """`read_table` for a file that is already in memory, such as an upload."""
    columns = expected if isinstance(expected, Columns) else Columns(expected)
    read_cells = _read_workbook if content.startswith(b"PK\x03\x04") else _read_text
    try:
        return _name_columns(_drop_qualtrics_headers(read_cells(content, columns)), columns, as_categories)
    except InputError as error:
        raise type(error)(f"{name}: {error}") from error
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(f"{name}: {str(error).strip().rpartition('C error: ')[2]}") from error


def require_columns(table: pd.DataFrame, names: Iterable[str]) -> None:
    if absent := [name for name in names if name not in table]:
        raise ColumnsMissing(f"There is no column {', '.join(absent)}. The columns are: {', '.join(table)}.")


def parse_numbers(column: pd.Series, whole: float = 1) -> pd.Series:
    """Floats, with NaN for an empty cell. `whole` is what 100% stands for."""
    codes, spellings = _list_spellings(column)
    numbers = pd.to_numeric(spellings, errors="coerce").to_numpy(float, copy=True)
    odd = ~np.isfinite(numbers)
    if not any(spellings[odd]):  # Plain numbers and empty cells, as nearly always.
        return pd.Series(numbers[codes], column.index, name=column.name)
    texts = spellings[odd].str.lower().str.replace("−", "-")
    digits = texts.str.removesuffix("%").str.strip()
    grouped = digits.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}")
    if grouped.sum() == digits.str.contains(",").sum():
        _refuse(column, spellings[odd][grouped], "could have a decimal or a thousands comma. Use a point")
    if digits.str.contains(",").any():
        dotted = spellings.str.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}")
        _refuse(column, spellings[dotted], "could have a decimal or a thousands point, as others have commas")
    values = pd.to_numeric(digits.str.replace(",", "."), errors="coerce").to_numpy(float)
    _refuse(column, spellings[odd][~np.isfinite(values) & ~texts.isin(MISSING)], "is not a number")
    numbers[odd] = np.where(texts.str.endswith("%"), (values * whole / 100).round(12), values)
    return pd.Series(numbers[codes], column.index, name=column.name)


def parse_flags(column: pd.Series, words: Mapping[str, bool] = FLAGS) -> pd.Series:
    """Nullable booleans from yes/no, true/false or 1/0, or from other lower-case `words`."""
    codes, spellings = _list_spellings(column)
    texts = spellings.str.lower()
    yes, no = (next(word for word in words if words[word] is value) for value in (True, False))
    _refuse(column, spellings[~texts.isin([*words, *MISSING])], f"should be {yes} or {no}")
    flags = pd.array([words.get(text) for text in texts], "boolean")
    return pd.Series(flags[codes], column.index, name=column.name)


def match_zeros(ids: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """The known id for each that differs from it only in leading zeros, which spreadsheets drop."""
    given, wanted = set(ids), set(known)
    unmatched = defaultdict(list)
    for name in sorted(filter(str.isdecimal, wanted - given)):
        unmatched[name.lstrip("0")].append(name)
    matches = {}
    for name in sorted(filter(str.isdecimal, given - wanted)):
        found = unmatched[name.lstrip("0")]
        if len(found) > 1:
            raise InputError(
                f'"{name}" could be {found[0]} or {found[1]}: it has lost its leading zeros, '
                "as happens in a spreadsheet. Format the column as text and put them back."
            )
        if found:
            matches[name] = found[0]
    return matches


def tidy_cell(text: str) -> str:
    """Fixed-width exports pad with NUL, which PostgreSQL cannot store. macOS writes accents apart."""
    return normalize("NFC", text.replace("\0", "").strip())


def categorise(texts: Any, codes: np.ndarray) -> pd.Categorical:
    """The text that each code picks. The texts may repeat."""
    return pd.Categorical.from_codes(*pd.factorize(pd.array(texts, "str")), validate=False)[codes]


def _list_spellings(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each cell's code, and the distinct texts. The column may hold them as categories."""
    codes, spellings = column.factorize()
    return codes, spellings.astype("str")


def _refuse(column: pd.Series, spellings: pd.Index, reason: str) -> None:
    if len(spellings):
        row = column.isin(spellings).idxmax()
        raise InputError(f'Row {row}: {column.name} "{column[row][:80]}" {reason}.')


def _read_text(content: bytes, expected: Columns) -> pd.DataFrame:
    # Decoding would copy a long table twice.
    content = content if content.isascii() else decode_text(content).encode()

    def read_top(separator: str) -> list[list[str]]:
        lines = islice(io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=""), 20 * ROWS_ABOVE_HEADER)
        return list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), ROWS_ABOVE_HEADER))

    tops = [read_top(separator) for separator in SEPARATORS]
    # A header that holds another separator has its spaces inside names, such as "Participant ID".
    spaced = [[] if set("".join(row)) & set(SEPARATORS[:-1]) else row for row in tops[-1]]
    best, above = _find_header([*tops[:-1], spaced], expected)
    separator, (header, *rows) = SEPARATORS[best], tops[best][above:]
    if b'"' in content:
        content = _mend_quotes(content.decode(), separator, len(header)).encode()
    has_row_names = _has_row_names(header, [row for row in rows if row])
    header = [""] * has_row_names + header
    unread = [place for place, name in enumerate(expected.name(header)) if name in expected.unread]
    places = range(max(map(len, tops[best])))
    cells = pd.read_csv(
        io.BytesIO(content),
        sep=separator,
        names=places,
        index_col=False,
        # One byte of each unread cell is taken, since leaving the column out would let long rows pass.
        dtype={place: "S1" if place in unread else object for place in places},
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    ).iloc[above:]
    for place in unread:
        cells[place] = categorise([header[place], ""], (np.arange(len(cells)) > 0).astype(np.int8))
    if has_row_names:
        for place in set(range(len(header))) - set(unread):
            cells.iloc[0, place] = header[place]
    return cells


def _has_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """R's write.table numbers each row, and gives that column no place in the header."""
    return (
        all(len(row) == len(header) + 1 and row[0].isdecimal() for row in rows)
        and len({row[0] for row in rows}) == len(rows)
        and any(row[-1] for row in rows)
    )


def _mend_quotes(text: str, separator: str, width: int) -> str:
    """Make a stray quote part of its cell's text, so that it cannot swallow the rows below."""
    lines = io.StringIO(text, newline="").readlines()
    mark = re.escape(separator)
    stray = re.compile(rf'(^|{mark}) *"([^"{mark}\r\n]*)(?=[^"]*$)')
    start = row = 0
    while start < len(lines):
        row += 1
        count, is_sound = _measure_row(lines, start, separator) if '"' in lines[start] else (1, True)
        if count > 1 or not is_sound:
            own, *below = (line.rstrip("\r\n").split(separator) for line in lines[start : start + count])
            if (not is_sound and all(len(cells) >= width for cells in below[:1])) or _are_rows(own, below):
                lines[start], count = stray.sub(r'\1"""\2"', lines[start], count=1), 1
            elif not is_sound and stray.search(lines[start]):
                raise InputError(f'Row {row}: a quote (") is opened and not closed. Close or remove it.')
        start += count
    return "".join(lines)


def _measure_row(lines: list[str], start: int, separator: str) -> tuple[int, bool]:
    """How many lines the row at `start` takes, and whether its quotes are as CSV requires."""
    rest = map(lines.__getitem__, range(start, len(lines)))
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        next(reader)
    except csv.Error:
        return reader.line_num, False
    return reader.line_num, True


def _are_rows(first: list[str], below: list[list[str]]) -> bool:
    """Two stray quotes make one sound cell. Unlike lines of prose, the rows in it repeat their neighbours."""
    return all(len(cells) == len(first) for cells in below) and any(
        own == other != "" for cells in below for own, other in zip(first, cells, strict=True)
    )


def _read_workbook(content: bytes, expected: Columns) -> pd.DataFrame:
    from openpyxl import load_workbook

    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(content)).infolist()) > MAX_BYTES:
            raise InputError(f"It unpacks to more than the limit of {MAX_BYTES // 2**20} MB.")
        sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # Some programs record them wrongly.
        best, above = _find_header([_spell(islice(sheet, ROWS_ABOVE_HEADER)) for sheet in sheets], expected)
        columns = zip_longest(*_spell(sheets[best]), fillvalue="")
        return pd.DataFrame(dict(enumerate(columns)), dtype=object).iloc[above:]
    except (BadZipFile, KeyError, OSError, ParseError, ValueError) as error:
        raise InputError("It is not a readable XLSX workbook. Save it as XLSX or CSV.") from error


def _spell(rows: Iterable[Iterable[Any]]) -> list[list[str]]:
    def spell(cell: Any) -> str:
        if isinstance(cell.value, int | float) and "%" in cell.number_format:
            return f"{cell.value * 100:.12g}%"
        return "" if cell.value is None else str(cell.value)

    return [[spell(cell) for cell in row] for row in rows]


def _find_header(tops: Sequence[list[list[str]]], expected: Columns) -> tuple[int, int]:
    """Which reading of the file's top holds the header, and how many rows lie above it."""
    matches = {
        (reading, above): expected.count_known(row)
        for reading, rows in enumerate(tops)
        for above, row in enumerate(rows)
    }
    if not matches:
        raise InputError("It is empty.")
    if not any(matches.values()):
        raise ColumnsMissing(f"No header row names any of these columns: {', '.join(expected.names)}.")
    return max(matches, key=matches.__getitem__)


def _drop_qualtrics_headers(cells: pd.DataFrame) -> pd.DataFrame:
    """Below its header, Qualtrics writes a row of the questions' wording and a row of their ids."""
    for last in range(1, min(3, len(cells))):
        if any(text.startswith('{"ImportId":') for text in cells.iloc[last]):
            return cells.drop(cells.index[1 : last + 1])
    return cells


def _name_columns(cells: pd.DataFrame, expected: Columns, as_categories: bool) -> pd.DataFrame:
    names = expected.name(list(cells.iloc[0]))
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f'There are two columns named "{repeated[0]}". Rename or remove one.')
    rows = cells.index[1:] + 1
    last_named = max(position for position, name in enumerate(names) if name)
    columns, used = {}, np.zeros(len(rows), bool)
    for position, name in enumerate(names):
        column = cells.pop(position)
        if name in expected.unread:
            columns[name] = categorise([""], np.zeros(len(rows), np.int8))
            continue
        codes, spellings = pd.factorize(column.to_numpy()[1:])
        texts = pd.array([tidy_cell(text) for text in spellings], "str")
        filled = (texts != "")[codes]
        if name:
            columns[name] = categorise(texts, codes) if as_categories else texts.take(codes)
            used |= filled
        elif position > last_named and filled.any():
            raise InputError(
                f"Row {rows[filled][0]} has more cells than the header has names. "
                "Name the column, or put quotes around a value that holds the separator."
            )
    table = pd.DataFrame(columns, rows, copy=False)
    return table if used.all() else table[used]
