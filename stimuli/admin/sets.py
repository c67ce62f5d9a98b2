from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from unfold.admin import ModelAdmin

from stimuli.admin import pages
from stimuli.admin.actions import ACTIONS
from stimuli.models import Stimulus, StimulusSet


@admin.register(StimulusSet)
class StimulusSetAdmin(ModelAdmin):
    list_display = ["name", "real_clips", "fakes", "ready", "owner", "created_at"]
    search_fields = ["name"]
    ordering = ["-created_at"]
    actions = ["simulate_advisor"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[StimulusSet]:
        return (
            StimulusSet.visible_to(request.user)
            .annotate(
                real_count=Count("stimuli", filter=Q(stimuli__is_fake=False)),
                fake_count=Count("stimuli", filter=Q(stimuli__is_fake=True)),
                ready_count=Count("stimuli", filter=Q(stimuli__status=Stimulus.Status.READY)),
            )
            .order_by(*self.ordering)
        )

    def get_urls(self) -> list[URLPattern]:
        def route(address: str, view: Any, label: str, **arguments: str) -> URLPattern:
            return path(
                f"<pk>/{address}/", self.admin_site.admin_view(view), arguments, f"stimuli_set_{label}"
            )

        return [
            *(route(name, pages.act_on_set, name, name=name) for name in ACTIONS),
            *(
                route(f"clips/<int:clip>/{name}", pages.press_button, name, name=name)
                for name in pages.BUTTONS
            ),
            route("clips/<int:clip>/edit", pages.edit_clip, "edit_clip"),
            route("clips/<int:clip>/delete", pages.delete_clip, "delete_clip"),
            route("retry", pages.press_button, "retry_failed", name="retry"),
            *super().get_urls(),
        ]

    def add_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        return pages.create_set(request)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        return pages.review_set(request, object_id)

    @admin.action(description="Simulate an advisor", permissions=["change"])
    def simulate_advisor(self, request: HttpRequest, chosen: QuerySet[StimulusSet]) -> HttpResponse | None:
        if len(chosen) == 1:
            return redirect("admin:stimuli_set_advisor", chosen[0].pk)
        messages.error(request, "Choose one set at a time.")
        return None

    @admin.display(ordering="real_count")
    def real_clips(self, row: Any) -> int:
        return row.real_count

    @admin.display(ordering="fake_count")
    def fakes(self, row: Any) -> int:
        return row.fake_count

    def ready(self, row: Any) -> str:
        return f"{row.ready_count} of {row.real_count + row.fake_count}"
