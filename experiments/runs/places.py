"""Enrolment numbers and the quota. A freed place gets a new number, so arms stay in their random blocks."""

from django.db import transaction
from django.utils import timezone

from experiments.models import Participant, Study
from experiments.runs.queries import add_to_tally, read_study_of, sum_tally
from experiments.runs.run import ASSIGNMENT_FIELDS, PROGRESS_FIELDS, Run
from experiments.vocabulary import REAL_COHORTS, IdStatus, Status

# Prolific sent these people for a place that it holds, and knows before we do when one is free.
PLACED_BY_RECRUITER = (IdStatus.VERIFIED, IdStatus.UNCHECKED)


def take_numbers(study: Study, cohort: str, count: int = 1) -> range:
    """The cohort's next enrolment numbers. Call it in a transaction."""
    # The update locks the row, so people who arrive together are numbered one after another.
    add_to_tally(study, cohort, count)
    end = sum_tally(study, [cohort])
    return range(end - count, end)


def give_place(run: Run) -> bool:
    """Give the participant a place, with its arms and plan. Returns False if the study is full.

    Call it in the transaction that stores them.
    """
    person, study = run.participant, read_study_of(run.participant)
    needs_room = person.cohort in REAL_COHORTS and person.id_status not in PLACED_BY_RECRUITER
    if needs_room and is_full(study, for_update=True):
        return False
    run.assign(take_numbers(study, person.cohort)[0])
    return True


def is_full(study: Study, for_update: bool = False) -> bool:
    if study.quota is None:
        return False
    given = sum_tally(study, REAL_COHORTS, for_update)
    # People need be counted only once there have been enough of them.
    return given >= study.quota and study.is_full


def retry_place(run: Run) -> Run:
    """Someone who was stopped because the study was full goes on, if it now has room."""
    if run.participant.status != Status.FULL:
        return run
    with transaction.atomic():
        person = Participant.objects.select_for_update().get(pk=run.participant.pk)
        run = Run(person, run.latest_protocol, run.is_guest)
        if person.status == Status.FULL and person.study.state == Study.State.OPEN and give_place(run):
            person.last_seen_at = timezone.now()
            person.save(update_fields=[*PROGRESS_FIELDS, *ASSIGNMENT_FIELDS])
    return run
