"""How stimuli are named, and how a name that someone typed is matched to one."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Generic, TypeVar

from stimuli.media import SUFFIXES

T = TypeVar("T")

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".txt")
MAX_NAME_BYTES = 200


def split_path(text: str) -> list[str]:
    """A path's folders and stem, in the form in which they are compared."""
    parts = re.split(r"[/\\]", _fold(text))
    if parts[-1].endswith(SUFFIXES):
        parts[-1] = parts[-1].rpartition(".")[0]
    return [part for part in parts if part not in ("", ".", "..")] or [""]


class Finder(Generic[T]):
    """Finds things by the end of their path, whatever its letter case, slashes or extension."""

    def __init__(self, paths: Iterable[tuple[str, T]]) -> None:
        self._by_ending: dict[tuple[str, ...], list[tuple[str, T]]] = defaultdict(list)
        self._by_whole: dict[tuple[str, ...], list[T]] = defaultdict(list)
        for path, thing in paths:
            parts = tuple(split_path(path))
            self._by_whole[parts].append(thing)
            for start in range(len(parts)):
                self._by_ending[parts[start:]].append((path, thing))

    def find(self, text: str) -> list[T]:
        """Those whose paths end so. Of several, those that are spelt most like it."""
        found = self._by_ending.get(tuple(split_path(text)), [])
        exact = [thing for path, thing in found if path == text]
        return exact or [thing for path, thing in found if path.endswith(text)] or self.find_ending(text)

    def find_ending(self, text: str) -> list[T]:
        return [thing for _, thing in self._by_ending.get(tuple(split_path(text)), [])]

    def find_shorter(self, text: str) -> list[T]:
        """Those whose whole paths are the end of this one, as when a file is sent without its folders."""
        parts = tuple(split_path(text))
        return [thing for start in range(1, len(parts)) for thing in self._by_whole.get(parts[start:], [])]


def name_files(paths: Sequence[Path]) -> dict[Path, str]:
    """Each file's stem, with as much of its path as tells it from the others."""
    namesakes = defaultdict(list)
    for path in paths:
        namesakes[_fold(path.stem)].append(path)
    return {
        path: name
        for group in namesakes.values()
        for path, name in zip(group, _tell_apart(group), strict=True)
    }


class Names:
    """Hands out names that differ by more than letter case, as each becomes a file's name on export."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(map(_fold, taken))
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))

    def claim(self, wanted: str, path: Path) -> str:
        alternatives = _list_alternatives(wanted, path, self._numbers[_fold(wanted)])
        name = next(name for name in alternatives if _fold(name) not in self._taken)
        self._taken.add(_fold(name))
        return name


def _tell_apart(paths: list[Path]) -> list[str]:
    if len(paths) == 1:
        return [_clean(paths[0].stem)]
    shared = Counter(part for path in paths for part in set(path.parent.parts))
    folders = [[part for part in path.parent.parts if shared[part] < len(paths)] for path in paths]
    for depth in range(1, max(map(len, folders)) + 1):
        names = ["_".join([*own[-depth:], path.stem]) for own, path in zip(folders, paths, strict=True)]
        if len(set(names)) == len(names):
            return list(map(_clean, names))
    return [
        _clean("_".join([*own, path.stem, path.suffix[1:]])) for own, path in zip(folders, paths, strict=True)
    ]


def _list_alternatives(name: str, path: Path, numbers: Iterator[int]) -> Iterator[str]:
    yield name
    if path.parent.name:
        yield _clean(f"{path.parent.name}_{name}")
    yield from (f"{name}_{number}" for number in numbers)


def _clean(name: str) -> str:
    printable = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", unicodedata.normalize("NFC", name))
    return printable.encode(errors="replace")[-MAX_NAME_BYTES:].decode(errors="ignore")


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def is_visible(name: str) -> bool:
    return not name.startswith((".", "~$", "__MACOSX"))
