"""Works out which of the listed stimuli a set already has, before anything is changed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from stimuli.importing.fingerprints import Arrival
from stimuli.models import Stimulus
from stimuli.naming import Finder, Names, split_path

Match = tuple[Arrival, Stimulus]


class Matcher:
    def __init__(self, known: Iterable[Stimulus], by_name: bool = False) -> None:
        """An upload has no lasting path, so `by_name` lets a file's name stand for one."""
        self._known, self._by_name = list(known), by_name
        self._origins = Finder((stimulus.origin or stimulus.name, stimulus) for stimulus in self._known)
        self._index: dict[tuple[str, ...], list[Stimulus]] = defaultdict(list)
        for stimulus in self._known:
            stem = split_path(stimulus.origin or stimulus.name)[-1]
            for key in (("path", stimulus.origin), (stem, stimulus.source_sha256), (stimulus.name,)):
                self._index[key].append(stimulus)

    def match(self, arrivals: list[Arrival]) -> list[Match]:
        """Pair each arrival with its stimulus, which is unsaved if it is new."""
        rules: list[Callable[[Arrival], list[Stimulus]]] = [self._find_chosen, self._find_at_path]
        rules += [self._find_moved, self._find_namesakes, self._find_gap]
        matches: dict[int, Stimulus] = {}
        for rule in rules:
            taken = set(matches.values())
            found = {
                index: [stimulus for stimulus in rule(arrival) if stimulus not in taken]
                for index, arrival in enumerate(arrivals)
                if index not in matches
            }
            # A namesake of several is the same as none of them. Identical files are interchangeable.
            claims = Counter(stimulus for candidates in found.values() for stimulus in candidates)
            for index, candidates in found.items():
                is_plain = rule != self._find_namesakes or (
                    len(candidates) == 1 and claims[candidates[0]] == 1
                )
                if is_plain and (stimulus := next((each for each in candidates if each not in taken), None)):
                    matches[index] = stimulus
                    taken.add(stimulus)
        names = Names(stimulus.name for stimulus in self._known)
        return [
            (arrival, matches.get(index) or Stimulus(name=names.claim(arrival.name, Path(arrival.origin))))
            for index, arrival in enumerate(arrivals)
        ]

    def find_counterparts(self, arrival: Arrival) -> list[Stimulus]:
        """Those of the other label that it would have been paired with, had they come together."""
        found = self._origins.find(arrival.entry.twin) if arrival.entry.twin else []
        return [
            each for each in found if each.is_fake != arrival.entry.is_fake and each.medium == arrival.medium
        ]

    def find_by_stem(self, stem: str) -> list[Stimulus]:
        return self._origins.find(stem)

    def _find_chosen(self, arrival: Arrival) -> list[Stimulus]:
        return self._index[(arrival.entry.replaces,)]

    def _find_at_path(self, arrival: Arrival) -> list[Stimulus]:
        found = self._index["path", arrival.origin]
        if Path(arrival.origin).is_absolute():
            return found
        alike = [each for each in found if self._may_replace(arrival, each)]
        return alike if len(alike) == 1 else []

    def _find_moved(self, arrival: Arrival) -> list[Stimulus]:
        return self._index[split_path(arrival.origin)[-1], arrival.file.sha256] if arrival.file.sha256 else []

    def _find_namesakes(self, arrival: Arrival) -> list[Stimulus]:
        if Path(arrival.origin).is_absolute():
            return []
        found = [*self._origins.find_ending(arrival.origin), *self._origins.find_shorter(arrival.origin)]
        return [each for each in found if self._may_replace(arrival, each)]

    def _find_gap(self, arrival: Arrival) -> list[Stimulus]:
        """A good file for a stimulus that failed, or a manifest's row for one that was sent before."""
        return [
            each
            for each in self._index[(arrival.name,)]
            if not arrival.file.sha256
            or (each.status == Stimulus.Status.FAILED and each.is_fake == arrival.entry.is_fake)
        ]

    def _may_replace(self, arrival: Arrival, stimulus: Stimulus) -> bool:
        """Another file with the other label is a stimulus's fake or its original, not a new cut of it."""
        is_alike = (stimulus.is_fake, stimulus.medium) == (arrival.entry.is_fake, arrival.medium)
        return not arrival.file.sha256 or (self._by_name and is_alike)
