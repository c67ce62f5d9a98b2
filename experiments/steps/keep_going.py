"""Offers organic visitors another round. It comes before the score and debrief, which would sway them."""

from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext as _

from experiments.steps.base import Given, Screen
from experiments.steps.question import read_choice
from experiments.vocabulary import Status

if TYPE_CHECKING:
    from experiments.runs.run import Run
    from experiments.simulation.bots import Bot


class KeepGoing(Screen):
    kind = "question"

    @property
    def name(self) -> str:
        return "keep_going"

    def show(self, run: "Run") -> dict[str, Any]:
        return {"title": _("Would you like to judge some more?"), "html": "", "options": list_choices()}

    def read(self, answer: Any) -> Given:
        return read_choice(answer, list_choices())

    def find_ending(self, given: Given) -> str | None:
        return Status.FINISHED if given["value"] == "finish" else None

    def imitate(self, run: "Run", bot: "Bot") -> Given:
        return {"value": "finish"}


def list_choices() -> list[Given]:
    return [{"value": "finish", "label": _("See my score")}, {"value": "more", "label": _("Keep going")}]
