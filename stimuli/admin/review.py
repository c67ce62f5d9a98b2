"""What a set's review page shows."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest

from detectfakes.jobs import UNFINISHED
from detectfakes.models import Job
from stimuli.admin.scoring import describe_scoring
from stimuli.audit import ENOUGH_OF_EACH, find_confounds, has_enough, name_cues
from stimuli.holds import find_holders
from stimuli.media import VIDEO, Medium
from stimuli.models import Stimulus, StimulusSet, Upload
from stimuli.rendering.missing import list_possible
from stimuli.rendering.progress import count_stages, with_stage
from stimuli.transforms import Need, has_need, sort_transforms

CLIPS_A_PAGE = 10
RECENT_UPLOADS = 3
WELL_TRACKED = 0.95
# How each option reads in a set's summary.
OPTION_WORDS = {
    "max_short_side": "at most {} px on the short side",
    "trim_start_s": "from {:g} s in",
    "trim_length_s": "up to {:g} s",
    "crop_square": "cropped to a square",
    "greyscale": "in grey",
    "jpeg_quality": "compressed to a JPEG quality of {}",
    "trim_silence": "silence trimmed",
    "max_bandwidth_hz": "nothing above {} Hz",
    "noise_db": "hiss added up to {} dB",
    "max_words": "cut off after {} words",
}


def describe_set(request: HttpRequest, stimulus_set: StimulusSet) -> dict[str, Any]:
    stages = count_stages(stimulus_set.stimuli.all())
    is_importing = stimulus_set.uploads.filter(job__status__in=UNFINISHED).exists()
    adding = stimulus_set.stimuli.filter(status=Stimulus.Status.READY, job__status__in=UNFINISHED).count()
    is_rendering = is_importing or stages["waiting"] or stages["rendering"]
    scoring, media = describe_scoring(stimulus_set), stimulus_set.list_media()
    return {
        "scoring": scoring,
        "stages": stages,
        "adding": adding,
        "total": stages.total(),
        "plural": stimulus_set.name_stimuli(),
        "recipes": {medium.plural: _describe_recipe(stimulus_set, medium) for medium in media},
        "is_rendering": is_rendering,
        "is_busy": is_rendering or adding or scoring["left"],
        "uploads": _list_uploads(stimulus_set),
        # A remedy worked out from part of a set would be the wrong one.
        "confounds": [] if is_rendering else find_confounds(stimulus_set),
        "cues": name_cues(stimulus_set, media),
        "has_enough": has_enough(stimulus_set),
        "enough": ENOUGH_OF_EACH,
        "models": stimulus_set.detection_models.order_by("name"),
        **_list_clips(request, stimulus_set),
    }


def _list_uploads(stimulus_set: StimulusSet) -> list[Upload]:
    """The latest few, without a refused one whose files have been sent again."""
    uploads = stimulus_set.uploads.select_related("job").order_by("-pk")[:RECENT_UPLOADS]
    listed: list[Upload] = []
    for upload in uploads:
        is_refused = upload.job is not None and upload.job.status == Job.Status.FAILED
        if not (is_refused and not upload.files and upload.title in [later.title for later in listed]):
            listed.append(upload)
    return listed


def _describe_recipe(stimulus_set: StimulusSet, medium: Medium) -> str:
    recipe = medium.narrow(stimulus_set.recipe)
    parts = [
        words.format(getattr(recipe, name)) for name, words in OPTION_WORDS.items() if getattr(recipe, name)
    ]
    if medium == VIDEO:
        parts.append("sound kept" if recipe.keep_sound else "sound dropped")
    return ", ".join(parts) or "whole"


def _list_clips(request: HttpRequest, stimulus_set: StimulusSet) -> dict[str, Any]:
    shown, needs_faces = request.GET.get("show", "All"), has_need(stimulus_set.transforms, Need.FACES)
    untracked = ~Q(problem="") | Q(measurements__coverage__lt=WELL_TRACKED) if needs_faces else Q()
    filters = {
        "All": Q(),
        "Need a look": Q(stage="failed") | ~Q(failures={}) | untracked,
        "Real": Q(is_fake=False),
        "Fake": Q(is_fake=True),
        "Left out": Q(left_out=True),
    }
    stimuli = with_stage(
        stimulus_set.stimuli.filter(name__icontains=request.GET.get("q", "").replace("\0", ""))
    )
    listed = (
        stimuli.filter(filters.get(shown, Q()))
        .select_related("job", "original")
        .prefetch_related("renditions", "own_versions")
    )
    page = Paginator(listed.order_by("family", "is_fake", "name"), CLIPS_A_PAGE).get_page(
        request.GET.get("page")
    )
    holders = find_holders(Stimulus.objects.filter(pk__in=[stimulus.pk for stimulus in page]))
    counts = stimuli.aggregate(
        **{f"n{n}": Count("pk", filter=each) for n, each in enumerate(filters.values())}
    )
    return {
        "filters": dict(zip(filters, counts.values(), strict=True)),
        "shown": shown,
        "page": page,
        "clips": [(each, _line_up(each, stimulus_set.transforms), holders.get(each.pk)) for each in page],
        "needs_faces": needs_faces,
        "well_tracked": WELL_TRACKED,
    }


def _line_up(stimulus: Stimulus, wanted: list[str]) -> dict[str, Any]:
    """Its renditions, with a gap for each that the set asks for and it lacks."""
    renditions = {rendition.transform: rendition for rendition in stimulus.renditions.all()}
    own = (version.name for version in stimulus.own_versions.all())
    names = {*renditions, *own, *list_possible(stimulus, wanted, has_faces=True, has_sound=True)}
    return {name: renditions.get(name) for name in sort_transforms(names)} if renditions else {}
