"""The regressions that were written into the study before it opened, each on its own planned sample."""

from collections.abc import Iterator

import pandas as pd

from analysis.analyses.evidence import Cohorts, Evidence
from analysis.analyses.outputs import Absent, Finding, Outputs, Table
from analysis.dataset.reading import Dataset
from analysis.dataset.sample import Choices, draw_sample
from analysis.regression.coding import INTERCEPT
from analysis.regression.estimator import Fit
from analysis.regression.inference import judge_equivalence
from analysis.regression.mixed.estimator import MixedFit
from analysis.regression.printing import describe_errors
from analysis.statistics.conditions import name_interval
from analysis.statistics.plans import fit_plan, list_plans, select_planned
from analysis.statistics.points import express_in_points
from analysis.wording import (
    CROSSING,
    capitalise,
    quote_level,
    say_count,
    say_estimate,
    say_factor,
    say_level,
    say_name,
    say_p,
    say_term,
)
from detectfakes.errors import InputError
from experiments.protocol.steps import PlannedAnalysis

UNITS = {"logit": "log odds", "probit": "probit units"}
# A linear model of one of these is a change in a probability.
SHARES = (
    "correct",
    "final_correct",
    "updated_correct",
    "says_fake",
    "accuracy",
    "final_accuracy",
    "updated_accuracy",
)
FLAGS = {"is_fake": "fakes against real ones", "says_fake": "answering “fake” against “real”"}
POINTS_CAPTION = "Points are the same comparison in percentage points of the outcome’s average."
NUMBERS_CAPTION = (
    "For a number they are for each unit more, and one that a term interacts with keeps its observed values."
)
MOST_TERMS_SAID = 6


def analyse(evidence: Evidence) -> Outputs:
    dataset, has_simulated = evidence.dataset, "simulated" in evidence.trials
    if not (plans := list_plans(dataset)):
        return
    if (
        not draw_sample(dataset, Choices(simulated=has_simulated))
        .select()
        .index.equals(evidence.sample.select().index)
    ):
        yield Finding("These use the sample that was planned. The rest of this report uses another.")
    for plan in plans:
        yield from run_plan(dataset, plan, has_simulated)


def run_plan(dataset: Dataset, plan: PlannedAnalysis, with_simulated: bool = False) -> Outputs:
    """A plan that cannot be fitted is reported as such, never replaced with another."""
    title = f"Hypothesis: {plan.title}" if plan.title else capitalise(say_name(plan.name))
    try:
        planned = select_planned(dataset, plan, with_simulated)
    except InputError as error:
        yield Absent(title, str(error))
        return
    for suffix, rows in _set_simulated_apart(planned).items():
        try:
            name = f"planned_{plan.name}{'_simulated' if suffix else ''}"
            yield from _report(plan, fit_plan(plan, rows), title + suffix, name)
        except InputError as error:
            yield Absent(title + suffix, f"{plan.formula} could not be fitted. {error}")


def _set_simulated_apart(rows: pd.DataFrame) -> Cohorts:
    is_simulated = rows["cohort"] == "simulated"
    if is_simulated.all() or not is_simulated.any():
        return {"": rows}
    return {"": rows[~is_simulated], " (simulated participants)": rows[is_simulated]}


def _report(plan: PlannedAnalysis, fit: Fit | MixedFit, title: str, name: str) -> Outputs:
    terms = judge_equivalence(fit.terms, plan.equivalence) if plan.equivalence else fit.terms.copy()
    if plan.equivalence and len(terms) > 1:
        terms.loc[terms.index == INTERCEPT, ["low_90", "high_90", "p_equivalence"]] = float("nan")
    points = _find_points(fit)
    if not points.empty:
        terms = terms.assign(**name_interval(points, "points"))
    first = ["estimate", "se", "low", "high", "df", "p"]
    terms = terms[first].join(terms.drop(columns=first)).reset_index()
    warnings = [fit.singularity] if isinstance(fit, MixedFit) and fit.singularity else []
    caption = " ".join(_explain(plan, fit, has_points=not points.empty))
    yield Table(
        name,
        title,
        terms,
        caption,
        notes=[*warnings, *fit.notes],
        lead=_say(plan, terms, _name_comparisons(fit)),
    )


def _find_points(fit: Fit | MixedFit) -> pd.DataFrame:
    is_share = fit.family != "linear" or fit.margins.model.outcome.column in SHARES
    return express_in_points(fit) if is_share else pd.DataFrame()


def _explain(plan: PlannedAnalysis, fit: Fit | MixedFit, has_points: bool) -> Iterator[str]:
    where = f", where {plan.where}" if plan.where else ""
    yield f"{plan.formula}, on {say_count(fit.n, 'trial')} of the primary sample{where}."
    yield describe_errors(fit)
    if isinstance(fit, MixedFit):
        sds = (f"{each.group} {each.term}".strip() + f" {each.sd:.3f}" for each in fit.variances.itertuples())
        yield f"SDs: {', '.join(sds)}."
    if fit.family in UNITS:
        yield f"Estimates are in {UNITS[fit.family]}."
    if has_points:
        yield POINTS_CAPTION
        if any(each.name.endswith("per unit") for each in fit.margins.list_contrasts()):
            yield NUMBERS_CAPTION
    if plan.equivalence:
        yield f"Equivalence is tested by two one-sided tests against ±{plan.equivalence:g}."


def _say(plan: PlannedAnalysis, terms: pd.DataFrame, comparisons: dict[str, str]) -> list[str]:
    """The highest-order terms in words, since a model with an interaction is planned for its sake."""
    effects = terms[terms["term"] != INTERCEPT]
    order = effects["term"].map(say_term).astype("str").str.count("×")
    said = []
    for term in effects[order == order.max()].head(MOST_TERMS_SAID).to_dict("records"):
        size = say_estimate(term["estimate"], term["low"], term["high"], 3)
        if pd.notna(term.get("points")):
            size = say_estimate(term["points"], term["points_low"], term["points_high"], unit=" points")
        first, *others = (comparisons.get(part, say_term(part)) for part in CROSSING.split(term["term"]))
        name = f"how the effect of {first} differs for {', and for '.join(others)}" if others else first
        text = f"{capitalise(name)}: {size}{_say_test(term['p'])}"
        if pd.notna(p := term.get("p_equivalence")):
            bound = _say_bound(plan, in_points=pd.notna(term.get("points")))
            text += f"; {'' if p < 0.05 else 'not '}shown to lie within ±{bound}{_say_test(p)}"
        said.append(f"{text}.")
    return said


def _say_bound(plan: PlannedAnalysis, in_points: bool) -> str:
    """With its unit, since the effect beside it may be in points."""
    bound = plan.equivalence or 0
    if plan.family in UNITS:
        return f"{bound:g} {UNITS[plan.family]}"
    return f"{100 * bound:g} points" if in_points else f"{bound:g}"


def _name_comparisons(fit: Fit | MixedFit) -> dict[str, str]:
    """In words, by the name of the term that makes each."""
    comparisons = dict(FLAGS)
    for contrast in fit.margins.list_contrasts():
        [(column, level)] = contrast.setting.items()
        if "[" in contrast.name:
            own, reference = (
                quote_level(say_level(column, each)) for each in (level, contrast.baseline[column])
            )
            comparisons[contrast.name] = f"{say_factor(column)} {own} against {reference}"
        elif contrast.name.endswith("per unit"):
            comparisons[column] = f"each unit more of {say_name(column)}"
    return comparisons


def _say_test(p: float) -> str:
    return "" if pd.isna(p) else ", p < 0.001" if p < 0.001 else f", p = {say_p(p)}"
