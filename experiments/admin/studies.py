"""The list of studies, and the address of each of a study's pages."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import URLPattern, path

from experiments.admin import (
    bonuses,
    design,
    launch,
    live,
    new_study,
    participant_view,
    prolific,
    recruiting,
    sharing,
    wording,
)
from experiments.admin.editor import arranging
from experiments.admin.editor import pages as editor
from experiments.admin.lists import ScopedAdmin
from experiments.models import Study

PAGES: dict[str, tuple[str, Any]] = {
    "add": ("add/", new_study.FromPreset),
    "upload": ("upload/", new_study.FromFile),
    "copy": ("<int:pk>/copy/", new_study.FromCopy),
    "change": ("<int:pk>/change/", design.DesignPage),
    "basics": ("<int:pk>/basics/", design.BasicsPage),
    "wording": ("<int:pk>/wording/", wording.WordingPage),
    "phrases": ("<int:pk>/phrases/", wording.PhrasesPage),
    "pictures": ("<int:pk>/pictures/", wording.PicturesPage),
    "view": ("<int:pk>/view/", participant_view.ViewReplies),
    "analyses": ("<int:pk>/analyses/", editor.AnalysesPage),
    "new_step": ("<int:pk>/new-step/<slug:kind>/", editor.NewStepPage),
    "step": ("<int:pk>/steps/<slug:step>/", editor.StepPage),
    "move_step": ("<int:pk>/steps/<slug:step>/move/", arranging.MoveStep),
    "remove_step": ("<int:pk>/steps/<slug:step>/remove/", arranging.RemoveStep),
    "new_factor": ("<int:pk>/new-factor/", editor.NewFactorPage),
    "counterbalance": ("<int:pk>/counterbalance/", arranging.Counterbalance),
    "factor": ("<int:pk>/factors/<slug:factor>/", editor.FactorPage),
    "remove_factor": ("<int:pk>/factors/<slug:factor>/remove/", arranging.RemoveFactor),
    "file": ("<int:pk>/file/", design.StudyFile),
    "recruiting": ("<int:pk>/recruiting/", recruiting.RecruitingPage),
    "launch": ("<int:pk>/launch/", launch.LaunchPage),
    "preview": ("<int:pk>/preview/", launch.Preview),
    "open": ("<int:pk>/open/", launch.Open),
    "pause": ("<int:pk>/pause/", launch.Pause),
    "close": ("<int:pk>/close/", launch.Close),
    "live": ("<int:pk>/live/", live.LivePage),
    "bonuses": ("<int:pk>/bonuses/", bonuses.BonusPage),
    "bonus_file": ("<int:pk>/bonuses/file/", bonuses.BonusFile),
    "bonus_rules": ("<int:pk>/bonuses/rules/", bonuses.RulesPage),
    "list_bonuses": ("<int:pk>/bonuses/list/", bonuses.MakeList),
    "settle_bonuses": ("<int:pk>/bonuses/settle/", bonuses.Settle),
    "erase_ids": ("<int:pk>/erase-ids/", bonuses.EraseIds),
    "prolific": ("<int:pk>/prolific/", prolific.ProlificPage),
    "prolific_token": ("<int:pk>/prolific/token/", prolific.TokenPage),
    "prolific_draft": ("<int:pk>/prolific/draft/", prolific.DraftPage),
    "prolific_publish": ("<int:pk>/prolific/publish/", prolific.Publish),
    "prolific_sync": ("<int:pk>/prolific/sync/", prolific.Sync),
    "prolific_approve": ("<int:pk>/prolific/approve/", prolific.Approve),
    "prolific_pay": ("<int:pk>/prolific/pay/", prolific.Pay),
    "sharing": ("<int:pk>/sharing/", sharing.SharingPage),
    "delete": ("<int:pk>/delete/", sharing.Delete),
}


@admin.register(Study)
class StudyAdmin(ScopedAdmin):
    list_display = ("slug", "title", "condition", "set", "people", "owner", "created_at")
    list_filter = ("state",)
    search_fields = ("slug", "title")
    ordering = ("-created_at",)

    def get_urls(self) -> list[URLPattern]:
        """Django's own form is left out: saving it would write stale state over a running study."""
        kept = [url for url in super().get_urls() if (url.name or "").endswith(("_changelist", "_history"))]
        own = [
            path(route, self.admin_site.admin_view(page.as_view()), name=f"experiments_study_{name}")
            for name, (route, page) in PAGES.items()
        ]
        return own + kept

    def get_queryset(self, request: HttpRequest) -> QuerySet[Study]:
        return super().get_queryset(request).select_related("set", "owner", "tally")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("experiments.add_study")

    @admin.display(description="state", ordering="state")
    def condition(self, study: Study) -> str:
        return render_to_string("admin/parts/state.html", {"study": study})

    @admin.display(description="places taken")
    def people(self, study: Study) -> str:
        return render_to_string("admin/parts/places.html", {"study": study})
