"""A study on Prolific, one for each session: its draft, its cost, publishing it, and pausing it with ours."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urljoin, urlsplit

from django.conf import settings

from detectfakes.errors import InputError
from experiments.drafts.editing import save_study
from experiments.drafts.protocols import load_design
from experiments.fieldwork.prolific.client import Prolific, Reply, from_cents, is_local
from experiments.fieldwork.prolific.terms import suggest_terms, write_terms
from experiments.models import Listing, Study
from experiments.protocol.design import Design
from experiments.protocol.steps import Break
from experiments.recruiters import RECRUITERS
from experiments.recruiters.base import read_link
from experiments.runs.admission import SESSION_PARAMETER, hash_identity

REVIEW = {"action": "MANUALLY_REVIEW"}
# No code approves by itself: a code can be passed around, so approval goes by who finished here.
EXITS = {
    "exit_declined": ("NO_CONSENT", {"action": "REQUEST_RETURN", "return_reason": "Did not consent."}),
    "exit_screened_out": ("SCREENED_OUT", REVIEW),
    "exit_incompatible": (
        "INCOMPATIBLE_DEVICE",
        {"action": "REQUEST_RETURN", "return_reason": "The study would not play on this device."},
    ),
}
# What to ask of Prolific, by our state and its status.
MOVES = {
    (Study.State.PAUSED.value, "ACTIVE"): "PAUSE",
    (Study.State.OPEN.value, "PAUSED"): "START",
    (Study.State.CLOSED.value, "ACTIVE"): "STOP",
    (Study.State.CLOSED.value, "PAUSED"): "STOP",
}


class Quote(NamedTuple):
    """The cost of publishing a draft, or of the places to be added to a published study."""

    places: int
    added: int
    reward: Decimal
    minutes: float
    total: Decimal

    def __str__(self) -> str:
        hourly = self.reward * 60 / Decimal(self.minutes)
        return (
            f"Places: {self.added}, at {self.reward} each for {self.minutes:g} minutes "
            f"({hourly:.2f} an hour). With Prolific's fees and tax that is {self.total}, "
            "in your account's currency, before any bonus."
        )


def load_opened(study: Study) -> Design:
    if study.recruiter != "prolific":
        raise InputError(f'The study "{study}" does not recruit through Prolific.')
    if not study.protocol_id:
        raise InputError(f'Open the study "{study}" first. Nobody can find it until you publish it.')
    return load_design(study.protocol_id)


def name_listing(study: Study, session: int) -> str:
    """Its internal name on Prolific, by which it is found again after a lost reply or a restore."""
    return f"{study.slug}, session {session} [{hash_identity(study, 'listing', str(session))[:12]}]"


def recover_listings(prolific: Prolific, study: Study, user: Any = None) -> list[Listing]:
    """The study's listings, with any that Prolific has and the database does not."""
    sessions = range(1, load_opened(study).session_count + 1)
    if missing := set(sessions).difference(study.listings.values_list("session", flat=True)):
        # Of two drafts that a double click made, a published one comes first.
        rows = sorted(
            prolific.ask("GET", "studies/")["results"], key=lambda row: row.get("status") == "UNPUBLISHED"
        )
        for session in missing:
            name = name_listing(study, session)
            if row := next((row for row in rows if name in (row.get("internal_name") or "")), None):
                _record(prolific, study, session, prolific.read_study(row["id"]), user)
                _make_exits(study)
    return list(Listing.objects.filter(study=study))


def save_draft(
    prolific: Prolific, study: Study, session: int, terms: Mapping[str, Any], site_url: str, user: Any = None
) -> Listing:
    """Make a session's draft, or change those of its terms that are given. It costs nothing."""
    if not 1 <= session <= (sessions := load_opened(study).session_count):
        raise InputError(f"Give a session from 1 to {sessions}.")
    if is_local(site_url) and not is_local(settings.PROLIFIC_URL):
        raise InputError(
            "Nobody on Prolific could open this address. Set DETECTFAKES_URL to the server's own."
        )
    listings = {each.session: each for each in recover_listings(prolific, study, user)}
    if listing := listings.get(session):
        refresh(prolific, listing)
        if listing.is_draft:
            changes = write_terms(terms) | _write_ways(study, session, site_url)
            _note(listing, prolific.change_study(listing.remote_id, changes))
        return listing
    terms = suggest_terms(study, load_opened(study), session) | dict(terms)
    if session > 1 and not (session - 1 in listings and terms["places"]):
        raise InputError(f"Nobody from Prolific is waiting for session {session} yet.")
    if not terms["places"] or not terms["reward"]:
        raise InputError("Give the places and the reward, or set the study's quota and payment.")
    draft = write_terms(terms) | _write_ways(study, session, site_url)
    draft |= {
        "name": study.title + (f" (session {session})" if session > 1 else ""),
        "internal_name": name_listing(study, session),
        "prolific_id_option": "url_parameters",
        "peripheral_requirements": ["audio"] if load_opened(study).has_audio else [],
        "filters": [],
    }
    if session > 1:
        group = _make_group(prolific, listings[session - 1], draft["internal_name"])
        draft["filters"] = [{"filter_id": "participant_group_allowlist", "selected_values": [group]}]
    return _record(prolific, study, session, prolific.ask("POST", "studies/", draft), user)


def _write_ways(study: Study, session: int, site_url: str) -> Reply:
    """The link in, and a code for each way out of this session."""
    link = RECRUITERS["prolific"].make_link(urljoin(site_url, study.get_absolute_url()))
    study = _make_exits(study)
    completing = set()
    for path in load_opened(study).paths:
        breaks = [study.exit_sessions[step.name] for step in path.steps if isinstance(step, Break)]
        session_codes = [*breaks, study.exit_finished]
        if session <= len(session_codes):  # Some arms may have fewer sessions.
            completing.add(session_codes[session - 1])
    exits = [(code, "COMPLETED", REVIEW) for code in sorted(completing)]
    exits += [(getattr(study, name), *how) for name, how in EXITS.items()]
    codes = [
        {"code": _read_code(code), "code_type": kind, "actions": [action]} for code, kind, action in exits
    ]
    if len({each["code"] for each in codes}) < len(codes):
        raise InputError("Prolific needs a different code for each exit. Change them under Recruiting.")
    return {
        "external_study_url": link + (f"&{SESSION_PARAMETER}={session}" if session > 1 else ""),
        "completion_codes": codes,
    }


def _make_exits(study: Study) -> Study:
    """Fill in the codes that are missing. They come from the study's secret, so a restore gives the same."""

    def make_code(name: str) -> str:
        return "C" + hash_identity(study, "exit", name)[:7].upper()

    study = Study.objects.get(pk=study.pk)
    breaks = (step.name for step in load_opened(study).steps if isinstance(step, Break))
    codes: dict[str, Any] = {
        name: getattr(study, name) or make_code(name) for name in ("exit_finished", *EXITS)
    }
    codes["exit_sessions"] = {name: make_code(f"break {name}") for name in breaks} | study.exit_sessions
    return save_study(codes, study)


def _read_code(code_or_link: str) -> str:
    if not (link := read_link(code_or_link)):
        return code_or_link
    if not (codes := parse_qs(urlsplit(link).query).get("cc")):
        raise InputError(f"The exit {link} has no Prolific code. Empty it under Recruiting, and one is made.")
    return codes[0]


def _make_group(prolific: Prolific, earlier: Listing, name: str) -> str:
    if project := prolific.read_study(earlier.remote_id).get("project"):
        workspace = prolific.ask("GET", f"projects/{project}/")["workspace"]
    else:
        workspace = prolific.ask("GET", "workspaces/")["results"][0]["id"]
    return prolific.ask("POST", "participant-groups/", {"name": name, "workspace_id": workspace})["id"]


def _record(prolific: Prolific, study: Study, session: int, remote: Reply, user: Any) -> Listing:
    groups = (
        each["selected_values"][0]
        for each in remote.get("filters") or ()
        if each.get("filter_id") == "participant_group_allowlist"
    )
    facts = {
        "remote_id": remote["id"],
        "owner": user,
        "account_id": prolific.ask("GET", "users/me/")["id"],
        "group_id": next(groups, "") if session > 1 else "",
    }
    listing = Listing.objects.get_or_create(study=study, session=session, defaults=facts)[0]
    _note(listing, remote)
    return listing


def refresh(prolific: Prolific, listing: Listing) -> Reply:
    _note(listing, remote := prolific.read_study(listing.remote_id))
    return remote


def _note(listing: Listing, remote: Reply) -> None:
    listing.status = remote.get("status", listing.status)
    listing.places, listing.reward_cents = int(remote["total_available_places"]), round(remote["reward"])
    listing.save(update_fields=["status", "places", "reward_cents"])


def quote(prolific: Prolific, listing: Listing, places: int | None = None) -> Quote:
    """From the study as Prolific now has it. `places` is the new total of one that is published."""
    remote = refresh(prolific, listing)
    if listing.is_draft:
        places = added = listing.places
    else:
        places = max(places or 0, listing.places)
        added = places - listing.places
    cents = 0
    if added:
        body = {"reward": listing.reward_cents, "total_available_places": added}
        cents = prolific.ask("POST", "study-cost-calculator/", body)["total_cost"]
    minutes = remote["estimated_completion_time"]
    return Quote(places, added, from_cents(listing.reward_cents), minutes, from_cents(cents))


def publish(prolific: Prolific, listing: Listing, places: int, agreed: Decimal) -> None:
    """Publish a draft, or raise the places to this total, if that costs no more than was agreed.

    Repeating it changes nothing.
    """
    if not (cost := quote(prolific, listing, places)).added:
        return
    if listing.session == 1 and Study.objects.get(pk=listing.study_id).state != Study.State.OPEN:
        raise InputError("The study is not open, so it would turn away everyone whom Prolific sent.")
    if cost.total > agreed:
        raise InputError(f"Nothing was published, as the cost has risen from {agreed}. {cost}")
    if listing.is_draft:
        _note(listing, prolific.move_study(listing.remote_id, "PUBLISH"))
    else:
        _note(listing, prolific.change_study(listing.remote_id, {"total_available_places": places}))
    Listing.objects.filter(pk=listing.pk).update(followed_state=Study.State.OPEN)


def follow_state(prolific: Prolific, listing: Listing) -> None:
    """Pass on a pause, a reopening or a close. Those who are in may finish, so later sessions go on."""
    state = Study.objects.get(pk=listing.study_id).state
    refresh(prolific, listing)
    # One that is still being published can be moved only afterwards.
    if state == listing.followed_state or listing.status in ("PUBLISHING", "SCHEDULED"):
        return
    if listing.session == 1 and (action := MOVES.get((state, listing.status))):
        _note(listing, prolific.move_study(listing.remote_id, action))
    listing.followed_state = state
    listing.save(update_fields=["followed_state"])
