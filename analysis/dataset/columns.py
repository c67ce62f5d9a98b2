"""Fetches rows a whole column at a time, which is several times faster than row by row.

The database joins each column into one text. A value that repeats is then decoded only once.
"""

import json
import string
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from django.db import connection
from django.db.models import BooleanField, DateTimeField, ForeignKey, IntegerField, JSONField, Model

# JSON escapes this character, and no name may hold it.
SEPARATOR = "\x1f"
NULL = -1
NUMBER_FIELDS = (IntegerField, BooleanField, ForeignKey)
DIGITS = string.digits.encode()
ALL_BUT_DIGITS_TO_SPACES = bytes(code if code in DIGITS else ord(" ") for code in range(256))


def fetch_columns(model: type[Model], names: Sequence[str], key: str, ids: Sequence[int]) -> dict[str, str]:
    """Each field's values as one text, for the rows whose `key` is among the `ids`. Empty if there is no row.

    The texts share one order of the rows, which may be any.
    """
    quote = connection.ops.quote_name
    columns = ", ".join(_join(model, name) for name in names)
    wanted = f"{quote(key)} IN ({', '.join(['%s'] * len(ids))})"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {columns} FROM {quote(model._meta.db_table)} WHERE {wanted}", ids)
        found = cursor.fetchone()
    return {} if None in found else dict(zip(names, found, strict=True))


def _join(model: type[Model], name: str) -> str:
    field, column = model._meta.get_field(name), connection.ops.quote_name(name)
    is_number = isinstance(field, NUMBER_FIELDS)
    empty, separator = (NULL, ",") if is_number else ("", SEPARATOR)
    if connection.vendor == "postgresql":
        column += "::integer::text" if isinstance(field, BooleanField) else "::text"
        return f"STRING_AGG(COALESCE({column}, '{empty}'), '{separator}')"
    # SQLite pays for each argument on every row, and its own separator is a comma.
    column = f"COALESCE({column}, '{empty}')" if field.null else column
    return f"GROUP_CONCAT({column})" if is_number else f"GROUP_CONCAT({column}, '{separator}')"


def join_columns(
    model: type[Model], rows: Sequence[Mapping[str, Any]], names: Sequence[str]
) -> dict[str, str]:
    """What `fetch_columns` would give for rows that were never saved."""

    def join(name: str) -> str:
        field, values = model._meta.get_field(name), [row[name] for row in rows]
        if isinstance(field, NUMBER_FIELDS):
            return ",".join(str(NULL if value is None else int(value)) for value in values)
        if isinstance(field, DateTimeField):
            values = [value.astimezone(UTC).replace(tzinfo=None) for value in values]
        return SEPARATOR.join(map(json.dumps, values) if isinstance(field, JSONField) else map(str, values))

    return {name: join(name) for name in names} if rows else {}


def split_numbers(joined: str, kind: type) -> np.ndarray:
    """Whole numbers or flags, none of them negative, with NULL for an empty one."""
    return np.fromstring(joined, kind, sep=",")


class Coder:
    """Numbers each distinct text as it first comes, across any number of fetches."""

    def __init__(self) -> None:
        self.codes: dict[str, int] = defaultdict(count().__next__)

    def split(self, joined: str) -> np.ndarray:
        texts = joined.split(SEPARATOR)
        return np.fromiter(map(self.codes.__getitem__, texts), np.int32, len(texts))


def split_times(joined: str) -> np.ndarray:
    """In UTC, which is the zone of Django's connections."""
    return np.array(joined.replace("+00", "").split(SEPARATOR), "datetime64[us]")


def split_counts(joined: str) -> dict[str, np.ndarray]:
    """A column for each key of JSON objects that hold only counts, with NULL where an object lacks the key.

    Hardly two such objects are alike, but without their digits they have a few shapes, each decoded once.
    """
    if ":" not in joined:
        return {}
    content, coder = joined.encode(), Coder()
    shapes = coder.split(content.translate(None, DIGITS).decode())
    keys = [list(json.loads(shape.replace(":", ":0"))) for shape in coder.codes]
    counts = np.fromstring(content.translate(ALL_BUT_DIGITS_TO_SPACES), np.int64, sep=" ")
    sizes = np.array([len(each) for each in keys])[shapes]
    starts = sizes.cumsum() - sizes
    assert len(counts) == sizes.sum(), "a key holds no digit, and a value nothing else"
    columns: dict[str, np.ndarray] = defaultdict(lambda: np.full(len(shapes), NULL, np.int32))
    for shape, rows in pd.RangeIndex(len(shapes)).groupby(shapes).items():
        for place, key in enumerate(keys[shape]):
            columns[key][rows] = counts[starts[rows] + place]
    return columns
