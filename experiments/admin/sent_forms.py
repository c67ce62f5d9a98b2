"""Keeps a form that is sent twice from acting twice, and one from an older tab from undoing a later save."""

import json
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from django.utils.text import Truncator

RECEIPTS_KEPT = 20


class ShapeField(forms.CharField):
    """Says which other fields a form has. They cannot follow it, so another's change to it is a conflict."""

    widget = forms.HiddenInput


class Submission:
    """A drawn form's random `id`, and a mark of each value as it was `loaded`. Both come back with it."""

    def __init__(self, request: HttpRequest) -> None:
        self.request = request
        self.id = request.POST.get("submission", "")[:32] or secrets.token_hex(8)
        self.marks: dict[str, str] | None = None
        with suppress(ValueError, TypeError):
            self.marks = dict(json.loads(request.POST.get("loaded", "")))

    def write_marks(self, form: forms.BaseForm) -> str:
        return json.dumps(_mark_stored(form) if self.marks is None else self.marks)

    def validate(self, form: forms.BaseForm) -> bool:
        """Fields that were left alone take what is stored now. One that both sides changed gets an error."""
        loaded = self.marks or {}
        stored = _mark_stored(form) if loaded else {}
        left_alone, conflicts = [], []
        for name, now in stored.items():
            typed = _mark(form.fields[name], form[name].data)
            if now in (loaded.get(name), typed):
                continue  # Nobody else has changed it, or both made the same change.
            is_new = name not in loaded and name not in form.data
            if (is_new or typed == loaded.get(name)) and not isinstance(form.fields[name], ShapeField):
                left_alone.append(name)
            elif name in loaded:
                conflicts.append(name)
        # Django gives a disabled field its initial value, which is the stored one.
        for name in left_alone:
            form.fields[name].disabled = True
        form.full_clean()
        for name in left_alone:
            form.fields[name].disabled = False
        for name in conflicts:
            form.add_error(None if form[name].is_hidden else name, _explain_conflict(form[name]))
            loaded[name] = stored[name]  # So that a second Save goes through.
        return form.is_valid()

    def find_earlier_result(self) -> str | None:
        """Where this very form led when it was first sent. Call it in the transaction that would act."""
        # The lock makes a second click wait for the first.
        User.objects.select_for_update(no_key=True).get(username=self.request.user.get_username())
        return dict(self._read_receipts()).get(self._receipt)

    def act_once(self, act: Callable[[], str]) -> str:
        address = act()
        if "submission" in self.request.POST:
            receipts = [*self._read_receipts(), [self._receipt, address]]
            self.request.session["receipts"] = receipts[-RECEIPTS_KEPT:]
            self.request.session.save()
        return address

    def _read_receipts(self) -> list[Any]:
        # Afresh, since the request's own copy was read before the lock.
        return self.request.session.load().get("receipts", [])

    @property
    def _receipt(self) -> str:
        files = [[file.name, file.size] for _name, files in self.request.FILES.lists() for file in files]
        return _hash([self.request.path, list(self.request.POST.lists()), files])


def _mark_stored(form: forms.BaseForm) -> dict[str, str]:
    return {
        name: _mark(field, form[name].initial)
        for name, field in form.fields.items()
        if _is_stored(field) and (name in form.initial or field.initial is not None)
    }


def _is_stored(field: forms.Field) -> bool:
    """Other hidden fields tell what the page showed, which must come back as it was."""
    return not field.disabled and (isinstance(field, ShapeField) or not field.widget.is_hidden)


def _mark(field: forms.Field, value: Any) -> str:
    """The same for a stored value and for what a browser sends back for it."""
    if isinstance(field, forms.BooleanField):
        return _hash(bool(value))
    shown = field.prepare_value(value)
    if isinstance(shown, Mapping):
        return _hash(sorted([name, str(each)] for name, each in shown.items()))
    if isinstance(shown, list | tuple):
        texts = list(map(str, shown))
        return _hash(sorted(texts) if getattr(field.widget, "allow_multiple_selected", False) else texts)
    return _hash("" if shown is None else str(shown).replace("\r\n", "\n").strip())


def _hash(value: Any) -> str:
    return salted_hmac("form", json.dumps(value), algorithm="sha256").hexdigest()[:12]


def _explain_conflict(field: forms.BoundField) -> str:
    if field.is_hidden:
        return (
            "Parts were added, moved or removed here since you opened this page. "
            "Save again to put yours in their place, or cancel to see them."
        )
    is_readable = isinstance(field.initial, str | int | float) and field.widget_type not in (
        "password",
        "checkbox",
    )
    theirs = f" to “{Truncator(str(field.initial)).chars(2000)}”" if is_readable else ""
    return f"This was changed{theirs} since you opened this page. Save again to put yours in its place."
