"""What pair and single-video trials share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django import forms

from experiments.steps.base import Given, Screen
from stimuli.models import Transform

if TYPE_CHECKING:
    from experiments.runs.run import Run

SKIP: Given = {"skipped": True}
MAX_TRIALS = 1000


def list_transform_weights(options: Mapping[str, Any]) -> dict[str, int]:
    return {name: weight for name in Transform.values if (weight := options.get(f"weight_{name}"))}


TransformWeights: Any = type(
    "TransformWeights",
    (forms.Form,),
    {
        f"weight_{name}": forms.IntegerField(
            label=f"Weight of {'untouched' if name == 'none' else name}",
            min_value=0,
            max_value=1000,
            initial=int(name == "none"),
        )
        for name in Transform.values
    },
)


class TrialOptions(TransformWeights):
    field_order = ["question", "count", "extra_count"]

    question = forms.CharField(max_length=300, initial="Is this video a deepfake?")
    count = forms.IntegerField(label="Trials", min_value=1, max_value=MAX_TRIALS, initial=20)
    extra_count = forms.IntegerField(
        label="Further trials on offer",
        min_value=0,
        max_value=MAX_TRIALS,
        initial=0,
        help_text="Organic visitors may keep going for this many more, while the set lasts.",
    )
    feedback = forms.BooleanField(label="Tell the truth after each trial", required=False, initial=True)
    shows_crowd = forms.BooleanField(
        label="With the truth, show how others answered",
        required=False,
        help_text="This makes participants depend on each other, which the standard errors do not allow for.",
    )
    wrong_answer_message = forms.CharField(
        max_length=500, required=False, help_text="Shown with the truth after a wrong answer."
    )
    sound = forms.BooleanField(label="Play sound", required=False, initial=True)
    min_view_s = forms.FloatField(
        label="Seconds to watch before answering", min_value=0, max_value=600, initial=0
    )
    display_s = forms.FloatField(
        label="Seconds on display", min_value=0, max_value=600, initial=0, help_text="0 means no limit."
    )

    def clean(self) -> None:
        if not self.errors and not list_transform_weights(self.cleaned_data):
            raise forms.ValidationError("Give at least one transform a weight above 0.")


@dataclass(frozen=True)
class TrialScreen(Screen, ABC):
    """One screen of a trial. Only the last one's answer may be met with the truth."""

    position: int = 0
    is_last: bool = True

    @classmethod
    def list_screens(cls, options: Mapping[str, Any], position: int) -> list["TrialScreen"]:
        return [cls(options, position)]

    @property
    def place(self) -> str:
        return f"trial {self.position}"

    def show(self, run: "Run") -> dict[str, Any]:
        settings = {name: self.options[name] for name in ("question", "sound", "min_view_s", "display_s")}
        return {"videos": run.list_videos(self.position), **run.count_progress(self.position), **settings}

    def read(self, answer: Any) -> Given:
        if isinstance(answer, dict) and answer.get("skipped") is True:
            return SKIP
        return self.read_judgement(answer)

    def read_judgement(self, answer: Any) -> Given:
        return super().read(answer)

    def record(self, run: "Run", given: Given) -> dict[str, Any]:
        trial, clip = run.get_trial(self.position), run.get_clip(self.position)
        shown = {"videos": run.list_videos(self.position), **self.describe_shown(run)}
        fields = {"position": self.position, "stimulus": clip.name, "transform": trial.transform}
        fields |= {"role": clip.role, "is_fake": clip.is_fake, "shown": shown}
        if given == SKIP:
            return fields | {"skipped": True}
        fields |= self.score(run, given)
        if self.is_last and self.options["feedback"]:
            fields["feedback"] = self._give_feedback(run, given)
        return fields

    def _give_feedback(self, run: "Run", given: Given) -> dict[str, Any]:
        feedback = self.tell_truth(run, given)
        if not feedback["correct"] and self.options["wrong_answer_message"]:
            feedback["message"] = self.options["wrong_answer_message"]
        if self.options["shows_crowd"]:
            feedback["crowd_fake_percent"] = run.read_crowd().get(run.get_clip(self.position).name)
        return feedback

    def describe_shown(self, run: "Run") -> dict[str, Any]:
        """What to store, beyond the videos, of what was on the screen."""
        return {}

    def score(self, run: "Run", given: Given) -> dict[str, Any]:
        return {}

    @abstractmethod
    def tell_truth(self, run: "Run", given: Given) -> dict[str, Any]:
        """The trial's truth, and whether the final answer was `correct`."""
