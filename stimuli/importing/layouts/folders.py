"""Plain real/ and fake/ folders. A fake with the same name as a real one is taken for a fake of it."""

from pathlib import Path

from detectfakes.errors import InputError
from detectfakes.tables import LABELS
from stimuli.importing.layouts.entry import (
    Entry,
    Tell,
    add_transcripts,
    list_files,
    list_folders,
    list_stimulus_files,
)
from stimuli.media import find_medium

IS_FAKE = {word + ending: is_fake for word, is_fake in LABELS.items() for ending in ("", "s")}
# Inside fake/, such a folder says what the fakes show.
SUBJECTS = {"human", "humans"}


def read_folder(folder: Path, tell: Tell) -> list[Entry]:
    parts = sorted(list_folders(folder).items())
    clips = []
    for path in list_stimulus_files([part for name, part in parts if name in IS_FAKE], tell):
        label, *inner = path.relative_to(folder).with_suffix("").parts
        clips.append((Path(*inner), Entry(path, IS_FAKE[label.lower()], twin="/".join(inner))))
    if not clips:
        return []
    for name, entry in clips:
        inner_folders = {part.lower() for part in name.parent.parts} - SUBJECTS
        if any(IS_FAKE.get(part) is (not entry.is_fake) for part in inner_folders):
            raise InputError(
                f"The folders of {entry.path.relative_to(folder)} say both real and fake. "
                "Rename one, or give a manifest."
            )
    suffixes = find_medium(clips[0][1].path.name).suffixes
    if others := [part.name for name, part in parts if name not in IS_FAKE and list_files(part, suffixes)]:
        tell(f"Folders passed over, as their names say neither real nor fake: {', '.join(others)}.")
    reals = {name: entry for name, entry in clips if not entry.is_fake}
    pairs = [(entry, reals[name]) for name, entry in clips if entry.is_fake and name in reals]
    for fake, real in pairs:
        fake.details["original_file"] = real.origin
    if pairs:
        tell(f"Fakes paired with the real one of the same name: {len(pairs)}.")
    return add_transcripts([entry for _, entry in clips])
