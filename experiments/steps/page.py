"""Something to read, such as the instructions."""

from typing import TYPE_CHECKING, Any

from django import forms
from django.utils.translation import gettext as _

from experiments.markup import render_markdown
from experiments.steps.base import Screen, WordingOptions

if TYPE_CHECKING:
    from experiments.runs.run import Run


class PageOptions(WordingOptions):
    states_share = forms.BooleanField(
        label="State the share of fakes",
        required=False,
        help_text="Adds a sentence with the true share, for people whose arm is told it.",
    )
    shows_examples = forms.BooleanField(
        label="Show example clips", required=False, help_text="The set's stimuli whose role is example."
    )


class Page(Screen):
    kind = "page"
    label = "Page to read"
    Options = PageOptions

    def show(self, run: "Run") -> dict[str, Any]:
        shown = super().show(run)
        if self.options["states_share"] and run.trial_options.get("tells_share"):
            shown["html"] += render_markdown(f"**{describe_share(run.trial_options['share_of_fakes'])}**")
        if self.options["shows_examples"]:
            shown["examples"] = [
                {"url": clip.urls["none"], "caption": _("A deepfake") if clip.is_fake else _("A real video")}
                for clip in run.design.clips.values()
                if clip.role == "example"
            ]
        return shown


def describe_share(fake_percent: int) -> str:
    if fake_percent == 50:
        return _("On average, half of the videos are deepfakes and half are not.")
    return _("On average, %(percent)d%% of the videos are deepfakes.") % {"percent": fake_percent}
