"""Adding, editing and removing a factor, with its arms."""

from typing import Any

from django import forms

from experiments.admin.pages import Confirmation, StudyFormPage, find_page
from experiments.admin.parts import find_part, pick_model_from_list
from experiments.design.forms import ARM_OPTIONS, AS_IN_TRIALS, FactorForm, make_arm_form
from experiments.design.frozen import Options, find_trial_step
from experiments.design.restructuring import list_steps_only_for, remove_factor, replace_factor

MAX_ARMS = 50
NEW_FACTOR: Options = {"name": "", "arms": [{"name": "control"}, {"name": "treatment"}]}


class ArmRow(forms.Form):
    """What the admin adds to an arm's form, so as to follow a change of its name."""

    was = forms.CharField(widget=forms.HiddenInput, required=False)

    def list_changes(self) -> list[forms.BoundField]:
        return [self[name] for name in ARM_OPTIONS if name in self.fields]

    def has_changes(self) -> bool:
        return any(field.errors or field.value() not in (None, "") for field in self.list_changes())


class FactorWithArms(FactorForm):
    def __init__(self, *args: Any, arms: forms.BaseFormSet, **options: Any) -> None:
        super().__init__(*args, **options)
        self.arms = arms

    def clean(self) -> None:
        if not self.arms.is_valid():
            raise forms.ValidationError("Nothing was saved. Put right what is marked in the arms below.")

    def list_kept_arms(self) -> list[dict[str, Any]]:
        rows = [dict(row.cleaned_data) for row in self.arms if getattr(row, "cleaned_data", None)]
        return [row for row in rows if not row.pop("DELETE")]


class FactorPage(StudyFormPage):
    template_name = "admin/studies/factor.html"
    title, tab = "Factor", "Design"
    form_class = FactorWithArms
    changes_design = True

    @property
    def factor(self) -> Options:
        return find_part(self.study.factors, self.kwargs["factor"]) if "factor" in self.kwargs else NEW_FACTOR

    def get_initial(self) -> dict[str, Any]:
        return dict(self.factor)

    def get_form_kwargs(self) -> dict[str, Any]:
        options = super().get_form_kwargs()
        return options | {"arms": self.make_arms(options.get("data"))}

    def make_arms(self, data: Any) -> forms.BaseFormSet:
        shared = make_arm_form(find_trial_step(self.study.steps)["kind"])
        row = type("ArmRow", (ArmRow, pick_model_from_list(shared, self.study, AS_IN_TRIALS)), {})
        rows: Any = forms.formset_factory(row, extra=0, can_delete=True, max_num=MAX_ARMS, validate_max=True)
        arms = rows(data, prefix="arms", initial=[{**arm, "was": arm["name"]} for arm in self.factor["arms"]])
        for arm in arms:
            lost = list_steps_only_for(self.study.steps, self.factor["name"], arm["was"].value())
            arm.fields["DELETE"].label = "Remove this arm"
            arm.fields["DELETE"].help_text = f"With it go: {', '.join(lost)}." if lost else ""
        return arms

    def act(self, form: FactorWithArms) -> str:
        arms = form.list_kept_arms()
        new_names = {arm.pop("was"): arm["name"] for arm in arms}
        factor = form.cleaned_data | {"arms": arms}
        changed = replace_factor(self.study.factors, self.study.steps, self.factor["name"], factor, new_names)
        self.save(changed, f'Saved the factor "{factor["name"]}".')
        return find_page(self.study, "change")


class RemoveFactor(Confirmation):
    title, tab, button = "Remove this factor?", "Design", "Remove the factor"
    changes_design = is_dangerous = True

    def remove(self) -> dict[str, list[Options]]:
        factor = find_part(self.study.factors, self.kwargs["factor"])
        return remove_factor(self.study.factors, self.study.steps, factor)

    def explain(self) -> list[str]:
        kept = {step["name"] for step in self.remove()["steps"]}
        lost = ", ".join(step["name"] for step in self.study.steps if step["name"] not in kept)
        steps = [f"So will the steps that only some of its arms see: {lost}."] if lost else []
        return [f'The factor "{self.kwargs["factor"]}" and its arms will be gone.', *steps]

    def act(self, form: forms.Form) -> str:
        self.save(self.remove(), f'Removed the factor "{self.kwargs["factor"]}".')
        return find_page(self.study, "change")
