"""The sidebar: the pages that this user may open, in the order of the work."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse

SECTIONS = {"stimuli": "Stimuli", "experiments": "Experiments", "analysis": "Experiments", "auth": "Accounts"}
# In the order shown. Any other model comes last in its section.
ICONS = {
    "StimulusSet": "video_library",
    "Stimulus": "movie",
    "DetectionModel": "smart_toy",
    "Study": "science",
    "Participant": "groups",
    "Answer": "checklist",
    "User": "person",
}


def list_sections(request: HttpRequest) -> list[dict[str, Any]]:
    sections: dict[str, list[dict[str, Any]]] = {title: [] for title in SECTIONS.values()}
    models = [model for app in admin.site.get_app_list(request) for model in app["models"]]
    for model in sorted(models, key=_rank):
        icon = ICONS.get(model["object_name"], "folder")
        section = sections[SECTIONS.get(model["model"]._meta.app_label, "Accounts")]
        section.append({"title": model["name"], "icon": icon, "link": model["admin_url"]})
    home = {"items": [{"title": "Home", "icon": "home", "link": reverse("admin:index")}]}
    return [home, *({"title": title, "items": items} for title, items in sections.items() if items)]


def _rank(model: dict[str, Any]) -> int:
    name = model["object_name"]
    return list(ICONS).index(name) if name in ICONS else len(ICONS)
