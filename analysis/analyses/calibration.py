"""Whether stated probabilities can be taken at face value."""

from functools import partial
from typing import Any

import pandas as pd

from analysis.analyses.evidence import Evidence
from analysis.analyses.outputs import Chart, Outputs, Table, stack
from analysis.figures.curves import draw_calibration
from analysis.statistics.forecasts import bin_forecasts, measure_calibration_error, score_forecasts
from stimuli.scoring import score_accuracy

JUDGES = {"model": "model_percent", "people": "fake_percent", "people, updated": "updated_fake_percent"}
CAPTION = (
    "Lower is better; always answering 50 scores 0.250 and 0.693. Any model is scored on the same trials. "
    "For log loss, a probability on the truth below 0.01 counts as 0.01. Calibration error is the mean gap "
    "between the stated and the actual share of fakes, over seven stretches of the slider."
)


def analyse(evidence: Evidence) -> Outputs:
    if not evidence.sliders:
        return
    cohorts = {name: _split_judges(rows) for name, rows in evidence.sliders.items()}
    curves = {name: {judge: _bin(rows) for judge, rows in judges.items()} for name, judges in cohorts.items()}
    panels = {name: partial(draw_calibration, curves=judges) for name, judges in curves.items()}
    yield Chart(
        "calibration", "Calibration", "A judge on the diagonal is right as often as it claims.", panels
    )
    rows = stack("cohort", cohorts, lambda judges: stack("judge", judges, _score))
    yield Table("calibration", "Brier score, log loss and calibration error", rows, CAPTION)


def _split_judges(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    judges = {
        judge: rows[["is_fake"]].assign(percent=rows[column]).dropna() for judge, column in JUDGES.items()
    }
    return {judge: answers for judge, answers in judges.items() if len(answers)}


def _bin(answers: pd.DataFrame) -> pd.DataFrame:
    return bin_forecasts(answers["percent"], answers["is_fake"])


def _score(answers: pd.DataFrame) -> dict[str, Any]:
    scores = score_forecasts(score_accuracy(answers["percent"], answers["is_fake"]))
    return {"trials": len(answers), **scores, "calibration_error": measure_calibration_error(_bin(answers))}
