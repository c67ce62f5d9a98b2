"""What a study's pages share: who may open them, their tabs, and how a change is made."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.generic import FormView, TemplateView

from detectfakes.errors import InputError
from experiments.admin.sent_forms import Submission
from experiments.drafts.amendments import MAX_REASON_CHARACTERS, NeedsReason, Restructured
from experiments.drafts.editing import save_study
from experiments.drafts.lifecycle import lock_study
from experiments.models import Study
from stimuli.models import StimulusSet

CHANGE = "experiments.change_study"
# Each section's title, and the names of its fields.
Sections = Mapping[str, Sequence[str]]


def find_page(study: Study, page: str, *arguments: Any) -> str:
    return reverse(f"admin:experiments_study_{page}", args=[study.pk, *arguments])


class AdminPage(TemplateView):
    title = ""
    # What opening the page takes, and what posting to it takes as well.
    permission = "experiments.view_study"
    permission_to_post = CHANGE

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        needed = [self.permission]
        if request.method not in ("GET", "HEAD"):
            needed.append(self.permission_to_post)
        if not request.user.has_perms(needed):
            raise PermissionDenied
        return super().dispatch(request, *args, **kwargs)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        shell = admin.site.each_context(self.request) | {"opts": Study._meta, "title": self.title}
        return super().get_context_data(**shell | context | self.describe())

    def describe(self) -> dict[str, Any]:
        """What the page's own template needs."""
        return {}


class FormPage(AdminPage, FormView):
    template_name = "admin/studies/form.html"
    http_method_names = ["get", "head", "post"]
    button = "Save"

    @property
    def sections(self) -> Sections:
        return {}

    @cached_property
    def submission(self) -> Submission:
        return Submission(self.request)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        context = super().get_context_data(**context)
        form = context["form"]
        return context | {
            "sections": arrange(form, self.sections),
            "loaded": self.submission.write_marks(form),
        }

    @transaction.atomic
    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if address := self.submission.find_earlier_result():
            return self.finish(address)
        self.lock()
        form = self.get_form()
        return self.form_valid(form) if self.submission.validate(form) else self.form_invalid(form)

    def lock(self) -> None:
        """Hold what the form changes, and read it afresh."""

    def form_valid(self, form: Any) -> HttpResponse:
        try:
            with transaction.atomic():
                return self.finish(self.submission.act_once(lambda: self.act(form)))
        except InputError as error:
            self.show_error(form, str(error))
            return self.form_invalid(form)

    def show_error(self, form: Any, message: str) -> None:
        """A message about a setting, which names it as a study file does, goes beside its field."""
        setting = re.match(r"(?:The study, )?(\w+): (.*)", message, re.DOTALL)
        if setting and setting[1] in form.fields:
            form.add_error(setting[1], setting[2])
        else:
            form.add_error(None, message.removeprefix("The study: "))

    def finish(self, address: str) -> HttpResponse:
        response = redirect(address)
        # Tells the browser that it can forget what was typed.
        response.set_cookie("saved", self.submission.id, max_age=60, path="/admin/", samesite="Strict")
        return response

    def act(self, form: Any) -> str:
        """Make the change, and return where to go next."""
        raise NotImplementedError


class StudyPage(AdminPage):
    tab = ""

    def setup(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        super().setup(request, *args, **kwargs)
        self.study = get_object_or_404(Study.visible_to(request.user), pk=kwargs["pk"])

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        study = self.study
        shared = {
            "study": study,
            "original": study,
            "may_design": self.request.user.has_perm(CHANGE) and not study.is_frozen,
            "sees_set": StimulusSet.visible_to(self.request.user).filter(pk=study.set_id).exists(),
        }
        return super().get_context_data(**shared | context)

    def report(self, what: str) -> None:
        """Say what was done, here and in the study's history."""
        admin.site.get_model_admin(Study).log_change(self.request, self.study, what)
        messages.success(self.request, what)


class StudyFormPage(StudyPage, FormPage):
    """It can be read, with its fields disabled, by whoever may not change it."""

    changes_design = False
    # Its wording can still change in an opened study, as an amendment.
    changes_wording = False

    @property
    def is_locked(self) -> bool:
        is_frozen = self.changes_design and self.study.is_frozen and not self.changes_wording
        return is_frozen or not self.request.user.has_perm(self.permission_to_post)

    @property
    def is_amending(self) -> bool:
        return self.changes_wording and self.study.is_frozen

    def lock(self) -> None:
        # Steps are changed by rewriting their whole list, which must not be a colleague's stale one.
        self.study = lock_study(self.study)

    def ask_for_reason(self, form: forms.BaseForm) -> None:
        if self.is_amending and not self.is_locked:
            form.fields["amendment"] = forms.CharField(
                label="Reason for the amendment",
                required=False,
                max_length=MAX_REASON_CHARACTERS,
                help_text="The report lists it, and each answer records which revision it saw.",
            )

    def save(self, values: Mapping[str, Any], what: str) -> None:
        reason = self.request.POST.get("amendment", "") if self.is_amending else ""
        with explaining_freeze():
            saved = save_study(values, self.study, editor=self.request.user, reason=reason)
        is_amended = saved.protocol_id != self.study.protocol_id
        self.report(f"{what} It is a new revision, because: {reason}" if is_amended else what)


class Confirmation(StudyFormPage):
    """Asks before an action, which only a POST then takes."""

    template_name = "admin/studies/confirm.html"
    form_class = forms.Form
    permission = CHANGE
    is_dangerous = False

    @property
    def way_back(self) -> str:
        return find_page(self.study, "change" if self.tab == "Design" else self.tab.lower())

    def explain(self) -> list[str]:
        return []


@contextmanager
def explaining_freeze() -> Iterator[None]:
    """In the admin's words, not a study file's."""
    try:
        yield
    except NeedsReason as error:
        raise InputError("amendment: The study has opened, so say why its wording changes.") from error
    except Restructured as error:
        raise InputError(
            "The design was frozen when the study opened. Words can be amended, but nothing can be added, "
            "removed, reordered or set differently. Make that change in a copy."
        ) from error


def arrange(form: forms.BaseForm, sections: Sections) -> list[tuple[str, list[forms.BoundField]]]:
    """The form's fields under their headings, with any that no section names first."""
    placed = {name for names in sections.values() for name in names}
    # The reason for an amendment stands beside the button.
    everything = {"": [name for name in form.fields if name not in (*placed, "amendment")], **sections}
    found = ((title, [form[n] for n in names if n in form.fields]) for title, names in everything.items())
    return [(title, fields) for title, fields in found if fields]


def offer_download(text: str, name: str, content_type: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(text, f"{content_type}; charset=utf-8", headers=headers)
