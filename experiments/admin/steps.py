"""Adding, editing, moving and removing a step."""

from typing import Any

from django import forms
from django.http import Http404

from experiments.admin.pages import Confirmation, StudyFormPage, find_page
from experiments.admin.parts import find_part, pick_model_from_list
from experiments.design.forms import make_step_form
from experiments.design.frozen import TRIAL_KINDS, Options, find_trial_step
from experiments.design.restructuring import place_step, without
from experiments.steps import KINDS
from stimuli.models import Transform


class StepPage(StudyFormPage):
    tab = "Design"
    changes_design = True
    sections = {
        "What people read": ("title", "text", "question", "options", "min_characters"),
        "What else it does": ("is_pledge", "states_share", "shows_examples"),
        "The trials": ("count", "extra_count", "has_check", "share_of_fakes", "tells_share"),
        "Transforms, by weight": [f"weight_{name}" for name in Transform.values],
        "Model and crowd": ("reveal", "model", "asks_crowd_guess"),
        "Feedback": ("feedback", "shows_crowd", "wrong_answer_message"),
        "Playback": ("sound", "min_view_s", "display_s"),
        "Who sees it, and when": ("cohort", "arms", "position", "after_trial"),
    }

    @property
    def step(self) -> Options:
        if "step" in self.kwargs:
            return find_part(self.study.steps, self.kwargs["step"])
        if self.kwargs["kind"] not in KINDS.keys() - TRIAL_KINDS:
            raise Http404
        return {"name": "", "kind": self.kwargs["kind"]}

    def describe(self) -> dict[str, Any]:
        return {"title": KINDS[self.step["kind"]].label}

    def get_form_class(self) -> type[forms.Form]:
        own = pick_model_from_list(make_step_form(self.step["kind"], self.study.factors), self.study, "None")
        earlier = ["the consent", *(step["name"] for step in without(self.study.steps, self.step["name"]))]
        position = forms.TypedChoiceField(label="Comes after", choices=list(enumerate(earlier)), coerce=int)
        return type("PlacedStepForm", (own,), {"position": position})

    def get_initial(self) -> dict[str, Any]:
        steps = self.study.steps
        return {
            **self.step,
            "position": steps.index(self.step if self.step["name"] else find_trial_step(steps)),
        }

    def act(self, form: forms.Form) -> str:
        step = {**form.cleaned_data, "kind": self.step["kind"]}
        position = step.pop("position")
        steps = place_step(self.study.steps, step, self.step["name"], position)
        self.save({"steps": steps}, f'Saved the step "{step["name"]}".')
        return find_page(self.study, "change")


class MoveForm(forms.Form):
    by = forms.TypedChoiceField(choices=[(-1, "Earlier"), (1, "Later")], coerce=int, widget=forms.HiddenInput)


class MoveStep(Confirmation):
    """It asks nothing, and has a page only to say why a move was refused."""

    http_method_names = ["post"]
    title, tab = "The step was not moved", "Design"
    form_class = MoveForm

    def act(self, form: forms.Form) -> str:
        steps = self.study.steps
        step = find_part(steps, self.kwargs["step"])
        moved = place_step(steps, step, step["name"], steps.index(step) + form.cleaned_data["by"])
        self.save({"steps": moved}, f'Moved the step "{step["name"]}".')
        return find_page(self.study, "change")


class RemoveStep(Confirmation):
    title, tab, button = "Remove this step?", "Design", "Remove the step"
    changes_design = is_dangerous = True

    def explain(self) -> list[str]:
        name = find_part(self.study.steps, self.kwargs["step"])["name"]
        return [f'The step "{name}" and its wording will be gone.']

    def act(self, form: forms.Form) -> str:
        name = find_part(self.study.steps, self.kwargs["step"])["name"]
        self.save({"steps": without(self.study.steps, name)}, f'Removed the step "{name}".')
        return find_page(self.study, "change")
