"""What a study's answers add up to. They never change, so only those of people who moved are read again."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import orjson
from django.core.cache import cache
from django.db.models import BooleanField, Case, QuerySet, When

from experiments.fieldwork.monitoring import quality, trials
from experiments.fieldwork.monitoring.trials import Cell
from experiments.fieldwork.signs import read_signs
from experiments.models import Participant, Study

# Within SQLite's oldest limit on a statement's values.
PEOPLE_AT_ONCE = 900
KEPT_S = 3600


@dataclass
class Totals:
    # Of people in the primary sample, and of the others.
    counted: list[Cell] = field(default_factory=list)
    left_out: list[Cell] = field(default_factory=list)
    unjudged: Counter[tuple[str, str]] = field(default_factory=Counter)
    playback: Counter[str] = field(default_factory=Counter)
    carelessness: quality.Findings = field(default_factory=quality.Findings)
    automation: quality.Findings = field(default_factory=quality.Findings)
    flagged: int = 0

    def add(self, other: "Totals") -> None:
        self.counted += other.counted
        self.left_out += other.left_out
        self.unjudged += other.unjudged
        self.playback.update(other.playback)
        self.carelessness.add(other.carelessness)
        self.automation.add(other.automation)
        self.flagged += other.flagged


def read_totals(study: Study, people: QuerySet[Participant], unjudged_blocks: Collection[str]) -> Totals:
    is_left_out = Case(When(study.match_left_out(), then=True), default=False, output_field=BooleanField())
    # An answer moves someone's step or ends their run, and erasure changes their status.
    states = list(people.order_by("pk").values_list("code", "pk", is_left_out, "step", "status", "has_ended"))
    totals = Totals()
    for start in range(0, len(states), PEOPLE_AT_ONCE):
        totals.add(_recall_or_add_up(states[start : start + PEOPLE_AT_ONCE], unjudged_blocks))
    totals.counted = _merge(totals.counted)
    return totals


def _recall_or_add_up(states: list[tuple[Any, ...]], unjudged_blocks: Collection[str]) -> Totals:
    """A group's totals are kept under its first person's code, for as long as nobody's state changes."""
    first_code = states[0][0]
    key, digest = f"totals-{first_code}", hashlib.sha256(orjson.dumps(states)).digest()
    kept_digest, totals = cache.get(key, (None, None))
    if kept_digest != digest:
        totals = _add_up({pk: is_left_out for _code, pk, is_left_out, *_rest in states}, unjudged_blocks)
        cache.set(key, (digest, totals), KEPT_S)
    return totals


def _add_up(is_left_out: dict[int, bool], unjudged_blocks: Collection[str]) -> Totals:
    everyone = list(is_left_out)
    conduct = trials.read_conduct(everyone)
    signs = read_signs(Participant.objects.filter(pk__in=trials.list_ids(everyone)))
    return Totals(
        counted=trials.read_cells([pk for pk in everyone if not is_left_out[pk]]),
        left_out=trials.read_cells([pk for pk in everyone if is_left_out[pk]]),
        unjudged=trials.count_unjudged(everyone, unjudged_blocks),
        playback=quality.count_playback(conduct),
        carelessness=quality.find_carelessness(conduct),
        automation=quality.find_automation(signs),
        flagged=sum(each.is_flagged for each in signs.values()),
    )


def _merge(cells: Iterable[Cell]) -> list[Cell]:
    """One cell for each place, with the sum of each count."""
    alike: dict[tuple[str, ...], list[Sequence[int]]] = defaultdict(list)
    for cell in cells:
        alike[cell.place].append(cell.counts)
    return [Cell(*place, *map(sum, zip(*counts, strict=True))) for place, counts in alike.items()]  # type: ignore[arg-type]
