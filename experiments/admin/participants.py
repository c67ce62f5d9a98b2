"""Finding one participant, reading their run, excluding them, and erasing them on request."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from detectfakes.roles import may_see_personal_data
from experiments.admin.answers import describe_given
from experiments.admin.lists import CohortFilter, ScopedAdmin, StudyFilter
from experiments.admin.pages import Confirmation, StudyPage
from experiments.fieldwork.signs import read_signs
from experiments.fieldwork.standing import accept, exclude, find_other_runs
from experiments.models import Bonus, Participant, Study
from experiments.recruiters.base import is_unguessable
from experiments.runs.leaving import erase
from experiments.vocabulary import DOUBTED_IDS, REAL_COHORTS, IdStatus, Status


class AboutParticipant(StudyPage):
    tab = "Participants"

    def setup(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        self.person = get_object_or_404(Participant, pk=kwargs["participant"])
        super().setup(request, *args, pk=self.person.study_id, **kwargs)


class ParticipantPage(AboutParticipant):
    template_name = "admin/participants/participant.html"
    title = "Participant"
    permission = "experiments.view_participant"

    def describe(self) -> dict[str, Any]:
        person, is_trusted = self.person, may_see_personal_data(self.request.user)
        return {
            "person": person,
            "arms": list(person.arms.items()),
            "is_rehearsal": person.cohort not in REAL_COHORTS,
            "is_doubted": person.id_status in DOUBTED_IDS and person.status != Status.WITHDRAWN,
            "signs": read_signs(Participant.objects.filter(pk=person.pk)).get(person.pk),
            "bonuses": person.bonuses.order_by("pk") if is_trusted else (),
            "answers": [(each, describe_given(each, is_trusted)) for each in person.answers.order_by("step")],
        }


class ParticipantAction(AboutParticipant, Confirmation):
    template_name = "admin/studies/confirm_with.html"

    @property
    def way_back(self) -> str:
        return reverse("admin:experiments_participant_change", args=[self.person.pk])


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=200)


class Exclude(ParticipantAction):
    title, button = "Exclude this participant?", "Exclude them"
    form_class = ReasonForm

    def explain(self) -> list[str]:
        return [
            f"{self.person} will be left out of the primary sample. Their answers stay in the export, and "
            "their place, payment and bonus stay as they are.",
            "The report counts people under each reason, and the export holds it. So use the same words for "
            "the same reason, and none that could identify anyone.",
        ]

    def act(self, form: forms.Form) -> str:
        exclude(self.person, reason := " ".join(form.cleaned_data["reason"].split()))
        self.report(f"Excluded {self.person}: {reason}")
        return self.way_back


class Restore(ParticipantAction):
    title, button = "Restore this participant?", "Restore them"
    form_class = ReasonForm

    def explain(self) -> list[str]:
        return [f"{self.person} will no longer be excluded. The study's history keeps your reason."]

    def act(self, form: forms.Form) -> str:
        exclude(self.person, "")
        self.report(f"Restored {self.person}: {form.cleaned_data['reason']}")
        return self.way_back


class Accept(ParticipantAction):
    title, button = "Accept this id?", "Count them as a recruit"

    def explain(self) -> list[str]:
        return [
            f"{self.person} will count as any other recruit does: in the quota, the results and the bonuses. "
            "Check first that the recruiter lists this id, or it may refuse a whole list of bonuses."
        ]

    def act(self, form: forms.Form) -> str:
        accept(self.person)
        self.report(f"Accepted the id of {self.person}.")
        return self.way_back


class Erase(ParticipantAction):
    title, button = "Erase this participant's data?", "Erase for good"
    permission = permission_to_post = "experiments.delete_participant"
    is_dangerous = True

    def explain(self) -> list[str]:
        kept = "What remains is their cohort, arms, any bonus paid and the step that they reached."
        if is_unguessable(self.person.recruiter_id):
            kept += " So does a keyed hash, which stops the same recruiter id from joining again."
        return [
            f"All that {self.person} answered or wrote will be erased, with their recruiter id and the "
            "study's stored exports. This cannot be undone. If they are owed a bonus, pay it first.",
            kept,
            "Files that you have downloaded, and backups, are yours to replace.",
        ]

    def describe(self) -> dict[str, Any]:
        return {"remarks": self.list_other_runs()}

    def list_other_runs(self) -> list[str]:
        """Of a study that the user may not see, it tells only that there is one."""
        if not may_see_personal_data(self.request.user):
            return []
        visible = set(Study.visible_to(self.request.user).values_list("pk", flat=True))
        remarks = (
            f'The same id has the run {run} in the study "{run.study}", which must be erased there.'
            if run.study_id in visible
            else "The same id has a run in a study that you cannot see. An administrator can erase that one."
            for run in find_other_runs(self.person, Study.objects.all())
        )
        return list(dict.fromkeys(remarks))

    def act(self, form: forms.Form) -> str:
        remarks = self.list_other_runs()
        erase(self.person)
        self.report(f"Erased the data of {self.person}.")
        for remark in remarks:
            messages.warning(self.request, remark)
        return self.way_back


class DoubtFilter(admin.SimpleListFilter):
    title = "doubts"
    parameter_name = "doubt"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        ids = [(each.value, each.label) for each in (*DOUBTED_IDS, IdStatus.UNCHECKED)]
        return [("flagged", "Flagged as automated"), ("excluded", "Excluded by a researcher"), *ids]

    def queryset(self, request: HttpRequest, people: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "flagged":
            return people.filter(pk__in=[pk for pk, signs in read_signs(people).items() if signs.is_flagged])
        if self.value() == "excluded":
            return people.exclude(exclusion="")
        return people.filter(id_status=self.value()) if self.value() else people


class BatchFilter(admin.SimpleListFilter):
    """The people of one batch of bonuses. It shows only when the ledger links to it."""

    title = "bonuses"
    parameter_name = "batch"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, "One batch") for name in request.GET.getlist("batch")]

    def queryset(self, request: HttpRequest, people: QuerySet[Any]) -> QuerySet[Any]:
        return people.filter(pk__in=Bonus.objects.filter(batch=self.value() or "").values("participant"))


@admin.register(Participant)
class ParticipantAdmin(ScopedAdmin):
    list_before_template = "admin/participants/tabs.html"
    list_filter = (StudyFilter, CohortFilter, "status", DoubtFilter, BatchFilter)
    list_select_related = ("study",)
    search_fields = ("code",)
    ordering = ("-pk",)

    def get_urls(self) -> list[URLPattern]:
        """Django's own page is left out, as it would show every field, the token among them."""
        pages = {
            "changelist": ("", self.changelist_view),
            "change": ("<int:participant>/change/", ParticipantPage.as_view()),
            "exclude": ("<int:participant>/exclude/", Exclude.as_view()),
            "restore": ("<int:participant>/restore/", Restore.as_view()),
            "accept": ("<int:participant>/accept/", Accept.as_view()),
            "erase": ("<int:participant>/erase/", Erase.as_view()),
        }
        return [
            path(route, self.admin_site.admin_view(view), name=f"experiments_participant_{name}")
            for name, (route, view) in pages.items()
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        """The list of one study's people is one of that study's tabs."""
        studies = Study.visible_to(request.user).defer("steps", "factors")
        study = next((each for each in studies if each.slug == request.GET.get("study")), None)
        return super().changelist_view(request, {"study": study, "view": {"tab": "Participants"}})

    def get_list_display(self, request: HttpRequest) -> list[str]:
        personal = ["recruiter_id"] if may_see_personal_data(request.user) else []
        return [
            "code",
            *personal,
            "study",
            "kind",
            "in_arms",
            "status",
            "last_step",
            "passed_check",
            "remarks",
        ]

    def get_search_results(self, request: HttpRequest, people: QuerySet[Any], term: str) -> Any:
        matches = Q(code__icontains=term.strip())
        if may_see_personal_data(request.user):
            matches |= Q(recruiter_id__icontains=term.strip())
        return people.filter(matches) if term else people, False

    @admin.display(description="cohort", ordering="cohort")
    def kind(self, person: Participant) -> str:
        tone = "" if person.cohort in REAL_COHORTS else "warning"
        return format_html('<span class="df-badge {}">{}</span>', tone, person.cohort)

    def remarks(self, person: Participant) -> str:
        doubt = person.get_id_status_display() if person.id_status in DOUBTED_IDS else ""
        return "; ".join(filter(None, [doubt, person.exclusion and f"Excluded: {person.exclusion}"]))

    @admin.display(description="arms")
    def in_arms(self, person: Participant) -> str:
        return ", ".join(person.arms.values())
