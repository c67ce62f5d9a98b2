"""Playback failures, and signs of careless answering. A sign excludes nobody and decides no payment."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from experiments.fieldwork.monitoring.trials import RUSHED_MS, Cell, Conduct
from experiments.fieldwork.signs import Signs
from experiments.protocol import figures

# In fewer trials, a careful person could well give one answer throughout.
FEWEST_TRIALS = 8
CLIPS_LISTED = 5
TROUBLES = {"skips": "Skipped", "retried": "Loaded only after a retry", "stalled": "Stalled while playing"}


def _never_varies(person: Conduct) -> bool:
    if person.lowest is None:
        return person.lefts in (0, person.answered)
    return person.lowest == person.highest


SIGNS: dict[str, Callable[[Conduct], bool]] = {
    f"Answered most trials in under {RUSHED_MS / 1000} s": lambda person: 2 * person.rushed > person.answered,
    "Gave the same answer every time": _never_varies,
    "Left the tab during most trials": lambda person: 2 * person.hidden > person.answered,
}


@dataclass
class Findings:
    """How many people were looked at, and who showed each sign."""

    judged: int = 0
    participants: dict[str, list[int]] = field(default_factory=dict)

    def add(self, other: "Findings") -> None:
        self.judged += other.judged
        for sign, found in other.participants.items():
            self.participants.setdefault(sign, []).extend(found)


class Playback(NamedTuple):
    trials: int
    troubles: dict[str, int]
    most_skipped: list[tuple[str, int]]


def find_carelessness(conduct: Sequence[Conduct]) -> Findings:
    judged = [person for person in sorted(conduct) if person.answered >= FEWEST_TRIALS]
    found = {sign: [each.participant for each in judged if shows(each)] for sign, shows in SIGNS.items()}
    return Findings(len(judged), found)


def find_automation(signs: Mapping[int, Signs]) -> Findings:
    found = {
        words: sorted(pk for pk, each in signs.items() if getattr(each, name))
        for name, words in figures.SIGNS.items()
    }
    return Findings(len(signs), found)


def count_playback(conduct: Sequence[Conduct]) -> Counter[str]:
    return Counter({name: sum(getattr(each, name) for each in conduct) for name in ("shown", *TROUBLES)})


def describe_playback(counts: Counter[str], cells: Sequence[Cell]) -> Playback:
    troubles = {words: counts[name] for name, words in TROUBLES.items()}
    skips: Counter[str] = Counter()
    for cell in cells:
        if cell.skips:
            skips[f"{cell.stimulus} ({cell.transform})"] += cell.skips
    return Playback(counts["shown"], troubles, skips.most_common(CLIPS_LISTED))
