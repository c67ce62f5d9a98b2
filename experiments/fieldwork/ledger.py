"""What was paid, and so what is still owed. Every change is made under the study's lock."""

import csv
import io
import re
import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Min, QuerySet, Sum
from django.utils import timezone

from detectfakes.errors import InputError
from experiments.drafts.bonus_rules import CENT
from experiments.drafts.lifecycle import lock_study
from experiments.fieldwork.bonuses import award_bonuses, list_finishers
from experiments.models import Bonus, Study
from experiments.recruiters import find_recruiter
from experiments.vocabulary import DOUBTED_IDS, Cohort

# Anyone can put any id in their link. These can neither add a cell or a line, nor start a formula.
SAFE_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.@-]*")
# Prolific pays "in the following minutes", so a payment that it does not show yet may still be on its way.
SETTLING = timedelta(minutes=30)
OPEN = (Bonus.State.LISTED, Bonus.State.DOUBTFUL)


class Line(NamedTuple):
    pk: int
    code: str
    recruiter_id: str
    amount: Decimal


@dataclass(frozen=True)
class Debts:
    # What can be paid now.
    owed: list[Line]
    # Places in the top share of a study that is not closed.
    unsure: list[Line]
    # Owed to someone whose id is erased, or unsafe to write in a file.
    unpayable: list[Line]


class Batch(NamedTuple):
    name: str
    state: Bonus.State
    way: Bonus.Way
    made_by: str
    made_at: datetime
    people: int
    total: Decimal

    @property
    def outcomes(self) -> list[str]:
        """What a researcher can say became of it."""
        if self.state in OPEN:
            return [Bonus.State.PAID, Bonus.State.UNPAID]
        if self.state == Bonus.State.PAID:
            return [Bonus.State.UNRELATED if self.way == Bonus.Way.FOUND else Bonus.State.UNPAID]
        return []


def add_up(lines: Iterable[Line]) -> Decimal:
    return sum((line.amount for line in lines), Decimal("0.00"))


def list_entries(study: Study) -> QuerySet[Bonus]:
    return Bonus.objects.filter(participant__study=study)


def sum_by_person(entries: QuerySet[Bonus]) -> dict[int, Decimal]:
    # SQLite adds decimals as floats.
    return {
        pk: total.quantize(CENT) for pk, total in entries.values_list("participant").annotate(Sum("amount"))
    }


def find_debts(study: Study) -> Debts:
    """Someone whose last bonus is still open gets no other until it is settled."""
    paid, unsettled = defaultdict[int, Decimal](Decimal), set()
    # One query, since a bonus that was settled between two would be in neither, and so seem owed again.
    for pk, state, entered in list_entries(study).values_list("participant", "state", "amount"):
        if state == Bonus.State.PAID:
            paid[pk] += entered
        elif state in OPEN:
            unsettled.add(pk)
    debts = Debts([], [], [])
    for person, earned, is_sure in award_bonuses(study):
        if person.pk not in unsettled and (amount := earned - paid[person.pk]) > 0:
            line = Line(person.pk, person.code, person.recruiter_id, amount)
            if not SAFE_ID.fullmatch(person.recruiter_id):
                debts.unpayable.append(line)
            elif is_sure:
                debts.owed.append(line)
            else:
                debts.unsure.append(line)
    return debts


def list_cautions(study: Study, debts: Debts) -> list[str]:
    """What whoever pays should know."""
    recruits, cautions = study.participants.filter(cohort=Cohort.RECRUITED), []
    if debts.unsure:
        cautions.append(
            "The study is not closed, so the top share may still change. Close it before you pay."
        )
    if at_work := recruits.filter(study.match_at_work()).count():
        cautions.append(f"Still at work: {at_work}. What they earn will be on a later list.")
    if doubted := list_finishers(study).filter(id_status__in=DOUBTED_IDS).count():
        cautions.append(f"Finished with an id that is in doubt: {doubted}. They earn nothing until accepted.")
    if doubtful := list_entries(study).filter(state=Bonus.State.DOUBTFUL).count():
        cautions.append(f"Doubtful payments: {doubtful}. They will not be sent again until they are settled.")
    erased = list_entries(study).filter(state=Bonus.State.LISTED, participant__recruiter_id="")
    if amounts := list(erased.values_list("amount", flat=True)):
        cautions.append(
            f"Erased since the open list was made, and so no longer in its file: {len(amounts)}, for "
            f"{sum(amounts)} in all. Recording the list as paid records theirs too. If you have not paid it "
            "yet, cancel it and make another."
        )
    if codes := ", ".join(line.code for line in debts.unpayable):
        cautions.append(
            f"Left out of the file, as their id is erased or is none that a recruiter gives: {codes}."
        )
    return cautions


def enter(amounts: Mapping[int, Decimal], state: str, way: str, made_by: str) -> str:
    """Write a batch of amounts, by participant, and return its name. Hold the study's lock."""
    shared = {"state": state, "way": way, "made_by": made_by, "made_at": timezone.now()}
    batch = secrets.token_hex(8)
    Bonus.objects.bulk_create(
        Bonus(participant_id=pk, amount=amount, batch=batch, **shared) for pk, amount in amounts.items()
    )
    return batch


@transaction.atomic
def make_list(study: Study, made_by: str = "") -> bool:
    """Fix what is owed as the open list. Returns False if nothing is, or if a list is open already."""
    study = lock_study(study)
    if find_open_list(study) or not (owed := find_debts(study).owed):
        return False
    enter({line.pk: line.amount for line in owed}, Bonus.State.LISTED, Bonus.Way.LIST, made_by)
    return True


def find_open_list(study: Study) -> str | None:
    return list_entries(study).filter(state=Bonus.State.LISTED).values_list("batch", flat=True).first()


def read_open_list(study: Study) -> list[Line]:
    """Without anyone who has since been erased."""
    listed = list_entries(study).filter(state=Bonus.State.LISTED).exclude(participant__recruiter_id="")
    fields = ("participant", "participant__code", "participant__recruiter_id", "amount")
    return [Line(*row) for row in listed.order_by("pk").values_list(*fields)]


def write_file(study: Study, lines: Sequence[Line]) -> str:
    """In the form that the study's recruiter takes."""
    recruiter, file = find_recruiter(study.recruiter, study.id_parameter), io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    if recruiter and not recruiter.takes_bonus_lines and lines:
        writer.writerow([recruiter.id_parameter.lstrip("-"), "amount"])
    writer.writerows((line.recruiter_id, line.amount) for line in lines)
    return file.getvalue()


def list_batches(study: Study) -> list[Batch]:
    """The newest first. A batch of which only some lines are settled has a row for each state."""
    alike = list_entries(study).values_list("batch", "state", "way", "made_by")
    rows = alike.annotate(first=Min("made_at"), people=Count("pk"), total=Sum("amount")).order_by("-first")
    return [
        Batch(name, Bonus.State(state), Bonus.Way(way), made_by, made_at, people, total.quantize(CENT))
        for name, state, way, made_by, made_at, people, total in rows
    ]


def find_batch(study: Study, name: str, state: str) -> Batch | None:
    return next((each for each in list_batches(study) if each.name == name and each.state == state), None)


@transaction.atomic
def settle(study: Study, batch: str, state: str, outcome: str) -> int:
    """Record what became of a batch's lines that are in this state. Returns how many there were."""
    lock_study(study)
    if not (found := find_batch(study, batch, state)):
        return 0
    if outcome not in found.outcomes:
        raise InputError("That cannot be said of these bonuses.")
    may_be_on_its_way = found.way != Bonus.Way.LIST and found.made_at > timezone.now() - SETTLING
    if outcome == Bonus.State.UNPAID and may_be_on_its_way:
        minutes = SETTLING.seconds // 60
        raise InputError(
            f"Prolific may still be paying these. Look again {minutes} minutes after they were sent."
        )
    return list_entries(study).filter(batch=batch, state=state).update(state=outcome)
