"""Who has come, how far they got, and whether the arms are even."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import BooleanField, Case, Count, Min, QuerySet, When

from experiments.fieldwork.sessions import Progress
from experiments.models import Participant, Study
from experiments.protocol.steps import Arms, Factor
from experiments.vocabulary import Status

MISSED = "missed"


class Batch(NamedTuple):
    """People who are alike in all that these figures ask."""

    cohort: str
    arms: Arms
    status: str
    passed_check: bool | None
    last_step: str
    is_active: bool
    size: int
    first_step: int

    @property
    def departure(self) -> str:
        """Why they left, if they did."""
        if self.is_active or self.status in (Status.FINISHED, Status.WAITING):
            return ""
        quiet = {Status.ACTIVE.value: "Went quiet", MISSED: "Did not come back in time"}
        return quiet.get(self.status) or str(Status(self.status).label)


@dataclass
class Headcount:
    enrolled: int = 0
    active: int = 0
    waiting: int = 0
    finished: int = 0
    passed_check: int = 0
    failed_check: int = 0

    @property
    def checked(self) -> int:
        return self.passed_check + self.failed_check

    @property
    def left(self) -> int:
        return self.enrolled - self.active - self.waiting - self.finished


class ArmCount(NamedTuple):
    name: str
    expected: float
    people: Headcount
    reasons: dict[str, int]


class Balance(NamedTuple):
    cohort: str
    factor: str
    arms: list[ArmCount]


class Departure(NamedTuple):
    place: str
    total: int
    reasons: dict[str, int]


class Retention(NamedTuple):
    factor: str
    arm: str
    enrolled: int
    # How many finished each session.
    finished: list[int]


def read_people(study: Study, people: QuerySet[Participant], progress: Sequence[Progress]) -> list[Batch]:
    """Those between sessions come from `progress`, which knows whether they missed the next."""
    is_active = Case(When(study.match_at_work(), then=True), default=False, output_field=BooleanField())
    others = people.exclude(status=Status.WAITING).annotate(is_active=is_active)
    alike = others.values_list("cohort", "arms", "status", "passed_check", "last_step", "is_active")
    batches = [Batch(*row) for row in alike.annotate(Count("pk"), Min("step"))]
    for person, _sessions, pause in progress:
        if pause:
            status = MISSED if pause == MISSED else Status.WAITING
            facts = (person.cohort, person.arms, status, person.passed_check, person.last_step)
            batches.append(Batch(*facts, is_active=False, size=1, first_step=person.step))
    return batches


def count_retention(
    progress: Sequence[Progress], factors: Sequence[Factor], sessions: int
) -> list[Retention]:
    """Everyone, and then each arm."""

    def count(factor: str = "", arm: str = "") -> Retention:
        own = [each.finished_sessions for each in progress if each.person.arms.get(factor, "") == arm]
        return Retention(factor, arm, len(own), [sum(done > at for done in own) for at in range(sessions)])

    return [count(), *(count(factor.name, arm.name) for factor in factors for arm in factor.arms)]


def count_heads(batches: Iterable[Batch]) -> Headcount:
    count = Headcount()
    for batch in batches:
        count.enrolled += batch.size
        if batch.is_active:
            count.active += batch.size
        elif batch.status == Status.WAITING:
            count.waiting += batch.size
        elif batch.status == Status.FINISHED:
            count.finished += batch.size
        if batch.passed_check:
            count.passed_check += batch.size
        elif batch.passed_check is False:
            count.failed_check += batch.size
    return count


def count_cohorts(batches: Sequence[Batch]) -> dict[str, Headcount]:
    cohorts = sorted({batch.cohort for batch in batches}, reverse=True)
    return {name: count_heads(batch for batch in batches if batch.cohort == name) for name in cohorts}


def weigh_arms(batches: Sequence[Batch], factors: Sequence[Factor]) -> list[Balance]:
    """Each factor within each cohort, since that is where arms are balanced."""
    balances = []
    for cohort in count_cohorts(batches):
        for factor in factors:
            assigned = [batch for batch in batches if batch.cohort == cohort and factor.name in batch.arms]
            if assigned:
                balances.append(Balance(cohort, factor.name, _count_arms(assigned, factor)))
    return balances


def find_departures(batches: Sequence[Batch]) -> list[Departure]:
    """Where those who left stopped, in the study's order."""
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    for batch in sorted(batches, key=lambda each: (each.last_step == "done", each.first_step)):
        if batch.departure:
            reasons[batch.last_step][batch.departure] += batch.size
    return [Departure(place, counts.total(), dict(counts)) for place, counts in reasons.items()]


def _count_arms(assigned: Sequence[Batch], factor: Factor) -> list[ArmCount]:
    per_weight = count_heads(assigned).enrolled / sum(arm.weight for arm in factor.arms)
    counts = []
    for arm in factor.arms:
        own = [batch for batch in assigned if batch.arms[factor.name] == arm.name]
        reasons = sum((Counter(departure.reasons) for departure in find_departures(own)), Counter[str]())
        counts.append(
            ArmCount(arm.name, per_weight * arm.weight, count_heads(own), dict(reasons.most_common()))
        )
    return counts
