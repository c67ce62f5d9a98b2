"""A run for the view beside the editor. It starts at any step of any design, and stores nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

from django.utils import timezone

from detectfakes.errors import InputError
from experiments.assignment.plans import Table
from experiments.models import Participant, Study
from experiments.protocol.ask import Ask, Mind
from experiments.protocol.changes import vary_block
from experiments.protocol.conditions import Condition
from experiments.protocol.design import Design
from experiments.protocol.route import Stop
from experiments.protocol.steps import Block
from experiments.protocol.structure import Path, Structure
from experiments.runs.presenting import present_step
from experiments.runs.run import Run
from experiments.runs.trials import Showing
from experiments.vocabulary import Cohort, Status

# Two steps, and a break's second screen. Nothing in a design can have these names.
CONSENT, DEBRIEF, RETURN = "(consent)", "(debrief)", "(return)"
FIRST_PERCENT = 70


@dataclass(frozen=True)
class Start:
    step: str = CONSENT
    screen: str = ""
    cohort: str = ""
    arms: Mapping[str, str] = field(default_factory=dict)
    levels: Mapping[str, str] = field(default_factory=dict)


def list_starts(structure: Structure, step: str, screen: str = "") -> list[Start]:
    """Each cohort, arms and levels under which someone meets this step, and this screen of it."""
    return [
        Start(step, screen, path.cohort, path.arms, levels)
        for path in structure.paths
        for levels in _list_levels(path, step, screen)
    ]


def _list_levels(path: Path, name: str, screen: str) -> list[dict[str, str]]:
    step = next((step for step in path.steps if step.name == name), None)
    if not isinstance(step, Block):
        return [{}] if step or name in (CONSENT, DEBRIEF) else []
    return [
        {factor.name: level for factor, level in zip(step.within, levels, strict=True)}
        for levels, block in vary_block(step).items()
        if screen in ("", *(each.name for each in block.shown_screens))
    ]


class Viewing(Run):
    """`gaps` are what keeps the design from being dealt. With any, it shows all but the trials."""

    def __init__(self, study: Study, design: Design, start: Start, gaps: Sequence[str] = ()) -> None:
        self.design, self.gaps = design, gaps
        facts = {"cohort": Cohort.PREVIEW, "treated_as": start.cohort, "arms": dict(start.arms)}
        # No row has this key, so no answer is found for it.
        super().__init__(Participant(pk=0, code="preview", study=study, protocol_id="", number=0, **facts))
        if not gaps:
            table = Table(design, Random(design.seed))
            plan = table.deal(self.route)
            self.participant.plan = plan + table.deal_further(self.route, plan)
        self._go_to(start)

    def load_design(self) -> Design:
        return self.design

    def _go_to(self, start: Start) -> None:
        person, stops = self.participant, self.route.stops
        person.memory = {"tested": _satisfy(self.design.questionnaire_asks + self.design.trial_asks)}
        if start.step in (CONSENT, DEBRIEF):
            self.move_to(0 if start.step == CONSENT else len(stops))
            return
        person.step = next(at for at, stop in enumerate(stops) if stop.step.name == start.step)
        if a_round := self.stop.round:
            self._check_is_dealt()
            position = a_round.positions[1 if a_round.has_check else 0]
            levels = tuple(start.levels[factor.name] for factor in a_round.block.within)
            person.plan[position - 1] = person.plan[position - 1]._replace(levels=levels)
            person.step = self.route.trial_starts[position]
            self._pass_screens_before(start.screen)
        self.move_to(person.step)
        if start.screen == RETURN:
            person.resumes_at = None

    def _pass_screens_before(self, name: str) -> None:
        person, mind = self.participant, Mind(Random(0), 0.5, FIRST_PERCENT, True)
        while name and (screen := self.turn.screen) and screen.name != name:
            if screen.is_shown and (verdict := screen.verdict):
                value = verdict.read(verdict.imitate(mind))
                given = [verdict.kind, value, verdict.read_fake_percent(value)]
                person.memory["verdicts"] = [*self.verdicts, given]
            person.step += 1

    def _check_is_dealt(self) -> None:
        if self.gaps:
            raise InputError(self.gaps[0])

    def get_trial(self, stop: Stop) -> Showing:
        self._check_is_dealt()
        return super().get_trial(stop)

    def reply(self, path: str, body: Mapping[str, Any]) -> dict[str, Any]:
        """What the participant API would, to a request that the participant's page makes."""
        person, feedback = self.participant, None
        if path == "answers" and body.get("step") == person.step and not person.has_ended:
            feedback = self.take(self.turn.read(body["answer"]), timezone.now(), {}).feedback
        if path == "exit":
            self.end(Status.FINISHED if body.get("reason") == "finish" else Status.WITHDRAWN)
        # Asking again at a break is coming back after it.
        if path == "step":
            person.resumes_at = None
        return {"token": "view", "feedback": feedback, "is_current": True}

    def present(self) -> dict[str, Any]:
        return present_step(self)


def _satisfy(asks: Sequence[Ask]) -> dict[str, list[Any]]:
    """Earlier answers under which these asks are all shown."""
    tested: dict[str, list[Any]] = {}
    for condition in (ask.condition for ask in asks if ask.condition):
        tested.setdefault(condition.name, []).append(_pass(condition))
    return tested


def _pass(condition: Condition) -> Any:
    shift = {"<": -1, ">": 1}.get(condition.operator)
    if shift:
        return float(condition.values[0]) + shift
    return "(another answer)" if condition.operator == "!=" else condition.values[0]
