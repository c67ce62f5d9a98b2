"""Answers outside trials: a row for each in answers.csv, and a column for each in participants.csv."""

from collections.abc import Container, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.dataset.database import Records
from analysis.dataset.responses import Reading, list_columns, merge_columns
from experiments.protocol.ask import Ask, Column, Keyed
from experiments.protocol.design import Design

# Added to an ask's name where the dataset already has a column of that name.
SET_APART = "_answer"
RESERVED_PREFIXES = ("arm_", "within_", "response_", "link_")


def name_stem(ask: Ask, taken: Container[str]) -> str:
    """What the ask's columns begin with, so that none of them is one of ours."""
    return _set_apart(ask.name, [ask.name, *(column.name for column in list_columns(ask, ask.name))], taken)


def name_score(score: str, taken: Container[str]) -> str:
    return _set_apart(score, [score], taken)


def _set_apart(name: str, columns: Sequence[str], taken: Container[str]) -> str:
    if any(column.startswith(RESERVED_PREFIXES) for column in columns):
        return f"answer_{name}"
    return name + SET_APART if any(column in taken for column in columns) else name


def list_item_columns(design: Design, taken: Container[str]) -> dict[str, Column]:
    asks = design.questionnaire_asks
    columns = merge_columns(each for ask in asks for each in list_columns(ask, name_stem(ask, taken)))
    for score, items in list_quizzes(design).items():
        name = name_score(score, taken)
        columns[name] = Column(name, f"The number of right answers to {', '.join(items)}.", "interval")
    return columns


def list_quizzes(design: Design) -> dict[str, list[str]]:
    """The asks that count toward each score."""
    quizzes: dict[str, list[str]] = {}
    for ask in design.questionnaire_asks:
        if (
            isinstance(ask, Keyed)
            and ask.counts_toward
            and ask.name not in quizzes.get(ask.counts_toward, ())
        ):
            quizzes.setdefault(ask.counts_toward, []).append(ask.name)
    return quizzes


def tabulate_items(
    records: Records,
    codes: np.ndarray,
    readings: Sequence[Reading],
    taken: Container[str],
    with_personal_data: bool,
) -> pd.DataFrame:
    """By the participant's id."""
    design, outside = records.design, records.answers["position"].isna().to_numpy()
    cells = [
        {
            name: cell
            for ask in each.asks
            for name, cell in each.list_cells(ask, name_stem(ask, taken)).items()
        }
        if not each.block
        else {}
        for each in readings
    ]
    by_person: dict[int, dict[str, Any]] = {}
    for person, code in zip(records.answers["participant_id"][outside], codes[outside], strict=True):
        by_person.setdefault(person, {}).update(cells[code])
    columns = list_item_columns(design, taken).values()
    names = [column.name for column in columns if with_personal_data or not column.is_personal]
    table = pd.DataFrame(list(by_person.values()), list(by_person), names, dtype=object)
    stems = {ask.name: name_stem(ask, taken) for ask in design.questionnaire_asks}
    for score, items in list_quizzes(design).items():
        marks = table[[f"{stems[item]}_correct" for item in items]].astype(float)
        table[name_score(score, taken)] = marks.sum(axis=1, min_count=1)
    return table


def tabulate_answers(
    records: Records, codes: np.ndarray, readings: Sequence[Reading], people: pd.DataFrame, with_text: bool
) -> pd.DataFrame:
    outside = records.answers["position"].isna().to_numpy()
    answers = records.answers.loc[outside, ["participant_id", "revision", "response_ms", "answered_at"]]
    described = [
        {"reading": code, **_describe_answer(reading, ask)}
        for code, reading in enumerate(readings)
        if not reading.block
        for ask in reading.asks
        if ask.name in reading.responses
    ]
    names = ["reading", "question", "value", "characters", "text", "step", "session", "place_on_page"]
    rows = answers.assign(reading=codes[outside]).merge(
        pd.DataFrame(described, columns=names, dtype=object).astype({"reading": int}), on="reading"
    )
    table = people.loc[rows["participant_id"], ["participant", "cohort"]].set_axis(rows.index)
    table = table.assign(
        **rows[["question", "value", "characters"]],
        response_s=rows["response_ms"].astype(float) / 1000,
        answered_at=rows["answered_at"],
    )
    text = {"text": rows["text"]} if with_text else {}
    return table.assign(**text, **rows[["step", "session", "revision", "place_on_page"]])


def _describe_answer(reading: Reading, ask: Ask) -> dict[str, Any]:
    value = reading.responses[ask.name]
    row: dict[str, Any] = {
        "question": ask.name,
        "step": reading.stop.step.name,
        "session": reading.stop.session,
    }
    if reading.order:
        row["place_on_page"] = reading.order.index(ask.name) + 1
    if value is None:
        return row
    summary = ask.tabulate(value)[0]
    return row | ({"text": summary, "characters": len(summary)} if ask.is_personal else {"value": summary})
