"""One stop of a route as one person meets it: what it asks them, and how their answer is read."""

from collections.abc import Collection, Mapping, Sequence
from operator import attrgetter
from random import Random
from typing import Any

from rest_framework.exceptions import ValidationError

from experiments.asks.choice import Choice
from experiments.phrases import gettext as _
from experiments.protocol.ask import Ask, Unreadable
from experiments.protocol.route import Offer, Stop
from experiments.protocol.steps import Questionnaire, Screen
from experiments.runs.trials import Showing

# Answers by the ask's name. One that was not shown is absent, and one that was left blank is None.
Responses = Mapping[str, Any]
# The values that conditions look at in earlier answers, by the ask's name.
Known = Mapping[str, Sequence[Any]]

SKIP = {"skipped": True}
KEEP_GOING = "more"

# Every turn looks at these, and `map` with a getter is quicker than a generator.
_get_test, _get_shuffles = attrgetter("show_if"), attrgetter("shuffles")


class Turn:
    """`seed` fixes what is shuffled, so that a reload shows the same order."""

    def __init__(self, stop: Stop, trial: Showing | None, known: Known, seed: str) -> None:
        self.stop, self.trial, self.known, self.seed = stop, trial, known, seed
        self.screen = screen = trial.block.screens[stop.screen_number] if trial else None
        self.declared_asks = screen.ask if screen else list_asks(stop)
        self.asks = _rule_out(self.declared_asks, known)
        verdict = screen.verdict if screen and screen.is_shown else None
        self.is_later_verdict = bool(trial and verdict and verdict is not trial.block.verdicts[0])
        self.lone_form = self._find_lone_form()

    @property
    def is_met(self) -> bool:
        """A screen is passed over if this trial's level hides it, or if all that it asks is ruled out."""
        if self.screen and not self.screen.is_shown:
            return False
        return bool(self.asks or not self.declared_asks)

    @property
    def is_first_screen(self) -> bool:
        """Whether it is the first of its trial that the person meets."""
        assert self.trial
        earlier = self.trial.block.screens[: self.stop.screen_number]
        return not any(
            each.is_shown and (not each.ask or _rule_out(each.ask, self.known)) for each in earlier
        )

    def _find_lone_form(self) -> tuple[str, str] | None:
        """The API's kind of step, and its answer's key, for a screen of one ask that has its own."""
        form = self.declared_asks[0].lone_form if len(self.declared_asks) == 1 else None
        if not form or not self.screen:
            return form
        if self.is_later_verdict:
            return ("update", form[1]) if self.screen.advice == "percent" and form[0] == "single" else None
        return None if form[0] == "writing" else form

    @property
    def kind(self) -> str:
        if self.lone_form:
            return self.lone_form[0]
        if self.trial:
            return "trial"
        return "questionnaire" if self.declared_asks else "page"

    def show_asks(self) -> list[tuple[Ask, dict[str, Any]]]:
        """Each ask in the order shown, with what its script needs."""
        asks = self.asks
        if isinstance(self.stop.step, Questionnaire) and self.stop.step.shuffle:
            asks = _shuffle(asks, Random(self.seed))
        return [(ask, ask.show(Random(f"{self.seed} {ask.name}") if ask.shuffles else None)) for ask in asks]

    def record_order(self) -> dict[str, Any]:
        """What was shuffled, to be stored with the answer."""
        is_shuffled = isinstance(self.stop.step, Questionnaire) and self.stop.step.shuffle
        if not is_shuffled and not any(map(_get_shuffles, self.asks)):
            return {}
        shown = self.show_asks()
        inner = {ask.name: ask.list_order(each) for ask, each in shown if ask.shuffles}
        return {"order": [ask.name for ask, _shown in shown] if is_shuffled else [], "inner_order": inner}

    def read(self, answer: Mapping[str, Any], shown: Collection[str] | None = None) -> Responses | None:
        """The clean responses, or None for a skipped trial. Raises DRF's ValidationError.

        To read a repeat of an earlier answer, name in `shown` the asks that it had.
        """
        if self.trial and answer.get("skipped") is True:
            return None
        lone_key = self.lone_form[1] if self.lone_form and "responses" not in answer else ""
        written = answer.get("responses", {})
        if lone_key:
            written = {self.declared_asks[0].name: answer.get(lone_key)}
        names = {ask.name for ask in self.declared_asks}
        if not isinstance(written, dict) or (names and not names.issuperset(written)):
            raise ValidationError(
                {"responses": [f"Give an object with the names {', '.join(sorted(names))}."]}
            )
        responses: dict[str, Any] = {}
        here: dict[str, Sequence[Any]] = {}
        errors = {}
        for ask in self.asks if shown is None else (ask for ask in self.declared_asks if ask.name in shown):
            test = ask.condition
            if test and test.name in names and not test.holds(here.get(test.name, ())):
                continue
            try:
                responses[ask.name] = value = _read_one(ask, written.get(ask.name))
                here[ask.name] = [] if value is None else ask.list_testable(value)
            except Unreadable as error:
                errors[lone_key or ask.name] = [str(error)]
        if errors:
            raise ValidationError(errors)
        return responses

    def pack(self, responses: Responses | None) -> dict[str, Any]:
        """As `Answer.given` holds them."""
        if responses is None:
            return SKIP
        if self.lone_form:
            return {self.lone_form[1]: responses[self.declared_asks[0].name]}
        return {"responses": dict(responses)} if self.declared_asks else {}


def _rule_out(asks: Sequence[Ask], known: Known) -> Sequence[Ask]:
    """The asks that answers on earlier screens leave standing."""
    if not any(map(_get_test, asks)):
        return asks
    here = {ask.name for ask in asks}
    remaining: dict[str, Ask] = {}
    for ask in asks:
        test = ask.condition
        if test and test.name in here:
            stands = test.name in remaining
        else:
            stands = not test or test.holds(known.get(test.name, ()))
        if stands:
            remaining[ask.name] = ask
    return list(remaining.values())


def list_asks(stop: Stop, screen: Screen | None = None) -> Sequence[Ask]:
    if isinstance(stop.step, Offer):
        options = [f"finish = {_('See my score')}", f"{KEEP_GOING} = {_('Keep going')}"]
        return [Choice(name=stop.step.name, options=options)]
    if isinstance(stop.step, Questionnaire):
        return stop.step.ask
    return screen.ask if screen else ()


def unpack(given: Mapping[str, Any], asks: Sequence[Ask]) -> Responses | None:
    """The responses in a stored answer to these asks, or None for a skip."""
    if given == SKIP:
        return None
    if "responses" in given or not given:
        return given.get("responses", {})
    return {asks[0].name: next(iter(given.values()))}


def _read_one(ask: Ask, value: Any) -> Any:
    if value is not None:
        return ask.read(value)
    if ask.required and not ask.prefer_not:
        raise Unreadable("This must be answered.")
    return None


def _shuffle(asks: Sequence[Ask], random: Random) -> list[Ask]:
    """An ask that depends on another on the page stays after it."""
    groups: list[list[Ask]] = []
    group_of: dict[str, list[Ask]] = {}
    for ask in asks:
        group = group_of.get(ask.condition.name) if ask.condition else None
        if group is None:
            groups.append(group := [])
        group.append(ask)
        group_of[ask.name] = group
    return [ask for group in random.sample(groups, len(groups)) for ask in group]
