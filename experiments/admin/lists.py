"""Read-only lists that show a user nothing from other people's studies."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from experiments.models import Participant, Study
from experiments.vocabulary import REAL_COHORTS, Cohort


def keep_people(rows: QuerySet[Any], **conditions: Any) -> QuerySet[Any]:
    """Filter participants, or answers by their participant. A join would have SQLite sort every answer."""
    if rows.model is Participant:
        return rows.filter(**conditions)
    return rows.filter(participant__in=Participant.objects.filter(**conditions))


class ScopedAdmin(ModelAdmin):
    actions = None
    list_per_page = 50

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows, visible = super().get_queryset(request), Study.visible_to(request.user)
        return rows.filter(pk__in=visible) if rows.model is Study else keep_people(rows, study__in=visible)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Django would allow ?token__startswith=a, which reads a hidden field one letter at a time."""
        listed = (getattr(each, "parameter_name", None) or f"{each}__exact" for each in self.list_filter)
        return lookup in listed and value.isprintable()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class StudyFilter(admin.SimpleListFilter):
    title = "study"
    parameter_name = "study"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(Study.visible_to(request.user).order_by("slug").values_list("slug", "slug"))

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return keep_people(queryset, study__slug=self.value()) if self.value() else queryset


class CohortFilter(admin.SimpleListFilter):
    """Previews and simulated people appear only when asked for, or searched for."""

    title = "cohort"
    parameter_name = "cohort"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return list(Cohort.choices)

    def choices(self, changelist: Any) -> Any:
        default, *others = super().choices(changelist)
        return [{**default, "display": "Real people"}, *others]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        default = Cohort.values if request.GET.get("q") else REAL_COHORTS
        return keep_people(queryset, cohort__in=[self.value()] if self.value() else default)
