"""Whether the models that give advice are what they seem, and are shown."""

from collections.abc import Iterator

from experiments.drafts.checklist.findings import Finding, Level
from experiments.drafts.completeness import list_some
from experiments.drafts.pool import Pool, list_models
from experiments.models import Study


def check_models(study: Study, pool: Pool) -> Iterator[Finding]:
    shown = set(pool.design.clips)
    for model in study.set.detection_models.filter(name__in=list_models(pool.design)).order_by("name"):
        if model.is_simulated:
            text = (
                f'The model "{model.name}" is simulated: no detector made its predictions. '
                "The debrief and the exports will say so."
            )
            yield Finding(Level.WARNING, text, "design")
        if seen := sorted(shown.intersection(model.trained_on)):
            text = (
                f'The model "{model.name}" was trained on stimuli that this study shows ({list_some(seen)}), '
                "so it will look better than it is."
            )
            yield Finding(Level.WARNING, text, "design")


def check_unused(study: Study, pool: Pool) -> Iterator[Finding]:
    advising = {block.model for block in pool.design.met_blocks if block.advice_screen}
    for name in list_models(pool.design):
        if name not in advising:
            text = (
                f'The model "{name}" is chosen, but no screen shows its advice. '
                "Turn advice on, or choose no model."
            )
            yield Finding(Level.MISSING, text, "design")
