"""Whether people were as often right as they claimed, or as they guessed afterwards."""

from functools import partial

import pandas as pd

from analysis.analyses.conditions import ERRORS
from analysis.analyses.evidence import Cohorts, Evidence, having, is_slider
from analysis.analyses.outputs import Finding, Outputs, Table, attempt, stack
from analysis.dataset.questions import TRIALS, list_asks, list_questionnaire_questions
from analysis.statistics.conditions import EVERYONE, Treatment, as_shares, compare_levels, estimate_means
from analysis.wording import say_estimate, say_factor

# The name of an ask in which people guess their own share correct, from 0 to 100.
GUESS = "guessed_percent_correct"
SLIDER_CAPTION = (
    "Overconfidence is the probability that people gave to the side that they chose, less their share "
    f"correct, in percentage points. An answer of 50 chooses no side, and is left out. {ERRORS}"
)
GUESS_CAPTION = (
    "Overconfidence is a person’s guess at their own share correct, less that share, in percentage points."
)
RATING_CAPTION = (
    f"A rating is no probability, so it is set beside accuracy and not subtracted from it. {ERRORS}"
)


def analyse(evidence: Evidence) -> Outputs:
    tasks = evidence.split_tasks(evidence.compared)
    sliders = {name: _take_claims(rows) for name, rows in tasks.items() if is_slider(rows)}
    if claims := having(sliders, "excess"):
        caption = SLIDER_CAPTION + evidence.compared_note
        yield from _report(evidence, claims, "overconfidence", "Overconfidence on the slider", caption)
    if guesses := _take_guesses(evidence):
        yield from _report(
            evidence, guesses, "guessed_scores", "Overconfidence in one’s own score", GUESS_CAPTION
        )
    yield from attempt("Accuracy by confidence", _relate_ratings(evidence))


def _take_claims(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(excess=(50 + rows["confidence"] - 100 * rows["correct"]).where(rows["confidence"] > 0))


def _take_guesses(evidence: Evidence) -> Cohorts:
    asked = [each for each in list_questionnaire_questions(evidence.dataset) if each.name == GUESS]
    if not (asked and asked[0].is_rating):
        return {}
    guesses, people = asked[0].answers.groupby(level=0).last(), {}
    for name, rows in evidence.cohorts.items():
        own = rows.groupby("participant")
        arms = own[[EVERYONE.column, *(each.column for each in evidence.list_arms(rows))]].first()
        scores = 100 * own["final_correct"].mean()
        people[name] = arms.assign(excess=guesses.reindex(scores.index) - scores).reset_index()
    return having(people, "excess")


def _report(evidence: Evidence, cohorts: Cohorts, name: str, title: str, caption: str) -> Outputs:
    def compare(rows: pd.DataFrame, treatment: Treatment) -> pd.DataFrame:
        levels = compare_levels(estimate_means(rows, "excess", [treatment.column]), treatment)
        return levels if "stimulus" in rows else levels.drop(columns="trials")

    def compare_all(rows: pd.DataFrame) -> pd.DataFrame:
        treatments = {say_factor(each.column): each for each in [EVERYONE, *evidence.list_treatments(rows)]}
        return stack("factor", treatments, partial(compare, rows))

    table = stack("cohort", cohorts, compare_all)
    for row in table[table["factor"] == EVERYONE.column].itertuples():
        text = f"{title} was {say_estimate(row.mean, row.mean_low, row.mean_high, unit=' points')}."
        yield Finding(text, row.cohort, is_headline=True)
    table = table.rename(columns=lambda column: column.replace("mean", "overconfidence"))
    yield Table(name, title, table, caption, digits=1)


def _relate_ratings(evidence: Evidence) -> Outputs:
    """Each rating goes with its own verdict, which need not be the trial's first."""
    asks = [ask for ask in list_asks(evidence.dataset, TRIALS) if "confidence" in ask and ask["columns"][1:]]
    parts = {}
    for verdict, rating in ((ask["columns"][0]["name"], ask["columns"][1]["name"]) for ask in asks):
        for cohort, rows in having(evidence.cohorts, rating).items():
            is_right = rows[verdict].eq("fake") == rows["is_fake"].eq(1)
            name = cohort if len(asks) == 1 else f"{cohort}, {verdict}"
            parts[name] = rows.assign(rating=rows[rating].astype(int), is_right=is_right)
    if parts:
        table = stack("cohort", parts, _score_ratings)
        yield Table("accuracy_by_confidence", "Accuracy at each rating of confidence", table, RATING_CAPTION)


def _score_ratings(rows: pd.DataFrame) -> pd.DataFrame:
    ratings = Treatment("rating", sorted(rows["rating"].unique()))
    table = as_shares(compare_levels(estimate_means(rows, "is_right", ["rating"]), ratings))
    return table.loc[:, :"share_high"]
