"""Text that a spreadsheet will not run as a formula, and that reads back as it was."""

import re

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

# Text that already starts with the apostrophe gets another, so that removing one is always right.
RISKY = re.compile(r"'*[=+\-@\s]")
NUMBER = re.compile(r"-\d+(\.\d+)?")


def escape(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and RISKY.match(cell) and not NUMBER.fullmatch(cell) else cell


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and RISKY.match(text) else text


def write_csv(table: pd.DataFrame) -> bytes:
    """With 1 and 0 for yes and no, and the byte-order mark without which Excel garbles accents."""
    safe = pd.DataFrame({escape(name): _escape_column(column) for name, column in table.items()})
    return safe.to_csv(index=False, lineterminator="\r\n", float_format="%.15g").encode("utf-8-sig")


def _escape_column(column: pd.Series) -> pd.Series:
    if is_bool_dtype(column):
        return column.astype("Int8")
    return column if is_numeric_dtype(column) else column.astype("category").map(escape, na_action="ignore")
