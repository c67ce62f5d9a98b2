"""What someone sees at the end: their score, the debrief and the way back to their recruiter."""

from collections.abc import Iterable
from typing import Any

from django.utils.translation import gettext as _

from experiments.design.frozen import TRIAL_KINDS
from experiments.markup import render_markdown
from experiments.models import Answer, Study
from experiments.recruiters import find_recruiter
from experiments.runs.run import Run
from experiments.scoring import is_correct
from experiments.steps.single import find_revealed_probability
from experiments.vocabulary import Cohort, Status
from stimuli.models import Role

# First answers, without the check and skips: what scores and bonuses rest on.
SCORED = {"kind__in": TRIAL_KINDS, "role": Role.TRIAL, "skipped": False}


def describe_ending(run: Run) -> dict[str, Any]:
    person = run.participant
    ending: dict[str, Any] = {
        "status": person.status,
        "participant": person.code,
        "score": _count_scores(run),
    }
    # Whoever was given a place is owed the debrief, however they left.
    ending["html"] = _write_debrief(run) if person.step >= run.route.assignment else ""
    ending["completion_link"] = None
    if person.treated_as == Cohort.RECRUITED:
        ending |= make_exit(person.study, person.status, person.recruiter_id)
    return ending


def make_exit(study: Study, status: str, recruiter_id: str) -> dict[str, str]:
    exits: dict[str, str] = {
        Status.FINISHED: study.exit_finished,
        Status.DECLINED: study.exit_declined,
        Status.INCOMPATIBLE: study.exit_incompatible,
    }
    recruiter = find_recruiter(study.recruiter, study.id_parameter)
    return recruiter.make_exit(exits.get(status, ""), recruiter_id) if recruiter else {}


def _write_debrief(run: Run) -> str:
    html = render_markdown(run.design.debrief)
    if run.trial_options.get("model") in run.design.simulated_models:
        note = _("The model in this study was simulated: no real detector made its predictions.")
        html += render_markdown(f"**{note}**")
    return html


def _count_scores(run: Run) -> dict[str, Any] | None:
    """The participant's score, with the model's and the crowd's on those of the videos that they judged."""
    scored = Answer.objects.filter(participant=run.participant, **SCORED)
    trials = list(scored.values_list("stimulus", "transform", "correct"))
    if not trials:
        return None
    clips, options, crowd = run.design.clips, run.trial_options, run.read_crowd()
    model = (
        is_correct(100 * probability, clips[name].is_fake)
        for name, transform, _correct in trials
        if options.get("model")
        and (probability := find_revealed_probability(options, clips[name], transform)) is not None
    )
    others = (is_correct(crowd[name], clips[name].is_fake) for name, *_rest in trials if name in crowd)
    own = _count(bool(correct) for *_rest, correct in trials)
    return {**(own or {}), "model": _count(model), "crowd": _count(others)}


def _count(verdicts: Iterable[bool]) -> dict[str, int] | None:
    listed = list(verdicts)
    return {"correct": sum(listed), "total": len(listed)} if listed else None
