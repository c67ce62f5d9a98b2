"""trials.csv: the screens of each trial, folded into one row."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from analysis.dataset.database import Records
from analysis.dataset.parsing import WITHIN_PREFIX
from analysis.dataset.responses import RESPONSE_PREFIX, Reading, list_columns, merge_columns
from experiments.models.answers import FIRST_VERDICTS
from experiments.protocol.ask import Column
from experiments.protocol.design import Design
from experiments.protocol.figures import PLAYBACK_FIGURES

BLOCK_COLUMNS = ("block", "session", "verdict_kind", "advice", "advice_form")


def list_response_columns(design: Design) -> dict[str, Column]:
    asks = design.trial_asks
    return merge_columns(column for ask in asks for column in list_columns(ask, RESPONSE_PREFIX + ask.name))


class Screens:
    """Where each trial's screens are among the answers, which run by participant and step."""

    def __init__(self, answers: pd.DataFrame) -> None:
        self.answers = answers
        positions = answers["position"].to_numpy(np.int32, na_value=0)
        self.rows = np.flatnonzero(positions)
        people = answers["participant_id"].to_numpy()[self.rows]
        is_start = (np.diff(people, prepend=-1) != 0) | (np.diff(positions[self.rows], prepend=0) != 0)
        self._starts = np.flatnonzero(is_start)
        self.is_update = (answers["kind"] == "update").to_numpy()
        verdicts = self.find_last_rows(answers["kind"].isin(FIRST_VERDICTS).to_numpy())
        self.has_verdict = verdicts >= 0
        # A trial's first verdict speaks for it, and otherwise its first screen.
        self.head_rows = np.where(self.has_verdict, verdicts, self.rows[self._starts])

    def find_last_rows(self, is_wanted: np.ndarray) -> np.ndarray:
        """Each trial's last row among those wanted, or -1."""
        return np.maximum.reduceat(np.where(is_wanted[self.rows], self.rows, -1), self._starts)

    def take_head(self, name: str) -> pd.Series:
        return pd.Series(self.answers[name].array.take(self.head_rows), copy=False)

    def take_last(self, column: pd.Series | str, only_updates: bool = False) -> pd.Series:
        """Each trial's last value in a column of the answers."""
        cells = (self.answers[column] if isinstance(column, str) else column).array
        rows = self.find_last_rows(~cells.isna() & self.is_update if only_updates else ~cells.isna())
        return pd.Series(cells.take(rows, allow_fill=True), copy=False)

    def has_any(self, is_wanted: pd.Series) -> np.ndarray:
        return self.find_last_rows(is_wanted.to_numpy()) >= 0


def tabulate_trials(
    records: Records,
    codes: np.ndarray,
    readings: Sequence[Reading],
    people: pd.DataFrame,
    with_personal_data: bool,
) -> pd.DataFrame:
    """`people` holds the columns that every trial repeats from its participant."""
    design, answers, screens = records.design, records.answers, Screens(records.answers)
    own = _repeat(people, people.index.get_indexer(screens.take_head("participant_id")))
    blocks = pd.DataFrame(
        [_describe_block(reading) for reading in readings],
        columns=[*BLOCK_COLUMNS, "model", *_name_levels(design)],
    )
    facts = _repeat(blocks, codes[screens.head_rows])
    stimuli, transforms = screens.take_head("stimulus"), screens.take_head("transform")
    lacks_verdict = (facts["verdict_kind"] != "") & ~screens.has_verdict
    columns = {
        "participant": own.pop("participant"),
        "position": screens.take_head("position"),
        "stimulus": stimuli,
        **_list_verdict_columns(screens, stimuli, design),
        "transform": transforms,
        "role": screens.take_head("role"),
        "group": _look_up(stimuli, {name: clip.group for name, clip in design.clips.items()}),
        "skipped": screens.take_head("skipped") | (screens.has_any(answers["skipped"]) & lacks_verdict),
        "response_s": screens.take_head("response_ms").astype(float) / 1000,
        **own,
        **_list_model_columns(facts.pop("model"), design),
        **_list_feedback_columns(screens),
        **_list_playback_columns(screens),
        "answered_at": screens.take_head("answered_at"),
        **facts,
        "revision": screens.take_head("revision"),
        "medium": _find_media(stimuli, transforms, design),
        **_list_responses(screens, codes, readings, design, with_personal_data),
    }
    return pd.DataFrame(columns, copy=False)


def _repeat(table: pd.DataFrame, rows: np.ndarray) -> dict[str, pd.Series]:
    """Some rows of a small table, many times over. As categories they take a byte or two each."""
    return {name: pd.Series(_categorise(table[name]).take(rows), copy=False) for name in table}


def _categorise(values: pd.Series) -> pd.Categorical:
    """Unsorted, since an ask's answers may mix numbers and words."""
    return pd.Categorical.from_codes(*values.factorize(), validate=False)


def _look_up(keys: pd.Series, values: Mapping[str, Any]) -> pd.Series:
    found = pd.Series([values.get(key) for key in keys.cat.categories], dtype=object)
    return pd.Series(_categorise(found).take(keys.array.codes, allow_fill=True), copy=False)


def _name_levels(design: Design) -> list[str]:
    return [WITHIN_PREFIX + name for name in design.within]


def _describe_block(reading: Reading) -> dict[str, Any]:
    if not (block := reading.block):
        return {}
    return {
        "block": block.name,
        "session": reading.stop.session,
        "verdict_kind": block.verdicts[0].kind if block.verdicts else "",
        "advice": block.advice_timing,
        "advice_form": block.advice_screen.advice if block.advice_screen else "",
        "model": block.model,
        **{WITHIN_PREFIX + name: level for name, level in reading.levels.items()},
    }


def _list_verdict_columns(screens: Screens, stimuli: pd.Series, design: Design) -> dict[str, pd.Series]:
    singles = [block for block in design.met_blocks if not block.is_pair]
    pairs = [block for block in design.met_blocks if block.is_pair]
    columns: dict[str, pd.Series] = {}
    side = screens.take_head("shown.fake_side")
    is_pair = side.notna()
    if singles:
        is_fake = _look_up(stimuli, {name: clip.is_fake for name, clip in design.clips.items()})
        percent = screens.take_head("fake_percent")
        columns |= {"is_fake": is_fake.mask(is_pair), "fake_percent": percent}
        columns["says_fake"] = (percent > 50).mask((percent == 50).fillna(False))
    forms = {screen.advice for block in singles for screen in block.shown_screens}
    if "percent" in forms:
        columns["model_fake_percent"] = screens.take_last("shown.model_fake_percent")
    if "verdict" in forms:
        columns["model_says_fake"] = screens.take_last("shown.model_says_fake")
    if any(len(block.verdicts) > 1 for block in singles):
        columns["updated_fake_percent"] = screens.take_last("fake_percent", only_updates=True)
    if pairs:
        correct = screens.take_head("correct").where(is_pair)
        columns |= {"original": screens.take_head("shown.original"), "correct": correct, "fake_side": side}
        chose_right = ((side == "right") == (correct == 1)).to_numpy(np.int8, na_value=-1)
        columns["choice"] = pd.Series(pd.Categorical.from_codes(chose_right, ["left", "right"]))
    if any(block.advice_screen for block in pairs):
        columns["model_side"] = screens.take_last("shown.model_side")
    if any(len(block.verdicts) > 1 for block in pairs):
        columns["updated_correct"] = screens.take_last("correct", only_updates=True).where(is_pair)
    if any(len(block.verdicts) > 1 for block in design.met_blocks):
        columns["update_s"] = screens.take_last("response_ms", only_updates=True).astype(float) / 1000
    return columns


def _list_model_columns(models: pd.Series, design: Design) -> dict[str, pd.Series]:
    if not any(block.model for block in design.met_blocks):
        return {}
    return {"model": models, "model_is_simulated": models.isin(design.simulated_models)}


def _list_feedback_columns(screens: Screens) -> dict[str, Any]:
    """Feedback is stored with one screen of a trial: its last."""
    answers = screens.answers
    return {
        "saw_truth": screens.has_any(
            answers["feedback.is_fake"].notna() | answers["feedback.fake_side"].notna()
        ),
        "saw_message": screens.has_any(answers["feedback.message"].notna()),
        "crowd_fake_percent": screens.take_last("feedback.crowd_fake_percent"),
    }


def _list_playback_columns(screens: Screens) -> dict[str, pd.Series]:
    empty = pd.Series(pd.Categorical.from_codes(np.full(len(screens.head_rows), -1, np.int8), []))
    return {
        name: screens.take_head(f"playback.{name}") if f"playback.{name}" in screens.answers else empty
        for name in PLAYBACK_FIGURES
    }


def _find_media(stimuli: pd.Series, transforms: pd.Series, design: Design) -> pd.Series:
    media = {
        (name, transform): shown.medium
        for name, clip in design.clips.items()
        for transform, shown in clip.renditions.items()
    }
    cells = pd.Series(
        map(media.get, product(stimuli.cat.categories, transforms.cat.categories)), dtype=object
    )
    places = stimuli.array.codes.astype(int) * len(transforms.cat.categories) + transforms.array.codes
    return pd.Series(_categorise(cells).take(places), copy=False)


def _list_responses(
    screens: Screens, codes: np.ndarray, readings: Sequence[Reading], design: Design, with_personal_data: bool
) -> dict[str, pd.Series]:
    names = [
        name
        for name, column in list_response_columns(design).items()
        if with_personal_data or not column.is_personal
    ]
    cells = pd.DataFrame([_list_cells(reading) for reading in readings], columns=names, dtype=object)
    return {name: screens.take_last(pd.Series(_categorise(cells[name]).take(codes))) for name in names}


def _list_cells(reading: Reading) -> dict[str, Any]:
    asks = reading.asks if reading.block else ()
    return {
        name: cell
        for ask in asks
        for name, cell in reading.list_cells(ask, RESPONSE_PREFIX + ask.name).items()
    }
