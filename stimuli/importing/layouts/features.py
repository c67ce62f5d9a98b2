"""A manifest's further columns, which describe each stimulus for the analyses."""

from typing import Any

import pandas as pd

from detectfakes.errors import InputError
from detectfakes.tables import FLAGS, MISSING_TEXT, parse_flags, parse_numbers
from stimuli.importing.layouts.entry import Tell


def parse_feature(column: pd.Series, tell: Tell) -> dict[int, Any]:
    """Each row's value: numbers if the whole column is numbers, 1 and 0 if it is yes and no, or else text."""
    column = column.str.replace("[\\s\xa0]+", " ", regex=True)  # A hard space would make another category.
    filled = column[~column.str.lower().isin(MISSING_TEXT)]
    is_yes_or_no = filled.str.lower().isin(list(FLAGS)) & filled.str.isalpha() & (filled.str.len() > 1)
    # Single letters are left as text: F may well mean female.
    parse = parse_flags if is_yes_or_no.any() else parse_numbers
    try:
        numbers = parse(column.str.normalize("NFKC")).dropna().astype(float)
    except InputError as error:
        if (is_yes_or_no | filled.str.fullmatch(r"[-(]?[\d., ]+[-)%]?")).mean() > 0.5:
            tell(f"{error} So the whole column is kept as text.")
        return filled.to_dict()
    return {row: int(value) if value.is_integer() else value for row, value in numbers.items()}
