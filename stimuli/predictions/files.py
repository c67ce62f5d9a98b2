"""Reads Kaggle's `filename,label`, or `stimulus,transform,fake_probability`."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd
from django.db import transaction

from detectfakes.errors import InputError
from detectfakes.headers import Columns, describe_lookalikes
from detectfakes.spreadsheets import unescape
from detectfakes.tables import FLAGS, LABELS, match_zeros, parse_numbers, read_table
from stimuli.models import DetectionModel, Prediction, Stimulus, StimulusSet
from stimuli.naming import Finder
from stimuli.predictions.storage import find_or_create_model, store_predictions
from stimuli.transforms import NONE, TRANSFORMS, list_transforms

NAME_COLUMNS = ("stimulus", "filename", "file")
PROBABILITY_COLUMNS = ("fake_probability", "label")
COLUMNS = Columns([*NAME_COLUMNS, "transform", *PROBABILITY_COLUMNS], {"transformation": "transform"})


def import_predictions(
    path: Path, stimulus_set: StimulusSet, model_name: str, tell: Callable[[str], None] = lambda remark: None
) -> DetectionModel:
    table = read_table(path, COLUMNS)
    _refuse_truth(table)
    known = list(dict.fromkeys([*list_transforms(stimulus_set), *TRANSFORMS]))
    _refuse_lookalikes(table, known)
    stimuli = list(stimulus_set.stimuli.all())
    rows = list(_read_rows(table, stimuli, known))
    if not rows:
        raise InputError(f'No row of {path.name} names a stimulus of the set "{stimulus_set}".')
    predictions = _drop_repeats(rows)
    with transaction.atomic():
        model = find_or_create_model(stimulus_set, model_name)
        store_predictions(model, predictions)
    tell(f'Stored {len(predictions)} predictions of "{model}".')
    if len(rows) < len(table):
        first = table.drop([number for number, _ in rows]).index[0]
        tell(f"Rows about stimuli that are not in the set: {len(table) - len(rows)}, from row {first}.")
    if lacking := stimulus_set.stimuli.exclude(predictions__model=model).order_by("name"):
        tell(f"Stimuli with no prediction: {len(lacking)}, such as {lacking[0]}.")
    return model


def _refuse_truth(table: pd.DataFrame) -> None:
    """Beside a column of scores, "label" holds the truth, which participants would be shown as advice."""
    others = table.columns.difference([*NAME_COLUMNS, "transform", "label"])
    if "label" not in table or "fake_probability" in table or others.empty:
        return
    if table["label"].str.lower().isin([*FLAGS, *LABELS]).all():
        raise InputError(
            'The column "label" looks like the truth, not a prediction. '
            f'Name the column of predictions "fake_probability". The others are: {", ".join(others)}.'
        )


def _refuse_lookalikes(table: pd.DataFrame, known: list[str]) -> None:
    """No other column is stored, so one that is passed over would put its scores under the wrong name."""
    if remarks := describe_lookalikes(table.columns.difference(["label"]), ["transform", "fake_probability"]):
        raise InputError(f"{remarks[0]} If not, remove it.")
    if "transform" in table:
        return
    for name in table.columns.difference(COLUMNS.names):
        if table[name].str.lower().isin(set(known) - {NONE}).any():
            raise InputError(f'The column "{name}" holds transforms. Rename it to "transform".')


def _read_rows(
    table: pd.DataFrame, stimuli: list[Stimulus], known: list[str]
) -> Iterator[tuple[int, Prediction]]:
    names, texts = _choose(table, NAME_COLUMNS).map(unescape), _choose(table, PROBABILITY_COLUMNS)
    names = names.replace(match_zeros(names, (stimulus.name for stimulus in stimuli)))
    transforms = table.get("transform", pd.Series("none", table.index)).str.lower()
    by_name = Finder((stimulus.name, stimulus) for stimulus in stimuli)
    by_origin = Finder((stimulus.origin, stimulus) for stimulus in stimuli)
    for number, name, transform, probability in zip(
        table.index, names, transforms, parse_numbers(texts), strict=True
    ):
        if not name:
            raise InputError(f"Row {number}: it names no stimulus.")
        if not 0 <= probability <= 1:
            raise InputError(f'Row {number}: "{texts[number]}" should be a probability, such as 0.72 or 72%.')
        if transform not in known:
            raise InputError(f'Row {number}: the transform "{transform}" is not one of {", ".join(known)}.')
        found = by_name.find(name) or by_origin.find(name)
        if len(found) > 1:
            raise InputError(
                f'Row {number}: "{name}" could be {found[0]} or {found[1]}. Use one of those names.'
            )
        if found:
            yield number, Prediction(stimulus=found[0], transform=transform, fake_probability=probability)


def _choose(table: pd.DataFrame, names: tuple[str, ...]) -> pd.Series:
    for name in names:
        if name in table:
            return table[name]
    raise InputError("The columns should be filename and label, or stimulus, transform and fake_probability.")


def _drop_repeats(rows: list[tuple[int, Prediction]]) -> list[Prediction]:
    firsts: dict[tuple[int, str], tuple[int, Prediction]] = {}
    for number, prediction in rows:
        earlier, first = firsts.setdefault(
            (prediction.stimulus_id, prediction.transform), (number, prediction)
        )
        if first.fake_probability != prediction.fake_probability:
            raise InputError(
                f"Row {number}: row {earlier} gives {first.stimulus} another probability. Keep one."
            )
    return [prediction for _, prediction in firsts.values()]
