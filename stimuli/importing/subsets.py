"""Picks a seeded, label-balanced part of a large set from its listing alone."""

import random
from collections import Counter

from detectfakes.errors import InputError
from stimuli.importing.layouts.entry import Entry
from stimuli.models import Role
from stimuli.naming import Finder, split_path


def sample_entries(entries: list[Entry], size: int, seed: int = 0, *, paired: bool = False) -> list[Entry]:
    """Half fakes and half real stimuli, beside any check and example videos.

    Nobody may meet a family twice, so as many families as possible are drawn; `paired` makes the real
    half the fakes' originals instead.
    """
    if size < 2 or (paired and size % 2):
        raise InputError("A sample needs at least 2 stimuli, and a paired one an even number.")
    trials = [entry for entry in entries if entry.details.get("role", Role.TRIAL) == Role.TRIAL]
    kept = [entry for entry in entries if entry.details.get("role", Role.TRIAL) != Role.TRIAL]
    trials.sort(key=lambda entry: entry.origin)
    random.Random(seed).shuffle(trials)
    fakes, reals = ([entry for entry in trials if entry.is_fake is label] for label in (True, False))
    if paired:
        return kept + _pick_pairs(fakes, reals, size // 2)
    drawn: Counter[str] = Counter()
    return kept + _pick(fakes, size // 2, "fake", drawn) + _pick(reals, size - size // 2, "real", drawn)


def _pick(entries: list[Entry], count: int, label: str, drawn: Counter[str]) -> list[Entry]:
    if len(entries) < count:
        raise InputError(f"This sample needs {count} {label} stimuli, and there are only {len(entries)}.")
    met, repeats = drawn.copy(), []
    for family in map(_family, entries):
        repeats.append(met[family])
        met[family] += 1
    picked = [entries[index] for index in sorted(range(len(entries)), key=repeats.__getitem__)[:count]]
    drawn.update(map(_family, picked))
    return picked


def _pick_pairs(fakes: list[Entry], reals: list[Entry], count: int) -> list[Entry]:
    finder = Finder((real.origin, real) for real in reals)
    pairs: dict[str, tuple[Entry, Entry]] = {}
    for fake in fakes:
        if len(originals := finder.find(fake.details.get("original_file", ""))) == 1:
            pairs.setdefault(_family(originals[0]), (originals[0], fake))
        if len(pairs) == count:
            return [entry for pair in pairs.values() for entry in pair]
    raise InputError(
        f"This sample needs {count} originals that have a fake, and there are only {len(pairs)}."
    )


def _family(entry: Entry) -> str:
    return (
        entry.details.get("footage") or split_path(entry.details.get("original_file") or entry.path.name)[-1]
    )
