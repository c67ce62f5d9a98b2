"""The methods paragraph, and the warnings that go at the top of a report."""

from collections.abc import Iterator
from importlib.metadata import version

import pandas as pd

from analysis.evidence import Evidence
from analysis.statistics.effects import find_treatments
from analysis.wording import say_count, say_list, say_size


def write_methods(evidence: Evidence) -> str:
    design = evidence.dataset.study.get("methods") or _infer_design(evidence)
    simulated = list_simulated(evidence).values()
    return " ".join([*simulated, design, *_describe_sample(evidence), *_describe_analysis(evidence)])


def _infer_design(evidence: Evidence) -> str:
    """Without the study's own description, say only what the trials show."""
    rows = evidence.sample.select()
    tasks = {
        0: "rated single videos from 0 (certainly real) to 100 (certainly fake)",
        1: "chose the fake from pairs of videos",
    }
    counts = rows.groupby("participant").size()
    text = (
        f"Participants {say_list(tasks[task] for task in sorted(rows['is_pair'].unique()))}, in a median of "
        f"{counts.median():g} analysed trials drawn from {rows['stimulus'].nunique():,} stimuli."
    )
    if rows["updated_accuracy"].notna().any():
        text += " They could update their answer after seeing a model’s prediction."
    return f"{text} The data do not say how trials and arms were assigned."


def _describe_sample(evidence: Evidence) -> Iterator[str]:
    left_out = [
        f"{reason} ({say_count(trials, 'trial')})"
        for reason, trials, _ in evidence.sample.count_left_out().values
    ]
    if evidence.sample.condition:
        yield f"Trials had to meet the condition {evidence.sample.condition}."
    if left_out:
        yield f"We left out {say_list(left_out)}."
    yield f"We analysed {say_size(evidence.sample.select())}."
    if len(evidence.cohorts) > 1:
        yield "Cohorts were analysed separately."


def _describe_analysis(evidence: Evidence) -> Iterator[str]:
    yield (
        "An answer’s accuracy score is the probability that it put on the truth, and it is correct if that "
        "exceeds one half. A crowd mean averages the answers to one untransformed video."
    )
    if any(map(find_treatments, evidence.cohorts.values())):
        yield (
            "Effects were estimated by least squares with stimulus fixed effects, after dropping stimuli "
            "seen only once. Standard errors are clustered on participant, and also on participant and "
            "stimulus together (CR1), with two-sided t tests on the number of clusters minus one."
        )
    yield (
        "The analysis follows Groh, Epstein, Firestone and Picard (PNAS, 2022), "
        f"and was run with Detect Fakes and statsmodels {version('statsmodels')}."
    )


def list_simulated(evidence: Evidence) -> dict[str, str]:
    """What in the report was made up: a short stamp for figures and tables, and a sentence for the banner."""
    found = {}
    if (evidence.sample.select()["cohort"] == "simulated").any():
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
