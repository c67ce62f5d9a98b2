"""Fingerprints the files that a layout lists, and reads their transcripts."""

import hashlib
import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from detectfakes.errors import InputError
from detectfakes.text import decode_text
from stimuli.importing.layouts.entry import Entry, Tell
from stimuli.media import TEXT, find_medium
from stimuli.media.transcripts import parse_transcript


@dataclass
class ListedFile:
    path: Path
    # That of a text in the manifest itself, whose path is only its name.
    content: bytes | None = None
    sha256: str = ""
    problem: str = ""
    # Its name in the private storage, once it has been copied there.
    copy: str = ""

    def open(self) -> IO[bytes]:
        return self.path.open("rb") if self.content is None else io.BytesIO(self.content)


@dataclass
class Arrival:
    entry: Entry
    # Its name among the stimuli that it came with.
    name: str
    # Its path, which for an upload starts from the upload itself.
    origin: str
    file: ListedFile
    transcript: str = ""
    own_files: dict[str, ListedFile] = field(default_factory=dict)

    @property
    def medium(self) -> str:
        return find_medium(self.entry.path.name).name


def inspect(entry: Entry, name: str, within: Path | None, tell: Tell) -> Arrival:
    """A file that lies outside the folder `within` counts as missing, and is not opened."""
    origin = entry.origin
    if within:
        origin = (
            entry.path.relative_to(within).as_posix()
            if entry.path.is_relative_to(within)
            else entry.path.name
        )
    file = _fingerprint(ListedFile(entry.path, entry.text.encode() or None), entry.place, within)
    arrival = Arrival(entry, name, origin, file)
    try:
        arrival.transcript = _read_transcript(entry, within)
    except InputError as error:
        tell(f"The transcript of {name} was not taken. {error}")
    for version, path in entry.own_files.items():
        if (own := _fingerprint(ListedFile(path), entry.place, within)).problem:
            tell(f"The version {version} of {name} was not taken. {own.problem}")
        else:
            arrival.own_files[version] = own
    return arrival


def _fingerprint(file: ListedFile, place: str, within: Path | None, limit: int | None = None) -> ListedFile:
    path, limit = file.path, limit or find_medium(file.path.name).max_bytes
    try:
        if file.content is not None:
            file.sha256 = hashlib.sha256(file.content).hexdigest()
        elif (within and not path.is_relative_to(within)) or not path.is_file():
            file.problem = f"{place}{path.name} is missing. Add the file, or remove it from the list."
        elif path.stat().st_size > limit:
            file.problem = f"It is larger than the limit of {describe_size(limit)}."
        else:
            with path.open("rb") as content:
                file.sha256 = hashlib.file_digest(content, "sha256").hexdigest()
    except OSError as error:
        file.problem = f"{place}{path.name} cannot be read: {error.strerror}."
    return file


def describe_size(size_bytes: int) -> str:
    return f"{size_bytes // 2**30} GB" if size_bytes >= 2**30 else f"{size_bytes // 2**20} MB"


def _read_transcript(entry: Entry, within: Path | None) -> str:
    if isinstance(entry.transcript, str):
        return parse_transcript(entry.transcript)
    if problem := _fingerprint(ListedFile(entry.transcript), entry.place, within, TEXT.max_bytes).problem:
        raise InputError(problem)
    if not (words := parse_transcript(decode_text(entry.transcript.read_bytes()))):
        raise InputError(f"{entry.transcript.name} holds no words.")
    return words
