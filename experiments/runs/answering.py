"""Storing an answer: once, for good, and before it is acknowledged."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.utils import timezone

from experiments.models import Answer, Participant
from experiments.models.answers import NewAnswer
from experiments.runs.places import give_place
from experiments.runs.queries import save_answer, save_progress
from experiments.runs.run import ASSIGNMENT_FIELDS, PROGRESS_FIELDS, Run
from experiments.runs.turns import unpack
from experiments.vocabulary import Status


class Conflict(Exception):
    """The request does not fit where the participant is."""

    def __init__(self, run: Run, message: str) -> None:
        super().__init__(message)
        self.run = run


def store_answer(
    run: Run, step: int, answer: Mapping[str, Any], figures: Mapping[str, Any]
) -> tuple[Run, Answer | NewAnswer]:
    """Return the run as it now stands, and the stored answer. Repeating an answer is harmless."""
    person, now = run.participant, timezone.now()
    if step == person.step and not person.has_ended:
        if run.find_pause(now):
            raise Conflict(run, "This session is not open.")
        taken = run.take(run.turn.read(answer), now, figures)
        if _commit(run, taken):
            return run, taken
        run = reload(run)
    return run, _match_stored(run, step, answer)


def is_latest(run: Run, answer: Answer | NewAnswer) -> bool:
    """Whether the run stands where this answer left it."""
    if isinstance(answer, NewAnswer):
        return True
    return not Answer.objects.filter(participant=run.participant, step__gt=answer.step).exists()


def reload(run: Run) -> Run:
    return Run(Participant.objects.get(pk=run.participant.pk), run.latest_protocol, run.is_guest)


def _commit(run: Run, answer: NewAnswer) -> bool:
    if not run.awaits_assignment:
        return save_answer(run.participant, answer, PROGRESS_FIELDS)
    with transaction.atomic():
        if is_saved := save_answer(run.participant, answer, PROGRESS_FIELDS):
            _place_after_pledge(run, answer.step)
        return is_saved


def _place_after_pledge(run: Run, pledge: int) -> None:
    """Someone who finds the study full stops at the pledge, which is the last step that they saw."""
    waiting_at = run.participant.step
    if not give_place(run):
        run.participant.step, run.participant.last_step = pledge, run.route.stops[pledge].place
        run.end(Status.FULL)
    save_progress(run.participant, waiting_at, (*PROGRESS_FIELDS, *ASSIGNMENT_FIELDS))


def _match_stored(run: Run, step: int, answer: Mapping[str, Any]) -> Answer:
    stored = Answer.objects.filter(participant=run.participant, step=step).first()
    if not stored:
        raise Conflict(run, "That is not the current step.")
    turn = run.make_turn(step)
    responses = unpack(stored.given, turn.declared_asks)
    if responses != turn.read(answer, shown=responses or ()):
        raise Conflict(run, "That step already has a different answer, which cannot be changed.")
    return stored
