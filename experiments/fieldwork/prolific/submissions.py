"""Keeping submissions in step with runs: their statuses, late checks, invitations and approval."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.utils import timezone

from detectfakes.errors import InputError
from experiments.fieldwork.prolific.arrivals import has_submission
from experiments.fieldwork.prolific.client import Prolific
from experiments.fieldwork.prolific.listings import follow_state, recover_listings
from experiments.fieldwork.sessions import Progress, read_progress
from experiments.fieldwork.standing import accept, stop_unknown
from experiments.models import Listing, Participant, Study
from experiments.runs.admission import hash_identity
from experiments.vocabulary import DOUBTED_IDS, Cohort, IdStatus, Status

AWAITING = "AWAITING REVIEW"
IDS_AT_ONCE = 500


class Submission(NamedTuple):
    """A submission that has a run here. It is never stored, as its id would outlast a withdrawal."""

    id: str
    status: str
    listing: Listing
    progress: Progress

    @property
    def is_approvable(self) -> bool:
        """Whatever the code, an exclusion or a sign says, and even if they withdrew afterwards."""
        return self.status == AWAITING and self.progress.finished_sessions >= self.listing.session


def split(ids: Sequence[Any], size: int = IDS_AT_ONCE) -> list[Sequence[Any]]:
    return [ids[start : start + size] for start in range(0, len(ids), size)]


def sync(prolific: Prolific, study: Study, user: Any = None) -> list[Submission]:
    """Safe to repeat, and it spends nothing. Returns the submissions of earlier sessions first."""
    if not (listings := recover_listings(prolific, study, user)):
        raise InputError(f'The study "{study}" is not on Prolific. Publish it first.')
    for listing in listings:
        follow_state(prolific, listing)
    # Read before the submissions, so that everyone here had theirs by the time those are listed.
    recruits = study.participants.filter(treated_as=Cohort.RECRUITED).exclude(cohort=Cohort.SIMULATED)
    runs = {each.person.identity: each for each in read_progress(recruits)}
    submissions = []
    for listing in listings:
        rows = list(prolific.list_submissions(listing.remote_id))
        matched = [
            Submission(row["id"], row["status"], listing, run)
            for row in rows
            if (run := runs.get(hash_identity(study, "id", row["participant_id"])))
        ]
        submissions += matched
        listing.counts = dict(Counter(row["status"] for row in rows).most_common())
        listing.approvable, listing.synced_at = sum(each.is_approvable for each in matched), timezone.now()
        listing.save(update_fields=["counts", "approvable", "synced_at"])
    _note_statuses(submissions)
    seen = {each.progress.person.pk for each in submissions}
    _check_the_rest(prolific, listings[0], [run.person for run in runs.values() if run.person.pk not in seen])
    for listing in listings:
        if listing.group_id:
            _invite(prolific, listing, list(runs.values()))
    return submissions


def _note_statuses(submissions: Sequence[Submission]) -> None:
    newest = {each.progress.person: each.status for each in submissions}
    changed = defaultdict(list)
    for person, status in newest.items():
        if status != person.recruiter_status:
            changed[status].append(person.pk)
    for status, people in changed.items():
        for pks in split(people):
            kept = Participant.objects.filter(pk__in=pks).exclude(status=Status.WITHDRAWN)
            kept.update(recruiter_status=status[:30])
    _verify(list(newest))


def _verify(people: Sequence[Participant]) -> None:
    for person in people:
        if person.id_status in DOUBTED_IDS:
            accept(person, IdStatus.VERIFIED)
    for pks in split([person.pk for person in people if person.id_status in ("", IdStatus.UNCHECKED)]):
        Participant.objects.filter(pk__in=pks).update(id_status=IdStatus.VERIFIED)


def _check_the_rest(prolific: Prolific, listing: Listing, unlisted: Sequence[Participant]) -> None:
    """Nobody is stopped on the word of a list alone, as a row can slip between its pages."""
    for person in unlisted:
        if person.id_status != IdStatus.UNCHECKED:
            continue
        submission_id = person.recruiter_params.get("SESSION_ID", "")
        if has_submission(prolific, listing, person.recruiter_id, submission_id):
            _verify([person])
        else:
            stop_unknown(Participant.objects.filter(pk=person.pk))


def _invite(prolific: Prolific, listing: Listing, runs: Sequence[Progress]) -> None:
    """Prolific shows a later session only to those for whom it is open."""
    path = f"participant-groups/{listing.group_id}/participants/"
    members = {row["participant_id"] for row in prolific.ask("GET", path)["results"]}
    reached = {
        run.person.recruiter_id: run
        for run in runs
        if run.finished_sessions >= listing.session - 1 and run.person.id_status == IdStatus.VERIFIED
    }
    is_due = {
        pid for pid, run in reached.items() if run.pause == "due" and run.finished_sessions < listing.session
    }
    too_late = {pid for pid, run in reached.items() if run.pause == "missed"}
    changes = {"POST": is_due - members - {""}, "DELETE": members - (reached.keys() - too_late)}
    for method, ids in changes.items():
        for some in split(sorted(ids)):
            prolific.send(method, path, {"participant_ids": some})


def approve(prolific: Prolific, submissions: Sequence[Submission]) -> int:
    """Pay the reward of those who finished. Approving twice pays once."""
    due = [each for each in submissions if each.is_approvable]
    for ids in split([each.id for each in due]):
        prolific.send("POST", "submissions/bulk-approve/", {"submission_ids": ids})
    Listing.objects.filter(pk__in={each.listing.pk for each in due}).update(approvable=0)
    return len(due)
