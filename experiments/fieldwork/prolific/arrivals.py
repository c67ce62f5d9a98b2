"""Checking a newcomer against their submission, without making anyone wait for a slow Prolific."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import urlsplit

from detectfakes.errors import InputError
from experiments.fieldwork.prolific.client import Prolific
from experiments.fieldwork.prolific.tokens import connect
from experiments.models import Listing, Study
from experiments.runs.admission import Visitor
from experiments.runs.queries import has_listing
from experiments.vocabulary import Cohort, IdStatus

PATIENCE_S = 1.0
LOOKUP_TIMEOUT_S = 5.0
# Half of a web process's threads, so that answers are stored whatever Prolific does. A lookup that hangs
# keeps its slot, and those who arrive meanwhile do not wait at all.
LOOKUPS_AT_ONCE = 2

_slots = threading.BoundedSemaphore(LOOKUPS_AT_ONCE)
_lookups = ThreadPoolExecutor(LOOKUPS_AT_ONCE)


def verify_arrival(study: Study, visitor: Visitor) -> Visitor:
    """Whoever cannot be checked now is let in, and the next sync checks them."""
    if visitor.cohort != Cohort.RECRUITED or study.recruiter != "prolific" or not has_listing(study):
        return visitor
    if not (listing := study.listings.filter(session=1).first()):
        return visitor
    if (found := _ask_briefly(listing, visitor)) == IdStatus.UNKNOWN:
        raise visitor.refuse(study, "unknown_submission")
    if not found and visitor.id_status == IdStatus.PREVIEW:
        return visitor
    return replace(visitor, id_status=found or IdStatus.UNCHECKED)


def has_submission(prolific: Prolific, listing: Listing, recruiter_id: str, submission_id: str) -> bool:
    """A copy of the study that was made on Prolific's site sends real people too."""
    submission = prolific.find("submissions", submission_id)
    if submission.get("participant") != recruiter_id:
        return False
    if listing.remote_id in (submission["study_id"], submission.get("parent_study_id")):
        return True
    link = prolific.find("studies", submission["study_id"]).get("external_study_url", "")
    return urlsplit(link).path == listing.study.get_absolute_url()


def _ask_briefly(listing: Listing, visitor: Visitor) -> IdStatus | None:
    try:
        prolific = connect(listing.owner, LOOKUP_TIMEOUT_S)
        if _slots.acquire(blocking=False):
            return _lookups.submit(_look_up, prolific, listing, visitor).result(PATIENCE_S)
    except (InputError, OSError):  # The second includes running out of patience.
        pass
    return None


def _look_up(prolific: Prolific, listing: Listing, visitor: Visitor) -> IdStatus:
    try:
        with prolific:
            submission_id = visitor.recruiter_params.get("SESSION_ID", "")
            if has_submission(prolific, listing, visitor.recruiter_id, submission_id):
                return IdStatus.VERIFIED
            # A revoked token finds no submission either. It fails here, so that nobody is refused for it.
            is_draft = prolific.read_study(listing.remote_id).get("status") == "UNPUBLISHED"
        is_researcher = is_draft or visitor.recruiter_id == listing.account_id
        return IdStatus.PREVIEW if is_researcher else IdStatus.UNKNOWN
    finally:
        _slots.release()
