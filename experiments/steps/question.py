"""A choice among options: a pledge, a rating or a survey question."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django import forms
from rest_framework import serializers

from experiments.design.fields import LinesField
from experiments.steps.base import Given, Screen, WordingOptions
from experiments.vocabulary import Status

if TYPE_CHECKING:
    from experiments.runs.run import Run
    from experiments.simulation.bots import Bot


def parse_option(line: str) -> dict[str, Any]:
    value, _, label = (part.strip() for part in line.partition("="))
    return {
        "value": int(value) if re.fullmatch(r"0|-?[1-9][0-9]{0,8}", value) else value,
        "label": label or value,
    }


def read_choice(answer: Any, options: Sequence[Given]) -> Given:
    value = answer.get("value") if isinstance(answer, dict) else None
    for option in options:
        # As text, so that "3" is 3 and true is not 1.
        if value is not None and str(option["value"]) == str(value):
            return {"value": option["value"]}
    raise serializers.ValidationError({"value": ["Give the value of one of the step's options."]})


class QuestionOptions(WordingOptions):
    options = LinesField(help_text='One a line. "1 = Not at all" stores 1 and shows the words.')
    is_pledge = forms.BooleanField(
        label="This is a pledge",
        required=False,
        help_text="Only the first option goes on. Arms and a place are given after it.",
    )

    def clean_options(self) -> list[str]:
        lines = self.cleaned_data["options"]
        values = {parse_option(line)["value"] for line in lines} - {""}
        if len(lines) < 2 or len(values) < len(lines):
            raise forms.ValidationError("Give at least two options, each with a value of its own.")
        return lines


class Question(Screen):
    kind = "question"
    label = "Question or rating"
    Options = QuestionOptions

    @cached_property
    def choices(self) -> list[dict[str, Any]]:
        return [parse_option(line) for line in self.options["options"]]

    @property
    def is_pledge(self) -> bool:
        return self.options["is_pledge"]

    def show(self, run: "Run") -> dict[str, Any]:
        return super().show(run) | {"options": self.choices}

    def read(self, answer: Any) -> Given:
        return read_choice(answer, self.choices)

    def find_ending(self, given: Given) -> str | None:
        return Status.DECLINED if self.is_pledge and given["value"] != self.choices[0]["value"] else None

    def imitate(self, run: "Run", bot: "Bot") -> Given:
        values = [choice["value"] for choice in self.choices]
        return {"value": values[0] if self.is_pledge else bot.rate(self.name, values)}
