"""Numbers and terms as a reader sees them."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

GAP = "–"
STARS = {0.01: "***", 0.05: "**", 0.1: "*"}
LEVEL = re.compile(r"(?:arm_)?(.+?)\[(?:T\.)?(.+)\]", re.DOTALL)


def say_number(value: float, digits: int = 3) -> str:
    return GAP if pd.isna(value) else f"{value:z,.{digits}f}".replace("-", "−")


def say_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def say_size(trials: pd.DataFrame) -> str:
    return (
        f"{say_count(len(trials), 'trial')} from {say_count(trials['participant'].nunique(), 'participant')}"
    )


def say_share(value: float) -> str:
    return GAP if pd.isna(value) else f"{say_number(value * 100, 1)}%"


def say_p(value: float) -> str:
    return "<0.001" if value < 0.001 else say_number(value)


def say_stars(p: float) -> str:
    return next((stars for level, stars in STARS.items() if p < level), "")


def say_effects(terms: pd.DataFrame) -> str:
    """Changes in a 0-to-1 outcome, in percentage points, with their intervals."""

    def say(term: Any) -> str:
        change, low, high = (say_number(100 * value, 1) for value in (term.estimate, term.low, term.high))
        return f"{say_term(term.term)} {change}" + ("" if low == GAP else f" ({low} to {high})")

    return "; ".join(map(say, terms.itertuples()))


def say_term(term: str) -> str:
    """`transform[T.inversion]` is "inversion", and `arm_emotion[T.anger]` is "emotion: anger"."""
    if parts := LEVEL.fullmatch(term):
        term = parts[2] if parts[1] == "transform" else f"{parts[1]}: {parts[2]}"
    return term.replace("_", " ")


def say_list(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]
