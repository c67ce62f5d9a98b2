"""What a study's answers add up to. They never change, so only those of people who moved are read again."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import orjson
from django.core.cache import cache
from django.db import connection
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
    groups = [_Group(states[at : at + PEOPLE_AT_ONCE]) for at in range(0, len(states), PEOPLE_AT_ONCE)]
    stale = [group for group in groups if not group.is_fresh]
    half = len(stale) // 2
    # The database does most of the work, so a second connection shortens a large study's first load.
    with ThreadPoolExecutor(1) as pool:
        first_half = pool.submit(_refresh_in_thread, stale[:half], unjudged_blocks)
        for group in stale[half:]:
            group.refresh(unjudged_blocks)
        first_half.result()
    totals = Totals()
    for group in groups:
        totals.add(group.totals)
    totals.counted = _merge(totals.counted)
    return totals


class _Group:
    """Some people's totals, which are kept under the first one's code until anybody's state changes."""

    def __init__(self, states: list[tuple[Any, ...]]) -> None:
        first_code = states[0][0]
        self.states, self.key = states, f"totals-{first_code}"
        self.digest = hashlib.sha256(orjson.dumps(states)).digest()
        kept_digest, self.totals = cache.get(self.key, (None, None))
        self.is_fresh = kept_digest == self.digest

    def refresh(self, unjudged_blocks: Collection[str]) -> None:
        is_left_out = {pk: flag for _code, pk, flag, *_rest in self.states}
        self.totals = _add_up(is_left_out, unjudged_blocks)
        cache.set(self.key, (self.digest, self.totals), KEPT_S)


def _refresh_in_thread(groups: Sequence[_Group], unjudged_blocks: Collection[str]) -> None:
    with closing(connection):
        for group in groups:
            group.refresh(unjudged_blocks)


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
