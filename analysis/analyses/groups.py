"""Stimuli in a `group`, such as political videos, which the other sections leave out."""

import pandas as pd

from analysis.analyses.evidence import Cohorts, Evidence
from analysis.analyses.individuals import compare_with_model, describe_people
from analysis.analyses.outputs import Outputs, Table, attempt, stack
from analysis.analyses.stimuli import (
    EFFECTS_CAPTION,
    describe_stimuli,
    estimate_each_stimulus,
    keep_well_sampled,
)
from stimuli.scoring import GROUPED


def analyse(evidence: Evidence) -> Outputs:
    if evidence.dataset.trials["group"].isna().all():
        return
    groups = {
        f"{group}, {cohort}": part
        for cohort, rows in evidence.split_tasks(evidence.select(GROUPED)).items()
        for group, part in rows.groupby("group")
    }
    if not groups:
        return
    noun = evidence.noun
    yield Table("groups", "Accuracy on each group", stack("group", groups, _describe))
    yield Table(
        "group_videos", f"Accuracy on each grouped {noun.one}", stack("group", groups, _describe_each)
    )
    if treated := keep_well_sampled(evidence, evidence.take_compared(groups)):
        yield from attempt(f"Effects on grouped {noun.many}", _compare_treatments(evidence, treated))


def _describe(rows: pd.DataFrame) -> dict[str, object]:
    measures = describe_people(rows) | compare_with_model(rows)
    shown = (
        "participants",
        "trials",
        "share_correct",
        "share_low",
        "share_high",
        "share_model_correct",
        "share_beat_model",
    )
    return {name: measures[name] for name in shown}


def _describe_each(rows: pd.DataFrame) -> pd.DataFrame:
    after = rows.groupby("stimulus")["updated_correct"].mean()
    return describe_stimuli(rows).join(after.rename("share_correct_after"), on="stimulus")


def _compare_treatments(evidence: Evidence, groups: Cohorts) -> Outputs:
    rows = stack("group", groups, lambda rows: estimate_each_stimulus(rows, evidence.list_treatments(rows)))
    caption = EFFECTS_CAPTION + evidence.compared_note
    yield Table("group_effects", f"Effects on grouped {evidence.noun.many}", rows, caption)
