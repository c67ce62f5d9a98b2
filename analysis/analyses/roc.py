"""How well the model, the crowd and the machine-informed crowd rank fakes above real stimuli."""

from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from analysis.analyses.crowd import HALVES_CAPTION
from analysis.analyses.evidence import Evidence
from analysis.analyses.outputs import Chart, Finding, Outputs, Table, stack
from analysis.figures.curves import draw_roc
from analysis.figures.style import Panel
from analysis.regression.inference import judge_estimates
from analysis.statistics.crowds import Crowd
from analysis.statistics.detection import compare_aucs, measure_auc
from analysis.wording import say_list, say_number

BANDS = {"low confidence": (0, 16.5), "medium confidence": (16.5, 33), "high confidence": (33, np.inf)}
CAPTION = "The crowd scores each untouched stimulus by the mean of its first verdicts."
INFORMED_CAPTION = " The updated verdicts make a second crowd, which is smaller if not everyone could update."
TEST_CAPTION = "DeLong’s test, on the stimuli that both judges scored. It speaks of other such stimuli."
BAND_CAPTION = (
    "Confidence is an answer’s distance from 50: low is under 16.5, and high is 33 or more. "
    "Each AUC is that of the crowd mean, taken from the answers in that band alone."
)


def analyse(evidence: Evidence) -> Outputs:
    crowds = {name: crowd for name, crowd in evidence.crowds.items() if crowd.rows["is_fake"].nunique() > 1}
    if not crowds:
        return
    areas = stack("cohort", crowds, _measure_judges)
    crowds = {name: crowds[name] for name in areas["cohort"].unique() if name in evidence.tasks}
    for cohort in crowds:
        judges = areas[areas["cohort"] == cohort].itertuples()
        scores = [f"{say_number(row.auc)} for the {row.judge}" for row in judges]
        yield Finding(f"The AUC was {say_list(scores)}.", cohort)
    panels = {name: _make_panel(crowd, _split_judges(crowd)) for name, crowd in crowds.items()}
    yield Chart(
        "figure_2d_roc", "ROC curves", CAPTION + (INFORMED_CAPTION if evidence.has_updates else ""), panels
    )
    yield Table("auc", "Area under the ROC curve", areas, HALVES_CAPTION)
    if rivals := {name: crowd for name, crowd in crowds.items() if len(_split_judges(crowd)) > 1}:
        yield Table("auc_differences", "Differences in AUC", stack("cohort", rivals, _compare), TEST_CAPTION)
    if sliders := {name: crowd for name, crowd in crowds.items() if name in evidence.sliders}:
        panels = {name: _make_panel(crowd, _split_bands(crowd)) for name, crowd in sliders.items()}
        yield Chart("roc_by_confidence", "The crowd, by confidence band", BAND_CAPTION, panels)
        bands = stack("cohort", sliders, _measure_bands)
        yield Table("confidence_bands", "Answers by confidence band", bands, BAND_CAPTION)


def _compare(crowd: Crowd) -> pd.DataFrame:
    judges = _split_judges(crowd)
    table = pd.DataFrame(
        {
            "judge": first,
            "against": second,
            **compare_aucs(judges[first], judges[second], crowd.videos["is_fake"]),
        }
        for second, first in combinations(judges, 2)
    )
    judged = judge_estimates(table["estimate"], table["se"], table["df"])
    return table[["judge", "against"]].assign(
        difference=table["estimate"], **{name: judged[name] for name in ("se", "low", "high", "p")}
    )


def _split_judges(crowd: Crowd) -> dict[str, pd.Series]:
    judges = {"model": "model_percent", "crowd": "fake_percent", _name_second(crowd): "updated_fake_percent"}
    return {judge: crowd.videos[name] for judge, name in judges.items() if crowd.videos[name].notna().any()}


def _name_second(crowd: Crowd) -> str:
    was_advised = "advice" not in crowd.rows or crowd.rows["advice"].eq("after").any()
    return "machine-informed crowd" if was_advised else "crowd asked again"


def _select_bands(crowd: Crowd) -> dict[str, pd.DataFrame]:
    return {
        band: crowd.rows[crowd.rows["confidence"].between(*edges, "left")] for band, edges in BANDS.items()
    }


def _average(rows: pd.DataFrame, crowd: Crowd) -> pd.Series:
    return rows.groupby("stimulus")["fake_percent"].mean().reindex(crowd.videos.index)


def _split_bands(crowd: Crowd) -> dict[str, pd.Series]:
    bands = {band: _average(rows, crowd) for band, rows in _select_bands(crowd).items()}
    return {"model": crowd.videos["model_percent"]} | bands


def _make_panel(crowd: Crowd, judges: dict[str, pd.Series]) -> Panel:
    return partial(draw_roc, judges=judges, is_fake=crowd.videos["is_fake"])


def _measure(scores: pd.Series, crowd: Crowd) -> float:
    return measure_auc(scores.to_numpy(), crowd.videos["is_fake"].to_numpy())


def _measure_judges(crowd: Crowd) -> pd.DataFrame:
    is_fake, accuracy = crowd.videos["is_fake"].to_numpy(), crowd.draws["accuracy"].to_numpy()
    draws = {
        "crowd": np.where(is_fake == 1, accuracy, 1 - accuracy),
        _name_second(crowd): crowd.draws["updated_fake_percent"].to_numpy(),
    }
    rows = []
    for judge, scores in _split_judges(crowd).items():
        areas = pd.Series([measure_auc(draw, is_fake) for draw in draws.get(judge, ())], dtype=float)
        rows.append((judge, scores.count(), _measure(scores, crowd), *areas.quantile([0.025, 0.975])))
    return pd.DataFrame(rows, columns=["judge", "videos", "auc", "halves_low", "halves_high"])


def _measure_bands(crowd: Crowd) -> pd.DataFrame:
    def measure(rows: pd.DataFrame) -> dict[str, Any]:
        means = _average(rows, crowd)
        scores = {"share_correct": rows["correct"].mean(), "auc": _measure(means, crowd)}
        return {"answers": len(rows), "videos": means.count(), **scores}

    return stack("band", _select_bands(crowd), measure)
