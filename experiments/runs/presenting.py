"""The current step, as the browser may know it."""

from typing import Any

from django.utils import translation

from experiments.runs.results import describe_ending
from experiments.runs.run import Run
from experiments.vocabulary import Cohort


def present_step(run: Run) -> dict[str, Any]:
    person = run.participant
    with translation.override(run.design.language):
        if person.has_ended:
            return {"id": len(run.route.screens), "kind": "done", **describe_ending(run)}
        shown = run.screen.show(run)
    upcoming = run.route.find_next_trial(person.step) if person.plan else None
    return {
        "id": person.step,
        "kind": run.screen.kind,
        **shown,
        "prefetch": run.list_videos(upcoming) if upcoming else [],
        "may_finish": person.treated_as == Cohort.ORGANIC,
    }
