"""Takes clips into a set. Importing again does only what is missing."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.db import transaction
from tqdm import tqdm

from stimuli.arrivals import Arrival, inspect, match
from stimuli.errors import InputError
from stimuli.families import link_families
from stimuli.files import Save, delete_on_commit, make_name, saving
from stimuli.holds import find_holders, held_error, lock_set
from stimuli.layouts import read_layout
from stimuli.layouts.entry import Entry, Tell
from stimuli.models import Job, Stimulus, StimulusSet
from stimuli.naming import name_clips
from stimuli.queueing import change_recipe, check_set, discard_renditions, queue_missing
from stimuli.sampling import sample_entries

# What a study's answers rest on, and what to call each in a message.
FROZEN = {"is_fake": "label", "role": "role", "source_sha256": "video"}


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

    `recipe` holds any fields of `Recipe` that the set should take.
    """
    check_set(StimulusSet(name=set_name, **recipe))
    listed = read_layout(path, tell)
    chosen = listed if sample is None else sample_entries(listed, sample, seed, paired=paired)
    names = name_clips([entry.path for entry in listed])
    stimulus_set, _ = StimulusSet.objects.get_or_create(name=set_name, defaults=recipe)
    return import_entries(stimulus_set, chosen, names, tell, recipe=recipe)


def import_entries(
    stimulus_set: StimulusSet,
    entries: list[Entry],
    names: Mapping[Path, str],
    tell: Tell,
    *,
    recipe: Mapping[str, Any] = {},
    within: Path | None = None,
) -> list[Job]:
    """Either every entry is recorded or none is. A file that cannot be used fails later, alone."""
    arrivals = [inspect(entry, names[entry.path], within) for entry in tqdm(entries, "Reading", delay=2)]
    with saving("default") as save:
        # Copying is slow, so it happens before the set is locked.
        copies = _copy_new_files(match(arrivals, list(stimulus_set.stimuli.all())), save)
        with transaction.atomic():
            jobs = change_recipe(stimulus_set, **recipe)
            matches = match(arrivals, list(lock_set(stimulus_set).stimuli.all()))
            holders = find_holders(stimulus_set.stimuli.all())
            for arrival, stimulus in matches:
                stimulus.set = stimulus_set
                _record(arrival, stimulus, copies, holders.get(stimulus.pk, []), tell)
            link_families(stimulus_set)
            listed = {stimulus.pk for _, stimulus in matches}
            jobs += queue_missing(
                each for each in stimulus_set.stimuli.select_related("job") if each.pk in listed
            )
            delete_on_commit("default", copies.values())
    return list(dict.fromkeys(jobs))


def _copy_new_files(matches: list[tuple[Arrival, Stimulus]], save: Save) -> dict[Path, str]:
    copies = {}
    for arrival, stimulus in tqdm(matches, "Copying", delay=2):
        if arrival.sha256 and (
            arrival.sha256 != stimulus.source_sha256 or stimulus.status == Stimulus.Status.FAILED
        ):
            with arrival.entry.path.open("rb") as content:
                copies[arrival.entry.path] = save(make_name("sources"), content)
    return copies


def _record(
    arrival: Arrival, stimulus: Stimulus, copies: dict[Path, str], studies: list[str], tell: Tell
) -> None:
    values = {"is_fake": arrival.entry.is_fake, **arrival.entry.details}
    if arrival.sha256 or not stimulus.source:
        values |= {"origin": arrival.entry.origin, "source_sha256": arrival.sha256}
    changes = {name: value for name, value in values.items() if getattr(stimulus, name) != value}
    if studies:
        _refuse_frozen(stimulus, changes, studies)
    if stimulus.pk:
        _drop_outdated(stimulus, changes, tell)
    elif stimulus.name != arrival.name:
        tell(f"The set already has another clip named {arrival.name}, so the new one is {stimulus.name}.")
    if copy := copies.pop(arrival.entry.path, None):
        delete_on_commit("default", [stimulus.source])
        changes["source"] = copy
    elif arrival.sha256 and "source_sha256" in changes:
        raise InputError(f"Another import changed {stimulus} meanwhile. Import again.")
    elif not stimulus.source:
        changes |= {"status": Stimulus.Status.FAILED, "problem": arrival.problem}
    elif arrival.problem:
        tell(f"{stimulus} keeps the video that it already has, as no usable file came for it.")
    for name, value in changes.items():
        setattr(stimulus, name, value)
    stimulus.save(update_fields=list(changes) if stimulus.pk else None)


def _refuse_frozen(stimulus: Stimulus, changes: dict[str, Any], studies: list[str]) -> None:
    for name in FROZEN.keys() & changes:
        raise held_error(stimulus.name, studies, f"its {FROZEN[name]} cannot change")


def _drop_outdated(stimulus: Stimulus, changes: dict[str, Any], tell: Tell) -> None:
    if "original_file" in changes:
        changes["original"] = None
    if "is_fake" in changes:
        tell(f"{stimulus} was labelled {stimulus.label}. Its label has been changed.")
        stimulus.predictions.filter(model__is_simulated=True).delete()
    if "source_sha256" in changes and stimulus.status == Stimulus.Status.READY:
        tell(f"The file of {stimulus} has changed, so its renditions and predictions were discarded.")
        stimulus.predictions.all().delete()
    if "source_sha256" in changes:
        discard_renditions(Stimulus.objects.filter(pk=stimulus.pk))
