"""Paying bonuses through Prolific, where asking twice pays twice. Three things see that we ask once.

1. The ledger has each line as doubtful before Prolific is asked, and a doubtful line is never sent again.
2. Before anyone is paid, what Prolific shows that they have had is entered in the ledger.
3. Prolific shows a bonus only some minutes later. So the sum of all that was sent goes first into the
   internal name of its study, where a database that was restored meanwhile finds more than it knows of.
"""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from detectfakes.errors import InputError
from experiments.drafts.lifecycle import lock_study
from experiments.fieldwork import ledger
from experiments.fieldwork.prolific.client import (
    Prolific,
    ProlificError,
    ProlificRefused,
    from_cents,
    to_cents,
)
from experiments.fieldwork.prolific.listings import name_listing
from experiments.fieldwork.prolific.submissions import Submission, split
from experiments.models import Bonus, Listing, Study

LINES_AT_ONCE = 200
MARK = re.compile(r", bonuses sent: (\d+)")
# What the ledger expects Prolific to show.
SHOWN = (Bonus.State.PAID, Bonus.State.UNRELATED)


class Outcome(NamedTuple):
    sent: dict[int, Decimal]
    # Owed, but with no submission to pay it on.
    stranded: list[str]


def explain_stranded(codes: Sequence[str]) -> str:
    return f"Not paid, as Prolific has no submission of theirs, or only a rejected one: {', '.join(codes)}."


def _reconcile(prolific: Prolific, study: Study, submissions: Sequence[Submission]) -> None:
    """Bring the ledger up to what Prolific shows, for everyone who is owed a bonus or has an open one."""
    first = Listing.objects.get(study=study, session=1)
    marked = _read_mark(prolific, first)
    people = set(
        ledger.list_entries(study).filter(state__in=ledger.OPEN).values_list("participant", flat=True)
    )
    if marked > first.sent_cents:
        people.update(each.progress.person.pk for each in submissions)
    else:
        people.update(line.pk for line in ledger.find_debts(study).owed)
    shown = _read_bonuses(prolific, submissions, people)
    with transaction.atomic():
        study = lock_study(study)
        due = _list_due(study)
        found = _enter_shown(study, shown)
        # Read again, since a payment that is running beside this one raises ours before it raises Prolific's.
        if (unknown_cents := marked - Listing.objects.get(pk=first.pk).sent_cents) <= 0:
            return
        Listing.objects.filter(pk=first.pk).update(sent_cents=marked)
        explained = sum((min(amount, due.get(pk, Decimal(0))) for pk, amount in found.items()), Decimal(0))
        if unknown_cents > to_cents(explained):
            # The payment that is missing may have gone to any of these.
            doubt = {"state": Bonus.State.DOUBTFUL, "way": Bonus.Way.FOUND}
            ledger.list_entries(study).filter(state__in=ledger.OPEN).update(made_at=timezone.now(), **doubt)
            ledger.enter(_list_due(study), made_by="", **doubt)


def _list_due(study: Study) -> dict[int, Decimal]:
    """With the top share of an open study, since a restore may have undone its closing too."""
    debts = ledger.find_debts(study)
    return {line.pk: line.amount for line in debts.owed + debts.unsure}


def settle_doubts(prolific: Prolific, study: Study, submissions: Sequence[Submission]) -> None:
    """Mark as paid each open bonus that Prolific now shows."""
    open_lines = ledger.list_entries(study).filter(state__in=ledger.OPEN)
    if shown := _read_bonuses(prolific, submissions, set(open_lines.values_list("participant", flat=True))):
        with transaction.atomic():
            _enter_shown(lock_study(study), shown)


def _read_mark(prolific: Prolific, listing: Listing) -> int:
    mark = MARK.search(prolific.read_study(listing.remote_id).get("internal_name") or "")
    return int(mark[1]) if mark else 0


def _read_bonuses(
    prolific: Prolific, submissions: Sequence[Submission], people: set[int]
) -> dict[int, Decimal]:
    shown: dict[int, Decimal] = {}
    for submission in submissions:
        if (pk := submission.progress.person.pk) in people:
            cents = prolific.ask("GET", f"submissions/{submission.id}/").get("bonus_payments") or ()
            shown[pk] = shown.get(pk, 0) + from_cents(sum(cents))
    return shown


def _enter_shown(study: Study, shown: Mapping[int, Decimal]) -> dict[int, Decimal]:
    """Returns what the ledger did not have at all, by participant."""
    entries = ledger.list_entries(study)
    known = ledger.sum_by_person(entries.filter(state__in=SHOWN))
    open_lines = {line.participant_id: line for line in entries.filter(state__in=ledger.OPEN)}
    settled, found = [], {}
    for pk, total in shown.items():
        extra = total - known.get(pk, 0)
        if (line := open_lines.get(pk)) and extra >= line.amount:
            settled.append(line.pk)
            extra -= line.amount
        if extra > 0:
            found[pk] = extra
    for pks in split(settled):
        Bonus.objects.filter(pk__in=pks).update(state=Bonus.State.PAID)
    ledger.enter(found, Bonus.State.PAID, Bonus.Way.FOUND, "")
    return found


def pay_bonuses(
    prolific: Prolific,
    study: Study,
    submissions: Sequence[Submission],
    agreed: Mapping[int, Decimal],
    made_by: str = "",
) -> Outcome:
    """Pay what is owed, to nobody and in no amount beyond what was agreed. Safe to repeat."""
    _reconcile(prolific, study, submissions)
    if ledger.find_open_list(study):
        raise InputError("A list of bonuses is open, and may have been paid by hand. Settle it first.")
    # A bonus goes on the person's last submission.
    last = {each.progress.person.pk: each for each in submissions if each.status != "REJECTED"}
    owed = [line for line in ledger.find_debts(study).owed if line.amount <= agreed.get(line.pk, 0)]
    outcome = Outcome({}, [line.code for line in owed if line.pk not in last])
    for listing in Listing.objects.filter(study=study):
        own = [line for line in owed if line.pk in last and last[line.pk].listing == listing]
        for lines in split(own, LINES_AT_ONCE):
            text = "\n".join(f"{last[line.pk].id},{line.amount}" for line in lines)
            if _send(prolific, listing, lines, text, made_by):
                outcome.sent.update({line.pk: line.amount for line in lines})
    return outcome


def _send(
    prolific: Prolific, listing: Listing, lines: Sequence[ledger.Line], text: str, made_by: str
) -> bool:
    """Returns False if another payment got to these lines first."""
    cents = to_cents(ledger.add_up(lines))
    # Setting up pays nothing.
    bulk = prolific.ask(
        "POST", "submissions/bonus-payments/", {"study_id": listing.remote_id, "csv_bonuses": text}
    )
    if round(bulk.get("amount", cents)) != cents:
        raise InputError(
            f"Prolific read {from_cents(cents)} as {from_cents(bulk['amount'])}. Nothing was paid."
        )
    # `durable` refuses to run inside another transaction, whose rollback would forget the payment.
    with transaction.atomic(durable=True):
        study = lock_study(listing.study)
        if not set(lines) <= set(ledger.find_debts(study).owed):
            return False
        batch = ledger.enter(
            {line.pk: line.amount for line in lines}, Bonus.State.DOUBTFUL, Bonus.Way.PROLIFIC, made_by
        )
        Listing.objects.filter(study=study, session=1).update(sent_cents=F("sent_cents") + cents)
        first = Listing.objects.get(study=study, session=1)
    was_asked = False
    try:
        name = f"{name_listing(study, 1)}, bonuses sent: {first.sent_cents}"
        prolific.change_study(first.remote_id, {"internal_name": name})
        was_asked = True
        prolific.send("POST", f"bulk-bonus-payments/{bulk['id']}/pay/")
    except ProlificError as error:
        if was_asked and not isinstance(error, ProlificRefused):
            raise InputError(
                f"{error} So it is doubtful whether {len(lines)} bonuses were paid. "
                "They will not be sent again."
            ) from None
        _record(study, batch, Bonus.State.UNPAID)
        raise InputError(f"{error} These {len(lines)} bonuses were not paid, and are still owed.") from None
    _record(study, batch, Bonus.State.PAID)
    return True


@transaction.atomic
def _record(study: Study, batch: str, outcome: Bonus.State) -> None:
    """Under the lock, like every change to the ledger, so that whoever holds it reads one state."""
    ledger.list_entries(lock_study(study)).filter(batch=batch, state=Bonus.State.DOUBTFUL).update(
        state=outcome
    )
