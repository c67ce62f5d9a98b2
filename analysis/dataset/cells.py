"""Spells tables' cells, and writes them as CSV that is safe in a spreadsheet."""

import codecs
import io
import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from detectfakes.spreadsheets import escape

NEEDS_QUOTES = re.compile(r'[,"\r\n]')
CHUNK_ROWS = 10_000
# Neighbouring columns are written as one while their cells can combine in no more ways than this.
MOST_COMBINATIONS = 10_000


class Spelt(NamedTuple):
    """A column as text. Each distinct value is spelt once, and the last spelling is the empty cell's."""

    codes: np.ndarray
    spellings: list[str]
    # Numbers and times are neither quoted nor tidied.
    is_plain: bool = False


def spell_column(column: pd.Series) -> Spelt:
    """With 1 and 0 for yes and no, and times in UTC. An empty cell's code is -1."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, values = column.array.codes, column.dtype.categories
    else:
        codes, values = column.factorize()
    if isinstance(values, pd.DatetimeIndex):
        spellings = np.datetime_as_string(values.tz_convert(None), "ms", "UTC").tolist()
    elif values.dtype.kind == "f":
        spellings = [text.removesuffix(".0") for text in map(repr, values.tolist())]
    else:
        spellings = [_spell(value) for value in values.tolist()]
    return Spelt(codes, [*spellings, ""], values.dtype.kind in "biufM")


def _spell(value: object) -> str:
    if isinstance(value, bool):
        return str(int(value))
    return repr(value).removesuffix(".0") if isinstance(value, int | float) else escape(str(value))


def write_csv(table: pd.DataFrame, for_excel: bool = True) -> bytes:
    """Excel garbles accents without a byte-order mark, which other programs are better off without."""
    content = io.BytesIO()
    content.write((",".join(_quote(escape(name)) for name in table) + "\r\n").encode())
    parts = _combine_columns(table)
    for start in range(0, len(table), CHUNK_ROWS):
        cells = np.column_stack([texts[codes[start : start + CHUNK_ROWS]] for codes, texts in parts])
        content.write("".join(cells.ravel().tolist()).encode())
    written = content.getvalue()
    return codecs.BOM_UTF8 + written if for_excel and not written.isascii() else written


def _combine_columns(table: pd.DataFrame) -> list[tuple[np.ndarray, np.ndarray]]:
    """Runs of columns, each as its rows' codes and the text for each code, with the separator after it."""
    parts: list[tuple[np.ndarray, np.ndarray]] = []
    for number, (_, column) in enumerate(table.items(), 1):
        codes, spellings, is_plain = spell_column(column)
        ending = "\r\n" if number == table.shape[1] else ","
        # The empty cell goes first, and only if there is one.
        has_gap = bool((codes < 0).any())
        texts = [""] * has_gap + (spellings[:-1] if is_plain else [_quote(text) for text in spellings[:-1]])
        cells, codes = np.array(texts, object) + ending, codes.astype(np.int32) + has_gap
        if parts and len(parts[-1][1]) * len(cells) <= min(MOST_COMBINATIONS, len(table)):
            earlier_codes, earlier_cells = parts.pop()
            codes, cells = earlier_codes * len(cells) + codes, np.add.outer(earlier_cells, cells).ravel()
        parts.append((codes, cells))
    return parts


def _quote(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text
