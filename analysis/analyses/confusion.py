"""Confusion matrices by condition, with sensitivity and bias."""

from typing import Any

import pandas as pd

from analysis.blocks import Blocks, Table, stack
from analysis.evidence import THE_MODEL, Evidence
from analysis.regression.coding import order_levels
from analysis.statistics.detection import measure_detection, measure_pair_detection
from analysis.statistics.effects import find_treatments
from analysis.wording import say_term

CAPTION = (
    "Each truth’s three counts are its row of the confusion matrix. d′ is sensitivity; a positive criterion "
    "is a lean toward “real”. Both pool the answers, count a 50 as half to each side, and add half a count "
    "so that a perfect rate stays finite."
)


def analyse(evidence: Evidence) -> Blocks:
    pairs = {name: rows for name, rows in evidence.cohorts.items() if rows["is_pair"].any()}
    sliders = {name: rows for name, rows in evidence.cohorts.items() if name not in pairs}
    if sliders:
        rows = stack("cohort", sliders | _answer_as_model(pd.concat(sliders.values())), _count_by_condition)
        yield Table("confusion", "Confusion matrices by condition", rows, CAPTION, _group_by_truth)
    if pairs:
        rows = stack("cohort", pairs, lambda rows: stack("condition", split_conditions(rows), _score_pairs))
        caption = "For a choice between two, d′ is √2 times the z-score of the share correct."
        yield Table("pair_detection", "Choices between pairs, by condition", rows, caption)


def split_conditions(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    conditions = {"all": rows}
    for name in find_treatments(rows):
        for level in order_levels(rows[name].dropna().unique()):
            label = (
                "untransformed" if (name, level) == ("transform", "none") else say_term(f"{name}[{level}]")
            )
            conditions[label] = rows[rows[name] == level]
    return conditions


def _answer_as_model(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each rendition that was shown, once, with the model's prediction as its answer."""
    columns = ["stimulus", "transform", "is_fake", "model_percent"]
    shown = rows[columns].dropna().drop_duplicates().rename(columns={"model_percent": "fake_percent"})
    return {THE_MODEL: shown} if len(shown) else {}


def _count_by_condition(rows: pd.DataFrame) -> pd.DataFrame:
    return stack("condition", split_conditions(rows), _count)


def _count(rows: pd.DataFrame) -> dict[str, Any]:
    counts: dict[str, Any] = {}
    for truth, label in (("fake", 1), ("real", 0)):
        answers = rows["fake_percent"][rows["is_fake"] == label]
        said = {"fake": answers > 50, "50": answers == 50, "real": answers < 50}
        counts |= {f"{truth}_called_{answer}": chosen.sum() for answer, chosen in said.items()}
    return counts | measure_detection(rows["fake_percent"], rows["is_fake"])


def _group_by_truth(rows: pd.DataFrame) -> pd.DataFrame:
    spans = {"fake": "Fakes called", "real": "Real videos called"}
    parts = [name.rpartition("_called_") for name in rows]
    return rows.set_axis(
        pd.MultiIndex.from_tuples([(spans.get(truth, ""), name) for truth, _, name in parts]), axis=1
    )


def _score_pairs(rows: pd.DataFrame) -> dict[str, Any]:
    correct = rows["correct"]
    return {"trials": len(rows), "share_correct": correct.mean(), "d_prime": measure_pair_detection(correct)}
