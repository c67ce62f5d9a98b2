"""How a folder can say which stimuli it holds. A layout lists no entries for another's folder."""

from contextlib import suppress
from pathlib import Path

from detectfakes.errors import InputError
from stimuli.importing.layouts import celebdf, dfdc, faceforensics, folders, manifest
from stimuli.importing.layouts.entry import Entry, Tell, list_folders, list_tables
from stimuli.media import SUFFIXES, TEXT

TABLE_LAYOUTS = (manifest.read_folder, dfdc.read_test_set)
FOLDER_LAYOUTS = (dfdc.read_folder, faceforensics.read_folder, celebdf.read_folder, folders.read_folder)
ADVICE = (
    "Give a manifest with the columns file and label, real/ and fake/ folders, "
    "or a DFDC, FaceForensics++ or Celeb-DF folder."
)


class NoLayout(InputError):
    pass


def read_layout(path: Path, tell: Tell) -> list[Entry]:
    """The stimuli of a manifest or a data set's folder, found without opening any of them."""
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    path = path.parent.resolve() / path.name if path.is_file() else path.resolve()
    if path.is_file():
        return _read_file(path, tell)
    for read_folder in TABLE_LAYOUTS:
        if entries := read_folder(path, tell):
            return entries
    tables, inner = list_tables(path), list(list_folders(path).values())
    # Unpacking an archive often leaves a folder around everything. Its name, even "deepfakes", is no label.
    if not tables and len(inner) == 1 and _is_wrapper(inner[0]):
        with suppress(NoLayout):
            return read_layout(inner[0], tell)
    for read_folder in FOLDER_LAYOUTS:
        if entries := read_folder(path, tell):
            if tables:
                tell(f"{tables[0].name} was not used: it does not list each file as real or fake.")
            return entries
    if tables:
        return manifest.read_manifest(tables[0], tell)  # To say what is wrong with it.
    raise NoLayout(f"No labelled videos, images, audio or texts were found. {ADVICE}")


def _is_wrapper(folder: Path) -> bool:
    is_label = folder.name.lower() in ("real", "fake", *celebdf.IS_FAKE, *faceforensics.IS_FAKE)
    return not (is_label or folder.is_symlink() or (folder.parent / dfdc.INDEX).exists())


def _read_file(path: Path, tell: Tell) -> list[Entry]:
    suffix = path.suffix.lower()
    if suffix in SUFFIXES and suffix not in TEXT.suffixes:
        raise InputError(f"{path.name} has no label. {ADVICE}")
    if suffix == ".zip":
        raise InputError(f"Unpack {path.name} and give its folder, or upload it in the admin.")
    if suffix == ".json":
        return dfdc.read_parts([path], tell)
    if path.name == dfdc.TEST_LABELS and (entries := dfdc.read_test_set(path.parent, tell)):
        return entries
    return manifest.read_manifest(path, tell)
