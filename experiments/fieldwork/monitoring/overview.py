"""All of a study's live figures, for real people or for one kind of rehearsal."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from experiments.drafts.protocols import load_design
from experiments.fieldwork.monitoring import accuracy, coverage, people, quality
from experiments.fieldwork.monitoring.totals import read_totals
from experiments.fieldwork.sessions import read_progress
from experiments.models import Study


@dataclass(frozen=True)
class Overview:
    total: people.Headcount
    cohorts: dict[str, people.Headcount]
    balances: list[people.Balance]
    departures: list[people.Departure]
    statuses: Counter[str]
    # These two are empty in a study of one session.
    retention: list[people.Retention]
    pauses: Counter[str]
    coverage: list[coverage.Coverage]
    accuracy: dict[str, list[accuracy.Score]]
    playback: quality.Playback
    carelessness: quality.Findings
    automation: quality.Findings
    flagged: int


def survey(study: Study, cohorts: Sequence[str]) -> Overview | None:
    """None until one of these cohorts has someone in it."""
    everyone = study.participants.filter(cohort__in=cohorts)
    # A draft has no protocol of its own, but its rehearsals share one.
    if not (protocol := everyone.values_list("protocol", flat=True).first()):
        return None
    design = load_design(study.protocol_id or protocol)
    progress = read_progress(everyone) if design.session_count > 1 else []
    batches, statuses = people.read_people(study, everyone, progress), Counter[str]()
    for batch in batches:
        statuses[batch.status] += batch.size
    judged = {block.name for block in design.met_blocks if block.verdicts}
    totals = read_totals(study, everyone, {block.name for block in design.met_blocks} - judged)
    cells = totals.counted + totals.left_out
    return Overview(
        total=people.count_heads(batches),
        cohorts=people.count_cohorts(batches),
        balances=people.weigh_arms(batches, design.factors),
        departures=people.find_departures(batches),
        statuses=statuses,
        retention=people.count_retention(progress, design.factors, design.session_count) if progress else [],
        pauses=Counter(each.pause for each in progress if each.pause),
        coverage=coverage.measure_coverage(design, cells, totals.unjudged),
        accuracy=accuracy.compare_judges(design, totals.counted),
        playback=quality.describe_playback(totals.playback, cells),
        carelessness=totals.carelessness,
        automation=totals.automation,
        flagged=totals.flagged,
    )
