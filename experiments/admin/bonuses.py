"""A study's rules for bonuses, what is owed, the ledger, and erasing the ids once all is paid."""

from functools import cached_property
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from detectfakes.errors import InputError
from detectfakes.roles import PERSONAL_DATA
from experiments.admin.pages import (
    Confirmation,
    Sections,
    StudyFormPage,
    StudyPage,
    find_page,
    offer_download,
)
from experiments.drafts.bonus_rules import KINDS, NO_BONUS, TOP_SHARE, RuleForm, list_arm_names, read_rules
from experiments.drafts.protocols import load_structure
from experiments.fieldwork import ledger
from experiments.fieldwork.standing import erase_ids, list_needs_for_ids
from experiments.models import Bonus
from experiments.recruiters import find_recruiter

PEOPLE_LISTED = 200
# What to offer for a batch, by its state and the state that it would get.
CHOICES = {
    ("listed", "paid"): "I have paid this list",
    ("listed", "unpaid"): "Cancel this list",
    ("doubtful", "paid"): "It was paid",
    ("doubtful", "unpaid"): "It was not paid",
    ("paid", "unpaid"): "It was not paid after all",
    ("paid", "unrelated"): "It was for something else",
}
CONSEQUENCES = {
    "paid": "They will not be listed or sent again.",
    "unpaid": "They will be owed again. Check with your recruiter first: if they were paid, that pays twice.",
    "unrelated": "They will no longer count toward what these people earned, which will be owed again.",
}


class AboutBonuses(StudyPage):
    tab = "Bonuses"
    permission = PERSONAL_DATA


class BonusPage(AboutBonuses):
    template_name = "admin/studies/bonuses.html"
    title = "Bonuses"

    def describe(self) -> dict[str, Any]:
        study = self.study
        context = {
            "rules": read_rules(study),
            "recruiter": find_recruiter(study.recruiter, study.id_parameter),
            "batches": [(batch, _list_choices(batch)) for batch in ledger.list_batches(study)],
            "open_list": ledger.find_open_list(study),
            "lines": ledger.write_file(study, ledger.read_open_list(study)),
            "is_on_prolific": study.listings.exists(),
        }
        try:
            debts = ledger.find_debts(study)
        except InputError as error:
            return context | {"fault": str(error)}
        due = [(line, True) for line in debts.owed] + [(line, False) for line in debts.unsure]
        return context | {
            "debts": debts,
            "owed": ledger.add_up(debts.owed),
            "due": due[:PEOPLE_LISTED],
            "unlisted": len(due[PEOPLE_LISTED:]),
            "cautions": ledger.list_cautions(study, debts),
        }


def _list_choices(batch: ledger.Batch) -> dict[str, str]:
    return {outcome: CHOICES[batch.state, outcome] for outcome in batch.outcomes}


class BonusFile(AboutBonuses):
    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not (lines := ledger.read_open_list(self.study)):
            return redirect(find_page(self.study, "bonuses"))
        return offer_download(ledger.write_file(self.study, lines), f"{self.study}-bonuses.csv", "text/csv")


class MakeList(AboutBonuses, Confirmation):
    title, button = "Make a list of what is owed?", "Make the list"

    def explain(self) -> list[str]:
        return ["The list stays as it is until you record that you paid it, or cancel it."]

    def act(self, form: forms.Form) -> str:
        if ledger.make_list(self.study, self.request.user.get_username()):
            self.report("Made a list of bonuses.")
        return self.way_back


class Settle(AboutBonuses, Confirmation):
    button = "Record it"

    def setup(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        super().setup(request, *args, **kwargs)
        self.name, self.state, self.outcome = (
            request.GET.get(key, "") for key in ("batch", "state", "outcome")
        )
        self.title = f"{CHOICES.get((self.state, self.outcome), 'Settle bonuses')}?"

    @property
    def batch(self) -> ledger.Batch | None:
        batch = ledger.find_batch(self.study, self.name, self.state)
        return batch if batch and self.outcome in batch.outcomes else None

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return super().get(request, *args, **kwargs) if self.batch else redirect(self.way_back)

    def explain(self) -> list[str]:
        if not (batch := self.batch):
            return []
        return [f"Bonuses: {batch.people}, for {batch.total} in all.", CONSEQUENCES[self.outcome]]

    def act(self, form: forms.Form) -> str:
        if count := ledger.settle(self.study, self.name, self.state, self.outcome):
            self.report(f"Bonuses recorded as {Bonus.State(self.outcome).label.lower()}: {count}.")
        return self.way_back


class RulesPage(AboutBonuses, StudyFormPage):
    title = "Rules for bonuses"
    template_name = "admin/studies/bonus_rules.html"

    @cached_property
    def rules(self) -> list[dict[str, Any]]:
        """With an empty one to fill in."""
        return [*(self.study.bonuses or [{"kind": TOP_SHARE}]), {}]

    @property
    def sections(self) -> Sections:
        titles = [*(f"Rule {number}" for number in range(1, len(self.rules))), "A further rule"]
        return {title: [f"{name}_{at}" for name in RuleForm.base_fields] for at, title in enumerate(titles)}

    def get_initial(self) -> dict[str, Any]:
        blank: dict[str, Any] = dict.fromkeys(RuleForm.base_fields, "") | {"arms": []}
        return {
            f"{name}_{at}": value
            for at, rule in enumerate(self.rules)
            for name, value in (blank | rule).items()
        }

    def get_form(self, form_class: Any = None) -> forms.Form:
        form = forms.Form(**self.get_form_kwargs())
        arms = [(name, name) for name in list_arm_names(load_structure(self.study))]
        for at in range(len(self.rules)):
            fields = RuleForm().fields
            fields["kind"] = forms.ChoiceField(
                label="Pay for", choices={"": "No rule", **KINDS}, required=False
            )
            fields["arms"] = forms.MultipleChoiceField(
                label="Only in these arms",
                choices=arms,
                required=False,
                widget=forms.CheckboxSelectMultiple,
                help_text="With none, it is for everyone.",
            )
            for name, kinds in (("arms", KINDS), ("amount", KINDS), ("top_percent", [TOP_SHARE])):
                fields[name].widget.attrs["data-only-for"] = f"kind_{at}={','.join(kinds)}"
            form.fields |= {f"{name}_{at}": field for name, field in fields.items() if arms or name != "arms"}
        return form

    def act(self, form: forms.Form) -> str:
        rows = (
            {name: form.cleaned_data.get(f"{name}_{at}") for name in RuleForm.base_fields}
            for at in range(len(self.rules))
        )
        rules = [row for row in rows if row["kind"]] or [NO_BONUS]
        self.save({"bonuses": rules}, "Saved the rules for bonuses.")
        return find_page(self.study, "bonuses")


class EraseIds(AboutBonuses, Confirmation):
    template_name = "admin/studies/confirm_with.html"
    title, button = "Erase all recruiter ids?", "Erase the ids for good"
    permission_to_post = "experiments.delete_participant"
    is_dangerous = True

    @cached_property
    def needs(self) -> list[str]:
        return list_needs_for_ids(self.study)

    def get_form(self, form_class: Any = None) -> forms.Form:
        form = super().get_form()
        if self.needs:
            form.fields["anyway"] = forms.BooleanField(label="Erase them all the same", required=False)
        return form

    def explain(self) -> list[str]:
        return [
            "Every recruiter id of this study will be erased, with the study's stored exports. The answers "
            "and the ledger stay. Nobody can then be paid, or found by their id. This cannot be undone.",
            "Of a long, random id such as Prolific's, a keyed hash stays, so that later studies can still "
            "shut these people out. Files that you have downloaded, and backups, are yours to replace.",
        ]

    def describe(self) -> dict[str, Any]:
        return {"remarks": self.needs}

    def act(self, form: forms.Form) -> str:
        if count := erase_ids(self.study, form.cleaned_data.get("anyway", False)):
            self.report(f"Erased the recruiter ids: {count}.")
        else:
            messages.info(self.request, "There was no recruiter id left to erase.")
        return self.way_back
