"""Scores a set's renditions as background jobs, one for each stimulus."""

import threading
from functools import lru_cache

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from detectfakes.errors import InputError
from detectfakes.storage import local_copy
from stimuli.detectors.detector import Detector, Verdict
from stimuli.detectors.frames import READERS
from stimuli.detectors.sources import fetch
from stimuli.holds import lock_set
from stimuli.models import DetectionModel, Prediction, Rendition, StimulusSet
from stimuli.predictions.storage import find_or_create_model, store_predictions

_loading = threading.Lock()


def plan_scoring(stimulus_set: StimulusSet, source: str, name: str) -> tuple[DetectionModel, list[int]]:
    """The model, and the ids of the stimuli that it has yet to score: a second run resumes the first."""
    if not Rendition.objects.filter(stimulus__set=stimulus_set, medium__in=READERS).exists():
        raise InputError(f'The set "{stimulus_set}" has no renditions yet that are videos or images.')
    detector = Detector(fetch(source))
    with transaction.atomic():
        model = find_or_create_model(stimulus_set, name, detector_sha256=detector.sha256)
        hashes = stimulus_set.stimuli.order_by("name").values_list("name", "source_sha256")
        model.trained_on = [stimulus for stimulus, sha256 in hashes if sha256 in detector.trained_on]
        model.save(update_fields=["trained_on"])
        waiting = _unscored(model).order_by("stimulus").values_list("stimulus", flat=True).distinct()
        return model, list(waiting)


def score_stimulus(model: DetectionModel, stimulus_id: int, source: str) -> None:
    for rendition in _unscored(model).filter(stimulus=stimulus_id).select_related("stimulus"):
        with _loading:
            detector = _load(source, model.detector_sha256)
        try:
            with local_copy("videos", rendition.file_name) as path:
                _store(model, rendition, detector.score(path, rendition.medium))
        except InputError as error:
            raise InputError(f"{rendition}: {error}") from error


@lru_cache(maxsize=1)
def _load(source: str, sha256: str) -> Detector:
    detector = Detector(fetch(source))
    if detector.sha256 != sha256:
        raise InputError(f"{source} changed while it was scoring. Score again under another model's name.")
    return detector


@transaction.atomic
def _store(model: DetectionModel, rendition: Rendition, verdict: Verdict) -> None:
    lock_set(model.set)
    # Meanwhile another job may have scored it, or the clip may have been rendered again.
    if _unscored(model).filter(key=rendition.key).exists():
        prediction = Prediction(
            stimulus=rendition.stimulus, transform=rendition.transform, **verdict._asdict()
        )
        store_predictions(model, [prediction])


def _unscored(model: DetectionModel) -> QuerySet[Rendition]:
    scored = model.predictions.filter(stimulus=OuterRef("stimulus"), transform=OuterRef("transform"))
    return Rendition.objects.filter(~Exists(scored), stimulus__set=model.set_id, medium__in=READERS)
