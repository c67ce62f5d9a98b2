"""Checks and sets a study's settings: all of it but the factors and steps."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from django import forms

from detectfakes.errors import InputError
from experiments.drafts.bonus_rules import clean_rules
from experiments.drafts.cleaning import (
    clean_value,
    clean_with,
    find_repeats,
    read_list,
    read_mapping,
)
from experiments.drafts.forms import MAX_LINE_CHARACTERS, NameField, WordingField, make_form
from experiments.drafts.parts import MAX_PARTS
from experiments.models import Picture, Study
from experiments.phrases import BLANK, list_phrases
from experiments.protocol.steps import Break, PlannedAnalysis
from experiments.protocol.structure import Structure
from experiments.recruiters import RECRUITERS
from stimuli.models import StimulusSet

NESTED_FIELDS = ("exit_sessions", "bonuses", "phrases", "pictures", "analyses", "factors", "steps")
PLAIN_FIELDS = [
    name for name in ("slug", *Study.RECRUITING_FIELDS, *Study.DESIGN_FIELDS) if name not in NESTED_FIELDS
]
SLUG_ERRORS = {
    "invalid": "Use only letters, digits, hyphens and underscores, such as pilot-1.",
    "unique": "That short name is taken. Choose another.",
}


class StudyForm(forms.ModelForm):
    """A study's plain settings, with the set and other studies given by name."""

    set = forms.ModelChoiceField(
        StimulusSet.objects.all(),
        to_field_name="name",
        label="Set of stimuli",
        error_messages={"invalid_choice": 'There is no set "%(value)s". Import it first, or name another.'},
    )
    shuts_out = forms.ModelMultipleChoiceField(
        Study.objects.all(),
        to_field_name="slug",
        label="Shut out the people of",
        help_text="Recruited people who took part in these studies cannot join.",
        required=False,
        error_messages={"invalid_choice": 'There is no study "%(value)s" here. Take it off the list.'},
    )

    class Meta:
        model = Study
        fields = PLAIN_FIELDS
        error_messages = {"slug": SLUG_ERRORS}

    def __init__(self, *args: Any, editor: Any = None, **options: Any) -> None:
        super().__init__(*args, **options)
        if editor:
            limit_choices(self, self.instance, editor)

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.get("recruiter") == "other" and not self.cleaned_data.get("id_parameter"):
            self.add_error("id_parameter", "Say what the recruiter calls the id in its links.")
        recruiter = RECRUITERS.get(self.cleaned_data.get("recruiter", ""))
        for name in set(Study.EXIT_FIELDS).intersection(self.changed_data):
            if recruiter and (fault := recruiter.find_exit_fault(self.cleaned_data.get(name, ""))):
                self.add_error(name, fault)


def limit_choices(form: Any, study: Study, editor: Any) -> None:
    """Offer only the sets and studies that the editor may see, besides those that the study already names."""
    if "set" in form.fields:
        own = StimulusSet.objects.filter(pk=study.set_id)
        form.fields["set"].queryset = (StimulusSet.visible_to(editor) | own).order_by("name")
    if "shuts_out" in form.fields:
        named = Study.objects.filter(pk__in=study.shuts_out.values_list("pk", flat=True) if study.pk else [])
        others = (Study.visible_to(editor) | named).exclude(pk=study.pk)
        form.fields["shuts_out"].queryset = others.order_by("slug")


def set_plain_fields(target: Study, before: Mapping[str, Any], given: Mapping[str, Any], editor: Any) -> None:
    plain = {name: value for name, value in {**before, **given}.items() if name not in NESTED_FIELDS}
    # Anyone who could drop the id from a paid link would get a free look at the answers.
    if plain.get("admits_organic") in (None, ""):
        plain["admits_organic"] = not plain.get("recruiter")
    if plain.get("seed") in (None, ""):
        plain["seed"] = target.seed
    cleaned = clean_with(StudyForm, plain, "The study", instance=target, editor=editor)
    if not target.pk:
        target.save()
    target.shuts_out.set(cleaned["shuts_out"])


def set_nested_fields(target: Study, given: Mapping[str, Any], structure: Structure) -> None:
    breaks = [step.name for step in structure.steps if isinstance(step, Break)]
    exits = read_mapping(given.get("exit_sessions", target.exit_sessions) or {}, "exit_sessions")
    if "exit_sessions" in given and (strays := sorted(exits.keys() - breaks - target.exit_sessions.keys())):
        raise InputError(f'exit_sessions: there is no break "{strays[0]}".')
    code = forms.CharField(max_length=500, required=False)
    target.exit_sessions = {
        name: clean_value(code, exits[name], "exit_sessions") for name in breaks if exits.get(name)
    }
    if given.get("bonuses", target.bonuses) != target.bonuses:
        target.bonuses = clean_rules(given["bonuses"], structure)
    if "phrases" in given:
        target.phrases = _clean_phrases(given["phrases"] or {}, target.phrases)
    if "pictures" in given:
        target.pictures = _clean_pictures(given["pictures"] or {})
    if "analyses" in given:
        target.analyses = _clean_analyses(given["analyses"])


def _clean_analyses(written: Any) -> list[dict[str, Any]]:
    listed = read_list(written, "analyses")[: MAX_PARTS + 1]
    analyses = [clean_with(make_form(PlannedAnalysis), each, "A planned analysis") for each in listed]
    if len(analyses) > MAX_PARTS or find_repeats(each["name"] for each in analyses):
        raise InputError(f"Give at most {MAX_PARTS} planned analyses, each with a name of its own.")
    return analyses


def _clean_phrases(written: Any, stored: Mapping[str, str]) -> dict[str, str]:
    if not isinstance(written, Mapping):
        raise InputError("phrases must give each of our English phrases, a colon, and your words for it.")
    phrases, field = {}, WordingField(max_length=MAX_LINE_CHARACTERS, required=False)
    for english, own in written.items():
        if english not in stored and english not in list_phrases():
            close = get_close_matches(english, list_phrases(), 1)
            hint = f' Did you mean "{close[0]}"?' if close else ""
            raise InputError(f'phrases: participants see no phrase "{english}".{hint}')
        if text := clean_value(field, own, f'phrases, "{english}"'):
            if strays := set(BLANK.findall(text)).difference(BLANK.findall(english)):
                raise InputError(f'phrases: "{english}" has no blank {min(strays)} to fill.')
            phrases[english] = text
    return phrases


def _clean_pictures(written: Any) -> dict[str, str]:
    named = read_mapping(written, "pictures")
    pictures = {
        clean_value(NameField(), name, "A picture's name"): str(sha256) for name, sha256 in named.items()
    }
    if Picture.objects.filter(pk__in=pictures.values()).count() < len(set(pictures.values())):
        raise InputError("pictures: one of them is not stored here. Upload it again.")
    return pictures
