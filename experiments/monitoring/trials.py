"""The two passes over a study's answers that every other figure is worked out from."""

from typing import Any, NamedTuple

from django.db.models import Avg, Count, Func, IntegerField, Max, Min, Q, QuerySet

from experiments.design.frozen import TRIAL_KINDS
from experiments.models import Answer, Participant
from stimuli.models import Role

# Quicker than anyone can watch a clip and decide.
RUSHED_MS = 1500


class Figure(Func):
    """A playback figure. Django's own key lookup parses the JSON several times over on SQLite."""

    output_field = IntegerField()
    template = "(%(expressions)s ->> '%(name)s')::integer"

    def __init__(self, name: str) -> None:
        super().__init__("playback", name=name)

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "json_extract(%(expressions)s, '$.%(name)s')"
        return self.as_sql(compiler, connection, template=template, **context)


class Cell(NamedTuple):
    """The first answers to one stimulus under one transform."""

    stimulus: str
    transform: str
    role: str
    shown: int
    skips: int
    right: int
    mean_fake_percent: float | None

    @property
    def answered(self) -> int:
        return self.shown - self.skips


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


def read_cells(people: QuerySet[Participant]) -> list[Cell]:
    cells = _first_answers(people).values_list("stimulus", "transform", "role")
    figures = {
        "total": Count("*"),
        "skips": Count("pk", filter=Q(skipped=True)),
        "right": Count("pk", filter=Q(correct=True)),
        "mean": Avg("fake_percent"),
    }
    return [Cell(*row) for row in cells.annotate(**figures)]


def read_conduct(people: QuerySet[Participant]) -> list[Conduct]:
    trials = _first_answers(people).filter(role=Role.TRIAL)
    trials = trials.alias(**{name: Figure(name) for name in ("hidden_ms", "stalls", "retries")})
    conditions = {
        "skips": Q(skipped=True),
        "rushed": Q(skipped=False, response_ms__lt=RUSHED_MS),
        "hidden": Q(skipped=False, hidden_ms__gt=0),
        "stalled": Q(stalls__gt=0),
        "retried": Q(retries__gt=0),
        "lefts": Q(kind="pair", given__choice="left"),
    }
    figures = {
        "total": Count("*"),
        **{name: Count("pk", filter=condition) for name, condition in conditions.items()},
        "lowest": Min("fake_percent"),
        "highest": Max("fake_percent"),
    }
    return [Conduct(*row) for row in trials.values_list("participant").annotate(**figures)]


def _first_answers(people: QuerySet[Participant]) -> QuerySet[Answer]:
    return Answer.objects.filter(participant__in=people, kind__in=TRIAL_KINDS)
