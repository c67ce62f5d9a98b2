"""A study's planned analyses: their samples, their fits, and what keeps one from giving its result."""

from collections.abc import Iterator

import pandas as pd

from analysis.dataset.reading import Dataset
from analysis.dataset.sample import Choices, draw_sample
from analysis.regression.coding import code_terms
from analysis.regression.estimator import Fit
from analysis.regression.fitting import fit_formula, read_clusters
from analysis.regression.formula import Term, Terms
from analysis.regression.mixed.estimator import MixedFit
from detectfakes.errors import InputError
from experiments.protocol.steps import PlannedAnalysis


def list_plans(dataset: Dataset) -> list[PlannedAnalysis]:
    return [PlannedAnalysis(**each) for each in dataset.study.get("planned_analyses", ())]


def select_planned(dataset: Dataset, plan: PlannedAnalysis, with_simulated: bool = False) -> pd.DataFrame:
    return dataset.add_facts(
        draw_sample(dataset, Choices(simulated=with_simulated, where=plan.where)).select()
    )


def fit_plan(plan: PlannedAnalysis, rows: pd.DataFrame) -> Fit | MixedFit:
    return fit_formula(rows, plan.formula, plan.family, read_clusters(plan.cluster))


def find_faults(dataset: Dataset) -> dict[str, str]:
    """By the name of each plan that cannot be fitted, or that loses one of its terms."""
    faults = {}
    for plan in list_plans(dataset):
        try:
            reasons = list(_explain_lost_terms(fit_plan(plan, select_planned(dataset, plan))))
        except InputError as error:
            reasons = [str(error)]
        if reasons:
            cause = " ".join(reasons)
            faults[plan.name] = f'The planned analysis "{plan.name}" failed on simulated people. {cause}'
    return faults


def _explain_lost_terms(fit: Fit | MixedFit) -> Iterator[str]:
    """Fixed effects may take up a main effect without loss, if an interaction with it remains."""
    columns, terms = fit.margins.columns, fit.margins.model.terms
    if constant := [each.column for each in terms.variables if columns[each.column].nunique() == 1]:
        yield from (f"In its sample, {name} never varies." for name in constant)
        return
    kept: list[Term] = []
    earlier: set[str] = set()
    for count, term in enumerate(terms.listed, 1):
        names = set(code_terms(columns, Terms(terms.listed[:count], terms.has_intercept), [])) - {"Intercept"}
        if (names - earlier) & set(fit.terms.index):
            kept.append(term)
        earlier = names
    for term in terms.listed:
        if not any(set(term) <= set(other) for other in kept):
            name = ":".join(variable.column for variable in term)
            yield f"In this design {name} cannot be told apart from the other terms or the fixed effects."
