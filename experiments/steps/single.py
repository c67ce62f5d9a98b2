"""One video and a slider; then, by the study's options, a guess at the crowd and a chance to update."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django import forms
from django.utils.translation import gettext as _
from rest_framework import serializers

from experiments.design.frozen import Clip
from experiments.scoring import is_correct
from experiments.steps.base import Given
from experiments.steps.question import read_choice
from experiments.steps.trials import TrialOptions, TrialScreen

if TYPE_CHECKING:
    from experiments.runs.run import Run
    from experiments.simulation.bots import Bot

REVEALS = {
    "none": "No prediction",
    "shown": "The prediction for the rendition shown",
    "untouched": "The prediction for the untouched clip",
}
# A share, not a bare "real" or "fake": the surprisingly popular rule compares it with the true share.
GUESSED_SHARES = (10, 30, 50, 70, 90)
GUESSES = [{"value": share, "label": f"{share}%"} for share in GUESSED_SHARES]


def find_revealed_probability(options: Mapping[str, Any], clip: Clip, transform: str) -> float | None:
    """The prediction that these options reveal. There is never a stand-in for a missing one."""
    wanted = "none" if options["reveal"] == "untouched" else transform
    return clip.predictions.get(options["model"], {}).get(wanted)


class SingleOptions(TrialOptions):
    share_of_fakes = forms.IntegerField(label="Share of fakes, in %", min_value=0, max_value=100, initial=50)
    tells_share = forms.BooleanField(
        label="Tell people the share", required=False, initial=True, help_text="On pages that state it."
    )
    has_check = forms.BooleanField(
        label="Start with the check video",
        required=False,
        help_text="The set's stimulus whose role is check.",
    )
    reveal = forms.ChoiceField(
        label="After the first answer, reveal", choices=list(REVEALS.items()), initial="none"
    )
    model = forms.CharField(max_length=100, required=False)
    asks_crowd_guess = forms.BooleanField(
        label="Ask what most people will say",
        required=False,
        help_text='The "surprisingly popular" method of pooling answers needs it.',
    )


class SliderAnswer(serializers.Serializer):
    fake_percent = serializers.IntegerField(min_value=0, max_value=100)


class Single(TrialScreen):
    kind = "single"
    label = "Trials: single videos"
    Options = SingleOptions
    answer_serializer = SliderAnswer()

    @classmethod
    def list_screens(cls, options: Mapping[str, Any], position: int) -> list[TrialScreen]:
        wanted = {Single: True, CrowdGuess: options["asks_crowd_guess"], Update: options["reveal"] != "none"}
        *earlier, last = (kind(options, position) for kind, is_wanted in wanted.items() if is_wanted)
        return [*(replace(screen, is_last=False) for screen in earlier), last]

    def score(self, run: "Run", given: Given) -> dict[str, Any]:
        return {**given, "correct": is_correct(given["fake_percent"], run.get_clip(self.position).is_fake)}

    def tell_truth(self, run: "Run", given: Given) -> dict[str, Any]:
        is_fake = run.get_clip(self.position).is_fake
        final = given.get("fake_percent", run.participant.first_fake_percent)
        return {"is_fake": is_fake, "correct": is_correct(final, is_fake)}

    def imitate(self, run: "Run", bot: "Bot") -> Given:
        return {
            "fake_percent": bot.judge(run.get_clip(self.position), run.get_trial(self.position).transform)
        }


class CrowdGuess(Single):
    kind = "question"

    @property
    def name(self) -> str:
        return "crowd_guess"

    def show(self, run: "Run") -> dict[str, Any]:
        question = _("What will most people say? Guess how many will call it a deepfake.")
        return super().show(run) | {
            "question": question,
            "title": question,
            "html": "",
            "options": GUESSES,
        }

    def read_judgement(self, answer: Any) -> Given:
        return read_choice(answer, GUESSES)

    def score(self, run: "Run", given: Given) -> dict[str, Any]:
        return {}

    def imitate(self, run: "Run", bot: "Bot") -> Given:
        assert run.participant.first_fake_percent is not None
        return {"value": bot.guess_crowd(run.participant.first_fake_percent, GUESSED_SHARES)}


class Update(Single):
    kind = "update"

    def show(self, run: "Run") -> dict[str, Any]:
        first = {"first_fake_percent": run.participant.first_fake_percent}
        return super().show(run) | first | {"model_fake_percent": self._reveal(run)}

    def describe_shown(self, run: "Run") -> dict[str, Any]:
        return {"model": self.options["model"], "model_fake_percent": self._reveal(run)}

    def tell_truth(self, run: "Run", given: Given) -> dict[str, Any]:
        return super().tell_truth(run, given) | {"model_fake_percent": self._reveal(run)}

    def imitate(self, run: "Run", bot: "Bot") -> Given:
        assert run.participant.first_fake_percent is not None
        return {"fake_percent": bot.update(run.participant.first_fake_percent, self._reveal(run))}

    def _reveal(self, run: "Run") -> int:
        transform = run.get_trial(self.position).transform
        probability = find_revealed_probability(self.options, run.get_clip(self.position), transform)
        assert probability is not None, "a study is frozen only with every prediction that it reveals"
        return round(100 * probability)
