"""What every kind of step declares: its options, what it shows, what it accepts and what it records."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from django import forms
from rest_framework import serializers

from experiments.markup import render_markdown

if TYPE_CHECKING:
    from experiments.runs.run import Run
    from experiments.simulation.bots import Bot

Given = Mapping[str, Any]
MAX_WORDING_CHARACTERS = 20_000


class WordingOptions(forms.Form):
    title = forms.CharField(max_length=300, required=False)
    text = forms.CharField(
        max_length=MAX_WORDING_CHARACTERS, required=False, widget=forms.Textarea, help_text="In Markdown."
    )


@dataclass(frozen=True)
class Screen:
    """One step as a participant meets it. Screens are shared by everyone in the same arms."""

    kind: ClassVar[str]
    label: ClassVar[str]
    Options: ClassVar[type[forms.Form]]
    # One shared instance: validating keeps no state, and building a serializer is slow.
    answer_serializer: ClassVar[serializers.Serializer] = serializers.Serializer()

    options: Mapping[str, Any]
    position: int | None = None

    @property
    def name(self) -> str:
        return self.options["name"]

    @property
    def place(self) -> str:
        """Where someone is, in words for researchers."""
        return self.name

    @property
    def is_pledge(self) -> bool:
        return False

    def show(self, run: "Run") -> dict[str, Any]:
        """All that the browser may know before the answer."""
        return {"title": self.options["title"], "html": render_markdown(self.options["text"])}

    def read(self, answer: Any) -> Given:
        """The answer in its clean form. Raises DRF's ValidationError."""
        return self.answer_serializer.run_validation(answer)

    def record(self, run: "Run", given: Given) -> dict[str, Any]:
        """The fields of the `Answer` that this kind fills."""
        return {}

    def find_ending(self, given: Given) -> str | None:
        """The status with which this answer ends the run, if it does."""
        return None

    def imitate(self, run: "Run", bot: "Bot") -> Given:
        """A simulated participant's answer."""
        return {}
