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


def say_share(value: float) -> str:
    return GAP if pd.isna(value) else f"{say_number(value * 100, 1)}%"


def say_p(value: float) -> str:
    return "<0.001" if value < 0.001 else say_number(value)


def say_stars(p: float) -> str:
    return next((stars for level, stars in STARS.items() if p < level), "")


def say_effect(term: Any) -> str:
    """A change in a 0-to-1 outcome, in percentage points, with its interval."""
    change = f"{say_number(term['estimate'] * 100, 1)} points"
    if pd.isna(term["se"]):
        return change
    return f"{change} (95% CI {say_number(term['low'] * 100, 1)} to {say_number(term['high'] * 100, 1)})"


def say_term(term: str) -> str:
    """`transform[T.inversion]` is "inversion", and `arm_emotion[T.anger]` is "emotion: anger"."""
    if parts := LEVEL.fullmatch(term):
        term = parts[2] if parts[1] == "transform" else f"{parts[1]}: {parts[2]}"
    return term.replace("_", " ")


def say_people(cohort: str) -> str:
    """A file with no cohorts has the one cohort "all"."""
    return "Participants" if cohort == "all" else f"Participants ({cohort})"


def say_list(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]
