"""What transforms and arms did to accuracy and confidence, on all stimuli, real ones and fakes."""

import operator
from functools import partial

import pandas as pd

from analysis.analyses.evidence import THE_MODEL, Cohorts, Evidence, is_slider
from analysis.analyses.layouts import REGRESSION_CAPTION, lay_out_regressions, lay_out_terms
from analysis.analyses.models import estimate_model_effects
from analysis.analyses.outputs import Chart, Finding, Outputs, Table, attempt, stack
from analysis.dataset.parsing import ARM_PREFIX
from analysis.figures.intervals import draw_effects
from analysis.regression.least_squares import NotEstimable
from analysis.statistics.conditions import Treatment
from analysis.statistics.regressions import estimate_treatments, split_by_label
from analysis.wording import say_effects, say_list
from stimuli.scoring import FAILED_CHECK

MODEL_CAPTION = (
    " The model is scored once on each rendition by itself, with no fixed effects. Its first SE is ordinary, "
    "and its second is clustered on stimulus."
)


def analyse(evidence: Evidence) -> Outputs:
    cohorts = _keep_treated(evidence, evidence.compared)
    estimators = {name: partial(_estimate_effects, evidence, rows) for name, rows in cohorts.items()}
    if (predictions := _list_model_renditions(evidence))["transform"].nunique() > 1:
        estimators[THE_MODEL] = partial(estimate_model_effects, predictions)
    if not estimators:
        return
    table, matched = stack("cohort", estimators, operator.call), _match_controls(evidence, cohorts)
    people = table[table["cohort"] != THE_MODEL]
    yield from _summarise(evidence, people[people["videos"] == "all"], matched)
    caption = _explain(evidence, cohorts) + (MODEL_CAPTION if THE_MODEL in estimators else "")
    yield Table("table_1", "Effects on the accuracy score", table, caption, lay_out_regressions)
    if panels := {
        name: partial(draw_effects, terms=terms, beside=people)
        for name, terms in people.groupby("cohort", sort=False)
    }:
        caption = f"With 95% intervals clustered on participant.{_name_control(evidence, cohorts)}"
        yield Chart("effects", "Effects on the accuracy score", caption, panels)
    if len(matched):
        caption = f"Each row is its own regression, on two arms. {REGRESSION_CAPTION}"
        yield Table("own_controls", "Each arm against its own control", matched, caption, lay_out_terms)
    yield from attempt("Effects on confidence", _analyse_confidence(evidence, cohorts))
    yield from attempt("Arm effects with and without those who failed the check", _vary_check(evidence))


def _keep_treated(evidence: Evidence, cohorts: Cohorts) -> Cohorts:
    parts = evidence.split_blocks(evidence.split_tasks(cohorts))
    return {name: rows for name, rows in parts.items() if evidence.list_treatments(rows)}


def _explain(evidence: Evidence, cohorts: Cohorts) -> str:
    return REGRESSION_CAPTION + _name_control(evidence, cohorts)


def _name_control(evidence: Evidence, cohorts: Cohorts) -> str:
    treatments = (each for rows in cohorts.values() for each in evidence.list_treatments(rows))
    references = dict.fromkeys(f"“{each.say(each.levels[0])}”" for each in treatments)
    control = f" The control is {say_list(references)}." if references else ""
    return control + evidence.compared_note


def _summarise(evidence: Evidence, terms: pd.DataFrame, matched: pd.DataFrame) -> Outputs:
    if len(matched):
        factors = tuple(matched["term"].str.partition("[")[0] + "[")
        terms = pd.concat([terms[~terms["term"].str.startswith(factors)], matched])
    # The summary already has final verdicts by condition.
    is_first = evidence.has_updates and not evidence.advice_varies
    score = "the first verdict’s accuracy score" if is_first else "the accuracy score"
    for cohort, own in terms.groupby("cohort", sort=False):
        yield Finding(f"Effects on {score}, in points: {say_effects(own)}.", cohort, is_headline=is_first)


def _estimate_effects(evidence: Evidence, rows: pd.DataFrame, outcome: str = "accuracy") -> pd.DataFrame:
    estimate = partial(estimate_treatments, outcome=outcome, treatments=evidence.list_treatments(rows))
    return stack("videos", split_by_label(rows), estimate)


def _list_model_renditions(evidence: Evidence) -> pd.DataFrame:
    """Where people met some transforms, the model stands beside them on those alone."""
    predictions = evidence.models.get(evidence.model, evidence.predictions.head(0))
    shown = evidence.sample.select()["transform"].dropna().unique()
    return predictions[predictions["transform"].isin(shown)] if len(shown) > 1 else predictions


def _analyse_confidence(evidence: Evidence, cohorts: Cohorts) -> Outputs:
    if sliders := {name: rows for name, rows in cohorts.items() if is_slider(rows)}:
        rows = stack("cohort", sliders, partial(_estimate_effects, evidence, outcome="confidence"))
        caption = f"Confidence is the distance from 50, in points. {_explain(evidence, sliders)}"
        yield Table("confidence_effects", "Effects on confidence", rows, caption, lay_out_regressions)


def _vary_check(evidence: Evidence) -> Outputs:
    samples: Cohorts = {}
    for cohort, rows in _keep_treated(
        evidence, evidence.take_compared(evidence.select(FAILED_CHECK))
    ).items():
        if evidence.list_arms(rows) and (failed := rows["passed_check"] == 0).any():
            samples |= {f"{cohort}, without": rows[~failed], f"{cohort}, with": rows}
    if not samples:
        return
    rows = stack("cohort", samples, partial(_estimate_effects, evidence))
    if (rows := rows[rows["term"].str.startswith(ARM_PREFIX)]).empty:
        raise NotEstimable("Only one arm has trials.")
    primary = "leaves them out" if FAILED_CHECK in evidence.sample.reasons else "keeps them"
    yield Table(
        "arms_by_check",
        "Arm effects on accuracy, without and with those who failed the check",
        rows,
        f"A treatment may change who fails a check that follows it. The primary sample {primary}. "
        + REGRESSION_CAPTION,
        lay_out_regressions,
    )


def _match_controls(evidence: Evidence, cohorts: Cohorts) -> pd.DataFrame:
    """Where `anger` has a `control_anger`, one reference level for all is not the designed contrast."""

    def estimate_cohort(rows: pd.DataFrame) -> pd.DataFrame:
        contrasts = {
            arm: (
                rows[rows[each.column].isin([arm, control])],
                "accuracy",
                [Treatment(each.column, [control, arm])],
            )
            for each in evidence.list_arms(rows)
            for arm, control in each.controls.items()
            if control in (f"control_{arm}", f"{arm}_control")
        }
        return stack("arm", contrasts, lambda arguments: estimate_treatments(*arguments))

    try:
        return stack("cohort", cohorts, estimate_cohort)
    except NotEstimable:
        return pd.DataFrame()
