"""What participants read outside the steps: the consent and debrief, our own phrases, and pictures."""

import hashlib
import re
from pathlib import Path
from typing import Any

from django import forms
from django.utils import translation
from django.utils.text import slugify

from detectfakes.errors import InputError
from experiments.admin.design import SettingsPage
from experiments.admin.editor.fields import Offers
from experiments.admin.pages import StudyFormPage, find_page
from experiments.admin.participant_view import ViewedPage
from experiments.drafts.forms import MAX_LINE_CHARACTERS, NameField, WordingField
from experiments.drafts.pictures import MAX_BYTES, list_picture_uses, store_picture
from experiments.drafts.restructuring import find_free_name
from experiments.phrases import BLANK, list_phrases
from experiments.protocol.structure import Structure
from experiments.runs.viewing import CONSENT, DEBRIEF, Start


class WordingPage(ViewedPage, SettingsPage):
    template_name = "admin/studies/editor/wording.html"
    title, tab = "Consent and debrief", "Design"
    changes_design = changes_wording = True
    names = ("consent", "debrief")

    def get_form(self, form_class: Any = None) -> forms.Form:
        form: Any = super().get_form()
        for name in self.names:
            form.fields[name].hints = Offers(self.study, self.request.user).picture_hints
            form.fields[name].takes_pictures = True
        return form

    def read_typed(self, form: forms.Form) -> dict[str, Any]:
        return self.read(form)

    def find_start(self, form: forms.Form, structure: Structure, key: str) -> Start:
        return Start(DEBRIEF if key == "debrief" else CONSENT)


class PhraseField(WordingField):
    def validate(self, value: str) -> None:
        if strays := set(BLANK.findall(value)).difference(BLANK.findall(str(self.label))):
            raise forms.ValidationError(f"This phrase has no blank {min(strays)} to fill.")


class PhrasesPage(ViewedPage):
    template_name = "admin/studies/editor/phrases.html"
    title, tab = "Phrases", "Design"
    changes_design = changes_wording = True

    def list_english(self) -> dict[str, str]:
        """Each phrase by the name of its field."""
        phrases = dict.fromkeys([*list_phrases(), *self.study.phrases])
        return {hashlib.sha256(english.encode()).hexdigest()[:10]: english for english in phrases}

    def get_form(self, form_class: Any = None) -> forms.Form:
        form = forms.Form(**self.get_form_kwargs())
        with translation.override(self.study.language):
            for name, english in self.list_english().items():
                usual = translation.gettext(english)
                widget = forms.TextInput({"placeholder": usual != english and usual})
                form.fields[name] = PhraseField(
                    label=english, required=False, max_length=MAX_LINE_CHARACTERS, widget=widget
                )
                form.initial[name] = self.study.phrases.get(english, "")
        self.ask_for_reason(form)
        return form

    def read_typed(self, form: forms.Form) -> dict[str, Any]:
        typed = {english: form.cleaned_data[name] for name, english in self.list_english().items()}
        return {"phrases": {english: own for english, own in typed.items() if own}}

    def find_start(self, form: forms.Form, structure: Structure, key: str) -> Start:
        return Start(key if key in (DEBRIEF, *(step.name for step in structure.steps)) else CONSENT)

    def act(self, form: forms.Form) -> str:
        self.save(self.read_typed(form), "Saved the phrases.")
        return find_page(self.study, "change")


class PictureForm(forms.Form):
    file = forms.FileField(
        label="Picture",
        required=False,
        widget=forms.FileInput({"accept": "image/*"}),
        help_text="JPEG, PNG, WebP, GIF or AVIF. Its tags, such as where it was taken, are removed.",
    )
    name = NameField(
        label="Name",
        required=False,
        help_text="Leave it empty for the file's. The name of a picture that is here replaces that picture.",
    )
    remove = forms.CharField(required=False)


class PicturesPage(StudyFormPage):
    template_name = "admin/studies/editor/pictures.html"
    title, tab = "Pictures", "Design"
    changes_design = changes_wording = True

    def get_form(self, form_class: Any = None) -> forms.Form:
        form = PictureForm(**self.get_form_kwargs())
        self.ask_for_reason(form)
        return form

    def describe(self) -> dict[str, Any]:
        uses = list_picture_uses(self.study)
        return {
            "pictures": [
                (name, each, uses.get(name, {})) for name, each in sorted(self.study.pictures.items())
            ],
            "missing": sorted(uses.keys() - self.study.pictures.keys()),
        }

    def act(self, form: forms.Form) -> str:
        values, pictures = form.cleaned_data, dict(self.study.pictures)
        if name := values["remove"]:
            if name in list_picture_uses(self.study):
                raise InputError(f'The picture "{name}" is in use. Take it out of that wording first.')
            pictures.pop(name, None)
            self.save({"pictures": pictures}, f'Removed the picture "{name}".')
            return find_page(self.study, "pictures")
        if not values["file"]:
            raise InputError("file: Choose a file.")
        sha256 = store_picture(values["file"].read(MAX_BYTES + 1))
        name = values["name"] or self._name_after_file(values["file"].name, sha256)
        self.save({"pictures": pictures | {name: sha256}}, f'Added the picture "{name}".')
        return f"{find_page(self.study, 'pictures')}?added={name}"

    def _name_after_file(self, file_name: str, sha256: str) -> str:
        wanted = re.sub(r"^[^a-z]+", "", slugify(Path(file_name).stem).replace("-", "_"))[:40] or "picture"
        return find_free_name(wanted, [name for name, each in self.study.pictures.items() if each != sha256])
