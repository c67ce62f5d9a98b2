"""Plain real/ and fake/ folders. A fake with the same name as a real clip is taken for a fake of it."""

from pathlib import Path

from stimuli.layouts.entry import Entry, Tell, list_folders, list_videos

IS_FAKE = {"real": False, "reals": False, "fake": True, "fakes": True}


def read_folder(folder: Path, tell: Tell) -> list[Entry]:
    clips = [
        (path.relative_to(part).with_suffix(""), Entry(path, IS_FAKE[name]))
        for name, part in sorted(list_folders(folder).items())
        if name in IS_FAKE
        for path in list_videos(part)
    ]
    reals = {name: entry for name, entry in clips if not entry.is_fake}
    pairs = [(entry, reals[name]) for name, entry in clips if entry.is_fake and name in reals]
    for fake, real in pairs:
        fake.details["original_file"] = real.origin
    if pairs:
        tell(f"Fakes paired with the real clip of the same name: {len(pairs)}.")
    return [entry for _, entry in clips]
