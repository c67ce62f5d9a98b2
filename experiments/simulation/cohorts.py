"""Walks simulated participants through a study by the same steps as real ones."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from random import Random
from typing import Any

from django.db import transaction
from django.utils import timezone

from detectfakes.parallel import map_in_processes
from experiments.assignment.plans import size_batch
from experiments.drafts.lifecycle import prepare_rehearsal
from experiments.drafts.protocols import load_design
from experiments.models import Participant, Study
from experiments.models.answers import NewAnswer
from experiments.models.participants import make_token
from experiments.runs.admission import Visitor
from experiments.runs.enrolment import begin_run
from experiments.runs.places import take_numbers
from experiments.runs.queries import insert_answers, insert_participant, list_answer
from experiments.runs.run import Run
from experiments.simulation.bots import Bot
from experiments.simulation.effects import Effect
from experiments.vocabulary import Cohort

# Small, so that real participants never wait long for SQLite's one write lock.
PEOPLE_TO_A_COMMIT = 40
# With fewer, starting other processes would take longer than it saves.
BATCHES_FOR_ALL_CORES = 4

# A person, unsaved, with the values of their answers.
Walked = tuple[Participant, list[tuple[Any, ...]]]


def simulate(study: Study, count: int, seed: int, effects: Sequence[Effect]) -> Iterator[int]:
    """Store simulated participants, yielding how many each commit added. They act as recruited if any are."""
    protocol_id = prepare_rehearsal(study, Cohort.SIMULATED)
    with transaction.atomic():
        numbers = take_numbers(study, Cohort.SIMULATED, count)
    # Plans are dealt in order within a batch, so each batch is one process's work.
    size = size_batch(load_design(protocol_id))
    batches = [list(batch) for _index, batch in groupby(numbers, lambda number: number // size)]
    apply = map_in_processes if len(batches) >= BATCHES_FOR_ALL_CORES else map
    for people in apply(partial(_walk_batch, study, protocol_id, seed, effects), batches):
        for start in range(0, len(people), PEOPLE_TO_A_COMMIT):
            yield _store(people[start : start + PEOPLE_TO_A_COMMIT])


def _walk_batch(
    study: Study, protocol_id: str, seed: int, effects: Sequence[Effect], numbers: Sequence[int]
) -> list[Walked]:
    treated_as = Cohort.RECRUITED if study.recruiter else Cohort.ORGANIC
    people = []
    for number in numbers:
        run = begin_run(study, protocol_id, Visitor(Cohort.SIMULATED, treated_as, make_token()))
        answers = walk(run, number, Bot(Random(f"bot {seed} {number}"), effects))
        people.append((run.participant, [list_answer(answer) for answer in answers]))
    return people


@transaction.atomic
def _store(people: Sequence[Walked]) -> int:
    for person, answers in people:
        insert_participant(person)
        insert_answers(person, answers)
    return len(people)


def walk(run: Run, number: int, bot: Bot) -> Iterator[NewAnswer]:
    now = timezone.now()
    while not run.participant.has_ended:
        if run.awaits_assignment:
            run.assign(number)
            bot.join(run.participant.arms)
            continue
        turn = run.turn
        yield run.take(bot.respond(turn), now, {"response_ms": bot.take_time_ms(turn)})
