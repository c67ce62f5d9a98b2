"""How far each person is through a study's sessions."""

from typing import NamedTuple

from django.db.models import QuerySet

from experiments.models import Participant
from experiments.runs.run import Run
from experiments.vocabulary import Status

NEEDED = (
    *("study", "protocol", "cohort", "treated_as", "arms", "step", "status", "has_ended", "resumes_at"),
    *("identity", "recruiter_id", "recruiter_params", "id_status", "recruiter_status"),
    *("last_step", "passed_check"),
)


class Progress(NamedTuple):
    person: Participant
    finished_sessions: int
    # At a break: `waiting` for the next session, `due` once it is open, or `missed`.
    pause: str | None


def read_progress(people: QuerySet[Participant]) -> list[Progress]:
    progress = []
    for person in people.only(*NEEDED):
        run = Run(person)
        pause = (run.find_pause() or "due") if person.status == Status.WAITING else None
        progress.append(Progress(person, run.route.count_finished_sessions(person.step), pause))
    return progress
