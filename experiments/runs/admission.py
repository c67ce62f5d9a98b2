"""Who a visitor is, and whether the study lets them in. Nothing here stores anything."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from experiments.design.frozen import Arms
from experiments.models import Participant, Study
from experiments.models.participants import make_token
from experiments.recruiters import find_recruiter
from experiments.runs import previews
from experiments.runs.places import is_full
from experiments.vocabulary import Cohort

MAX_ID_CHARACTERS = 200
REFUSALS = {
    "closed": _("This study is closed."),
    "paused": _("This study is not taking new participants just now."),
    "full": _("This study is full."),
    "needs_id": _("This study is for invited participants. Please use the whole link that you were given."),
    "took_part": _("You took part in a related study, so you cannot join this one."),
    "bad_preview": _("This preview link has expired, or the study is not complete enough to show."),
}


class Refused(Exception):
    def __init__(self, reason: str) -> None:
        self.reason = reason
        self.message = REFUSALS[reason]


@dataclass(frozen=True)
class Visitor:
    cohort: str
    treated_as: str
    identity: str
    recruiter_id: str = ""
    recruiter_params: Mapping[str, str] = field(default_factory=dict)
    arms: Arms = field(default_factory=dict)


def hash_identity(study: Study, kind: str, value: str) -> str:
    return salted_hmac(f"participant {kind}", value, study.identity_key, algorithm="sha256").hexdigest()


def recognise(study: Study, params: Mapping[str, str], key: str = "") -> Visitor:
    """Tell from the link's query which cohort someone is in."""
    if previews.PARAMETER in params:
        if not (preview := previews.read_preview(study, params[previews.PARAMETER])):
            raise Refused("bad_preview")
        identity = hash_identity(study, "preview", params[previews.PARAMETER] + key) if key else make_token()
        return Visitor(Cohort.PREVIEW, preview.treated_as, identity, arms=preview.arms)
    recruiter = find_recruiter(study.recruiter, study.id_parameter)
    if recruiter and (found := recruiter.find_id(params)):
        if len(found) > MAX_ID_CHARACTERS or not found.isprintable():
            raise Refused("needs_id")
        kept = {
            name: params[name][:MAX_ID_CHARACTERS] for name in recruiter.kept_parameters if name in params
        }
        return Visitor(Cohort.RECRUITED, Cohort.RECRUITED, hash_identity(study, "id", found), found, kept)
    return Visitor(Cohort.ORGANIC, Cohort.ORGANIC, hash_identity(study, "key", key) if key else make_token())


def find_earlier_run(study: Study, visitor: Visitor) -> Participant | None:
    return Participant.objects.filter(study=study, identity=visitor.identity).first()


def admit(study: Study, visitor: Visitor) -> None:
    """Raise `Refused` unless a new run may start."""
    if visitor.cohort == Cohort.PREVIEW:
        return
    if study.state != Study.State.OPEN:
        raise Refused("paused" if study.state == Study.State.PAUSED else "closed")
    if visitor.cohort == Cohort.ORGANIC and not study.admits_organic:
        raise Refused("needs_id")
    if visitor.cohort == Cohort.RECRUITED and _took_part_before(study, visitor):
        raise Refused("took_part")
    if is_full(study):
        raise Refused("full")


def _took_part_before(study: Study, visitor: Visitor) -> bool:
    return any(
        earlier.participants.filter(identity=hash_identity(earlier, "id", visitor.recruiter_id)).exists()
        for earlier in study.shuts_out.only("identity_key")
    )
