"""A worker's part of an upload: lay its files out in a folder, and import them as a command would."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import DatabaseError, transaction

from detectfakes.errors import InputError
from detectfakes.storage import delete_on_commit, download, local_copy, scratch_folder
from stimuli.importing.archives import unpack
from stimuli.importing.imports import Terms, import_entries
from stimuli.importing.layouts import NoLayout, read_layout
from stimuli.importing.layouts.entry import Entry, Tell, add_transcripts, list_files, list_stimulus_files
from stimuli.media import FILE_TYPES, find_medium
from stimuli.models import Upload
from stimuli.naming import name_files
from stimuli.predictions.files import import_predictions
from stimuli.rendering.progress import count_stimuli


def import_clips(upload: Upload, label: str, by_name: bool, may_delete_predictions: bool) -> None:
    """A refused upload keeps its files, so that only what was wrong need be sent again."""
    tell = upload.remarks.append
    with _laid_out(upload, is_kept_if_refused=True) as folder:
        entries = _list_entries(folder, label, tell)
        if unlisted := _list_unlisted(folder, entries):
            tell(f"Passed over for lack of a label: {len(unlisted)}, such as {unlisted[0].name}.")
        names = name_files([entry.path for entry in entries])
        terms = Terms(within=folder, by_name=by_name, may_delete_predictions=may_delete_predictions)
        jobs = import_entries(upload.set, entries, names, tell, terms)
        tell(f"Stimuli listed: {len(entries)}. Queued for rendering: {count_stimuli(jobs)}.")


def replace_file(upload: Upload, stimulus_id: int, may_delete_predictions: bool) -> None:
    with _laid_out(upload) as folder:
        if not (stimulus := upload.set.stimuli.filter(pk=stimulus_id).first()):
            raise InputError("The stimulus that it was to replace has been deleted.")
        entry = Entry(next(folder.iterdir()), stimulus.is_fake, replaces=stimulus.name)
        terms = Terms(within=folder, may_delete_predictions=may_delete_predictions)
        import_entries(upload.set, [entry], {entry.path: stimulus.name}, upload.remarks.append, terms)


def import_prediction_file(upload: Upload, model_name: str) -> None:
    with _laid_out(upload) as folder:
        import_predictions(next(folder.iterdir()), upload.set, model_name, upload.remarks.append)


@contextmanager
def _laid_out(upload: Upload, is_kept_if_refused: bool = False) -> Iterator[Path]:
    with scratch_folder() as scratch:
        (folder := scratch / "upload").mkdir()
        is_unpacked = False
        try:
            for name, stored in upload.files.items():
                _fetch(name, stored, folder)
            is_unpacked = True
            yield folder
        except DatabaseError:
            raise  # The job will be tried again.
        except Exception:
            if not (is_kept_if_refused and is_unpacked):
                _finish(upload)
            raise
    _finish(upload)


def _fetch(name: str, stored: str, folder: Path) -> None:
    if name.lower().endswith(".zip"):
        with local_copy("default", stored) as archive:
            unpack(archive, name, folder)
    else:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        download("default", stored, folder / name)


@transaction.atomic
def _finish(upload: Upload) -> None:
    delete_on_commit(*upload.stored_files())
    Upload.objects.filter(pk=upload.pk).update(files={}, remarks=upload.remarks)


def _list_entries(folder: Path, label: str, tell: Tell) -> list[Entry]:
    try:
        entries = read_layout(folder, tell)
    except NoLayout:
        if not (paths := list_stimulus_files([folder], tell)):
            raise InputError(f"It holds no {FILE_TYPES} file of a type that can be read.") from None
        if not label:
            plural = find_medium(paths[0].name).plural
            raise InputError(f"Nothing labels these {plural}. Send a manifest, or choose a label.") from None
        # The first folder of a path is the zip's own.
        twins = ("/".join(path.relative_to(folder).parts[1:]) or path.name for path in paths)
        return add_transcripts(
            [Entry(path, label == "fake", twin=twin) for path, twin in zip(paths, twins, strict=True)]
        )
    if label and any(entry.is_fake != (label == "fake") for entry in entries):
        raise InputError(f"You chose the label {label}, but the upload's manifest or folders say otherwise.")
    return entries


def _list_unlisted(folder: Path, entries: list[Entry]) -> list[Path]:
    media = {find_medium(entry.path.name) for entry in entries}
    used = {path for entry in entries for path in (entry.path, entry.transcript, *entry.own_files.values())}
    files = list_files(folder, tuple(suffix for medium in media for suffix in medium.suffixes))
    return [path for path in files if path not in used]
