"""A fake beside its original: which is which?"""

from typing import TYPE_CHECKING, Any

from django import forms
from rest_framework import serializers

from experiments.assignment.dealer import SIDES
from experiments.steps.base import Given
from experiments.steps.trials import TrialOptions, TrialScreen

if TYPE_CHECKING:
    from experiments.runs.run import Run
    from experiments.simulation.bots import Bot


class PairOptions(TrialOptions):
    question = forms.CharField(max_length=300, initial="Which video is the deepfake?")


class PairAnswer(serializers.Serializer):
    choice = serializers.ChoiceField(SIDES)


class Pair(TrialScreen):
    kind = "pair"
    label = "Trials: pairs"
    Options = PairOptions
    answer_serializer = PairAnswer()

    def describe_shown(self, run: "Run") -> dict[str, Any]:
        fake_side = run.get_trial(self.position).fake_side
        return {"original": run.get_clip(self.position).original, "fake_side": fake_side}

    def score(self, run: "Run", given: Given) -> dict[str, Any]:
        return {"correct": given["choice"] == run.get_trial(self.position).fake_side}

    def tell_truth(self, run: "Run", given: Given) -> dict[str, Any]:
        return {"fake_side": run.get_trial(self.position).fake_side, **self.score(run, given)}

    def imitate(self, run: "Run", bot: "Bot") -> Given:
        trial = run.get_trial(self.position)
        other_side = SIDES[trial.fake_side == SIDES[0]]
        spotted = bot.spots_fake(run.get_clip(self.position), trial.transform)
        return {"choice": trial.fake_side if spotted else other_side}
