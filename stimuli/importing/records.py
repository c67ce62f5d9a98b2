"""Writes what has arrived into a set's rows. The set is locked, and new files have been copied."""

from collections.abc import Iterator
from typing import Any

from detectfakes.errors import InputError
from detectfakes.storage import delete_on_commit
from stimuli.editing import apply_changes
from stimuli.families import link_families
from stimuli.holds import find_holders
from stimuli.importing.fingerprints import Arrival, ListedFile
from stimuli.importing.layouts.entry import Tell
from stimuli.importing.matches import Match, Matcher
from stimuli.media import find_medium
from stimuli.models import OwnVersion, Stimulus, StimulusSet
from stimuli.naming import split_path
from stimuli.rendering.queueing import discard_versions


def record_all(stimulus_set: StimulusSet, arrivals: list[Arrival], by_name: bool, tell: Tell) -> set[int]:
    """Returns the ids of the stimuli that were listed."""
    matcher = Matcher(stimulus_set.stimuli.all(), by_name)
    matches = matcher.match(arrivals)
    holders = find_holders(stimulus_set.stimuli.all())
    origins = {arrival.entry.origin: _choose_origin(arrival, stimulus) for arrival, stimulus in matches}
    new = [(arrival, stimulus) for arrival, stimulus in matches if not stimulus.pk]
    listed = {stimulus for _, stimulus in matches if stimulus.pk}
    for arrival, stimulus in matches:
        for remark in _describe_surprises(arrival, stimulus):
            tell(remark)
        values = _gather_values(arrival, stimulus, origins)
        if stimulus.pk:
            apply_changes(stimulus, values, holders.get(stimulus.pk, []))
        else:
            for name, value in {"set": stimulus_set, "family": stimulus.name, **values}.items():
                setattr(stimulus, name, value)
    if paired := sum(_pair_with_earlier(*match, matcher, holders) for match in new):
        tell(f"Paired with an earlier stimulus of the same name and the other label: {paired}.")
    if by_name and (joined := _join_namesakes(new, matcher, listed)):
        tell(
            f"Put in the family of an earlier stimulus of the same name, as they may share footage: {joined}."
        )
    Stimulus.objects.bulk_create([stimulus for _, stimulus in new])
    for arrival, stimulus in matches:
        for name, file in arrival.own_files.items():
            _record_own_version(stimulus, name, file)
    link_families(stimulus_set)
    return {stimulus.pk for _, stimulus in matches}


def needs_copy(arrival: Arrival, stimulus: Stimulus) -> bool:
    """A failed stimulus is copied afresh, in case its stored copy was the trouble."""
    is_stored = arrival.file.sha256 == stimulus.source_sha256 and stimulus.status != Stimulus.Status.FAILED
    return bool(arrival.file.sha256) and not is_stored


def _choose_origin(arrival: Arrival, stimulus: Stimulus) -> str:
    """A command's path says where the file is now. An upload's says no more than the one that is stored."""
    has_moved = arrival.origin == arrival.entry.origin and (arrival.file.sha256 or not stimulus.source)
    return arrival.origin if has_moved or not stimulus.origin else stimulus.origin


def _gather_values(arrival: Arrival, stimulus: Stimulus, origins: dict[str, str]) -> dict[str, Any]:
    file = arrival.file
    values = {
        "is_fake": arrival.entry.is_fake,
        "origin": origins[arrival.entry.origin],
        **arrival.entry.details,
    }
    if "original_file" in values:
        values["original_file"] = origins.get(values["original_file"], values["original_file"])
    if "features" in values:
        features = stimulus.features | values["features"]
        values["features"] = {name: value for name, value in features.items() if value is not None}
    if arrival.transcript:
        values["transcript"] = arrival.transcript
    if file.copy and needs_copy(arrival, stimulus):
        delete_on_commit("default", [stimulus.source])
        values |= {"source": _take_copy(file), "source_sha256": file.sha256, "medium": arrival.medium}
    elif file.sha256 not in ("", stimulus.source_sha256):
        raise InputError(f"Another import changed {stimulus} meanwhile. Import again.")
    elif not stimulus.source:
        values |= {"status": Stimulus.Status.FAILED, "problem": file.problem, "medium": arrival.medium}
    return values


def _record_own_version(stimulus: Stimulus, name: str, file: ListedFile) -> None:
    if not file.copy:
        return
    own = stimulus.own_versions.filter(name=name).first() or OwnVersion(stimulus=stimulus, name=name)
    if own.pk and own.source_sha256 != file.sha256:
        discard_versions(stimulus, [name], f"its version {name} cannot change")
    delete_on_commit("default", [own.source])
    own.source, own.source_sha256, own.medium = (
        _take_copy(file),
        file.sha256,
        find_medium(file.path.name).name,
    )
    own.save()


def _take_copy(file: ListedFile) -> str:
    """A copy that no row takes is deleted."""
    copy, file.copy = file.copy, ""
    return copy


def _pair_with_earlier(
    arrival: Arrival, new: Stimulus, matcher: Matcher, holders: dict[int, list[str]]
) -> bool:
    if new.original_file:
        return False
    counterparts = matcher.find_counterparts(arrival)
    if new.is_fake:
        if counterparts:
            new.original_file = counterparts[0].origin if len(counterparts) == 1 else arrival.entry.twin
        return bool(counterparts)
    unpaired = [fake for fake in counterparts if not fake.original_file and not fake.original_id]
    for fake in unpaired:
        if fake.pk in holders:
            new.footage = fake.name
        else:
            apply_changes(fake, {"original_file": new.origin}, [])
    return bool(unpaired)


def _join_namesakes(new: list[Match], matcher: Matcher, listed: set[Stimulus]) -> int:
    """Nobody should meet a new cut beside the old one, even where it is not plain that it replaces it."""
    stems = {arrival.origin: split_path(arrival.origin)[-1] for arrival, _ in new}
    anchors = {}
    for stem in set(stems.values()):
        earlier = [stimulus for stimulus in matcher.find_by_stem(stem) if stimulus not in listed]
        if len({stimulus.family for stimulus in earlier}) == 1:
            anchors[stem] = earlier[0]
    joined = 0
    for arrival, stimulus in new:
        anchor = anchors.get(stems[arrival.origin])
        if not anchor or stimulus.footage or stimulus.original_file == anchor.origin:
            continue
        if anchor.original_file != stimulus.origin:
            stimulus.footage, joined = anchor.name, joined + 1
    return joined


def _describe_surprises(arrival: Arrival, stimulus: Stimulus) -> Iterator[str]:
    if not stimulus.pk:
        if stimulus.name != arrival.name:
            yield f"The set already has another {arrival.name}, so the new one is named {stimulus.name}."
        return
    if stimulus.is_fake != arrival.entry.is_fake:
        yield f"{stimulus} was labelled {stimulus.label}. Its label has been changed."
    if stimulus.source and arrival.file.problem:
        yield f"{stimulus} keeps the {stimulus.medium} that it already has, as no usable file came for it."
    elif stimulus.status == Stimulus.Status.READY and arrival.file.sha256 != stimulus.source_sha256:
        yield f"The file of {stimulus} has changed, so it replaces the old one."
