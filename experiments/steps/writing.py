"""A free-text task, such as recalling something that angers you."""

from typing import TYPE_CHECKING, Any

from django import forms
from rest_framework import serializers

from experiments.steps.base import Given, Screen, WordingOptions

if TYPE_CHECKING:
    from experiments.runs.run import Run
    from experiments.simulation.bots import Bot

MAX_CHARACTERS = 20_000


class WritingOptions(WordingOptions):
    min_characters = forms.IntegerField(label="Fewest characters", min_value=1, max_value=5000, initial=1)


class WritingAnswer(serializers.Serializer):
    text = serializers.CharField(max_length=MAX_CHARACTERS, trim_whitespace=False)


class Writing(Screen):
    kind = "writing"
    label = "Writing task"
    Options = WritingOptions
    answer_serializer = WritingAnswer()

    def show(self, run: "Run") -> dict[str, Any]:
        limits = {"min_characters": self.options["min_characters"], "max_characters": MAX_CHARACTERS}
        return super().show(run) | limits

    def read(self, answer: Any) -> Given:
        given = super().read(answer)
        if len(given["text"].strip()) < (fewest := self.options["min_characters"]):
            raise serializers.ValidationError({"text": [f"Write at least {fewest} characters."]})
        return given

    def imitate(self, run: "Run", bot: "Bot") -> Given:
        return {"text": "Simulated text.".ljust(self.options["min_characters"], ".")}
