"""Simulated people who take a study and are never stored, so that its planned analyses can be tried."""

from random import Random
from typing import Any, NamedTuple

from experiments.drafts.protocols import load_design
from experiments.models import Participant, Protocol, Study
from experiments.models.answers import NewAnswer
from experiments.models.participants import make_token
from experiments.protocol.design import Design
from experiments.runs.admission import Visitor
from experiments.runs.enrolment import begin_run
from experiments.simulation.bots import Bot
from experiments.simulation.cohorts import walk
from experiments.vocabulary import Cohort

# Enough that no arm or answer is missing, and no term predicts the outcome perfectly, by chance.
FEWEST_PEOPLE, PEOPLE_PER_PATH, FEWEST_TRIALS = 60, 12, 1000
TRIALS_PER_STIMULUS = 2
MOST_PEOPLE = 600


class Rehearsal(NamedTuple):
    """It needs no database to read, so it can be handed to another process."""

    study: Study
    protocol: Protocol
    people: list[Participant]
    answers: list[dict[str, Any]]


def rehearse(study: Study, protocol_id: str, count: int = 0) -> Rehearsal:
    """No effect is planted. People go by the cohort whose part they play, which a plan may ask for."""
    cohorts = study.admitted_cohorts or [Cohort.ORGANIC.value]
    people: list[Participant] = []
    answers: list[dict[str, Any]] = []
    for number in range(count or _count_people(load_design(protocol_id))):
        cohort = cohorts[number % len(cohorts)]
        run = begin_run(study, protocol_id, Visitor(Cohort.SIMULATED, cohort, make_token()))
        person = run.participant
        person.pk = number + 1
        given = walk(run, number // len(cohorts), Bot(Random(f"bot {number}"), []))
        answers += (_describe(answer, person) for answer in given)
        person.cohort = cohort
        people.append(person)
    return Rehearsal(study, Protocol.objects.get(pk=protocol_id), people, answers)


def _count_people(design: Design) -> int:
    shortest = min(sum(block.count for block in path.blocks) for path in design.paths)
    trials = max(FEWEST_TRIALS, TRIALS_PER_STIMULUS * len(design.clips))
    needed = max(FEWEST_PEOPLE, PEOPLE_PER_PATH * len(design.paths), trials // max(shortest, 1))
    return min(needed, MOST_PEOPLE)


def _describe(answer: NewAnswer, person: Participant) -> dict[str, Any]:
    return {name: getattr(answer, name) for name in NewAnswer.__dataclass_fields__} | {
        "participant_id": person.pk
    }
