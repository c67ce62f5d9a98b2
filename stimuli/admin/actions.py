"""What can be done to a set from its page. Each is a form, the permissions it needs, and one function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import HttpRequest

from stimuli.admin.forms import AdvisorForm, MoreFilesForm, PredictionsForm, SettingsForm
from stimuli.admin.scoring import ScoringForm, start_scoring
from stimuli.importing import tasks
from stimuli.importing.uploads import discard_refused, is_list, list_refused, receive_upload
from stimuli.models import StimulusSet
from stimuli.predictions.advisor import simulate_advisor
from stimuli.rendering.progress import count_stimuli
from stimuli.rendering.queueing import change_options

CHANGE_SET = "stimuli.change_stimulusset"
ADD_CLIPS = ("stimuli.add_stimulus", "stimuli.change_stimulus")
ADD_PREDICTIONS = (CHANGE_SET, "stimuli.add_detectionmodel", "stimuli.add_prediction")


@dataclass(frozen=True)
class Action:
    title: str
    button: str
    permissions: tuple[str, ...]
    form: type[forms.BaseForm]
    # Does the work that a valid form asks for, and says what was done.
    perform: Callable[[StimulusSet, Any], str]
    form_options: Callable[[HttpRequest, StimulusSet], dict[str, Any]] = lambda request, stimulus_set: {}
    # Otherwise it leaves the work to a worker, and must not lock the set while its files are stored.
    is_immediate: bool = False


def upload_stimuli(stimulus_set: StimulusSet, form: forms.BaseForm) -> str:
    values = form.cleaned_data
    # A manifest sent alone corrects the refused upload. Anything else replaces it.
    mends = all(is_list(file.name) for file in values["clips"])
    if not mends:
        discard_refused(stimulus_set)
    receive_upload(
        stimulus_set,
        values["clips"],
        tasks.import_clips,
        mends=mends,
        label=values["label"],
        by_name=not values.get("are_others"),
        may_delete_predictions=bool(values.get("delete_predictions")),
    )
    return "The upload has arrived. Its stimuli will appear below."


def upload_predictions(stimulus_set: StimulusSet, form: PredictionsForm) -> str:
    values = form.cleaned_data
    receive_upload(stimulus_set, [values["file"]], tasks.import_predictions, model_name=values["model"])
    return "The file has arrived. The result will appear below."


def add_advisor(stimulus_set: StimulusSet, form: AdvisorForm) -> str:
    values = form.cleaned_data
    model = simulate_advisor(stimulus_set, values["model"], values["accuracy_percent"] / 100, values["seed"])
    return f"Stored {model.predictions.count()} predictions of {model}."


def save_settings(stimulus_set: StimulusSet, form: SettingsForm) -> str:
    changes = form.list_changes()
    if "members" in changes:
        stimulus_set.members.set(changes.pop("members"))
    jobs = change_options(stimulus_set, **changes)
    return f"Saved. Stimuli to render: {count_stimuli(jobs)}." if jobs else "Saved."


def _upload_options(request: HttpRequest, stimulus_set: StimulusSet) -> dict[str, Any]:
    return {"stimulus_set": stimulus_set, "has_refused": list_refused(stimulus_set).exists()}


def _settings_options(request: HttpRequest, stimulus_set: StimulusSet) -> dict[str, Any]:
    return {
        "instance": stimulus_set,
        "may_share": request.user.is_superuser or request.user == stimulus_set.owner,
    }


ACTIONS = {
    "upload": Action(
        "Add stimuli", "Upload", (CHANGE_SET, *ADD_CLIPS), MoreFilesForm, upload_stimuli, _upload_options
    ),
    "predictions": Action("Add predictions", "Upload", ADD_PREDICTIONS, PredictionsForm, upload_predictions),
    "score": Action("Score with a detector", "Score", ADD_PREDICTIONS, ScoringForm, start_scoring),
    "advisor": Action(
        "Simulate an advisor", "Simulate", ADD_PREDICTIONS, AdvisorForm, add_advisor, is_immediate=True
    ),
    "settings": Action(
        "Settings", "Save", (CHANGE_SET,), SettingsForm, save_settings, _settings_options, is_immediate=True
    ),
}
