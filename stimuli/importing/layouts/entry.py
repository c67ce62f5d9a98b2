import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stimuli.media import AUDIO, MEDIA, SUFFIXES, TEXT, TRANSCRIPT_SUFFIXES, VIDEO, find_medium
from stimuli.naming import TABLE_SUFFIXES, is_visible

Tell = Callable[[str], None]


@dataclass
class Entry:
    """One stimulus that a layout lists."""

    path: Path
    is_fake: bool
    # Values for the stimulus's other fields. One that the layout says nothing of keeps its value.
    details: dict[str, Any] = field(default_factory=dict)
    # Where it is listed, as the start of a message.
    place: str = ""
    # A text that the manifest itself holds. Its path is then only a name.
    text: str = ""
    transcript: str | Path = ""
    # The researcher's own versions, by the transform's name.
    own_files: dict[str, Path] = field(default_factory=dict)
    # Where only names pair a fake with its original, the end of the path that its other half has too.
    twin: str = ""
    # The name of the stimulus whose file this is, if someone has said so.
    replaces: str = ""

    @property
    def origin(self) -> str:
        return self.path.as_posix()


def list_files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """The files in a folder and below it, leaving out hidden ones such as macOS's `._` files."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = filter(is_visible, folders)
        found += [
            Path(parent, name) for name in names if is_visible(name) and name.lower().endswith(suffixes)
        ]
    return sorted(found, key=str)


def list_videos(folder: Path) -> list[Path]:
    return list_files(folder, VIDEO.suffixes)


def list_stimulus_files(folders: Iterable[Path], tell: Tell) -> list[Path]:
    """The files of one medium: the first in the table of media that the folders have."""
    by_medium = defaultdict(list)
    for path in (path for folder in folders for path in list_files(folder, SUFFIXES)):
        by_medium[find_medium(path.name).name].append(path)
    chosen = next((name for name in MEDIA if name in by_medium), "")
    others = Counter(
        {name: len(paths) for name, paths in by_medium.items() if name not in (chosen, TEXT.name)}
    )
    for name, count in others.items():
        tell(f"Passed over beside the {chosen} files: {count} {name} files. A manifest can mix media.")
    return by_medium[chosen]


def add_transcripts(entries: list[Entry]) -> list[Entry]:
    """Give each video or recording the SRT, VTT or text file of its name that lies beside it."""
    for entry in entries:
        if find_medium(entry.path.name) in (VIDEO, AUDIO):
            beside = (entry.path.with_suffix(suffix) for suffix in TRANSCRIPT_SUFFIXES)
            entry.transcript = next(filter(os.path.isfile, beside), "")
    return entries


def list_tables(folder: Path, with_text: bool = False) -> list[Path]:
    """Excel saves "Unicode Text" as .txt, but most such files are notes."""
    suffixes = set(TABLE_SUFFIXES) if with_text else set(TABLE_SUFFIXES) - {".txt"}
    return sorted(
        path for path in folder.iterdir() if path.suffix.lower() in suffixes and is_visible(path.name)
    )


def list_folders(folder: Path) -> dict[str, Path]:
    """The visible folders in a folder, by lower-case name."""
    with os.scandir(folder) as items:
        return {item.name.lower(): Path(item) for item in items if item.is_dir() and is_visible(item.name)}
