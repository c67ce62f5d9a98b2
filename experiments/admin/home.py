"""The home page: the way from stimuli to results, and the user's own studies."""

from typing import Any

from django.http import HttpRequest

from experiments.models import Study
from stimuli.models import StimulusSet

STUDIES_LISTED = 12


def describe_home(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    may_view = request.user.has_perm("experiments.view_study")
    studies = Study.visible_to(request.user) if may_view else Study.objects.none()
    progress = [
        StimulusSet.visible_to(request.user).exists(),
        studies.exists(),
        studies.exclude(protocol=None).exists(),
    ]
    return context | {
        "title": "Home",
        "stage": max((number for number, is_done in enumerate(progress, 1) if is_done), default=0) + 1,
        "studies": studies.select_related("set", "tally").order_by("-created_at")[:STUDIES_LISTED],
    }
