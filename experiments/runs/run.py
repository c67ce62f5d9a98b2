"""A participant's way through a study. Nothing here writes to the database."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from experiments.assignment.arms import draw_arms
from experiments.assignment.plans import draw_plan, read_trial
from experiments.drafts.protocols import load_design
from experiments.models import Participant
from experiments.models.answers import NewAnswer
from experiments.protocol.ask import Keyed
from experiments.protocol.design import Design
from experiments.protocol.route import Offer, Stop, lay_route
from experiments.protocol.steps import Break
from experiments.runs.crowd import read_crowd
from experiments.runs.trials import Showing, resolve_trial
from experiments.runs.turns import KEEP_GOING, Responses, Turn
from experiments.vocabulary import REAL_COHORTS, Cohort, Status
from stimuli.models import Role
from stimuli.scoring import is_correct

# The participant's fields that `Run.take`, and `Run.assign`, may change.
PROGRESS_FIELDS = (
    *("step", "last_step", "status", "has_ended", "protocol_id"),
    *("memory", "resumes_at", "passed_check", "last_seen_at"),
)
ASSIGNMENT_FIELDS = ("number", "arms", "plan")
# Even a preview, or a break of no days, must show the session's ending and its code.
SHORTEST_BREAK = timedelta(seconds=5)
# Whoever skips this many trials in a row, or every trial of a shorter session, cannot play the stimuli.
MOST_SKIPS = 5


class Run:
    """A participant with their design and route.

    Their `memory` holds this trial's `verdicts`, each as its kind, value and percent, and any percent shown
    as `advice`. It also holds what conditions test: `tested` from questionnaires, and `trial` from this
    trial. `skips` counts the trials just skipped.
    """

    def __init__(
        self, participant: Participant, latest_protocol: str | None = None, is_guest: bool = False
    ) -> None:
        self.participant = participant
        # The study's newest revision, which the run takes up between trials.
        self.latest_protocol = latest_protocol or participant.protocol_id
        self.is_guest = is_guest
        self._lay_route()

    def load_design(self) -> Design:
        return load_design(self.participant.protocol_id)

    def _lay_route(self) -> None:
        person = self.participant
        self.design = self.load_design()
        self.route = lay_route(self.design, person.treated_as, person.arms)
        self._turn: tuple[int, Turn] | None = None
        self._trial: tuple[int, Showing] | None = None

    @property
    def stop(self) -> Stop:
        return self.route.stops[self.participant.step]

    @property
    def turn(self) -> Turn:
        return self._get_turn(self.participant.step)

    def _get_turn(self, step: int) -> Turn:
        if not self._turn or self._turn[0] != step:
            self._turn = step, self.make_turn(step)
        return self._turn[1]

    def make_turn(self, step: int) -> Turn:
        stop, person = self.route.stops[step], self.participant
        trial = self.get_trial(stop) if stop.round else None
        known = person.memory.get("tested", {}) | person.memory.get("trial", {})
        return Turn(stop, trial, known, f"{person.code} {step}")

    def get_trial(self, stop: Stop) -> Showing:
        assert stop.round and stop.position
        if not self._trial or self._trial[0] != stop.position:
            planned = read_trial(self.participant.plan[stop.position - 1])
            self._trial = stop.position, resolve_trial(self.design, stop.round, planned)
        return self._trial[1]

    @property
    def verdicts(self) -> list[list[Any]]:
        return self.participant.memory.get("verdicts", [])

    @property
    def awaits_assignment(self) -> bool:
        person = self.participant
        return person.number is None and not person.has_ended and person.step >= self.route.assignment

    def find_pause(self, now: datetime | None = None) -> str | None:
        """At a break: `waiting` until the next session opens, and `missed` once it has closed."""
        person = self.participant
        if person.has_ended or not person.resumes_at or not isinstance(step := self.stop.step, Break):
            return None
        now = now or timezone.now()
        if now < person.resumes_at:
            return "waiting"
        if step.open_days and now > person.resumes_at + timedelta(days=step.open_days):
            return "missed"
        return None

    def assign(self, number: int) -> None:
        """Give the arms and the plan that belong to this enrolment number."""
        person = self.participant
        drawn = draw_arms(self.design, person.cohort, person.treated_as, number)
        person.number = number
        person.arms = {**drawn, **person.arms} if person.cohort == Cohort.PREVIEW else dict(drawn)
        person.plan = draw_plan(self.design, person.cohort, person.treated_as, number, person.arms)
        self._lay_route()
        self.move_to(self.route.assignment)

    def take(self, responses: Responses | None, now: datetime, figures: Mapping[str, Any]) -> NewAnswer:
        """Move on with clean responses, or None for a skip, and return the answer, unsaved."""
        person, turn, step = self.participant, self.turn, self.participant.step
        answer = NewAnswer(
            step=step,
            name=turn.stop.step.name,
            kind=turn.kind,
            revision=self.design.revision,
            given=turn.pack(responses),
            shown=turn.record_order(),
            response_ms=figures.get("response_ms"),
            playback={name: value for name, value in figures.items() if name != "response_ms"},
            answered_at=now,
        )
        person.last_seen_at = now
        if self.design.tested_names:
            self._remember(turn, responses or {})
        if turn.trial:
            self._record_trial(answer, turn, responses)
            self._go_on_from_trial(answer, turn)
        elif status := self._judge_questionnaire(turn, responses or {}):
            self.end(status)
        else:
            self.move_to(step + 1)
        return answer

    def _remember(self, turn: Turn, responses: Responses) -> None:
        memory = self.participant.memory
        for ask in turn.asks:
            if ask.name in self.design.tested_names:
                value = responses.get(ask.name)
                tested = [] if value is None else ask.list_testable(value)
                memory.setdefault("trial" if turn.trial else "tested", {})[ask.name] = tested

    def _judge_questionnaire(self, turn: Turn, responses: Responses) -> str | None:
        """Mark its attention items, and return the status with which it ends the run, if it does."""
        if isinstance(turn.stop.step, Offer):
            return None if KEEP_GOING in responses.values() else Status.FINISHED
        keyed = [ask for ask in turn.asks if isinstance(ask, Keyed) and ask.name in responses]
        for ask in keyed:
            if ask.is_check:
                self._note_check(ask.is_right(responses[ask.name]))
        return next(filter(None, (ask.find_ending(responses[ask.name]) for ask in keyed)), None)

    def _note_check(self, is_passed: bool) -> None:
        self.participant.passed_check = is_passed and self.participant.passed_check is not False

    def _record_trial(self, answer: NewAnswer, turn: Turn, responses: Responses | None) -> None:
        trial, screen = turn.trial, turn.screen
        assert trial and screen
        if not screen.verdict:
            answer.kind = "question"
        else:
            answer.kind = "update" if turn.is_later_verdict else trial.block.layout
        answer.position = turn.stop.position
        answer.stimulus, answer.transform = trial.clip.name, trial.transform
        answer.role, answer.is_fake, answer.skipped = trial.role, trial.clip.is_fake, responses is None
        answer.shown |= trial.describe(turn.stop.screen_number)
        if "model_fake_percent" in answer.shown:
            self.participant.memory["advice"] = answer.shown["model_fake_percent"]
        is_check = trial.role == Role.CHECK and not self.verdicts
        if responses is None and is_check:
            self._note_check(False)
        if responses is not None and screen.verdict:
            value = responses[screen.verdict.name]
            percent = screen.verdict.read_fake_percent(value)
            self.participant.memory["verdicts"] = [*self.verdicts, [screen.verdict.kind, value, percent]]
            answer.fake_percent = None if trial.fake_side else percent
            answer.correct = is_correct(percent, trial.truth)
            if is_check:
                self._note_check(answer.correct)

    def _go_on_from_trial(self, answer: NewAnswer, turn: Turn) -> None:
        """The truth is told only once the trial has no screen left."""
        assert turn.trial
        after_trial = self.route.find_stop_after_trial(answer.step)
        for later in range(answer.step + 1, after_trial):
            if not answer.skipped and self._get_turn(later).is_met:
                self.move_to(later)
                return
        if turn.trial.block.feedback and not answer.skipped:
            answer.feedback = self._give_feedback(turn.trial)
        for name in ("verdicts", "advice", "trial"):
            self.participant.memory.pop(name, None)
        skips = self._count_skips(answer, turn)
        if skips and skips >= min(MOST_SKIPS, len(self.route.list_positions_in_view(turn.stop))):
            self.end(Status.INCOMPATIBLE)
        else:
            self.move_to(after_trial)

    def _count_skips(self, answer: NewAnswer, turn: Turn) -> int:
        """How many trials in a row would not play. One that was given up on a later screen did play."""
        memory = self.participant.memory
        earlier = memory.pop("skips", 0)
        if answer.skipped and turn.is_first_screen:
            memory["skips"] = earlier + 1
        return memory.get("skips", 0)

    def _give_feedback(self, trial: Showing) -> dict[str, Any]:
        block = trial.block
        feedback: dict[str, Any] = (
            {"fake_side": trial.fake_side} if trial.fake_side else {"is_fake": trial.truth}
        )
        feedback["correct"] = is_correct(self.verdicts[-1][2], trial.truth) if self.verdicts else None
        if "advice" in self.participant.memory:
            feedback["model_fake_percent"] = self.participant.memory["advice"]
        if feedback["correct"] is False and block.wrong_answer_message:
            feedback["message"] = block.wrong_answer_message
        if block.shows_crowd:
            feedback["crowd_fake_percent"] = read_crowd(self.latest_protocol, block.layout, trial.clip.name)
        return feedback

    def move_to(self, step: int) -> None:
        """Go to the first stop from here that the person meets, or wait at the one where arms are given."""
        person = self.participant
        if person.protocol_id != self.latest_protocol and not self._is_inside_trial(step):
            person.protocol_id = self.latest_protocol
            self._lay_route()
        person.step, person.status = step, Status.ACTIVE
        while person.step < len(self.route.stops) and not self.awaits_assignment and not self.turn.is_met:
            person.step += 1
        if self.awaits_assignment:
            person.last_step = "consent"
            return
        person.has_ended = person.step == len(self.route.stops)
        person.last_step = "done" if person.has_ended else self.stop.place
        if person.step >= self.route.finish:
            person.status = Status.FINISHED
        elif isinstance(self.stop.step, Break):
            self._begin_break(self.stop.step)

    def _is_inside_trial(self, step: int) -> bool:
        position = self.route.stops[step].position if step < len(self.route.stops) else None
        return position is not None and step != self.route.trial_starts[position]

    def _begin_break(self, step: Break) -> None:
        person = self.participant
        person.memory.pop("skips", None)
        wait = timedelta(days=step.days if person.cohort in REAL_COHORTS else 0)
        person.status, person.resumes_at = Status.WAITING, timezone.now() + max(wait, SHORTEST_BREAK)

    def end(self, status: str) -> None:
        """Stop here. Someone who had finished stays finished, whatever ends their further rounds."""
        self.participant.has_ended = True
        if self.participant.status != Status.FINISHED:
            self.participant.status = status
