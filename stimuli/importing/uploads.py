"""Keeps what was sent through the admin for a worker, which alone opens it."""

from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Any

from celery import Task
from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet

from detectfakes.errors import InputError
from detectfakes.jobs import enqueue
from detectfakes.models import Job
from detectfakes.storage import delete_on_commit, make_name, saving
from stimuli.holds import lock_set
from stimuli.media import SUFFIXES, TRANSCRIPT_SUFFIXES
from stimuli.models import StimulusSet, Upload
from stimuli.naming import TABLE_SUFFIXES, is_visible

MAX_UPLOAD_BYTES = 20 * 2**30
LISTS = (".csv", ".tsv", ".xlsx", ".json", "manifest.txt")
WANTED = (*SUFFIXES, *TRANSCRIPT_SUFFIXES, *TABLE_SUFFIXES, "metadata.json")


def receive_upload(
    stimulus_set: StimulusSet,
    files: Sequence[File],
    task: Task,
    mends: bool = False,
    **arguments: Any,
) -> Upload:
    """If it `mends` the refused upload, it takes over that one's files. A new list replaces the old."""
    with saving("default") as save:
        stored = {str(file.name): save(make_name("uploads"), file) for file in files}
        with transaction.atomic():
            lock_set(stimulus_set)
            if mends:
                stored = _take_refused_files(stimulus_set, stored) | stored
            if not stored:
                raise InputError("Choose the files to send.")
            title = PureWindowsPath(next(iter(stored))).name if len(stored) == 1 else f"{len(stored)} files"
            upload = Upload.objects.create(set=stimulus_set, title=title, files=stored)
            upload.job = enqueue(task, upload_id=upload.pk, **arguments)
            upload.save()
    return upload


def list_refused(stimulus_set: StimulusSet) -> QuerySet[Upload]:
    """The uploads that were refused and still have their files, the latest first."""
    return stimulus_set.uploads.filter(job__status=Job.Status.FAILED).exclude(files={}).order_by("-pk")


@transaction.atomic
def discard_refused(stimulus_set: StimulusSet) -> None:
    lock_set(stimulus_set)
    for upload in list_refused(stimulus_set):
        delete_on_commit(*upload.stored_files())
        Upload.objects.filter(pk=upload.pk).update(files={})


def leads_outside(path: str) -> bool:
    parsed = PureWindowsPath(path)  # Which splits at either kind of slash.
    return bool(parsed.anchor) or any(part == ".." or PureWindowsPath(part).drive for part in parsed.parts)


def is_wanted(path: str) -> bool:
    """Whether an import could have a use for this file of a folder or a zip."""
    return path.lower().endswith(WANTED) and all(map(is_visible, PureWindowsPath(path).parts))


def is_list(name: str) -> bool:
    return name.lower().endswith(LISTS)


def _take_refused_files(stimulus_set: StimulusSet, new: dict[str, str]) -> dict[str, str]:
    if not (refused := list_refused(stimulus_set).first()):
        return {}
    has_list = any(map(is_list, new))
    outdated = [name for name in refused.files if name in new or (has_list and is_list(name))]
    delete_on_commit("default", [refused.files.pop(name) for name in outdated])
    Upload.objects.filter(pk=refused.pk).update(files={})
    return refused.files
