"""Starting a run, at consent."""

from collections.abc import Callable

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from detectfakes.errors import InputError
from experiments.drafts.lifecycle import prepare_rehearsal
from experiments.models import Participant, Study
from experiments.models.participants import make_token
from experiments.runs.admission import Refused, Visitor, admit, find_earlier_run
from experiments.runs.places import give_place, retry_place
from experiments.runs.queries import GUEST_PREFIX, insert_participant
from experiments.runs.run import Run
from experiments.vocabulary import Cohort, IdStatus

# Asks the recruiter about a newcomer. It returns them with the status of their id, or raises `Refused`.
Verifier = Callable[[Study, Visitor], Visitor]


def enrol(study: Study, visitor: Visitor, verify: Verifier | None = None) -> Run:
    """Start the visitor's run, or resume the one they have, even in a study that has since closed."""
    if earlier := find_earlier_run(study, visitor):
        return _resume(study, earlier, visitor)
    try:
        admit(study, visitor)
        return _start(study, verify(study, visitor) if verify else visitor)
    except (IntegrityError, Refused):
        # The same person may have arrived twice at once, and the other request won.
        if earlier := find_earlier_run(study, visitor):
            return _resume(study, earlier, visitor)
        raise


def get_token(run: Run) -> str | None:
    return run.participant.guest_token if run.is_guest else run.participant.token


def _resume(study: Study, person: Participant, visitor: Visitor) -> Run:
    """A recruiter id is no secret, so without the key that the run began with it makes a guest."""
    has_key = bool(visitor.key_hash) and constant_time_compare(visitor.key_hash, person.key_hash)
    is_guest = visitor.cohort == Cohort.RECRUITED and not has_key
    if is_guest and not person.guest_token:
        Participant.objects.filter(pk=person.pk, guest_token=None).update(
            guest_token=GUEST_PREFIX + make_token()
        )
        person.refresh_from_db(fields=["guest_token"])
    return retry_place(Run(person, study.protocol_id, is_guest))


def begin_run(study: Study, protocol_id: str, visitor: Visitor) -> Run:
    """A run at its first step, not yet stored."""
    now = timezone.now()
    facts = {name: value for name, value in vars(visitor).items() if name != "is_returning"}
    if visitor.id_status == IdStatus.PREVIEW:
        facts["cohort"] = Cohort.PREVIEW
    run = Run(Participant(study=study, protocol_id=protocol_id, consented_at=now, last_seen_at=now, **facts))
    run.move_to(0)
    return run


def _start(study: Study, visitor: Visitor) -> Run:
    try:
        run = begin_run(study, study.protocol_id or prepare_rehearsal(study, visitor.cohort), visitor)
    except InputError as error:
        raise Refused("bad_preview") from error
    with transaction.atomic():
        if run.awaits_assignment and not give_place(run):
            raise visitor.refuse(study, "full")
        insert_participant(run.participant)
    return run
