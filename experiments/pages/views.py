"""The front page and a study's page. Neither stores anything."""

from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from experiments.drafts.protocols import load_design
from experiments.markup import render_markdown
from experiments.models import Picture, Study
from experiments.pages.arrival import read_link
from experiments.phrases import speaking
from experiments.runs.places import is_full


@require_safe
@cache_control(no_cache=True)
def list_studies(request: HttpRequest) -> HttpResponse:
    public = Study.objects.filter(state=Study.State.OPEN, admits_organic=True).order_by("-opened_at")
    return render(request, "site/front.html", {"studies": [study for study in public if not is_full(study)]})


@require_safe
@cache_control(no_cache=True, private=True)
def show_study(request: HttpRequest, slug: str) -> HttpResponse:
    if not (study := Study.objects.filter(slug=slug).first()):
        return render(request, "site/unknown.html", status=404)
    arrival = read_link(study, request.GET.dict())
    # A draft's wording is for its preview links alone.
    if not study.is_frozen and not arrival.is_preview:
        return render(request, "site/unknown.html", {"arrival": arrival}, status=404)
    context = {"study": study, "arrival": arrival, "consent": render_markdown(study.consent, study.pictures)}
    with speaking(study.language, study.phrases):
        response = render(
            request, "site/study.html", context | list_modules() | {"needs_sound": needs_sound(study)}
        )
    if arrival.is_preview:
        # The admin shows it beside the editor.
        response["X-Frame-Options"] = "SAMEORIGIN"
    return response


@require_safe
@cache_control(max_age=365 * 24 * 3600, immutable=True)
def show_picture(request: HttpRequest, sha256: str) -> HttpResponse:
    return HttpResponse(bytes(get_object_or_404(Picture, pk=sha256).content), "image/webp")


def needs_sound(study: Study) -> bool:
    """Whether the sound check precedes a first trial of any medium. In a draft it waits for the audio."""
    return bool(study.protocol_id and load_design(study.protocol_id).has_audio)


@cache
def list_modules() -> dict[str, list[str]]:
    """The page names its scripts, so that the browser need not discover them one round trip at a time.

    Those in folders are needed only after consent, and those of asks only by the steps that name them.
    """
    folder = Path(str(finders.find("site/main.js"))).parent
    later = (path for path in folder.glob("*/*.js") if path.parent.name != "asks")
    return {
        name: sorted(path.relative_to(folder.parent).as_posix() for path in paths)
        for name, paths in {"first_modules": folder.glob("*.js"), "later_modules": later}.items()
    }
