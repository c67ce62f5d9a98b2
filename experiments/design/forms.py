"""The forms for a design's parts. The admin shows them, and a study file is checked by them."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from django import forms

from experiments.design.fields import NameField
from experiments.design.frozen import TRIAL_KINDS, Options
from experiments.steps import KINDS
from experiments.steps.trials import MAX_TRIALS
from experiments.vocabulary import EVERYONE, Cohort

AUDIENCES = [
    (EVERYONE, "Everyone"),
    (Cohort.RECRUITED.value, "Recruited people"),
    (Cohort.ORGANIC.value, "Organic visitors"),
]
AS_IN_TRIALS = "As in the trials step"
# The trial options that may differ by arm.
ARM_OPTIONS = (
    *("reveal", "model", "feedback", "shows_crowd", "wrong_answer_message"),
    *("share_of_fakes", "tells_share", "sound", "min_view_s", "display_s"),
)


class FactorForm(forms.Form):
    name = NameField(help_text="Exports call it arm_<name>.")
    cohort = forms.ChoiceField(label="Randomised among", choices=AUDIENCES, initial=EVERYONE)


def make_arm_form(trial_kind: str) -> type[forms.Form]:
    """An arm's name and weight, and the trial options that it changes. A blank changes nothing."""
    trial_fields = KINDS[trial_kind].Options.base_fields
    changes = {name: _make_optional(trial_fields[name]) for name in ARM_OPTIONS if name in trial_fields}
    weight = forms.IntegerField(min_value=1, max_value=100, initial=1)
    name = NameField(help_text='The others are compared with the one called "control".')
    return type("ArmForm", (forms.Form,), {"name": name, "weight": weight, **changes})


def make_step_form(kind: str, factors: Sequence[Options]) -> type[forms.Form]:
    """A kind's own options, with the step's name and who sees it when. Everyone sees the trials."""
    fields: dict[str, Any] = {
        "name": NameField(help_text="For you and the exports. Participants never see it.")
    }
    if kind not in TRIAL_KINDS:
        arms = [f"{factor['name']}={arm['name']}" for factor in factors for arm in factor["arms"]]
        fields["cohort"] = forms.ChoiceField(label="Shown to", choices=AUDIENCES, initial=EVERYONE)
        fields["arms"] = forms.MultipleChoiceField(
            label="Only in these arms",
            choices=[(arm, arm.replace("=", ": ")) for arm in arms],
            required=False,
            widget=forms.CheckboxSelectMultiple,
            help_text="With none ticked, every arm sees it.",
        )
        fields["after_trial"] = forms.IntegerField(
            min_value=1,
            max_value=MAX_TRIALS,
            required=False,
            help_text="Puts the step among the trials. The check is not counted.",
        )
    options = KINDS[kind].Options
    return type("StepForm", (options,), {**fields, "field_order": ["name", *(options.field_order or ())]})


def _make_optional(field: forms.Field) -> forms.Field:
    if isinstance(field, forms.BooleanField):
        widget = forms.NullBooleanSelect()
        widget.choices = [("unknown", AS_IN_TRIALS), ("true", "Yes"), ("false", "No")]
        return forms.NullBooleanField(label=field.label, required=False, widget=widget)
    optional = deepcopy(field)
    optional.required, optional.initial = False, None
    if isinstance(optional, forms.ChoiceField):
        optional.choices = [("", AS_IN_TRIALS), *optional.choices]  # type: ignore[misc]
    return optional
