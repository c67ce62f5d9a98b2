"""A study as the files of a dataset."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from django.utils import timezone

from analysis.dataset.cells import write_csv
from analysis.dataset.codebook import SLOW_FIELDS, STIMULUS_COLUMNS, TAKEN_NAMES, compile_codebook
from analysis.dataset.database import Records, excludes_failed_check, read_records
from analysis.dataset.description import describe_design
from analysis.dataset.parsing import ARM_PREFIX
from analysis.dataset.platforms import AS_IT_IS, Guide
from analysis.dataset.psych_ds import DESCRIPTION_FILE, describe_dataset, place_file
from analysis.dataset.questionnaires import (
    list_item_columns,
    list_quizzes,
    name_score,
    name_stem,
    tabulate_answers,
    tabulate_items,
)
from analysis.dataset.reading import CODEBOOK_FILE, NOTHING, STUDY_FILE, Dataset, Unread, read_tables
from analysis.dataset.responses import RESPONSE_PREFIX, Reading, list_columns, merge_columns, read_responses
from analysis.dataset.script import SCRIPT_FILE, write_script
from analysis.dataset.trials import list_response_columns, tabulate_trials
from detectfakes.headers import normalise_header
from experiments.models.answers import FIRST_VERDICTS
from experiments.protocol.ask import Ask
from experiments.protocol.design import Design
from experiments.protocol.options import read_options
from experiments.protocol.steps import Break
from experiments.vocabulary import IdStatus, Status
from stimuli.models import Role


class Exported(NamedTuple):
    files: dict[str, bytes]
    row_counts: dict[str, int]


def export_study(slug: str, with_personal_data: bool = False, as_psych_ds: bool = False) -> Exported:
    """The files, and the tables' row counts, by their paths."""
    tables, about = _tabulate(read_records(slug, with_personal_data), with_personal_data)
    names = [*tables, STUDY_FILE, SCRIPT_FILE]
    paths = {name: place_file(name, about["slug"]) if as_psych_ds else name for name in names}
    files = {DESCRIPTION_FILE: _write_json(describe_dataset(tables, about))} if as_psych_ds else {}
    files |= {paths[name]: write_csv(rows, for_excel=not as_psych_ds) for name, rows in tables.items()}
    files |= {paths[STUDY_FILE]: _write_json(about), paths[SCRIPT_FILE]: write_script(tables, about, paths)}
    return Exported(files, {paths[name]: count for name, count in about["row_counts"].items()})


def _write_json(content: dict[str, Any]) -> bytes:
    return json.dumps(content, indent=2).encode()


def read_study(slug: str, guide: Guide = AS_IT_IS, unread: Unread = NOTHING) -> Dataset:
    """What reading its export would give, without the time that the files take."""
    skipped = {name for name, columns in SLOW_FIELDS.items() if unread >= set(columns)}
    return read_dataset(read_records(slug, False, skipped), guide, unread)


def read_dataset(records: Records, guide: Guide = AS_IT_IS, unread: Unread = NOTHING) -> Dataset:
    tables, about = _tabulate(records, with_personal_data=False)
    notes = {STUDY_FILE: _write_json(about), CODEBOOK_FILE: write_csv(tables[CODEBOOK_FILE])}
    pictures = {
        (name, transform): shown.url.rpartition("/")[2]
        for name, clip in records.design.clips.items()
        for transform, shown in clip.renditions.items()
        if shown.medium == "image"
    }
    return replace(read_tables(tables, notes, guide, unread), pictures=pictures)


def _tabulate(records: Records, with_personal_data: bool) -> tuple[dict[str, pd.DataFrame], dict[str, Any]]:
    """The tables by their files' names, and what study.json says."""
    design, people = records.design, _describe_people(records)
    codes, readings = read_responses(records)
    items = tabulate_items(records, codes, readings, TAKEN_NAMES, with_personal_data)
    tables = {
        "trials.csv": tabulate_trials(records, codes, readings, people, with_personal_data),
        "participants.csv": _tabulate_participants(records, people, codes, readings).join(items),
        "answers.csv": tabulate_answers(records, codes, readings, people, with_personal_data),
        "stimuli.csv": _tabulate_stimuli(design),
        "predictions.csv": _tabulate_predictions(records),
    }
    counts = {name: len(rows) for name, rows in tables.items()}
    declared = {
        "trials.csv": list_response_columns(design),
        "participants.csv": list_item_columns(design, TAKEN_NAMES),
    }
    codebook = compile_codebook(tables, declared, design)
    about = _describe_study(records) | {"holds_personal_data": with_personal_data, "row_counts": counts}
    return tables | {CODEBOOK_FILE: codebook}, about


def _describe_people(records: Records) -> pd.DataFrame:
    people = records.people.set_index("id")
    arms = pd.DataFrame(
        list(people["arms"]), people.index, [factor.name for factor in records.design.factors]
    )
    passed = people["passed_check"].astype("boolean")
    facts = {"participant": people["code"], "cohort": people["cohort"], "passed_check": passed}
    facts["excluded"] = (
        (_explain_exclusions(people) != "").astype("boolean").mask(people["status"] == Status.WITHDRAWN)
    )
    return pd.DataFrame(facts).join(arms.rename(columns=lambda name: ARM_PREFIX + name))


def _explain_exclusions(people: pd.DataFrame) -> pd.Series:
    is_unknown = (people["id_status"] == IdStatus.UNKNOWN) & (people["exclusion"] == "")
    return people["exclusion"].mask(is_unknown, str(IdStatus.UNKNOWN.label))


def _tabulate_participants(
    records: Records, described: pd.DataFrame, codes: np.ndarray, readings: Sequence[Reading]
) -> pd.DataFrame:
    people, answers = records.people.set_index("id"), records.answers
    is_scored = answers["kind"].isin(FIRST_VERDICTS) & (answers["role"] == Role.TRIAL)
    scored = answers.loc[is_scored, ["participant_id", "correct"]]
    table = described.join(people[["status", "last_step", "consented_at", "last_seen_at"]])
    table["score"] = scored["correct"].astype(float).groupby(scored["participant_id"]).mean()
    if "recruiter_id" in people:
        links = pd.DataFrame(list(people["recruiter_params"]), people.index)
        table = table.join(
            [people["recruiter_id"], links.rename(columns=lambda name: f"link_{normalise_header(name)}")]
        )
    # The page that welcomes someone back is the first of their new session.
    sessions = np.array([each.stop.session + isinstance(each.stop.step, Break) for each in readings], float)
    table["last_session"] = pd.Series(sessions[codes]).groupby(answers["participant_id"]).max()
    table["exclusion_reason"], table["id_status"] = _explain_exclusions(people), people["id_status"]
    table = table.join(records.signs)
    return table.assign(last_revision=people["revision"].where(people["status"] != Status.WITHDRAWN))


def _tabulate_stimuli(design: Design) -> pd.DataFrame:
    clips = design.clips.values()
    facts = [
        [getattr(clip, "name" if name == "stimulus" else name) for name in STIMULUS_COLUMNS] for clip in clips
    ]
    features = pd.DataFrame([clip.features for clip in clips]).convert_dtypes()
    table = pd.DataFrame(facts, columns=list(STIMULUS_COLUMNS))
    return table.join(features[sorted(features)].rename(columns={name: f"{name}_feature" for name in table}))


def _tabulate_predictions(records: Records) -> pd.DataFrame:
    rows = records.predictions
    return rows[rows["stimulus"].isin(list(records.design.clips))].sort_values(
        ["model", "stimulus", "transform"]
    )


def _describe_study(records: Records) -> dict[str, Any]:
    design = records.design
    return {
        "title": records.study.title,
        "slug": records.study.slug,
        "exported_at": timezone.now().isoformat(timespec="seconds"),
        "protocol_sha256": records.protocol.sha256,
        "revision": design.revision,
        "amendments": design.amendments,
        "exclude_failed_check": excludes_failed_check(design),
        "recruiter_previews": records.previews,
        "model": next((block.model for block in design.blocks if block.model), ""),
        "factors": {factor.name: factor.weights for factor in design.factors},
        "blocks": [block.name for block in design.blocks],
        "within": design.within,
        "asks": _describe_asks(design),
        "quizzes": {name_score(name, TAKEN_NAMES): items for name, items in list_quizzes(design).items()},
        "planned_analyses": [read_options(each) for each in design.analyses],
        "methods": describe_design(design),
        # A clip's addresses beside its label would give the answers away while the study runs.
        "design": {name: value for name, value in records.protocol.content.items() if name != "clips"},
    }


def _describe_asks(design: Design) -> list[dict[str, Any]]:
    """Each ask once, as the first arm meets it, with the columns that hold its answers in any arm."""
    forms: dict[tuple[str, str], list[Ask]] = {}
    for ask in design.questionnaire_asks:
        forms.setdefault(("participants.csv", name_stem(ask, TAKEN_NAMES)), []).append(ask)
    for ask in design.trial_asks:
        forms.setdefault(("trials.csv", RESPONSE_PREFIX + ask.name), []).append(ask)
    described = []
    for (file, stem), asks in forms.items():
        columns = [
            {"name": each.name, "level": each.level, "values": [list(pair) for pair in each.values]}
            for each in merge_columns(column for ask in asks for column in list_columns(ask, stem)).values()
        ]
        described.append({**read_options(asks[0]), "kind": asks[0].kind, "file": file, "columns": columns})
    return described
