"""Matches the headers of someone's table to our columns, however they are spelt."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from detectfakes.errors import InputError

# Likeness runs from 0 to 1. A letter dropped from "group", or two swapped in "original", is a misspelling.
MISSPELT = 0.85
ALIKE = 0.75


@dataclass(frozen=True)
class Columns:
    """The columns that a reader knows."""

    names: Collection[str]
    # What else a column is called, with its name here. One counts only if the file lacks that column.
    other_names: Mapping[str, str] = field(default_factory=dict)
    # The first words of families of columns, such as "arm".
    prefixes: Collection[str] = ()
    # Columns that are not needed this time. They are read as empty, which in a long table is much quicker.
    unread: Collection[str] = ()

    @cached_property
    def _by_key(self) -> dict[str, str]:
        spellings = {**self.other_names, **{name: name for name in self.names}}
        return {header_key(spelling): name for spelling, name in spellings.items()}

    def count_known(self, headers: Sequence[str]) -> int:
        return len({self._by_key.get(header_key(text)) for text in headers} - {None})

    def name(self, headers: Sequence[str]) -> list[str]:
        """Our name for each header that is ours. Any other is put in lower case with underscores."""
        own = {header_key(name): name for name in self.names}
        names = [own.get(header_key(text)) or self._name_other(text) for text in headers]
        meant = [self._by_key.get(header_key(text)) for text in headers]
        return [ours if ours and ours not in names else name for name, ours in zip(names, meant, strict=True)]

    def _name_other(self, text: str) -> str:
        words = _split_words(text)
        return "_".join(words) if len(words) > 1 and words[0] in self.prefixes else normalise_header(text)


def normalise_header(text: str) -> str:
    return re.sub(r"[\s._-]+", "_", text.strip().lower())


@lru_cache(maxsize=4096)
def header_key(text: str) -> str:
    """What all spellings of a header share. A last lone letter is a unit: "responses" is not response_s."""
    return re.sub(r"_(?!.$)", "", "_".join(_split_words(text)))


def refuse_misspelt(headers: Collection[str], ours: Collection[str]) -> None:
    """For columns whose absence would change a result."""
    for theirs, name in _pair_unmatched(headers, ours):
        if _measure_likeness(theirs, name) >= MISSPELT:
            raise InputError(
                f'The column "{theirs}" looks like "{name}". '
                "Rename it to that, or to something less alike if it holds something else."
            )


def describe_lookalikes(headers: Collection[str], ours: Collection[str]) -> list[str]:
    """A remark on each header that may have been meant for a column that the file lacks."""
    return [
        f'The column "{theirs}" is not read as "{name}". If it is that, rename it.'
        for theirs, name in _pair_unmatched(headers, ours)
        if set(name.split("_")) <= set(_split_words(theirs))
        or header_key(theirs).startswith(header_key(name))
        or _measure_likeness(theirs, name) >= ALIKE
    ]


def _pair_unmatched(headers: Collection[str], ours: Collection[str]) -> list[tuple[str, str]]:
    return [
        (theirs, name) for theirs in headers if theirs not in ours for name in ours if name not in headers
    ]


def _measure_likeness(theirs: str, ours: str) -> float:
    return SequenceMatcher(None, header_key(theirs), header_key(ours)).ratio()


def _split_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
