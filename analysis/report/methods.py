"""The methods section, and the warnings that go at the top of a report."""

import re
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version

import pandas as pd

from analysis.analyses.evidence import Evidence
from analysis.analyses.outputs import Output, Table
from analysis.statistics.plans import list_plans
from analysis.wording import say_count, say_list, say_size
from experiments.protocol.steps import PlannedAnalysis

TASKS = {
    "slider": "rated single {many} from 0 (certainly real) to 100 (certainly fake)",
    "real_or_fake": "called single {many} real or fake",
    "side": "picked the fake from pairs of {many}",
}
# What must be said of the method, if the report has this table.
METHODS = {
    "conditions": (
        "Conditions were compared by their shares correct, with the larger of two errors (CR1): clustered on "
        "participant, and on both participant and stimulus."
    ),
    "sensitivity": (
        "Signal detection was estimated by probit mixed models with crossed random effects for participants "
        "and stimuli (Laplace’s approximation, with Satterthwaite’s degrees of freedom). Their errors "
        "were replaced with ones clustered on both, where those were larger."
    ),
    "table_1": (
        "Effects on the accuracy score were estimated by least squares with stimulus fixed effects, after "
        "dropping stimuli seen only once."
    ),
    "crowd": "The crowd’s verdict on a stimulus is the mean of the first verdicts on it, untouched.",
}


def write_methods(evidence: Evidence, sections: Mapping[str, Sequence[Output]]) -> str:
    """Paragraphs, with an empty line between."""
    tables = {each.name for outputs in sections.values() for each in outputs if isinstance(each, Table)}
    paragraphs = [
        " ".join(list_simulated(evidence).values()),
        evidence.dataset.study.get("methods") or _infer_design(evidence),
        " ".join(_describe_sample(evidence)),
        " ".join(_describe_analysis(evidence, tables)),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _infer_design(evidence: Evidence) -> str:
    """Without the study's own description, say only what the trials show."""
    rows, many = evidence.sample.select(), evidence.noun.many
    tasks = [TASKS[kind].format(many=many) for kind in TASKS if rows["verdict_kind"].eq(kind).any()]
    text = (
        f"Participants {say_list(tasks or [f'answered questions about {many}'])}, in a median of "
        f"{rows.groupby('participant').size().median():g} analysed trials drawn from "
        f"{evidence.noun.say(rows['stimulus'].nunique())}."
    )
    if evidence.has_updates:
        is_updated = rows["updated_correct"].notna()
        advice = (
            " after seeing a model’s prediction"
            if rows["model_fake_percent"][is_updated].notna().all()
            else ""
        )
        text += f" On {say_count(is_updated.sum(), 'trial')} they answered again{advice}."
    return f"{text} The data do not say how trials and arms were assigned."


def _describe_sample(evidence: Evidence) -> Iterator[str]:
    if amendments := evidence.dataset.study.get("amendments"):
        reasons = "; ".join(f"on {each['made_at'][:10]}, “{each['reason']}”" for each in amendments)
        yield f"The wording was amended after the study opened: {reasons}."
    if evidence.sample.condition:
        yield f"Trials had to meet the condition {evidence.sample.condition}."
    counts = evidence.sample.count_left_out()[["reason", "trials"]]
    left_out = [f"{reason} ({say_count(trials, 'trial')})" for reason, trials in counts.values]
    if left_out:
        yield f"We left out {say_list(left_out)}."
    yield f"We analysed {say_size(evidence.sample.select())}."
    if len(evidence.trials) > 1:
        yield "The exploratory analyses keep cohorts apart."


def _describe_analysis(evidence: Evidence, tables: set[str]) -> Iterator[str]:
    if plans := list_plans(evidence.dataset):
        formulas = "; ".join(map(_describe_plan, plans))
        yield f"These analyses were written into the study’s design: {formulas}. All others are exploratory."
    else:
        yield "No analysis was written into the study’s design, so all are exploratory."
    if evidence.sliders:
        yield (
            "A slider’s accuracy score is the probability that it put on the truth, and it is correct if "
            "that exceeds one half."
        )
    if len(evidence.sliders) < len(evidence.tasks):
        is_unsure = any(
            rows["vote"][rows["verdict_kind"] == "real_or_fake"].eq(0.5).any()
            for rows in evidence.tasks.values()
        )
        unsure = " “Don’t know” is never correct." if is_unsure else ""
        yield f"A choice has an accuracy score of 1 if it is correct, and otherwise 0.{unsure}"
    if evidence.has_model and not _saw_model(evidence):
        yield f"The predictions of “{evidence.model}” are given for comparison. Participants never saw them."
    yield from (sentence for table, sentence in METHODS.items() if table in tables)
    yield "Tests are two-sided and intervals 95%, with no correction for their number unless a table says so."
    yield f"The analysis was run with Detect Fakes {version('detectfakes')}."


def _describe_plan(plan: PlannedAnalysis) -> str:
    text = f"a {plan.family} model, {plan.formula}" + (f", where {plan.where}" if plan.where else "")
    if plan.cluster.lower() == "none" or re.search(r"\([^()]*\|", plan.formula):
        return text
    return f"{text}, with errors clustered on {say_list((plan.cluster or 'participant').split(','))}"


def _saw_model(evidence: Evidence) -> bool:
    """Data from elsewhere may not record it."""
    trials = evidence.dataset.trials
    return "advice_form" not in trials or trials["advice_form"].notna().any()


def list_simulated(evidence: Evidence) -> dict[str, str]:
    """What in the report was made up: a short stamp for figures and tables, and a sentence for the banner."""
    found = {}
    if "simulated" in evidence.trials:
        found["Simulated participants"] = "The answers of the “simulated” cohort were made up by a program."
    flags = [
        table.reindex(columns=["model", "model_is_simulated"]).query("model_is_simulated == 1")
        for table in (evidence.dataset.trials, evidence.predictions)
    ]
    if len(names := pd.concat(flags)["model"]):
        models = say_list([f"“{name}”" for name in sorted(names.dropna().unique())] or ["the model"])
        found["Simulated model"] = (
            f"The predictions of {models} were made up by a program, not by a detector."
        )
    return found
