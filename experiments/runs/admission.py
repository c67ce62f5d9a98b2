"""Who a visitor is, and whether the study lets them in. Nothing here stores anything."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.utils.crypto import salted_hmac

from experiments.models import Participant, Study
from experiments.models.participants import make_token
from experiments.phrases import gettext, gettext_noop
from experiments.protocol.steps import Arms, Break
from experiments.recruiters import find_recruiter
from experiments.recruiters.base import is_placeholder
from experiments.runs import previews
from experiments.runs.next_steps import write_next_step
from experiments.runs.places import is_full
from experiments.runs.queries import has_listing, has_run, shuts_out_any
from experiments.vocabulary import Cohort, IdStatus

MAX_ID_CHARACTERS = 200
SESSION_PARAMETER = "session"
REFUSALS = {
    "closed": gettext_noop("This study is closed."),
    "paused": gettext_noop("This study is not taking new participants just now."),
    "full": gettext_noop("This study is full."),
    "needs_id": gettext_noop(
        "This study is for invited participants. Please use the whole link that you were given."
    ),
    "broken_link": gettext_noop(
        "This link is broken: your id was not filled in. "
        "Please go back to the site that sent you, and tell the researchers if it happens again."
    ),
    "unknown_submission": gettext_noop(
        "Prolific has no record of this link. Please start the study from your own page on Prolific."
    ),
    "not_invited": gettext_noop("This session is only for people who took part in the one before it."),
    "took_part": gettext_noop("You took part in a related study, so you cannot join this one."),
    "other_browser": gettext_noop(
        "You can withdraw only in the browser where you began. "
        "Otherwise, ask the researchers to erase your answers."
    ),
    "bad_preview": gettext_noop(
        "This preview link is out of date, or the study is not complete enough to show."
    ),
}


class Refused(Exception):
    def __init__(self, reason: str, recruited_for: Study | None = None) -> None:
        self.reason = reason
        self.recruited_for = recruited_for

    @property
    def next_step(self) -> str:
        return write_next_step(self.recruited_for, self.reason) if self.recruited_for else ""

    @property
    def message(self) -> str:
        return gettext(REFUSALS[self.reason])


@dataclass(frozen=True)
class Visitor:
    cohort: str
    treated_as: str
    identity: str
    recruiter_id: str = ""
    recruiter_params: Mapping[str, str] = field(default_factory=dict)
    arms: Arms = field(default_factory=dict)
    key_hash: str = ""
    id_status: str = ""
    # They came by the link for a later session.
    is_returning: bool = False

    def refuse(self, study: Study, reason: str) -> Refused:
        return Refused(reason, study if self.cohort == Cohort.RECRUITED else None)


def hash_identity(study: Study, kind: str, value: str) -> str:
    return salted_hmac(f"participant {kind}", value, study.identity_key, algorithm="sha256").hexdigest()


def recognise(study: Study, params: Mapping[str, str], key: str = "") -> Visitor:
    """Tell from the link's query which cohort someone is in."""
    key = "" if is_placeholder(key) else key
    key_hash = hash_identity(study, "key", key) if key else ""
    if previews.PARAMETER in params:
        if not (preview := previews.read_preview(study, params[previews.PARAMETER])):
            raise Refused("bad_preview")
        identity = hash_identity(study, "preview", params[previews.PARAMETER] + key) if key else make_token()
        return Visitor(Cohort.PREVIEW, preview.treated_as, identity, arms=preview.arms, key_hash=key_hash)
    is_later_link = params.get(SESSION_PARAMETER, "1") != "1"
    is_returning = is_later_link and any(step["kind"] == Break.kind for step in study.steps)
    shared: dict[str, Any] = {"key_hash": key_hash, "is_returning": is_returning}
    recruiter = find_recruiter(study.recruiter, study.id_parameter)
    if not recruiter or (found := recruiter.find_id(params)) is None:
        return Visitor(Cohort.ORGANIC, Cohort.ORGANIC, key_hash or make_token(), **shared)
    if len(found) > MAX_ID_CHARACTERS or not found.isprintable():
        raise Refused("needs_id", study)
    if is_placeholder(found) or found.lower() == recruiter.id_parameter.lower():
        raise Refused("broken_link", study)
    kept = {name: params[name][:MAX_ID_CHARACTERS] for name in recruiter.kept_parameters if name in params}
    if recruiter.is_preview(found, kept):
        shared["id_status"] = IdStatus.PREVIEW
    elif recruiter.is_odd(found):
        shared["id_status"] = IdStatus.ODD
    return Visitor(
        Cohort.RECRUITED, Cohort.RECRUITED, hash_identity(study, "id", found), found, kept, **shared
    )


def find_earlier_run(study: Study, visitor: Visitor) -> Participant | None:
    if not has_run(study, visitor.identity):
        return None
    return Participant.objects.filter(study=study, identity=visitor.identity).first()


def admit(study: Study, visitor: Visitor) -> None:
    """Raise `Refused` unless a new run may start."""
    if visitor.cohort == Cohort.PREVIEW:
        return
    if reason := _find_obstacle(study, visitor):
        raise visitor.refuse(study, reason)


def _find_obstacle(study: Study, visitor: Visitor) -> str | None:
    is_recruit = visitor.cohort == Cohort.RECRUITED
    if visitor.is_returning:
        return "not_invited"
    if study.state != Study.State.OPEN:
        return "paused" if study.state == Study.State.PAUSED else "closed"
    if not is_recruit and not study.admits_organic:
        return "needs_id"
    if visitor.id_status == IdStatus.PREVIEW:
        return None
    if is_recruit and _took_part_before(study, visitor):
        return "took_part"
    # Where Prolific holds the places, whoever it sends has one.
    if is_full(study) and not (is_recruit and has_listing(study)):
        return "full"
    return None


def _took_part_before(study: Study, visitor: Visitor) -> bool:
    return shuts_out_any(study) and any(
        earlier.participants.filter(identity=hash_identity(earlier, "id", visitor.recruiter_id)).exists()
        for earlier in study.shuts_out.only("identity_key")
    )
