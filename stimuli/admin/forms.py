import json
from collections import Counter
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import get_user_model
from django.core.files import File
from django.core.files.uploadedfile import UploadedFile
from django.core.validators import FileExtensionValidator
from django.db.models import Model, Q
from django.utils.html import format_html
from django.utils.safestring import SafeString

from stimuli.families import RealFinder
from stimuli.importing.uploads import MAX_UPLOAD_BYTES, is_wanted, leads_outside
from stimuli.media import AUDIO, FILE_TYPES, MEDIA, SUFFIXES, TRANSCRIPT_SUFFIXES, VIDEO
from stimuli.media.recipe import MAX_DURATION_S, RECIPE_FIELDS
from stimuli.media.transcripts import MAX_CHARACTERS, parse_transcript
from stimuli.models import Role, Stimulus, StimulusSet
from stimuli.naming import TABLE_SUFFIXES
from stimuli.predictions.storage import MAX_NAME_LENGTH
from stimuli.transforms import NONE, TRANSFORMS, describe_transform, list_transforms

UPLOAD_SUFFIXES = dict.fromkeys([*SUFFIXES, *TRANSCRIPT_SUFFIXES, *TABLE_SUFFIXES, ".json", ".zip"])
MAX_FILE_NAME = 200


class FilesInput(forms.FileInput):
    """Takes several files, or by its button a whole folder."""

    allow_multiple_selected = True

    def render(self, *args: Any, **options: Any) -> SafeString:
        button = '<button type="button" class="df-button" data-choose-folder>Choose a folder</button>'
        return format_html(f'<div class="df-files">{{}}{button}</div>', super().render(*args, **options))


class FilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        files = list(filter(None, [forms.FileField.clean(self, file) for file in data or [None]]))
        if sum(file.size for file in files) > MAX_UPLOAD_BYTES:
            raise forms.ValidationError(
                f"That is past the limit of {MAX_UPLOAD_BYTES // 2**30} GB an upload."
            )
        return files


class FilesForm(forms.Form):
    clips = FilesField(
        label="Files",
        allow_empty_file=True,
        max_length=MAX_FILE_NAME,
        widget=FilesInput(
            {"accept": ",".join(UPLOAD_SUFFIXES), "data-max-files": settings.DATA_UPLOAD_MAX_NUMBER_FILES}
        ),
        help_text=(
            "Videos, images, audio or texts. A folder or zip can label them by holding real/ and fake/, or "
            "be a DFDC, FaceForensics++ or Celeb-DF folder. Otherwise add a manifest: a CSV or XLSX file "
            "with the columns file and label, and optionally original, group, role, transcript and "
            f"rendition_<name>. A clip may last up to {MAX_DURATION_S // 60} minutes."
        ),
    )
    # Django keeps only a file's own name, so for a folder the page sends each one's path here, a line each.
    paths = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)
    label = forms.ChoiceField(
        label="Labels",
        required=False,
        widget=forms.RadioSelect,
        initial="",
        choices=[("", "As the manifest or folders say"), ("real", "All are real"), ("fake", "All are fake")],
    )

    def clean(self) -> None:
        super().clean()
        if not (files := self.cleaned_data.get("clips")):
            return
        if paths := self.cleaned_data.get("paths"):
            files = self.cleaned_data["clips"] = _put_in_folders(files, paths.replace("\r", "").split("\n"))
        counts = Counter(str(file.name).lower() for file in files)
        if repeated := [name for name, count in counts.items() if count > 1]:
            self.add_error("clips", f"Two files are named {repeated[0]}. Send the folder that holds them.")


def _put_in_folders(files: list[UploadedFile], paths: list[str]) -> list[File]:
    """The files under their paths, without those that no import reads, such as Thumbs.db or a zip."""
    if len(paths) != len(files):
        raise forms.ValidationError({"clips": "Choose the folder again."})
    placed = []
    for file, path in zip(files, paths, strict=True):
        if leads_outside(path):
            raise forms.ValidationError({"clips": f"The path {path} leads out of its folder."})
        if is_wanted(path):
            placed.append(File(file, name=path))
    if not placed:
        raise forms.ValidationError({"clips": f"The folder holds no {FILE_TYPES} file."})
    return placed


class NewSetForm(FilesForm, forms.ModelForm):
    field_order = ["name", "clips", "label"]

    class Meta:
        model = StimulusSet
        fields = ["name", *VIDEO.options, "trim_silence"]


class MoreFilesForm(FilesForm):
    are_others = forms.BooleanField(
        label="These are other stimuli, even where they are named like ones in the set",
        required=False,
        help_text="Otherwise a file replaces the stimulus that has its name and label, or joins its family.",
    )
    delete_predictions = forms.BooleanField(
        label="Delete the predictions of stimuli that this replaces or relabels", required=False
    )

    def __init__(self, *args: Any, stimulus_set: StimulusSet, has_refused: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        if has_refused:
            self.fields["clips"].required = False
            self.fields["clips"].help_text = (
                "The files of the refused upload are still here. To try them again, send a corrected "
                "manifest alone, or nothing but a change below. Other files begin a new upload."
            )
        if not stimulus_set.detection_models.exists():
            del self.fields["delete_predictions"]


class ReplacementForm(forms.Form):
    file = forms.FileField(
        max_length=MAX_FILE_NAME,
        validators=[FileExtensionValidator([suffix[1:] for suffix in SUFFIXES])],
        widget=forms.FileInput({"accept": ",".join(SUFFIXES)}),
        help_text="The stimulus keeps its name, label, family and features.",
    )

    def __init__(self, *args: Any, predictions: int, **options: Any) -> None:
        super().__init__(*args, **options)
        if predictions:
            label = f"Delete its predictions ({predictions}), which are about the old file"
            self.fields["delete_predictions"] = forms.BooleanField(label=label)


class ChangesForm(forms.Form):
    """Carries the values that its page showed, so that a save writes only what was changed on that page."""

    shown = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self._stored = {name: self._spell(value) for name, value in self.initial.items()}
        self.initial["shown"] = json.dumps(self._stored)

    def clean_shown(self) -> dict[str, Any]:
        try:
            return self._stored | json.loads(self.cleaned_data["shown"] or "{}")
        except (TypeError, ValueError) as error:
            raise forms.ValidationError("Load this page again.") from error

    def list_changes(self) -> dict[str, Any]:
        shown = self.cleaned_data["shown"]
        values = self.cleaned_data.items()
        return {name: value for name, value in values if name in shown and self._spell(value) != shown[name]}

    def _spell(self, value: Any) -> Any:
        """A value as JSON holds it. The order of several choices means nothing."""
        if isinstance(value, str | float | int | None):
            return value
        return sorted(each.pk if isinstance(each, Model) else each for each in value)


class SettingsForm(ChangesForm, forms.ModelForm):
    transforms = forms.MultipleChoiceField(
        label="Versions to render",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="A study adds those that it needs by itself. Unticking one deletes nothing.",
    )
    field_order = ["name", *RECIPE_FIELDS, "transforms", "members"]

    class Meta:
        model = StimulusSet
        fields = ["name", *RECIPE_FIELDS, "members"]
        widgets = {"members": forms.CheckboxSelectMultiple}

    def __init__(self, *args: Any, instance: StimulusSet, may_share: bool, **options: Any) -> None:
        offered = [name for name in list_transforms(instance) if name in TRANSFORMS and name != NONE]
        self._others = [name for name in instance.transforms if name not in offered]
        initial = {"transforms": [name for name in instance.transforms if name in offered]}
        super().__init__(*args, instance=instance, initial=initial, **options)
        versions, members = self.fields["transforms"], self.fields["members"]
        assert isinstance(versions, forms.ChoiceField) and isinstance(members, forms.ModelMultipleChoiceField)
        versions.choices = [(name, f"{name}: {describe_transform(name)}") for name in offered]
        members.queryset = get_user_model().objects.filter(is_staff=True).exclude(Q(pk=instance.owner_id))
        media = instance.list_media() or MEDIA.values()
        if AUDIO.name in instance.stimuli.values_list("renditions__medium", flat=True).distinct():
            media = [*media, AUDIO]
        unused = set(RECIPE_FIELDS).difference(*(medium.options for medium in media))
        if not offered:
            unused.add("transforms")
        if not may_share or not members.queryset:
            unused.add("members")
        for name in unused:
            del self.fields[name]

    def list_changes(self) -> dict[str, Any]:
        changes = super().list_changes()
        for name in changes.keys() & {"transforms", "members"}:
            # Ticks that were made meanwhile on another page stay.
            before, after = set(self.cleaned_data["shown"][name]), set(self._spell(changes[name]))
            changes[name] = sorted(set(self._stored[name]) - (before - after) | (after - before))
        if "transforms" in changes:
            changes["transforms"] = [*self._others, *changes["transforms"]]
        return changes


class StimulusForm(ChangesForm):
    is_fake = forms.TypedChoiceField(
        label="Label",
        choices=[(False, "Real"), (True, "Fake")],
        coerce=lambda choice: choice == "True",
        widget=forms.RadioSelect,
    )
    original_file = forms.CharField(
        label="Original",
        required=False,
        help_text="For a fake, the name of the real one that it was made from.",
    )
    footage = forms.CharField(
        label="Same family as",
        max_length=255,
        required=False,
        help_text="The name of a stimulus with the same footage, or any name that several share.",
    )
    role = forms.ChoiceField(choices=Role.choices, help_text="A check tests attention; an example teaches.")
    group = forms.CharField(max_length=100, required=False, help_text="A group is reported apart.")
    transcript = forms.CharField(
        max_length=MAX_CHARACTERS,
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="Text, SRT or VTT.",
    )

    def __init__(self, *args: Any, stimulus: Stimulus, **options: Any) -> None:
        initial = {name: getattr(stimulus, name) for name in self.base_fields if name != "shown"}
        initial["original_file"] = stimulus.original.name if stimulus.original else stimulus.original_file
        super().__init__(*args, initial=initial, **options)
        self._stimulus = stimulus
        if stimulus.medium not in (VIDEO.name, AUDIO.name):
            del self.fields["transcript"]

    def clean_transcript(self) -> str:
        return parse_transcript(self.cleaned_data["transcript"])

    def clean(self) -> None:
        if self.errors or not (name := self.list_changes().get("original_file")):
            return
        others = self._stimulus.set.stimuli.exclude(pk=self._stimulus.pk)
        found = list(others.filter(name=name, is_fake=False)) or RealFinder(others).find(name)
        if len(found) > 1:
            self.add_error(
                "original_file", f'"{name}" could be {found[0]} or {found[1]}. Use one of those names.'
            )
        elif not found:
            advice = 'For an original that is not in the set, give its fakes one name under "Same family as".'
            self.add_error("original_file", f'No other real stimulus is named "{name}". {advice}')
        else:
            self.cleaned_data["original_file"] = found[0].origin or found[0].name


class PredictionsForm(forms.Form):
    model = forms.CharField(label="Model's name", max_length=MAX_NAME_LENGTH)
    file = forms.FileField(
        max_length=MAX_FILE_NAME,
        validators=[FileExtensionValidator(["csv", "tsv", "txt", "xlsx"])],
        help_text="Kaggle's filename,label for untouched stimuli, or stimulus,transform,fake_probability.",
    )


class AdvisorForm(forms.Form):
    model = forms.CharField(label="Model's name", max_length=MAX_NAME_LENGTH, initial="advisor")
    accuracy_percent = forms.FloatField(
        label="Accuracy (%)",
        min_value=0,
        max_value=100,
        initial=80,
        help_text="Its predictions are made up, and marked as simulated wherever they appear.",
    )
    seed = forms.IntegerField(initial=0, help_text="Decides which stimuli it gets wrong.")
