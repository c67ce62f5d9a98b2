"""The paper's two experiments, as study files that are fitted to a set."""

from importlib.resources import files
from typing import Any

from django.db import transaction

from experiments.design.editing import save_study
from experiments.design.files import read_study_file
from experiments.design.frozen import find_trial_step
from experiments.design.pool import gather_pool
from experiments.models import Study
from stimuli.models import Role, StimulusSet

PRESETS = {
    "paper-single": "Single videos, with a model's prediction (the paper's Experiment 2)",
    "paper-pairs": "Pairs: a fake beside its original (the paper's Experiment 1)",
}


@transaction.atomic
def create_study(
    slug: str,
    preset: str,
    stimulus_set: StimulusSet,
    model: str = "",
    reveal: str = "shown",
    trials: int | None = None,
    owner: Any = None,
) -> Study:
    """A draft. With no model it has no reveal, with no check video no check, and a small set shortens it."""
    values = read_study_file((files(__name__) / f"{preset}.yaml").read_bytes())
    study = save_study(values | {"slug": slug, "set": stimulus_set.name}, owner=owner)
    options = dict(find_trial_step(study.steps))
    if options["kind"] == "single":
        options["has_check"] = stimulus_set.stimuli.filter(role=Role.CHECK, left_out=False).exists()
        options |= {"model": model, "reveal": reveal} if model else {}
    if trials is not None:
        options |= {"count": trials, "extra_count": 0}
    elif families := gather_pool(study, once_rendered=True).count_families():
        options["count"] = min(options["count"], families)
    return save_study({"steps": _fit_steps(study.steps, options)}, study)


def _fit_steps(steps: list[dict[str, Any]], options: dict[str, Any]) -> list[dict[str, Any]]:
    """Put in the new trial options, keeping steps among the trials at the same share of the way through."""
    scale = options["count"] / find_trial_step(steps)["count"]
    for step in steps:
        if step.get("after_trial"):
            step["after_trial"] = max(1, round(step["after_trial"] * scale))
    return [options if step["name"] == options["name"] else step for step in steps]
