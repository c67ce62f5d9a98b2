"""The participant's own page beside the editor, showing what has been typed and not yet saved.

The editor sends its form to a frame. That gets the participant's page, with the design in it, signed, and a
script that sends the page's requests to `ViewReplies` in place of the participant API.
"""

import json
from copy import copy
from dataclasses import asdict, replace
from typing import Any

from django.core import signing
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from rest_framework.exceptions import ValidationError

from detectfakes.errors import InputError
from detectfakes.middleware import PARTICIPANT_POLICY
from experiments.admin.pages import StudyFormPage, StudyPage, find_page
from experiments.drafts.completeness import find_design_gaps
from experiments.drafts.pool import gather_pool
from experiments.drafts.protocols import load_design, load_structure
from experiments.markup import render_markdown
from experiments.models import Study
from experiments.pages.arrival import Arrival
from experiments.pages.views import list_modules
from experiments.phrases import speaking
from experiments.protocol.steps import AUDIENCES
from experiments.protocol.structure import Structure
from experiments.runs.viewing import CONSENT, Start, Viewing, list_starts
from experiments.vocabulary import Cohort

Values = dict[str, Any]


class ViewedPage(StudyFormPage):
    has_view = True

    def read_typed(self, form: Any) -> Values:
        """The study's fields as a valid form would leave them. Raises `InputError`."""
        raise NotImplementedError

    def find_start(self, form: Any, structure: Structure, key: str) -> Start:
        """What to show while the part with this key is being edited."""
        return Start()

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if "view" not in request.POST:
            return self.post_form(request, *args, **kwargs)
        try:
            response = self._show_view(self.get_form())
        except InputError as error:
            response = render(request, "admin/studies/editor/problem.html", {"view": {"problem": str(error)}})
        response["X-Frame-Options"] = "SAMEORIGIN"
        response["Content-Security-Policy"] = f"{PARTICIPANT_POLICY}; frame-ancestors 'self'"
        return response

    def post_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().post(request, *args, **kwargs)

    def _show_view(self, form: Any) -> HttpResponse:
        if form.is_valid():
            try:
                values = self.read_typed(form)
            except InputError as error:
                self.show_error(form, str(error))
        if form.errors:
            name, errors = next(iter(form.errors.items()))
            label = form[name].label if name in form.fields and not name.endswith("-kind") else ""
            raise InputError(f"{label}: {errors[0]}" if label else errors[0])
        study = _change(self.study, values)
        structure = load_structure(study)
        start, lists = self._choose(structure, self.find_start(form, structure, self.request.POST["view"]))
        view = {
            "design": signing.dumps([values, asdict(start)], salt=_salt(study), compress=True),
            "address": find_page(study, "view"),
            "token": get_token(self.request),
            "lists": lists,
        }
        arrival = Arrival(Cohort.PREVIEW, "view", has_run=start.step != CONSENT)
        context = {
            "study": study,
            "arrival": arrival,
            "consent": render_markdown(study.consent, study.pictures),
        }
        with speaking(study.language, study.phrases):
            return render(
                self.request, "admin/studies/editor/frame.html", context | list_modules() | {"view": view}
            )

    def _choose(self, structure: Structure, wanted: Start) -> tuple[Start, list[Values]]:
        """The start nearest to what is wanted and chosen, and the lists from which to choose another."""
        starts = list_starts(structure, wanted.step, wanted.screen) or list_starts(structure, wanted.step)
        starts = [each for each in starts if each.cohort in self.study.admitted_cohorts] or starts
        if not starts:
            raise InputError("Nobody is in the cohort and arms that see this step.")
        posted = {name.removeprefix("view:"): value for name, value in self.request.POST.items()}

        def rate(start: Start) -> list[int]:
            return [
                len(_name_choices(start).items() & each.items()) for each in (posted, _name_choices(wanted))
            ]

        best, named = max(starts, key=rate), [_name_choices(start) for start in starts]
        lists = []
        for name, chosen in _name_choices(best).items():
            values = list(dict.fromkeys(each[name] for each in named if name in each))
            if name == "cohort":
                options = [(each, AUDIENCES[each]) for each in values]
            else:
                options = [(each, f"{name.partition(':')[2]}: {each}") for each in values]
            if name != "cohort" or len(values) > 1:
                lists.append({"name": f"view:{name}", "chosen": chosen, "options": options})
        return best, lists


def _name_choices(start: Start) -> dict[str, str]:
    arms = {f"arm:{name}": arm for name, arm in start.arms.items()}
    return {"cohort": start.cohort} | arms | {f"level:{name}": level for name, level in start.levels.items()}


class ViewReplies(StudyPage):
    """Each request holds those before it, which are replayed, so that nothing need be kept here."""

    http_method_names = ["post"]

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            values, start = signing.loads(request.POST.get("design", ""), salt=_salt(self.study))
            requests = [(path, dict(body)) for path, body in json.loads(request.POST.get("requests", ""))]
        except (signing.BadSignature, ValueError, TypeError) as error:
            raise BadRequest("This is not from the participant's view.") from error
        reply: Values = {}
        try:
            run = self._begin(_change(self.study, values), Start(**start))
            for path, body in requests:
                reply = run.reply(path, body)
            return JsonResponse(reply | {"step": run.present()})
        except ValidationError as error:
            return JsonResponse(error.detail, status=400, safe=False)
        except InputError as error:
            return JsonResponse({"problem": f"The trials cannot be shown yet. {error}"})

    def _begin(self, study: Study, start: Start) -> Viewing:
        if not study.protocol_id:
            pool = gather_pool(study)
            return Viewing(study, pool.design, start, find_design_gaps(study, pool))
        structure, words = load_structure(study), {"debrief": study.debrief, "phrases": study.phrases}
        design = replace(
            load_design(study.protocol_id), steps=structure.steps, factors=structure.factors, **words
        )
        return Viewing(study, design, start)


def _change(study: Study, values: Values) -> Study:
    changed = copy(study)
    vars(changed).update(values)
    return changed


def _salt(study: Study) -> str:
    return f"view {study.pk} {study.protocol_id}"
