"""A participant's way through a study. Nothing here writes to the database."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from experiments.assignment.arms import draw_arms
from experiments.assignment.dealer import Trial
from experiments.assignment.plans import draw_plan
from experiments.crowd import read_crowd
from experiments.design.frozen import Clip, Options
from experiments.design.protocols import load_design
from experiments.models import Answer, Participant
from experiments.runs.route import lay_route
from experiments.steps.base import Given, Screen
from experiments.vocabulary import Cohort, Status
from stimuli.models import Role

# The participant's fields that `Run.take`, and `Run.assign`, may change.
PROGRESS_FIELDS = (
    *("step", "last_step", "status", "has_ended"),
    *("first_fake_percent", "passed_check", "last_seen_at"),
)
ASSIGNMENT_FIELDS = ("number", "arms", "plan")


class Run:
    def __init__(self, participant: Participant) -> None:
        self.participant = participant
        self.design = load_design(participant.protocol_id)
        self.route = lay_route(self.design, participant.treated_as, participant.arms)

    @property
    def screen(self) -> Screen:
        return self.route.screens[self.participant.step]

    @property
    def trial_options(self) -> Options:
        return self.design.trial_options(self.participant.arms)

    @property
    def awaits_assignment(self) -> bool:
        person = self.participant
        return person.number is None and not person.has_ended and person.step == self.route.assignment

    def get_trial(self, position: int) -> Trial:
        return Trial(*self.participant.plan[position - 1])

    def get_clip(self, position: int) -> Clip:
        return self.design.clips[self.get_trial(position).stimulus]

    def list_videos(self, position: int) -> list[str]:
        trial, clip = self.get_trial(position), self.get_clip(position)
        if not trial.fake_side:
            return [clip.urls[trial.transform]]
        fake, real = clip.urls[trial.transform], self.design.clips[clip.original].urls[trial.transform]
        return [fake, real] if trial.fake_side == "left" else [real, fake]

    def count_progress(self, position: int) -> dict[str, int]:
        return {"position": position, "total": next(end for end in self.route.round_ends if end >= position)}

    def read_crowd(self) -> Mapping[str, float]:
        return read_crowd(self.participant.protocol_id)

    def assign(self, number: int) -> None:
        """Give the arms and the plan that belong to this enrolment number."""
        person = self.participant
        drawn = draw_arms(self.design, person.cohort, person.treated_as, number)
        person.number = number
        person.arms = {**drawn, **person.arms} if person.cohort == Cohort.PREVIEW else dict(drawn)
        person.plan = draw_plan(self.design, person.cohort, person.treated_as, number, person.arms)
        self.route = lay_route(self.design, person.treated_as, person.arms)
        self.move_to(person.step)

    def take(self, given: Given, now: datetime, figures: Mapping[str, Any]) -> Answer:
        """Move past the current step with a clean answer, and return that answer, unsaved."""
        person, screen = self.participant, self.screen
        playback = {name: value for name, value in figures.items() if name != "response_ms"}
        answer = Answer(
            participant=person,
            step=person.step,
            name=screen.name,
            kind=screen.kind,
            given=given,
            response_ms=figures.get("response_ms"),
            playback=playback,
            answered_at=now,
            **screen.record(self, given),
        )
        person.last_seen_at = now
        if answer.kind == "single":
            person.first_fake_percent = answer.fake_percent
            if answer.role == Role.CHECK:
                person.passed_check = answer.correct
        if status := screen.find_ending(given):
            self.end(status)
        else:
            self.move_to(self.route.find_step_after_trial(person.step) if answer.skipped else person.step + 1)
        return answer

    def move_to(self, step: int) -> None:
        person = self.participant
        person.step = step
        person.has_ended = step == len(self.route.screens)
        person.last_step = "done" if person.has_ended else self.screen.place
        if step >= self.route.finish:
            person.status = Status.FINISHED

    def end(self, status: str) -> None:
        """Stop here. Someone who had finished stays finished, whatever ends their further rounds."""
        self.participant.has_ended = True
        if self.participant.status == Status.ACTIVE:
            self.participant.status = status
