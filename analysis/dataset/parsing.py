"""Gives a table's columns their types: floats for numbers and flags, categories for text."""

import re
from collections.abc import Callable, Container, Mapping, Set
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from detectfakes.errors import InputError
from detectfakes.headers import Columns, normalise_header
from detectfakes.spreadsheets import escape, unescape
from detectfakes.tables import FLAGS, LABELS, MISSING, MISSING_TEXT, parse_flags, parse_numbers

Parser = Callable[[pd.Series], pd.Series]

LONG_COLUMN = 5000
ARM_PREFIX, WITHIN_PREFIX = "arm_", "within_"
OUTCOMES = FLAGS | {"correct": True, "incorrect": False, "wrong": False}
CHECK_RESULTS = FLAGS | {"pass": True, "passed": True, "fail": False, "failed": False}
UNSURE = ["dontknow", "idontknow", "donotknow", "idonotknow", "unsure", "notsure"]
UNTOUCHED = {"control", "untouched", "untransformed", "upright", "original", "normal", "baseline"}
ROLES = {
    **dict.fromkeys(["trial", "main", "test", "experimental"], "trial"),
    **dict.fromkeys(["check", "attention", "attention_check", "catch"], "check"),
    "example": "example",
    "practice": "practice",
}


def parse_columns(
    table: pd.DataFrame,
    features: Container[str] = (),
    own_words: Set[str] = frozenset(),
    levels: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """The `features` are free to share a name with a column of another table, and to hold anything.

    The `own_words` are the study's names for its arms, transforms and options. They stand for themselves,
    even if another program would mean an empty cell by them. The `levels` of measurement are the codebook's.
    """
    parsed = {}
    for name in table:
        level = (levels or {}).get(name, "")
        parse = partial(_infer, level=level) if name in features else _choose_parser(name, own_words, level)
        parsed[unescape(name)] = parse(table[name])
    return pd.DataFrame(parsed, table.index, copy=False)


def _choose_parser(name: str, own_words: Set[str], level: str) -> Parser:
    if name.startswith((ARM_PREFIX, WITHIN_PREFIX)):
        return partial(_parse_level, own_words=own_words)
    if name == "transform":
        return partial(_parse_transform, own_words=own_words)
    return PARSERS.get(name, partial(_infer, own_words=own_words, level=level))


def _categorise(column: pd.Series, respell: Callable[[str], str | None]) -> pd.Series:
    codes, spellings = column.factorize()
    levels = pd.Categorical(pd.array([respell(unescape(text)) for text in spellings.tolist()], "str"))
    return pd.Series(levels.take(codes), column.index)


def _parse_name(column: pd.Series) -> pd.Series:
    """Text that is copied from a web page brings no-break spaces."""
    return _categorise(column, lambda text: text.replace("\xa0", " ") or None)


def _is_gap(text: str, own_words: Set[str]) -> bool:
    return text.lower() in MISSING_TEXT and text not in own_words


def _parse_group(column: pd.Series) -> pd.Series:
    return _categorise(column, lambda text: None if text.lower() in MISSING else text)


def _parse_level(column: pd.Series, own_words: Set[str] = frozenset()) -> pd.Series:
    return _categorise(column, lambda text: None if _is_gap(text, own_words) else text.lower())


def _parse_transform(column: pd.Series, own_words: Set[str]) -> pd.Series:
    """A file that never names the untouched trials has left them blank."""
    levels = _parse_level(column, own_words)
    untouched = {"none", *UNTOUCHED - own_words}
    blank = None if untouched & set(levels.cat.categories) else "none"
    names = ["none" if name in untouched else name for name in levels.cat.categories]
    # A blank's code is -1, so it takes the last name.
    renamed = pd.Categorical(pd.array([*names, blank], "str"))[levels.array.codes]
    return pd.Series(renamed.remove_unused_categories(), column.index)


def _parse_role(column: pd.Series) -> pd.Series:
    """An unknown role is refused, since it may be one that the primary sample leaves out."""
    roles = _categorise(column, lambda text: ROLES.get(normalise_header(text)))
    if (unknown := roles.isna() & _parse_level(column).notna()).any():
        row = unknown.idxmax()
        raise InputError(f'Row {row}: role "{column[row][:80]}" should be trial, check, example or practice.')
    return roles


def _parse_flag(column: pd.Series, words: dict[str, bool] = FLAGS) -> pd.Series:
    return parse_flags(column, words).astype(float)


def _parse_bounded(column: pd.Series, low: float, high: float = np.inf) -> pd.Series:
    numbers = parse_numbers(column, high if high < np.inf else 1)
    if (outside := (numbers < low) | (numbers > high)).any():
        row, limit = outside.idxmax(), f"from {low} to {high}" if high < np.inf else f"{low} or more"
        raise InputError(f"Row {row}: {column.name} is {numbers[row]:g}, but must be {limit}.")
    return numbers


def _parse_percent(column: pd.Series) -> pd.Series:
    numbers = _parse_bounded(column, 0, 100)
    is_yes_or_no = min((numbers == 0).sum(), (numbers == 1).sum()) >= 5
    if numbers.max() <= 1 and (is_yes_or_no or numbers.between(0, 1, "neither").any()):
        raise InputError(f"{column.name} never exceeds 1, but runs from 0 to 100. Multiply it by 100.")
    return numbers


def _parse_verdict(column: pd.Series) -> pd.Series:
    """1 for fake, 0 for real, and one half for don't know."""
    is_unsure = column.isin(
        [text for text in column.unique() if re.sub(r"[\W_]", "", text.lower()) in UNSURE]
    )
    return _parse_flag(column[~is_unsure], LABELS | FLAGS).reindex(column.index).mask(is_unsure, 0.5)


def _infer(column: pd.Series, own_words: Set[str] = frozenset(), level: str = "") -> pd.Series:
    """Numbers or flags if every cell is one, and otherwise text. Nominal codes such as 1 to 4 are text."""
    # Among an ask's options 1, 2 and None, the last is an answer.
    like_gaps = [escape(word) for word in own_words if word.lower() in MISSING]
    if level != "text" and not (like_gaps and column.isin(like_gaps).any()):
        for parse in (parse_numbers, _parse_flag):
            with suppress(InputError):
                # A look at the top spares a long column of text the slow attempt.
                if len(column) > LONG_COLUMN:
                    parse(column.head(20))
                numbers = parse(column)
                is_code = level == "nominal" and not numbers.dropna().isin([0, 1]).all()
                only_says_none = numbers.isna().all() and column.eq("none").any()
                if not (is_code or only_says_none):
                    return numbers
    return _categorise(column, lambda text: None if _is_gap(text, own_words) else text)


PARSERS: dict[str, Parser] = {
    **dict.fromkeys(
        ["participant", "stimulus", "original", "family", "model", "question", "value", "text"], _parse_name
    ),
    **dict.fromkeys(["cohort", "status", "verdict_kind"], _parse_level),
    **dict.fromkeys(
        ["fake_percent", "updated_fake_percent", "model_fake_percent", "others_fake_percent"], _parse_percent
    ),
    **dict.fromkeys(["skipped", "model_is_simulated"], _parse_flag),
    **dict.fromkeys(["position", "response_s", "response_ms", "update_s"], partial(_parse_bounded, low=0)),
    "fake_probability": partial(_parse_bounded, low=0, high=1),
    "is_fake": partial(_parse_flag, words=LABELS | FLAGS),
    "says_fake": _parse_verdict,
    **dict.fromkeys(["correct", "updated_correct"], partial(_parse_flag, words=OUTCOMES)),
    "passed_check": partial(_parse_flag, words=CHECK_RESULTS),
    "role": _parse_role,
    "group": _parse_group,
}
COLUMNS = Columns([*PARSERS, "transform"], {"transformation": "transform"}, ["arm", "within"])
