"""Running a study on Prolific: the token, each session's draft, publishing, approving and paying."""

from decimal import Decimal
from functools import cached_property
from typing import Any

from django import forms
from django.contrib import messages
from django.core import signing
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.decorators import method_decorator
from django.views.decorators.debug import sensitive_post_parameters

from detectfakes.errors import InputError
from detectfakes.jobs import UNFINISHED
from detectfakes.roles import PERSONAL_DATA
from experiments import tasks
from experiments.admin.pages import Confirmation, StudyFormPage, StudyPage, find_page
from experiments.admin.recruiting import find_site
from experiments.drafts.protocols import load_structure
from experiments.fieldwork import ledger
from experiments.fieldwork.prolific import listings, tokens
from experiments.fieldwork.prolific.client import Prolific, find_api, from_cents
from experiments.fieldwork.prolific.submissions import AWAITING
from experiments.fieldwork.prolific.terms import TermsForm, read_terms, suggest_terms
from experiments.models import Listing
from experiments.vocabulary import IdStatus, Status

# A researcher is waiting, and so is one of the web server's threads.
TIMEOUT_S = 8.0
PEOPLE_LISTED = 50


class AboutProlific(StudyPage):
    tab = "Prolific"
    permission = PERSONAL_DATA

    @property
    def way_back(self) -> str:
        return find_page(self.study, "prolific")

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            return super().dispatch(request, *args, **kwargs)
        except InputError as error:
            messages.error(request, str(error))
            return redirect(self.way_back)

    def read_number(self, name: str) -> int | None:
        given = self.request.GET.get(name, "")
        return int(given) if given.isdecimal() and len(given) < 8 else None

    def find_listing(self, session: int | None = None) -> Listing:
        if not (listing := self.study.listings.filter(session=session or 1).first()):
            raise InputError("The study is not on Prolific yet.")
        return listing

    def connect(self) -> Prolific:
        return tokens.connect(self.request.user, TIMEOUT_S)


class CallsProlific(AboutProlific, StudyFormPage):
    """It acts outside any transaction, since on SQLite one would hold up every answer meanwhile."""

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if (form := self.get_form()).is_valid():
            try:
                return self.finish(self.act(form))
            except InputError as error:
                form.add_error(None, str(error))
        return self.form_invalid(form)


class ProlificPage(AboutProlific):
    template_name = "admin/studies/prolific.html"
    title = "Prolific"

    def describe(self) -> dict[str, Any]:
        study, user = self.study, self.request.user
        own = {each.session: each for each in study.listings.select_related("asked_job", "sync_job", "owner")}
        first = own.get(1)
        finished = study.participants.filter(status=Status.FINISHED, id_status=IdStatus.VERIFIED)
        stranded = finished.exclude(recruiter_status__in=("", "ACTIVE", AWAITING, "APPROVED"))
        return {
            "obstacle": self.find_obstacle(),
            "has_token": bool(tokens.find_token(user)),
            "has_own_token": tokens.has_own_token(user),
            "sessions": [
                (number, own.get(number), number in own and from_cents(own[number].reward_cents))
                for number in range(1, load_structure(study).session_count + 1)
            ],
            "first": first,
            "is_busy": first and first.asked_job and first.asked_job.status in UNFINISHED,
            "is_unwatched": first and not tokens.find_token(first.owner),
            "approvable": sum(each.approvable for each in own.values()),
            "to_review": sum(each.counts.get(AWAITING, 0) - each.approvable for each in own.values()),
            "unchecked": study.participants.filter(id_status=IdStatus.UNCHECKED).count(),
            "stranded": stranded.only("code", "recruiter_status")[:PEOPLE_LISTED],
        }

    def find_obstacle(self) -> str:
        try:
            find_api()
            listings.load_opened(self.study)
        except InputError as error:
            return str(error)
        return ""


class TokenForm(forms.Form):
    token = forms.CharField(
        label="Your API token",
        required=False,
        widget=forms.PasswordInput({"autocomplete": "off"}),
        help_text="Make one in Prolific's settings. It is kept in a private file on the server, is never "
        "shown again, and is in no backup. Leave it empty to have yours forgotten.",
    )


@method_decorator(sensitive_post_parameters("token"), "dispatch")
class TokenPage(CallsProlific):
    title = "Your Prolific token"
    form_class = TokenForm

    def act(self, form: forms.Form) -> str:
        user: Any = self.request.user
        if not (token := form.cleaned_data["token"]):
            tokens.forget_token(user)
            messages.success(self.request, "Your token is forgotten.")
            return self.way_back
        tokens.store_token(user, token)
        messages.success(self.request, "Prolific knows your token, and it is saved.")
        first = self.study.listings.filter(session=1).first()
        # As after a restore, or when its researcher has left.
        if first and not tokens.find_token(first.owner):
            self.study.listings.update(owner=user)
        return self.way_back


class DraftPage(CallsProlific):
    title, button = "The study on Prolific", "Save the draft, and see its cost"
    form_class = TermsForm

    @property
    def session(self) -> int:
        return self.read_number("session") or 1

    def get_initial(self) -> dict[str, Any]:
        if self.request.method == "POST":
            return {}
        if listing := self.study.listings.filter(session=self.session).first():
            with self.connect() as prolific:
                return read_terms(listings.refresh(prolific, listing))
        return suggest_terms(self.study, listings.load_opened(self.study), self.session)

    def act(self, form: forms.Form) -> str:
        with self.connect() as prolific:
            site = find_site(self.request)
            listings.save_draft(
                prolific, self.study, self.session, form.cleaned_data, site, self.request.user
            )
        return f"{find_page(self.study, 'prolific_publish')}?session={self.session}"


class AgreedCost(forms.Form):
    places = forms.IntegerField(widget=forms.HiddenInput, min_value=1, max_value=10**7)
    total = forms.DecimalField(widget=forms.HiddenInput)


class Publish(CallsProlific, Confirmation):
    template_name = "admin/studies/confirm_with.html"
    title, button = "Publish on Prolific?", "Publish, and commit this money"
    form_class = AgreedCost
    cost: listings.Quote | None = None

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        listing = self.find_listing(self.read_number("session"))
        with self.connect() as prolific:
            self.cost = listings.quote(prolific, listing, self.read_number("places"))
        if not self.cost.added:
            raise InputError(f"It is published already. To add places, ask for more than {listing.places}.")
        return super().get(request, *args, **kwargs)

    def get_initial(self) -> dict[str, Any]:
        return {"places": self.cost.places, "total": self.cost.total} if self.cost else {}

    def explain(self) -> list[str]:
        if not self.cost:
            return []
        advice = "Until you publish, you can preview the draft on Prolific's site, and add screeners there."
        is_draft = self.cost.added == self.cost.places
        return [str(self.cost), advice] if is_draft else [str(self.cost)]

    def act(self, form: forms.Form) -> str:
        listing = self.find_listing(self.read_number("session"))
        with self.connect() as prolific:
            listings.publish(prolific, listing, form.cleaned_data["places"], form.cleaned_data["total"])
        self.report(f"Published session {listing.session} on Prolific. Places: {listing.places}.")
        return self.way_back


class Sync(AboutProlific, Confirmation):
    title, button = "Read the statuses from Prolific?", "Sync now"

    def act(self, form: forms.Form) -> str:
        self.find_listing()
        tasks.request_work(self.study, tasks.sync_prolific)
        return self.way_back


class Approve(AboutProlific, Confirmation):
    template_name = "admin/studies/confirm_with.html"
    title, button = "Approve those who finished?", "Approve them"

    def explain(self) -> list[str]:
        return [
            "Everyone who finished here, and whose submission awaits review, will be approved and so paid "
            "the reward. That cannot be undone. Exclusions and signs play no part, and nobody is rejected."
        ]

    def describe(self) -> dict[str, Any]:
        self.find_listing()
        return {}

    def read_bonuses(self, form: forms.Form) -> dict[str, str]:
        return {}

    def act(self, form: forms.Form) -> str:
        self.find_listing()
        # So that a missing token is told now, and not by the worker.
        with self.connect():
            asked = {"user_id": self.request.user.pk, "bonuses": self.read_bonuses(form)}
        if not tasks.request_work(self.study, tasks.pay_on_prolific, **asked):
            raise InputError("The last request is still being worked on. Try again once it is done.")
        total = sum(map(Decimal, self.read_bonuses(form).values()))
        self.report(
            "Asked Prolific to approve those who finished" + (f", and to pay {total}." if total else ".")
        )
        return self.way_back


class AgreedBonuses(forms.Form):
    """What the page showed, so that no more than that is paid."""

    bonuses = forms.CharField(widget=forms.HiddenInput)

    def clean_bonuses(self) -> dict[str, str]:
        try:
            return signing.loads(self.cleaned_data["bonuses"], salt="bonuses")
        except signing.BadSignature:
            raise forms.ValidationError("Open this page again.") from None


class Pay(Approve):
    title, button = "Approve, and pay the bonuses?", "Approve and pay"
    form_class = AgreedBonuses

    @cached_property
    def debts(self) -> ledger.Debts:
        return ledger.find_debts(self.study)

    def get_initial(self) -> dict[str, Any]:
        if self.request.method == "POST":
            return {}
        amounts = {line.pk: str(line.amount) for line in self.debts.owed}
        return {"bonuses": signing.dumps(amounts, salt="bonuses", compress=True)}

    def explain(self) -> list[str]:
        owed = self.debts.owed
        return [
            f"Bonuses: {len(owed)}, for {ledger.add_up(owed)} in all, before Prolific's fees and tax. "
            "Any that Prolific shows as paid already are left out.",
            *super().explain(),
        ]

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"remarks": ledger.list_cautions(self.study, self.debts)}

    def read_bonuses(self, form: forms.Form) -> dict[str, str]:
        return form.cleaned_data["bonuses"]
