"""Answers, to read only."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import URLPattern, reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from detectfakes.roles import may_see_personal_data
from experiments.admin.lists import CohortFilter, ScopedAdmin, StudyFilter
from experiments.drafts.protocols import load_design
from experiments.models import Answer


def describe_given(answer: Answer, shows_text: bool) -> str:
    if answer.skipped:
        return "Skipped"
    design = load_design(answer.participant.protocol_id)
    asks = (*design.questionnaire_asks, *design.trial_asks)
    personal = {ask.name for ask in asks if ask.is_personal}
    if "responses" not in answer.given:
        # The answer to a lone ask is stored under the API's key for it, and not under its name.
        personal = {"text"}
    responses = {
        name: _spell(value) if shows_text or name not in personal else "(free text, hidden from your role)"
        for name, value in answer.given.get("responses", answer.given).items()
    }
    if "fake_percent" in answer.given:
        return f"{answer.fake_percent}% fake"
    if len(responses) == 1 and answer.position:
        return "".join(responses.values())
    is_named = "responses" in answer.given
    return "; ".join(f"{name}: {text}" if is_named else text for name, text in responses.items())


def _spell(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_spell(part)}" for name, part in value.items())
    if isinstance(value, list):
        return ", ".join(map(_spell, value))
    return "no answer" if value is None else str(value)


@admin.register(Answer)
class AnswerAdmin(ScopedAdmin):
    list_select_related = ()
    list_display_links = None
    show_full_result_count = False
    list_filter = (StudyFilter, CohortFilter)
    search_fields = ("participant__code__iexact", "stimulus")
    ordering = ("-participant", "-step")

    def get_urls(self) -> list[URLPattern]:
        """A list alone: an answer is read in its place, on its participant's page."""
        return [url for url in super().get_urls() if (url.name or "").endswith("_changelist")]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Answer]:
        return super().get_queryset(request).prefetch_related("participant")

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        shows_text = may_see_personal_data(request.user)

        def answer(row: Answer) -> str:
            return Truncator(describe_given(row, shows_text)).chars(60)

        return ["person", "name", "kind", "position", "stimulus", "transform", answer, "correct"]

    @admin.display(description="participant")
    def person(self, answer: Answer) -> str:
        person = answer.participant
        page = reverse("admin:experiments_participant_change", args=[person.pk])
        return format_html('<a class="df-link" href="{}">{}</a> ({})', page, person, person.cohort)
