"""Three ways to a new draft: a preset, a copy and a study file."""

import json
from collections import defaultdict
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.utils.html import format_html

from detectfakes.jobs import UNFINISHED
from experiments.admin.pages import FormPage, StudyPage, find_page
from experiments.admin.recruiting import list_sources
from experiments.drafts.editing import copy_study, save_study
from experiments.drafts.files import MAX_FILE_BYTES, read_study_file
from experiments.drafts.presets import (
    PRESETS,
    Preset,
    create_study,
    explain_shortening,
    fit_study,
    list_misfits,
)
from experiments.drafts.settings import SLUG_ERRORS
from experiments.models import Study
from stimuli.models import DetectionModel, StimulusSet

EMPTY = "empty"
ADVISED = [name for name, preset in PRESETS.items() if preset.takes_model]
EMPTY_DRAFT = {
    "title": "Real or fake?",
    "consent": "You will judge whether what you are shown is real or fake.\n\n"
    "We store your answers, how long they took and how the stimuli were shown. We do not store your IP "
    "address. Answers may be published, without anything that identifies you.\n\n"
    "You must be 18 or older. Taking part is voluntary. You can withdraw at any time, which erases your "
    "answers.",
    "steps": [{"name": "trials", "kind": "block"}],
}


def list_starts() -> list[tuple[str, str]]:
    starts = [(name, each.title, f"{name} · {describe_needs(each)}") for name, each in PRESETS.items()]
    starts.append((EMPTY, "An empty draft: a consent and one block of trials", "for any stimuli"))
    return [(name, format_html("<span>{}<small>{}</small></span>", *words)) for name, *words in starts]


def describe_needs(preset: Preset) -> str:
    if preset.takes_model:
        return f"for {preset.needs}, {'with' if preset.needs_model else 'with or without'} a model"
    return f"for {preset.needs}"


class NewStudyForm(forms.Form):
    slug = forms.SlugField(
        label="Short name",
        max_length=50,
        help_text="Participants see it in the link, so give nothing away.",
        error_messages=SLUG_ERRORS,
    )
    set = forms.ModelChoiceField(StimulusSet.objects.none(), label="Set of stimuli", empty_label=None)

    def __init__(self, *args: Any, user: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.sets = StimulusSet.visible_to(user).order_by("-created_at")
        self.fields["set"].queryset = self.sets  # type: ignore[attr-defined]

    def clean_slug(self) -> str:
        if Study.objects.filter(slug=self.cleaned_data["slug"]).exists():
            raise forms.ValidationError(SLUG_ERRORS["unique"])
        return self.cleaned_data["slug"]


class PresetForm(NewStudyForm):
    field_order = ["slug", "set", "recruiter", "model", "preset"]

    preset = forms.ChoiceField(
        label="Start from",
        choices=list_starts,
        widget=forms.RadioSelect({"class": "df-presets"}),
    )
    model = forms.ChoiceField(
        label="Model that gives advice",
        required=False,
        widget=forms.Select({"data-only-for": f"preset={','.join(ADVISED)}"}),
        help_text="People are shown its predictions. A set gets a model on its own page.",
    )
    recruiter = forms.ChoiceField(
        label="Who takes part", choices=list_sources, required=False, initial="prolific"
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        by_set = defaultdict(list)
        for model in DetectionModel.objects.filter(set__in=self.sets).select_related("set").order_by("name"):
            by_set[model.set.name].append((model.name, str(model)))
        self.fields["model"].choices = [("", "None"), *by_set.items()]  # type: ignore[attr-defined]
        # The page greys out the presets that the chosen set cannot serve.
        misfits = {str(each.pk): list(list_misfits(each)) for each in self.sets}
        self.fields["set"].widget.attrs["data-misfits"] = json.dumps(misfits)
        unfit = misfits.get(self.initial.get("set", ""), next(iter(misfits.values()), []))
        self.initial["preset"] = next(name for name in PRESETS if name not in unfit)

    def clean_set(self) -> StimulusSet:
        """A preset takes its wording, check and length from the stimuli, so they must be listed."""
        chosen = self.cleaned_data["set"]
        if not chosen.stimuli.exists() and chosen.uploads.filter(job__status__in=UNFINISHED).exists():
            raise forms.ValidationError("Its upload is still being unpacked. Try again in a moment.")
        return chosen

    def clean(self) -> None:
        values = self.cleaned_data
        if values.get("preset") not in ADVISED:
            values["model"] = ""
        elif values.get("model") == "" and PRESETS[values["preset"]].needs_model:
            self.add_error("model", "This design needs a model. Add predictions on the set's page first.")
        chosen, model = values.get("set"), values.get("model")
        if chosen and model and not chosen.detection_models.filter(name=model).exists():
            self.add_error("model", f'The set "{chosen}" has no predictions from this model.')


class FileForm(NewStudyForm):
    field_order = ["file"]

    file = forms.FileField(label="Study file", help_text="As downloaded from a study's Design page.")


class NewStudyPage(FormPage):
    template_name = "admin/studies/new.html"
    permission = permission_to_post = "experiments.add_study"
    title = "New study"
    button = "Create the draft"

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"user": self.request.user}

    def get_initial(self) -> dict[str, Any]:
        return {"set": self.request.GET.get("set", "")}

    def act(self, form: NewStudyForm) -> str:
        study = self.create(**form.cleaned_data)
        admin.site.get_model_admin(Study).log_addition(self.request, study, "Created the draft.")
        messages.success(self.request, "The draft is made. Nobody can join it until you open it.")
        return find_page(study, "change")

    def create(self, **values: Any) -> Study:
        raise NotImplementedError


class FromPreset(NewStudyPage):
    form_class = PresetForm

    def create(self, **values: Any) -> Study:
        user: Any = self.request.user
        if values["preset"] == EMPTY:
            chosen = {"slug": values["slug"], "set": values["set"].name}
            study = fit_study(save_study(EMPTY_DRAFT | chosen, owner=user))
        else:
            study = create_study(values["slug"], values["preset"], values["set"], values["model"], owner=user)
            if shortening := explain_shortening(values["preset"], study):
                messages.warning(self.request, shortening)
        recruiter = values["recruiter"]
        recruiting = {"recruiter": recruiter, "admits_organic": not recruiter, "contact": user.email}
        return save_study(recruiting | {"id_parameter": "id" if recruiter == "other" else ""}, study)


class FromFile(NewStudyPage):
    form_class = FileForm
    title = "New study from a study file"

    def create(self, **values: Any) -> Study:
        written = read_study_file(values["file"].read(MAX_FILE_BYTES + 1))
        chosen = {"slug": values["slug"], "set": values["set"].name}
        named = written.get("shuts_out") or []
        named = [str(each) for each in named] if isinstance(named, list) else [str(named)]
        visible = set(Study.visible_to(self.request.user).values_list("slug", flat=True))
        chosen["shuts_out"] = [slug for slug in named if slug in visible]
        study = save_study(written | chosen, owner=self.request.user, editor=self.request.user)
        if unseen := [slug for slug in named if slug not in visible]:
            messages.warning(
                self.request,
                f"The file shuts out those who took part in {', '.join(unseen)}, which you cannot see here. "
                "The draft does not, until such a study is shared with you and ticked under Recruiting.",
            )
        return study

    def show_error(self, form: Any, message: str) -> None:
        form.add_error("file", message)


class FromCopy(StudyPage, NewStudyPage):
    form_class = NewStudyForm
    title = "New study from a copy"

    def get_initial(self) -> dict[str, Any]:
        return {"slug": f"{self.study.slug}-2", "set": self.study.set_id}

    def create(self, **values: Any) -> Study:
        return copy_study(self.study, values["slug"], self.request.user, set=values["set"].name)
