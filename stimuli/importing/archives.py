"""Unpacks an uploaded zip, within one folder and within limits."""

import lzma
import shutil
import zlib
from pathlib import Path, PureWindowsPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from detectfakes.errors import InputError
from stimuli.importing.uploads import MAX_UPLOAD_BYTES, is_wanted, leads_outside

MAX_MEMBERS = 20_000


def unpack(archive: Path, name: str, folder: Path) -> None:
    """Loose contents go in a folder named after the zip, so that real.zip and fake.zip label their files."""
    try:
        with ZipFile(archive) as opened:
            members = _choose_members(opened.infolist(), name)
            tops = {parts[0] if len(parts) > 1 else "" for parts in members}
            root = (
                folder
                if len(tops) == 1 and "" not in tops
                else folder / (Path(name).stem.strip(".") or "zip")
            )
            for parts, member in members.items():
                root.joinpath(*parts[:-1]).mkdir(parents=True, exist_ok=True)
                with opened.open(member) as content, root.joinpath(*parts).open("xb") as copy:
                    shutil.copyfileobj(content, copy)
    except FileExistsError as error:
        raise InputError(f"The upload holds {Path(error.filename).name} twice.") from error
    except (BadZipFile, EOFError, RuntimeError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{name} is damaged, encrypted or not a zip. Zip the files again.") from error


def _choose_members(everything: list[ZipInfo], name: str) -> dict[tuple[str, ...], ZipInfo]:
    # Reading stops at a member's declared size, so these sizes can be trusted.
    if len(everything) > MAX_MEMBERS or sum(member.file_size for member in everything) > MAX_UPLOAD_BYTES:
        raise InputError(
            f"{name} is past the limit of {MAX_MEMBERS:,} files or {MAX_UPLOAD_BYTES // 2**30} GB."
        )
    members = {}
    for member in everything:
        if leads_outside(member.filename):
            raise InputError(f"{name} holds a path that leads out of its folder: {member.filename}.")
        if is_wanted(member.filename):
            members[PureWindowsPath(member.filename).parts] = member
    return members
