"""How well the model, the crowd and the machine-informed crowd rank fakes above real videos."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.analyses.crowd import HALVES_CAPTION
from analysis.blocks import Blocks, Chart, Finding, Panel, Table, stack
from analysis.evidence import Evidence
from analysis.figures.curves import draw_roc
from analysis.regression.least_squares import NotEstimable
from analysis.statistics.crowds import Crowd
from analysis.statistics.detection import measure_auc
from analysis.wording import say_list, say_number

JUDGES = {"model": "model_percent", "crowd": "fake_percent", "machine-informed crowd": "updated_fake_percent"}
BANDS = {"low confidence": (0, 16.5), "medium confidence": (16.5, 33), "high confidence": (33, np.inf)}
BAND_CAPTION = (
    "Confidence is an answer’s distance from 50: low is under 16.5, and high is 33 or more. "
    "Each AUC is that of the crowd mean, taken from the answers in that band alone."
)


def analyse(evidence: Evidence) -> Blocks:
    crowds = {
        name: crowd for name, crowd in evidence.crowds.items() if crowd.trials["fake_percent"].notna().any()
    }
    if not crowds:
        raise NotEstimable("It needs answers on the slider, and these are pairs.")
    areas = stack("cohort", crowds, _measure_judges)
    crowds = {name: crowds[name] for name in areas["cohort"].unique() if name in evidence.cohorts}
    for cohort in crowds:
        judges = areas[areas["cohort"] == cohort].itertuples()
        scores = [f"{say_number(row.auc)} for the {row.judge}" for row in judges]
        yield Finding(f"The AUC was {say_list(scores)}.", cohort)
    panels = {name: _make_panel(crowd, _split_judges(crowd)) for name, crowd in crowds.items()}
    caption = (
        "The machine-informed crowd is the mean of the answers given after seeing the model’s prediction."
    )
    yield Chart("figure_2d_roc", "The model, the crowd and the machine-informed crowd", caption, panels)
    yield Table("auc", "Area under the ROC curve", areas, HALVES_CAPTION)
    panels = {name: _make_panel(crowd, _split_bands(crowd)) for name, crowd in crowds.items()}
    yield Chart("roc_by_confidence", "The crowd, by confidence band", BAND_CAPTION, panels)
    yield Table(
        "confidence_bands",
        "Answers by confidence band",
        stack("cohort", crowds, _measure_bands),
        BAND_CAPTION,
    )


def _split_judges(crowd: Crowd) -> dict[str, pd.Series]:
    return {judge: crowd.videos[name] for judge, name in JUDGES.items() if crowd.videos[name].notna().any()}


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


def _measure(scores: pd.Series | pd.DataFrame, crowd: Crowd) -> Any:
    return measure_auc(scores.to_numpy(), crowd.videos["is_fake"].to_numpy())


def _measure_judges(crowd: Crowd) -> pd.DataFrame:
    if crowd.videos["is_fake"].nunique() < 2:
        raise NotEstimable("It needs untransformed trials of both real and fake videos.")
    accuracy = crowd.draws["accuracy"]
    draws = {
        "crowd": accuracy.where(np.broadcast_to(crowd.videos["is_fake"] == 1, accuracy.shape), 1 - accuracy),
        "machine-informed crowd": crowd.draws["updated_fake_percent"],
    }
    rows = []
    for judge, scores in _split_judges(crowd).items():
        low, high = pd.Series(_measure(draws[judge], crowd) if judge in draws else np.nan).quantile(
            [0.025, 0.975]
        )
        rows.append((judge, scores.count(), float(_measure(scores, crowd)), low, high))
    return pd.DataFrame(rows, columns=["judge", "videos", "auc", "halves_low", "halves_high"])


def _measure_bands(crowd: Crowd) -> pd.DataFrame:
    def measure(rows: pd.DataFrame) -> dict[str, Any]:
        means = _average(rows, crowd)
        scores = {"share_correct": rows["correct"].mean(), "auc": float(_measure(means, crowd))}
        return {"answers": len(rows), "videos": means.count(), **scores}

    return stack("band", _select_bands(crowd), measure)
