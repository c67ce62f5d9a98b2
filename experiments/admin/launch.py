"""The checklist, previews, and opening, pausing and closing a study."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from detectfakes.errors import InputError
from experiments.admin.pages import Confirmation, StudyPage, find_page
from experiments.admin.recruiting import describe_links
from experiments.drafts.checklist import Finding, Level, run_checklist
from experiments.drafts.checklist.stimuli import is_importing, list_confounds
from experiments.drafts.lifecycle import (
    has_unfrozen_plan,
    open_study,
    prepare_rehearsal,
    stop_admitting,
    try_plan,
)
from experiments.drafts.pool import find_pool, find_sets
from experiments.drafts.protocols import load_structure
from experiments.models import Study
from experiments.protocol.steps import EVERYONE
from experiments.runs.previews import make_preview_path
from experiments.vocabulary import Cohort
from stimuli.audit import has_enough
from stimuli.models import Role

PREVIEWED_AS = {Cohort.RECRUITED.value: "A recruited person", Cohort.ORGANIC.value: "An organic visitor"}


class PreviewForm(forms.Form):
    def __init__(self, study: Study, data: Any = None) -> None:
        super().__init__(data)
        self.factors = load_structure(study).factors
        cohorts = [(name, PREVIEWED_AS[name]) for name in study.admitted_cohorts]
        self.fields["cohort"] = forms.ChoiceField(label="As", choices=cohorts)
        for factor in self.factors:
            field = self.fields[f"arm_{factor.name}"] = forms.ChoiceField(
                label=f"Arm of {factor.name}",
                choices=[("", "By chance"), *((arm.name, arm.name) for arm in factor.arms)],
                required=False,
            )
            if factor.cohort != EVERYONE:
                field.widget.attrs["data-only-for"] = f"cohort={factor.cohort}"

    def list_arms(self) -> dict[str, str]:
        values = self.cleaned_data
        names = (each.name for each in self.factors if each.is_for(values["cohort"]))
        return {name: arm for name in names if (arm := values[f"arm_{name}"])}


class LaunchPage(StudyPage):
    template_name = "admin/studies/launch.html"
    title, tab = "Checklist", "Launch"

    def describe(self) -> dict[str, Any]:
        pool = find_pool(self.study)
        findings, clips = run_checklist(self.study, pool), pool.with_role(Role.TRIAL)
        counts = [sum(block.count for block in path.blocks) for path in pool.design.paths]
        return describe_links(self.request, self.study) | {
            "findings": findings,
            "is_blocked": any(finding.level == Level.BLOCKING for finding in findings),
            "is_preparing": pool.waiting or is_importing(self.study),
            "confounds": list_confounds(self.study, pool),
            "is_auditable": all(map(has_enough, find_sets(self.study, pool.design).values())),
            "fakes": sum(clip.is_fake for clip in clips),
            "reals": sum(not clip.is_fake for clip in clips),
            "trials": " to ".join(map(str, sorted({min(counts), max(counts)}))),
            "form": PreviewForm(self.study),
        }


class Preview(StudyPage):
    """Stores nothing. A preview begins, as any run does, at consent."""

    permission = "experiments.change_study"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        form = PreviewForm(self.study, request.GET)
        if not form.is_valid():
            return redirect(find_page(self.study, "launch"))
        return redirect(make_preview_path(self.study, form.cleaned_data["cohort"], form.list_arms()))


class Open(Confirmation):
    title, tab, button = "Open the study?", "Launch", "Open the study"

    def explain(self) -> list[str]:
        if self.study.is_frozen:
            return ["People will be able to join again."]
        return [
            "People will be able to join, and the design will freeze: its steps, factors, stimuli and "
            "predictions can then change only in a copy.",
            "You can still amend its wording, on the record, change the recruiting settings, and pause or "
            "close the study.",
        ]

    def describe(self) -> dict[str, Any]:
        findings = run_checklist(self.study, find_pool(self.study))
        grave = [finding for finding in findings if finding.level != Level.WARNING]
        if not has_unfrozen_plan(self.study) or any(finding.level == Level.BLOCKING for finding in grave):
            return {"findings": grave}
        tried = prepare_rehearsal(self.study)
        faults = try_plan(self.study, tried, in_own_process=True)
        grave += [Finding(Level.MISSING, fault, "design") for fault in faults.values()]
        return {"findings": grave, "tried": tried, "plan_ran": not faults}

    def act(self, form: forms.Form) -> str:
        # The researcher has seen how the plan did, unless the design has changed since the page was drawn.
        if has_unfrozen_plan(self.study):
            protocol_id = prepare_rehearsal(self.study)
            is_unseen = self.request.POST.get("tried") != protocol_id
            if is_unseen and try_plan(self.study, protocol_id, in_own_process=True):
                raise InputError("The study has not opened: its planned analyses fail as it now is.")
        open_study(self.study, tries_plan=False)
        self.report("Opened the study.")
        return find_page(self.study, "launch")


class Pause(Confirmation):
    title, tab, button = "Pause the study?", "Launch", "Pause the study"
    state, done = Study.State.PAUSED, "Paused the study."

    def explain(self) -> list[str]:
        return ["Nobody new can join until you open it again. People who are already in it may finish."]

    def act(self, form: forms.Form) -> str:
        stop_admitting(self.study, self.state)
        self.report(self.done)
        return find_page(self.study, "launch")


class Close(Pause):
    title, button = "Close the study?", "Close the study"
    state, done = Study.State.CLOSED, "Closed the study."
