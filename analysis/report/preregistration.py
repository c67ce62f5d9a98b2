"""One document to preregister: a study's design, its planned analyses, and what it has the power to find."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from django.template.loader import render_to_string

from analysis.analyses.outputs import Absent, Finding, Outputs, Table
from analysis.analyses.planned import run_plan
from analysis.dataset.database import excludes_failed_check
from analysis.dataset.reading import Dataset
from analysis.dataset.rehearsal import read_rehearsal
from analysis.power.planning import list_detectable_effects, plan_study
from analysis.rehearsal import rehearse
from analysis.report.printer import Printer
from analysis.statistics.plans import find_faults
from detectfakes.errors import InputError
from experiments.drafts.lifecycle import prepare_rehearsal
from experiments.drafts.protocols import load_design
from experiments.models import Study
from experiments.protocol.design import Design
from experiments.protocol.steps import PlannedAnalysis
from stimuli.scoring import FAILED_CHECK, find_omissions

DOCUMENT = "preregistration.html"
STAMP = "Simulated participants"
POWER_CAPTION = (
    "The smallest effect, in percentage points, that each comparison finds 80% of the time at p < 0.05, by "
    "the regression beside it. It comes from simulating the design with people who vary as much as in Groh "
    "et al. (2022). If yours vary more, only larger effects will be found."
)


class Preregistration(NamedTuple):
    files: dict[str, bytes]
    # Why each planned analysis that could not be fitted to simulated people could not.
    faults: list[str]


def write_preregistration(study: Study, participants: int, effect: str = "") -> Preregistration:
    """For so many people who finish. With an `effect`, it also says how many that one needs."""
    protocol_id = prepare_rehearsal(study)
    design, printer = load_design(protocol_id), Printer(STAMP)
    dataset = read_rehearsal(rehearse(study, protocol_id))
    faults = find_faults(dataset)
    plans = [
        (
            plan,
            _define(plan, dataset),
            faults.get(plan.name),
            list(map(printer.print, run_plan(dataset, plan))),
        )
        for plan in design.analyses
    ]
    context = {
        "title": study.title,
        "study": dataset.study,
        "is_frozen": study.is_frozen,
        "real_people": study.participants.filter(cohort__in=study.admitted_cohorts).count(),
        "participants": participants,
        "omissions": list(_list_omissions(design)),
        "tried_on": len(dataset.participants),
        "plans": plans,
        "power": list(map(printer.print, _weigh_power(design, participants, effect))),
    }
    page = render_to_string("analysis/preregistration.html", context)
    return Preregistration({DOCUMENT: page.encode()}, list(faults.values()))


def _list_omissions(design: Design) -> Iterator[str]:
    for reason in find_omissions("", False, False, False):
        if reason != FAILED_CHECK or excludes_failed_check(design):
            yield reason


def _define(plan: PlannedAnalysis, dataset: Dataset) -> dict[str, str]:
    """The codebook's words for each column that the plan names."""
    named = set(re.findall(r"\w+", f"{plan.formula} {plan.where}")) - {"participant", "stimulus"}
    entries = dataset.codebook[dataset.codebook["column"].isin(named)]
    return dict(zip(entries["column"], entries["meaning"], strict=True))


def _weigh_power(design: Design, participants: int, effect: str) -> Outputs:
    try:
        if effect:
            yield Finding(plan_study(design, effect).summary)
        rows = list_detectable_effects(design, participants)
    except InputError as error:
        yield Absent("Power", str(error))
        return
    if rows.empty:
        yield Finding("The design randomises no comparison of verdicts, so there is no power to work out.")
    else:
        rows = rows.assign(points=100 * rows["effect"])[["comparison", "points", "formula", "where"]]
        yield Table("power", f"What {participants:,} people who finish can detect", rows, POWER_CAPTION)
