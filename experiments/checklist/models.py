"""Whether the study's models are what they seem."""

from collections.abc import Iterator

from experiments.checklist.findings import Finding, Level
from experiments.design.completeness import list_some
from experiments.design.pool import Pool, list_models
from experiments.models import Study


def check_models(study: Study, pool: Pool) -> Iterator[Finding]:
    shown = {clip.name for clip in pool.clips}
    for model in study.set.detection_models.filter(name__in=list_models(study)).order_by("name"):
        if model.is_simulated:
            text = (
                f'The model "{model.name}" is simulated: no detector made its predictions. '
                "The debrief and the exports will say so."
            )
            yield Finding(Level.WARNING, text, "design")
        if seen := sorted(shown.intersection(model.trained_on)):
            text = (
                f'The model "{model.name}" was trained on clips that this study shows ({list_some(seen)}), '
                "so it will look better than it is."
            )
            yield Finding(Level.WARNING, text, "design")
