"""The passes over some people's answers that every other figure is worked out from."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.db.models import Count, Max, Min, Q, QuerySet, Sum
from django.db.models.expressions import RawSQL

from detectfakes.statements import list_blanks
from experiments.fieldwork.signs import Figure
from experiments.models import Answer
from experiments.models.answers import FIRST_VERDICTS
from stimuli.models import Role

# Quicker than anyone can watch a clip and decide.
RUSHED_MS = 1500


class Cell(NamedTuple):
    """The first verdicts on one stimulus under one transform, in one block and layout."""

    block: str
    layout: str
    stimulus: str
    transform: str
    role: str
    shown: int
    skips: int
    right: int
    fake_percent_sum: int

    @property
    def place(self) -> tuple[str, ...]:
        return self.block, self.layout, self.stimulus, self.transform, self.role

    @property
    def counts(self) -> tuple[int, ...]:
        return self.shown, self.skips, self.right, self.fake_percent_sum

    @property
    def answered(self) -> int:
        return self.shown - self.skips

    @property
    def is_pair(self) -> bool:
        return self.layout == "pair"


class Conduct(NamedTuple):
    """How one person's trials went, without the check."""

    participant: int
    shown: int
    skips: int
    rushed: int
    hidden: int
    stalled: int
    retried: int
    lefts: int
    lowest: int | None
    highest: int | None

    @property
    def answered(self) -> int:
        return self.shown - self.skips


def list_ids(people: Sequence[int]) -> RawSQL:
    """For an `__in` lookup. Django would take a fifth of the page's time to prepare each id by itself."""
    return RawSQL(list_blanks(len(people)) or "NULL", people)


def read_cells(people: Sequence[int]) -> list[Cell]:
    cells = _first_answers(people).values_list("name", "kind", "stimulus", "transform", "role")
    figures = {
        "total": Count("*"),
        "skips": Count("pk", filter=Q(skipped=True)),
        "right": Count("pk", filter=Q(correct=True)),
        "sum": Sum("fake_percent", default=0),
    }
    return [Cell(*row) for row in cells.annotate(**figures)]


def count_unjudged(people: Sequence[int], blocks: Collection[str]) -> Counter[tuple[str, str]]:
    """Trials by stimulus and transform, in blocks that ask for no verdict."""
    if not blocks:
        return Counter()
    answers = Answer.objects.filter(
        participant__in=list_ids(people), name__in=blocks, kind="question", skipped=False
    )
    rows = answers.exclude(position=None).values_list("stimulus", "transform")
    return Counter({(row[0], row[1]): row[2] for row in rows.annotate(Count("participant", distinct=True))})


def read_conduct(people: Sequence[int]) -> list[Conduct]:
    trials = _first_answers(people).filter(role=Role.TRIAL)
    trials = trials.alias(**{name: Figure(name) for name in ("hidden_ms", "stalls", "retries")})
    # Whatever else a pair's screen asked, the side chosen follows from the fake's side and the mark.
    on_left = Q(shown__fake_side="left")
    trials = trials.alias(is_left=(on_left & Q(correct=True)) | (~on_left & Q(correct=False)))
    conditions = {
        "skips": Q(skipped=True),
        "rushed": Q(skipped=False, response_ms__lt=RUSHED_MS),
        "hidden": Q(skipped=False, hidden_ms__gt=0),
        "stalled": Q(stalls__gt=0),
        "retried": Q(retries__gt=0),
        "lefts": Q(kind="pair", is_left=True),
    }
    figures = {
        "total": Count("*"),
        **{name: Count("pk", filter=condition) for name, condition in conditions.items()},
        "lowest": Min("fake_percent"),
        "highest": Max("fake_percent"),
    }
    return [Conduct(*row) for row in trials.values_list("participant").annotate(**figures)]


def _first_answers(people: Sequence[int]) -> QuerySet[Answer]:
    return Answer.objects.filter(participant__in=list_ids(people), kind__in=FIRST_VERDICTS)
