"""The live page."""

from typing import Any

from django.db.models import Count

from experiments.admin.pages import StudyPage
from experiments.fieldwork.monitoring.coverage import Coverage
from experiments.fieldwork.monitoring.overview import Overview, survey
from experiments.fieldwork.monitoring.quality import FEWEST_TRIALS
from experiments.models import Participant
from experiments.runs.crowd import SMALLEST_CROWD
from experiments.vocabulary import DOUBTED_IDS, REAL_COHORTS, Cohort, IdStatus

VIEWS = {
    "real": ("Real people", REAL_COHORTS),
    "simulated": ("Simulated", (Cohort.SIMULATED,)),
    "preview": ("Previews", (Cohort.PREVIEW,)),
}
STIMULI_DRAWN = 200
PEOPLE_NAMED = 6


class LivePage(StudyPage):
    template_name = "admin/studies/live.html"
    title = tab = "Live"

    def describe(self) -> dict[str, Any]:
        shown = wanted if (wanted := self.request.GET.get("people", "")) in VIEWS else "real"
        sizes = dict(self.study.participants.values_list("cohort").annotate(Count("pk")))
        views = {
            name: {"title": title, "size": sum(sizes.get(cohort, 0) for cohort in cohorts)}
            for name, (title, cohorts) in VIEWS.items()
        }
        overview = survey(self.study, VIEWS[shown][1])
        context: dict[str, Any] = {"shown": shown, "views": views, "overview": overview}
        doubted = self.study.participants.filter(id_status__in=[*DOUBTED_IDS, IdStatus.UNCHECKED])
        counts = doubted.values_list("id_status").annotate(Count("pk")).order_by("id_status")
        context["doubts"] = [(IdStatus(status), count) for status, count in counts]
        context["excluded"] = self.study.participants.exclude(exclusion="").count()
        return context | (_prepare_charts(overview) if overview else {})


def _prepare_charts(overview: Overview) -> dict[str, Any]:
    return {
        "most_departures": max((departure.total for departure in overview.departures), default=0),
        "coverage": [(row, _shade(row)) for row in overview.coverage],
        "stimuli_drawn": STIMULI_DRAWN,
        "smallest_crowd": SMALLEST_CROWD,
        "fewest_trials": FEWEST_TRIALS,
        "carelessness": _name_people(overview.carelessness.participants),
        "automation": _name_people(overview.automation.participants),
    }


def _name_people(signs: dict[str, list[int]]) -> list[tuple[str, int, list[Participant]]]:
    """Each sign with its count, and the first few who showed it."""
    named = Participant.objects.filter(pk__in=[pk for found in signs.values() for pk in found[:PEOPLE_NAMED]])
    people = named.only("code").in_bulk()
    return [(sign, len(found), [people[pk] for pk in found[:PEOPLE_NAMED]]) for sign, found in signs.items()]


def _shade(row: Coverage) -> list[tuple[str, int, int]]:
    """Each stimulus with its count, and that as a percentage of the row's highest."""
    drawn = list(row.counts.items())[:STIMULI_DRAWN]
    return [(name, count, round(100 * count / max(row.most, 1))) for name, count in drawn]
