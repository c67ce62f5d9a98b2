"""The paper's Table 1: what the transforms and arms did to accuracy and confidence."""

import operator
from functools import partial

import pandas as pd

from analysis.analyses.models import estimate_model_effects
from analysis.blocks import Blocks, Chart, Finding, Table, attempt, stack
from analysis.dataset.parsing import ARM_PREFIX
from analysis.dataset.sample import FAILED_CHECK
from analysis.evidence import THE_MODEL, Cohorts, Evidence
from analysis.figures.effects import draw_effects
from analysis.regression.least_squares import NotEstimable
from analysis.regression_tables import REGRESSION_CAPTION, lay_out_regressions, lay_out_terms
from analysis.statistics.effects import (
    estimate_treatments,
    find_control,
    find_factors,
    find_treatments,
    split_by_label,
)
from analysis.wording import say_effects

MODEL_CAPTION = (
    " The model is scored once on each rendition by itself, with no fixed effects. As in the paper, its "
    "first SE is ordinary; its second is clustered on video."
)


def analyse(evidence: Evidence) -> Blocks:
    table_1, matched = _make_table_1(evidence), _match_controls(evidence)
    people = table_1.rows[table_1.rows["cohort"] != THE_MODEL]
    yield from _summarise(people[people["videos"] == "all"], matched)
    yield table_1
    if panels := {
        name: partial(draw_effects, terms=terms) for name, terms in people.groupby("cohort", sort=False)
    }:
        caption = "Changes in accuracy score, with 95% intervals clustered on participant."
        yield Chart("effects", "Effects on accuracy", caption, panels)
    if len(matched):
        caption = f"Each row is its own regression, on two arms. {REGRESSION_CAPTION}"
        yield Table("own_controls", "Each arm against its own control", matched, caption, lay_out_terms)
    yield from attempt("Effects on confidence", _analyse_confidence(evidence))
    yield from attempt("Arm effects with and without those who failed the check", _vary_check(evidence))


def _summarise(terms: pd.DataFrame, matched: pd.DataFrame) -> Blocks:
    if len(matched):
        factors = tuple(matched["term"].str.partition("[")[0] + "[")
        terms = pd.concat([terms[~terms["term"].str.startswith(factors)], matched])
    for cohort, own in terms.groupby("cohort", sort=False):
        text = f"Effects on the accuracy score, in points with 95% intervals: {say_effects(own)}."
        yield Finding(text, cohort, is_headline=True)


def _estimate_effects(rows: pd.DataFrame, outcome: str = "accuracy") -> pd.DataFrame:
    estimate = partial(estimate_treatments, outcome=outcome, treatments=find_treatments(rows))
    return stack("videos", split_by_label(rows), estimate)


def _make_table_1(evidence: Evidence) -> Table:
    estimators = {name: partial(_estimate_effects, rows) for name, rows in evidence.cohorts.items()}
    if (predictions := _list_model_renditions(evidence))["transform"].nunique() > 1:
        estimators[THE_MODEL] = partial(estimate_model_effects, predictions)
    caption = REGRESSION_CAPTION + MODEL_CAPTION * (THE_MODEL in estimators)
    rows = stack("cohort", estimators, operator.call)
    return Table("table_1", "Effects on accuracy (the paper’s Table 1)", rows, caption, lay_out_regressions)


def _list_model_renditions(evidence: Evidence) -> pd.DataFrame:
    """Where people met some transforms, the model stands beside them on those alone."""
    predictions = evidence.models.get(evidence.model, evidence.predictions.head(0))
    shown = evidence.sample.select()["transform"].dropna().unique()
    return predictions[predictions["transform"].isin(shown)] if len(shown) > 1 else predictions


def _analyse_confidence(evidence: Evidence) -> Blocks:
    rows = stack("cohort", evidence.sliders, partial(_estimate_effects, outcome="confidence"))
    caption = f"Confidence is the distance from 50, in points. {REGRESSION_CAPTION}"
    yield Table("confidence_effects", "Effects on confidence", rows, caption, lay_out_regressions)


def _vary_check(evidence: Evidence) -> Blocks:
    samples: Cohorts = {}
    for cohort, rows in evidence.select(FAILED_CHECK).items():
        if find_factors(rows) and (failed := rows["passed_check"] == 0).any():
            samples |= {f"{cohort}, without": rows[~failed], f"{cohort}, with": rows}
    if not samples:
        raise NotEstimable("Nobody with an arm failed a check.")
    rows = stack("cohort", samples, _estimate_effects)
    if (rows := rows[rows["term"].str.startswith(ARM_PREFIX)]).empty:
        raise NotEstimable("Only one arm has trials.")
    primary = "leaves them out" if FAILED_CHECK in evidence.sample.reasons else "keeps them"
    yield Table(
        "arms_by_check",
        "Arm effects on accuracy, without and with those who failed the check",
        rows,
        f"The check comes after the treatment, which may change who fails it. The primary sample {primary}. "
        + REGRESSION_CAPTION,
        lay_out_regressions,
    )


def _match_controls(evidence: Evidence) -> pd.DataFrame:
    """Where `anger` has a `control_anger`, Table 1's single reference level is not the designed contrast."""

    def estimate_cohort(rows: pd.DataFrame) -> pd.DataFrame:
        contrasts = {
            arm: (rows[rows[factor].isin([arm, control])], "accuracy", [factor])
            for factor in find_factors(rows)
            for arm in sorted(rows[factor].dropna().unique())
            if arm in (control := find_control(arm, rows[factor].dropna().unique())) and arm != control
        }
        return stack("arm", contrasts, lambda arguments: estimate_treatments(*arguments))

    try:
        return stack("cohort", evidence.cohorts, estimate_cohort)
    except NotEstimable:
        return pd.DataFrame()
