"""Turns a formula's terms into the columns of a design matrix."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from analysis.regression.formula import Terms, Variable
from analysis.wording import say_count
from detectfakes.errors import InputError

MAX_COLUMNS = 500
MAX_CELLS = 50_000_000
REFERENCE_LEVELS = ("none", "control")
INTERCEPT = "Intercept"
NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")

# Values to give some columns in every row: a level, a number, or a number for each row.
Setting = Mapping[str, Any]


def order_levels(levels: Iterable[Any]) -> list[Any]:
    """Sorted, with the reference level first: `none`, `control`, or else a name that holds "control".

    Levels that are all numbers go by size, so that 5 comes before 10.
    """
    levels = list(levels)
    if all(NUMBER.fullmatch(str(level)) for level in levels):
        return sorted(levels, key=float)
    return sorted(
        levels,
        key=lambda level: (
            str(level).lower() not in REFERENCE_LEVELS,
            "control" not in str(level).lower(),
            level,
        ),
    )


def read_levels_as_numbers(column: pd.Series) -> pd.Series:
    """Categories that are all numbers, such as display times, as those numbers. Others stay as they are."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column
    used = column.cat.remove_unused_categories()
    if not all(NUMBER.fullmatch(str(level)) for level in used.cat.categories):
        return column
    return used.astype(float)


def number_levels(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each row's level, counted from 0, and the levels that occur. No cell may be empty."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return pd.factorize(column)
    # Several times faster than hashing, and a dataset's text columns are all categorical.
    codes = column.array.codes.astype(np.intp)
    occurs = np.bincount(codes, minlength=len(column.dtype.categories)) > 0
    return (codes if occurs.all() else (occurs.cumsum() - 1)[codes]), column.dtype.categories[occurs]


def number_groups(columns: Sequence[pd.Series]) -> np.ndarray:
    """Each row's combination of the columns' values, counted from 0."""
    return reduce(cross_groups, [number_levels(column)[0] for column in columns])


def cross_groups(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return pd.factorize(first * (second.max(initial=0) + 1) + second)[0]


def code_terms(
    columns: Mapping[str, pd.Series], terms: Terms, notes: list[str], setting: Setting | None = None
) -> dict[str, np.ndarray]:
    """A named column for each coefficient, coded as R codes them.

    With a `setting`, they are coded as if some columns held other values, against the same levels.
    """
    rows = len(next(iter(columns.values())))
    coded = {INTERCEPT: np.ones(rows)} if terms.has_intercept else {}
    present = {frozenset(term) for term in terms.listed}
    spans_intercept = terms.has_intercept
    for term in terms.listed:
        parts = []
        for variable in term:
            column, value = columns[variable.column], (setting or {}).get(variable.column)
            if is_number(column, variable):
                parts.append({name_number(column, variable): read_numbers(column, variable, value)})
            else:
                has_reference = frozenset(term) - {variable} in present if term[1:] else spans_intercept
                parts.append(_code_levels(column, variable, value, has_reference, notes))
                spans_intercept |= len(term) == 1
        _check_size(columns[term[0].column], len(coded) + math.prod(map(len, parts)))
        for names in product(*parts):
            coded[":".join(names)] = reduce(np.multiply, map(dict.__getitem__, parts, names))
    return coded


def is_number(column: pd.Series, variable: Variable) -> bool:
    return variable.is_logged or (is_numeric_dtype(column) and not variable.is_categorical)


def name_number(column: pd.Series, variable: Variable) -> str:
    return f"log({column.name})" if variable.is_logged else str(column.name)


def name_level(column: pd.Series, level: Any, has_reference: bool = True) -> str:
    return f"{column.name}[{'T.' if has_reference else ''}{show_level(level)}]"


def read_numbers(column: pd.Series, variable: Variable, value: Any = None) -> np.ndarray:
    if variable.is_logged:
        column = read_levels_as_numbers(column)
    if not is_numeric_dtype(column):
        texts = column.astype("str")
        words = texts[pd.to_numeric(texts, errors="coerce").isna()]
        held = f'text, such as "{words.iloc[0][:80]}"' if len(words) else "codes for categories"
        raise InputError(f"{name_number(column, variable)} must be a number, but {column.name} holds {held}.")
    numbers = column.to_numpy(float) if value is None else np.full(len(column), value, float)
    if not variable.is_logged:
        return numbers
    if count := int(np.count_nonzero(numbers <= 0)):
        raise InputError(
            f"{column.name} is 0 or less in {say_count(count, 'row')}, where it has no log. "
            f'Keep only the rows where "{column.name} > 0".'
        )
    return np.log(numbers)


def list_levels(column: pd.Series, variable: Variable, levels: pd.Index) -> list[Any]:
    """The reference level first."""
    ordered = order_levels(levels)
    if variable.reference is not None:
        ordered.insert(0, ordered.pop(ordered.index(_find_level(column, levels, variable.reference))))
    return ordered


def _find_level(column: pd.Series, levels: pd.Index, wanted: Any) -> Any:
    """Arms and transforms are read in lower case, so a level is also found in another case."""
    shown = {show_level(level): level for level in levels}
    spellings = {name.lower(): level for name, level in shown.items()} | shown
    for spelling in (show_level(wanted), show_level(wanted).lower()):
        if spelling in spellings:
            return spellings[spelling]
    raise InputError(
        f'{column.name} is never "{show_level(wanted)}" in these rows. '
        f"Its values include: {', '.join(sorted(shown)[:12])}."
    )


def _code_levels(
    column: pd.Series, variable: Variable, value: Any, has_reference: bool, notes: list[str]
) -> dict[str, np.ndarray]:
    codes, levels = number_levels(column)
    _check_size(column, len(levels))
    if value is not None:
        codes = np.full_like(codes, levels.get_loc(_find_level(column, levels, value)))
    ordered = list_levels(column, variable, levels)
    first = show_level(ordered[0])
    if len(ordered) == 1:
        notes.append(f'{column.name} is "{first}" in every row, so it has no effect to estimate.')
    elif has_reference and variable.reference is None and first.lower() not in REFERENCE_LEVELS:
        notes.append(f'The reference level of {column.name} is "{first}".')
    kept = ordered[1:] if has_reference else ordered
    return {name_level(column, level, has_reference): codes == levels.get_loc(level) for level in kept}


def show_level(level: Any) -> str:
    return str(level).removesuffix(".0") if isinstance(level, float) else str(level)


def _check_size(column: pd.Series, width: int) -> None:
    if width > MAX_COLUMNS or width * len(column) > MAX_CELLS:
        raise InputError(
            f"With {column.name} the regression has {width:,} terms, too many to estimate. "
            'Absorb it as a fixed effect, after a "|", or make it a random one.'
        )
