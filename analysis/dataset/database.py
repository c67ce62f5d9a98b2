"""Reads a study from the database, as plain tables that are all from one instant."""

import json
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from analysis.dataset.columns import NULL, Coder, fetch_columns, split_counts, split_numbers, split_times
from detectfakes.errors import InputError
from detectfakes.snapshots import snapshot
from experiments.drafts.protocols import load_design
from experiments.fieldwork.signs import Signs, read_signs
from experiments.models import Answer, Participant, Protocol, Study
from experiments.protocol.design import Design
from experiments.vocabulary import Cohort, IdStatus
from stimuli.models import Prediction

CHUNK_ROWS, CHUNK_PEOPLE = 10_000, 500
PERSON_FIELDS = (
    *("id", "code", "cohort", "treated_as", "protocol_id", "arms", "status", "step"),
    *("last_step", "passed_check", "consented_at", "last_seen_at", "id_status", "exclusion"),
)
PERSONAL_FIELDS = ("recruiter_id", "recruiter_params")
ANSWER_NUMBERS = {
    "participant_id": np.int64,
    **dict.fromkeys(["step", "position", "revision", "response_ms"], np.int32),
    **dict.fromkeys(["skipped", "fake_percent", "correct"], np.int8),
}
ANSWER_TEXTS = ("kind", "stimulus", "transform", "role", "given")
# The keys to take from each JSON field of an answer. All of `playback` is taken.
DOCUMENTS = {
    "shown": ["original", "fake_side", "model_fake_percent", "model_says_fake", "model_side"],
    "feedback": ["is_fake", "fake_side", "message", "crowd_fake_percent"],
}
ANSWER_FIELDS = (*ANSWER_NUMBERS, *ANSWER_TEXTS, *DOCUMENTS, "answered_at", "playback")
SIGN_COLUMNS = [*(f"sign_{name}" for name in Signs._fields), "is_flagged"]
PREDICTION_COLUMNS = ["model", "model_is_simulated", "stimulus", "transform", "fake_probability"]
SETTING_KEYS = ("within", "order", "inner_order")


@dataclass(frozen=True)
class Records:
    study: Study
    # The newest revision. All have one structure, and the same stimuli.
    protocol: Protocol
    design: Design
    people: pd.DataFrame
    # A row for each screen, by participant and step. Keys of its JSON fields are columns, such as
    # `shown.original`. `given` is still JSON, and so is `setting`, which holds the trial's levels and what
    # was shuffled.
    answers: pd.DataFrame
    predictions: pd.DataFrame
    # A column for each sign, and `is_flagged`, by participant id.
    signs: pd.DataFrame
    # The recruiter's own previews, which no table holds.
    previews: int


def read_records(slug: str, with_personal_data: bool, skipped: Container[str] = ()) -> Records:
    """The answers' fields that are `skipped`, and the signs if they are, are left empty."""
    with snapshot():
        study = Study.named(slug)
        people = study.participants.exclude(cohort=Cohort.PREVIEW).order_by("pk")
        protocol = _find_protocol(study, people)
        design = load_design(protocol.sha256)
        table = _read_people(people, [*PERSON_FIELDS, *(PERSONAL_FIELDS if with_personal_data else ())])
        revisions = {sha256: load_design(sha256).revision for sha256 in table["protocol_id"].unique()}
        table["revision"] = table["protocol_id"].map(revisions)
        previews = study.participants.filter(id_status=IdStatus.PREVIEW).count()
        needed = {"shown"} if _varies_screens(design) else set()
        answers = _read_answers(
            table, [name for name in ANSWER_FIELDS if name in needed or name not in skipped]
        )
        signs = _tabulate_signs(people.none() if "signs" in skipped else people)
        tables = (table, answers, _read_predictions(study, design), signs)
        return Records(study, protocol, design, *tables, previews)


def _varies_screens(design: Design) -> bool:
    """Whether an answer can be read only beside what was shown: its levels, its pair, or a shuffled order."""
    is_shuffled = any(ask.shuffles for ask in (*design.trial_asks, *design.questionnaire_asks))
    return bool(design.within) or is_shuffled or any(block.is_pair for block in design.met_blocks)


def _tabulate_signs(people: QuerySet[Participant]) -> pd.DataFrame:
    rows = {pk: (*signs, signs.is_flagged) for pk, signs in read_signs(people).items()}
    return pd.DataFrame(list(rows.values()), list(rows), SIGN_COLUMNS, "boolean")


def _find_protocol(study: Study, people: QuerySet[Participant]) -> Protocol:
    """A draft has none of its own, but its simulated participants all follow one."""
    if followed := study.protocol or Protocol.objects.filter(pk__in=people.values("protocol")[:1]).first():
        return followed
    raise InputError(f'The study "{study}" is a draft with no data. Open it, or simulate participants.')


def excludes_failed_check(design: Design) -> bool:
    return design.primary_sample == Study.PrimarySample.PASSED_CHECK


def _read(rows: QuerySet, *fields: str) -> pd.DataFrame:
    return pd.DataFrame(rows.values_list(*fields), columns=fields)


def _read_people(people: QuerySet[Participant], fields: Sequence[str]) -> pd.DataFrame:
    """Arms and times come as text, since Django is slow to decode each by itself."""
    times = ("consented_at", "last_seen_at")
    wanted = [Cast(name, TextField()) if name in ("arms", *times) else name for name in fields]
    table = pd.DataFrame(people.values_list(*wanted), columns=fields)
    arms = {text: json.loads(text) for text in table["arms"].unique()}
    read_times = {name: pd.to_datetime(table[name], format="ISO8601", utc=True) for name in times}
    return table.assign(arms=[arms[text] for text in table["arms"].tolist()], **read_times)


def _read_predictions(study: Study, design: Design) -> pd.DataFrame:
    """Every model of the sets. The study's own are held, and others can be added for comparison."""
    others = {clip.set for clip in design.clips.values()}
    rows = Prediction.objects.filter(Q(model__set=study.set_id) | Q(model__set__name__in=others))
    fields = ("model__name", "model__is_simulated", "stimulus__name", "transform", "fake_probability")
    table = _read(rows, *fields, "model__set__name")
    table.columns = pd.Index([*PREDICTION_COLUMNS, "set"])
    sets = table.pop("set").astype("str")
    return table.assign(
        stimulus=(sets + "/").where(sets != study.set.name, "") + table["stimulus"].astype("str")
    )


def _read_answers(people: pd.DataFrame, fields: Sequence[str]) -> pd.DataFrame:
    """A few people at a time, so that only codes and numbers are ever held for all."""
    batches = _list_batches(people)
    return unpack_answers(fetch_columns(Answer, fields, "participant_id", ids) for ids in batches)


def unpack_answers(batches: Iterable[Mapping[str, str]]) -> pd.DataFrame:
    """From the joined ANSWER_FIELDS of each batch of people, in the order of their ids."""
    coders = {name: Coder() for name in (*ANSWER_TEXTS, *DOCUMENTS)}
    chunks = [_split_batch(joined, coders) for joined in batches if joined]
    sizes = [len(chunk["step"]) for chunk in chunks]

    def gather(name: str, kind: Any = np.int32, empty: Any = NULL) -> np.ndarray:
        """A chunk lacks a figure that nobody in it has."""
        parts = [np.empty(0, kind)]
        for chunk, size in zip(chunks, sizes, strict=True):
            parts.append(chunk.pop(name) if name in chunk else np.full(size, empty, kind))
        return np.concatenate(parts)

    times = gather("answered_at", "datetime64[us]", np.datetime64("NaT"))
    figures = sorted({name for chunk in chunks for name in chunk if name.startswith("playback.")})
    numbers = {name: gather(name, ANSWER_NUMBERS.get(name, np.int32)) for name in (*ANSWER_NUMBERS, *figures)}
    columns: dict[str, Any] = {
        "participant_id": numbers.pop("participant_id"),
        "step": numbers.pop("step"),
        "revision": numbers.pop("revision").clip(1),
        "skipped": numbers.pop("skipped") == 1,
        **{name: pd.arrays.IntegerArray(each, each == NULL) for name, each in numbers.items()},
        "answered_at": pd.DatetimeIndex(times, tz="UTC", copy=False).array,
    }
    for name in ANSWER_TEXTS:
        columns[name] = pd.Categorical.from_codes(gather(name), pd.Index(list(coders[name].codes), "str"))
    for name in DOCUMENTS:
        columns |= _unpack(name, list(coders[name].codes) or [""], gather(name, empty=0))
    return pd.DataFrame(columns, copy=False)


def _list_batches(people: pd.DataFrame) -> list[list[int]]:
    """Ids, in order. Nobody has more answers than the step that they reached."""
    rows = people["step"].to_numpy(int).clip(CHUNK_ROWS // CHUNK_PEOPLE).cumsum()
    batches = np.split(people["id"].to_numpy(int), np.flatnonzero(np.diff(rows // CHUNK_ROWS)) + 1)
    return [batch.tolist() for batch in batches if len(batch)]


def _split_batch(joined: Mapping[str, str], coders: Mapping[str, Coder]) -> dict[str, np.ndarray]:
    chunk = {
        name: split_numbers(joined[name], kind) for name, kind in ANSWER_NUMBERS.items() if name in joined
    }
    chunk |= {name: coder.split(joined[name]) for name, coder in coders.items() if name in joined}
    if "playback" in joined:
        chunk |= {f"playback.{key}": counts for key, counts in split_counts(joined["playback"]).items()}
    if "answered_at" in joined:
        chunk["answered_at"] = split_times(joined["answered_at"])
    return _sort(chunk)


def _sort(chunk: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    places = chunk["participant_id"] * (int(chunk["step"].max()) + 1) + chunk["step"]
    if (np.diff(places) > 0).all():
        return chunk
    order = places.argsort()
    return {name: column[order] for name, column in chunk.items()}


def _unpack(field: str, texts: list[str], codes: np.ndarray) -> dict[str, pd.Categorical]:
    """A column for each key that is taken from a JSON field. `codes` pick rows from its distinct `texts`."""
    documents = [json.loads(text or "null") or {} for text in texts]
    values = {f"{field}.{key}": [each.get(key) for each in documents] for key in DOCUMENTS[field]}
    if field == "shown":
        settings = ({key: each[key] for key in SETTING_KEYS if key in each} for each in documents)
        values["setting"] = [json.dumps(setting) for setting in settings]
    return {name: pd.Categorical(each).take(codes) for name, each in values.items()}
