"""What someone sees at the end of a session or a study: their score, the debrief and the way back."""

from collections.abc import Iterable
from typing import Any

from experiments.markup import render_markdown
from experiments.models import Answer, Study
from experiments.models.answers import FIRST_VERDICTS, VERDICTS
from experiments.phrases import gettext as _
from experiments.protocol.steps import Break
from experiments.recruiters import find_recruiter
from experiments.runs.crowd import read_crowd
from experiments.runs.next_steps import write_next_step
from experiments.runs.queries import read_study_of
from experiments.runs.run import Run
from experiments.vocabulary import Cohort, IdStatus, Status
from stimuli import scoring
from stimuli.scoring import is_correct

# First verdicts, without the check, practice and skips: what scores and bonuses rest on.
SCORED = {"kind__in": FIRST_VERDICTS, **scoring.SCORED}


def describe_ending(run: Run) -> dict[str, Any]:
    person = run.participant
    # Whoever was given a place is owed the debrief, however they left.
    html = _write_debrief(run) if person.step >= run.route.assignment else ""
    is_unknown = person.id_status == IdStatus.UNKNOWN and person.status != Status.WITHDRAWN
    return _describe(run, Status.UNVERIFIED if is_unknown else person.status) | {
        "score": _count_scores(run),
        "html": html,
    }


def describe_pause(run: Run, pause: str) -> dict[str, Any]:
    """The score and the debrief would sway the next session, so they wait for it, or for its being missed."""
    step, resumes_at = run.stop.step, run.participant.resumes_at
    assert isinstance(step, Break) and resumes_at
    html = _write_debrief(run) if pause == "missed" else render_markdown(step.text, run.design.pictures)
    return _describe(run, pause, step.name) | {
        "score": None,
        "html": html,
        "resumes_at": resumes_at.isoformat(),
    }


def _describe(run: Run, status: str, session_break: str = "") -> dict[str, Any]:
    person = run.participant
    ending: dict[str, Any] = {"status": status, "participant": person.code, "completion_link": None}
    if person.treated_as == Cohort.RECRUITED:
        has_earned = status != Status.UNVERIFIED and run.route.count_finished_sessions(person.step) > 0
        ending |= make_exit(read_study_of(person), status, person.recruiter_id, session_break, has_earned)
    return ending


def make_exit(
    study: Study, status: str, recruiter_id: str, session_break: str = "", has_earned: bool = False
) -> dict[str, str]:
    """A recruit's `next_step`, with any `completion_code` and `completion_link`."""
    exits: dict[str, str] = {
        Status.FINISHED: study.exit_finished,
        Status.WAITING: study.exit_sessions.get(session_break, ""),
        Status.DECLINED: study.exit_declined,
        Status.SCREENED_OUT: study.exit_screened_out,
        Status.INCOMPATIBLE: study.exit_incompatible,
    }
    recruiter = find_recruiter(study.recruiter, study.id_parameter)
    way = recruiter.make_exit(exits.get(status, ""), recruiter_id) if recruiter else {}
    return way | {"next_step": write_next_step(study, status, bool(way), has_earned)}


def _write_debrief(run: Run) -> str:
    html = render_markdown(run.design.debrief, run.design.pictures)
    blocks = (block for a_round in run.route.rounds for block in a_round.variants.values())
    if any(block.advice_screen and block.model in run.design.simulated_models for block in blocks):
        note = _("The model in this study was simulated: no real detector made its predictions.")
        html += render_markdown(f"**{note}**")
    return html


def _count_scores(run: Run) -> dict[str, Any] | None:
    """The participant's score, the crowd's on the same stimuli, and the model's where it advised."""
    verdicts = Answer.objects.filter(participant=run.participant, **SCORED | {"kind__in": VERDICTS})
    rows = list(verdicts.order_by("step").values_list("step", "position", "kind", "correct"))
    first = {step: bool(correct) for step, _position, kind, correct in rows if kind in FIRST_VERDICTS}
    if not first:
        return None
    final = {position: bool(correct) for _step, position, _kind, correct in rows}
    trials = [run.get_trial(run.route.stops[step]) for step in first]
    model = (
        is_correct(100 * trial.predict(screen), trial.truth)
        for trial in trials
        if (screen := trial.block.advice_screen)
    )
    others = (
        is_correct(percent, trial.clip.is_fake)
        for trial in trials
        if (percent := read_crowd(run.latest_protocol, trial.block.layout, trial.clip.name)) is not None
    )
    was_asked_again = len(rows) > len(first)
    return {
        **(_count(first.values()) or {}),
        "final": _count(final.values()) if was_asked_again else None,
        "note": _explain_score(run, was_asked_again),
        "model": _count(model),
        "crowd": _count(others),
    }


def _explain_score(run: Run, was_asked_again: bool) -> str:
    notes = []
    if was_asked_again:
        notes.append(_("This counts your first answers, before you could change them."))
    if any(a_round.has_check for a_round in run.route.rounds):
        notes.append(_("The opening trial was a check, and is not counted."))
    if any(not a_round.block.scored and a_round.block.verdicts for a_round in run.route.rounds):
        notes.append(_("Practice trials are not counted."))
    return " ".join(notes)


def _count(verdicts: Iterable[bool]) -> dict[str, int] | None:
    listed = list(verdicts)
    return {"correct": sum(listed), "total": len(listed)} if listed else None
