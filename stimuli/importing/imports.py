"""Takes stimuli into a set. Importing again does only what is missing."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tqdm import tqdm

from detectfakes.errors import InputError
from detectfakes.models import Job
from detectfakes.storage import Save, delete_on_commit, make_name, saving
from stimuli.editing import keeping_predictions
from stimuli.holds import lock_set
from stimuli.importing.fingerprints import ListedFile, inspect
from stimuli.importing.layouts import read_layout
from stimuli.importing.layouts.entry import Entry, Tell
from stimuli.importing.matches import Match, Matcher
from stimuli.importing.records import needs_copy, record_all
from stimuli.importing.subsets import sample_entries
from stimuli.models import OwnVersion, StimulusSet
from stimuli.naming import name_files
from stimuli.rendering.queueing import change_options, check_set, queue_missing
from stimuli.transforms import TRANSFORMS, list_transforms


@dataclass(frozen=True)
class Terms:
    """How an import treats the set. The defaults are a command's."""

    # Any fields of `Recipe`, and `transforms`, that the set should take.
    options: Mapping[str, Any] = field(default_factory=dict)
    # An upload's folder, outside which nothing is opened.
    within: Path | None = None
    # Whether a file with the name of a stimulus is a new cut of it, or at least a relative.
    by_name: bool = False
    may_delete_predictions: bool = True


def import_stimuli(
    path: Path,
    set_name: str,
    *,
    sample: int | None = None,
    seed: int = 0,
    paired: bool = False,
    recipe: Mapping[str, Any] = {},
    tell: Tell = lambda remark: None,
) -> list[Job]:
    """Import a manifest or a data set's folder. Returns the rendering jobs, for `wait_for`.

    `recipe` holds any fields of `Recipe`, and `transforms`, that the set should take.
    """
    check_set(StimulusSet(name=set_name, **recipe))
    listed = read_layout(path, tell)
    check_transforms(recipe.get("transforms", []), listed, set_name)
    chosen = listed if sample is None else sample_entries(listed, sample, seed, paired=paired)
    names = name_files([entry.path for entry in listed])
    stimulus_set, _ = StimulusSet.objects.get_or_create(name=set_name, defaults=recipe)
    jobs = import_entries(stimulus_set, chosen, names, tell, Terms(recipe))
    if unfit := set(recipe.get("transforms", [])).difference(list_transforms(stimulus_set)):
        tell(f"No stimulus has the medium, sound or transcript for: {', '.join(sorted(unfit))}.")
    return jobs


def import_entries(
    stimulus_set: StimulusSet, entries: list[Entry], names: Mapping[Path, str], tell: Tell, terms: Terms
) -> list[Job]:
    """Either every entry is recorded or none is. A file that cannot be used fails later, alone."""
    arrivals = [
        inspect(each, names[each.path], terms.within, tell) for each in tqdm(entries, "Reading", delay=2)
    ]
    with saving("default") as save:
        # Copying is slow, so it happens before the set is locked.
        matches = Matcher(stimulus_set.stimuli.all(), terms.by_name).match(arrivals)
        files = list(_list_new_files(stimulus_set, matches))
        _copy(files, save)
        with keeping_predictions(stimulus_set, terms.may_delete_predictions) as remarks:
            jobs = change_options(stimulus_set, **terms.options)
            recorded = record_all(lock_set(stimulus_set), arrivals, terms.by_name, remarks.append)
            # An import that ran meanwhile may have stored the same files.
            delete_on_commit("default", [file.copy for file in files])
            jobs += queue_missing(stimulus_set, recorded)
    for remark in remarks:
        tell(remark)
    return list(dict.fromkeys(jobs))


def check_transforms(names: list[str], entries: list[Entry], set_name: str) -> None:
    own = {name for entry in entries for name in entry.own_files}
    own.update(OwnVersion.objects.filter(stimulus__set__name=set_name).values_list("name", flat=True))
    if unknown := [name for name in names if name not in TRANSFORMS and name not in own]:
        known = ", ".join([*TRANSFORMS, *sorted(own)])
        raise InputError(f'There is no transform "{unknown[0]}". The transforms are: {known}.')


def _list_new_files(stimulus_set: StimulusSet, matches: list[Match]) -> Iterator[ListedFile]:
    own = OwnVersion.objects.filter(stimulus__set=stimulus_set)
    stored = set(own.values_list("stimulus", "name", "source_sha256"))
    for arrival, stimulus in matches:
        if needs_copy(arrival, stimulus):
            yield arrival.file
        for name, file in arrival.own_files.items():
            if (stimulus.pk, name, file.sha256) not in stored or name in stimulus.failures:
                yield file


def _copy(files: list[ListedFile], save: Save) -> None:
    for file in tqdm(files, "Copying", delay=2):
        with file.open() as content:
            file.copy = save(make_name("sources"), content)
