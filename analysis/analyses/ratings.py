"""Feeling ratings and other questions, by arm: the check that a treatment did what it was meant to."""

from contextlib import suppress

import pandas as pd

from analysis.blocks import Blocks, Table, stack
from analysis.evidence import Evidence
from analysis.regression.coding import order_levels
from analysis.regression.least_squares import NotEstimable
from analysis.statistics.effects import INFERENCE, estimate, find_control, find_factors, write_formula
from analysis.wording import say_term

CAPTION = (
    "People in the sample. Each arm is compared with its own control. Errors are clustered on participant."
)


def analyse(evidence: Evidence) -> Blocks:
    answers = evidence.dataset.answers
    if answers.empty or answers["value"].isna().all():
        raise NotEstimable("The data hold no ratings or answers to questions.")
    answers = answers[["participant", "question", "value"]].dropna()
    answers = answers.assign(rating=pd.to_numeric(answers["value"].astype("str"), errors="coerce"))
    is_rating = answers["rating"].notna().groupby(answers["question"]).transform("all")
    people = {
        name: rows[["participant", *find_factors(rows)]].drop_duplicates("participant")
        for name, rows in evidence.cohorts.items()
    }
    if is_rating.any():
        rows = stack("cohort", people, lambda rows: _compare(answers[is_rating].merge(rows)))
        yield Table("ratings", "Ratings by arm", rows, CAPTION, digits=2)
    if not is_rating.all():
        rows = stack("cohort", people, lambda rows: _count(answers[~is_rating].merge(rows)))
        yield Table("questions", "Answers to other questions", rows, "People in the sample.")


def _compare(answers: pd.DataFrame) -> pd.DataFrame:
    if answers.empty:
        raise NotEstimable("Nobody in it gave a rating.")
    return stack("question", dict(list(answers.groupby("question"))), _compare_arms)


def _compare_arms(answers: pd.DataFrame) -> pd.DataFrame:
    rows = [_describe(answers, "everyone")]
    for factor in find_factors(answers):
        arms = order_levels(answers[factor].dropna().unique())
        for arm in arms:
            row = _describe(answers[answers[factor] == arm], say_term(f"{factor}[{arm}]"))
            rows.append(row | _contrast(answers, factor, arm, find_control(arm, arms)))
    return pd.DataFrame(rows)


def _contrast(answers: pd.DataFrame, factor: str, arm: str, control: str) -> dict[str, object]:
    if arm != control:
        with suppress(NotEstimable):
            both = answers[answers[factor].isin([control, arm])]
            term = estimate(both, write_formula("rating", [factor])).iloc[-1]
            return {"against": say_term(control), "difference": term["estimate"], **term[INFERENCE]}
    return {}


def _describe(answers: pd.DataFrame, arm: str) -> dict[str, object]:
    return {"arm": arm, "answers": len(answers), "mean": answers["rating"].mean()}


def _count(answers: pd.DataFrame) -> pd.DataFrame:
    return answers.groupby(["question", "value"]).size().reset_index(name="answers")
