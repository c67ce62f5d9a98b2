"""The queries of an arrival and of an answer, as ready SQL."""

from collections.abc import Sequence
from dataclasses import fields
from functools import cache
from operator import attrgetter
from typing import Any

from django.db import connection, transaction

from detectfakes.statements import Reader, exists, list_blanks, list_columns, run, write_json, write_value
from experiments.models import Answer, Listing, Participant, Study, Tally
from experiments.models.answers import NewAnswer

GUEST_PREFIX = "guest."
STUDIES, TALLIES, PEOPLE, ANSWERS = (model._meta.db_table for model in (Study, Tally, Participant, Answer))

STUDY = Reader(Study, unread=("consent", "debrief", "analyses", "factors", "steps", "payment", "bonuses"))
PERSON = Reader(
    Participant,
    unread=(
        *("identity", "guest_token", "key_hash", "recruiter_params", "recruiter_status", "exclusion"),
        *("consented_at", "last_seen_at"),
    ),
)
NEW_PERSON = tuple(field.attname for field in Participant._meta.concrete_fields if not field.primary_key)

DOCUMENTS = ("given", "shown", "playback", "feedback")
PLAIN = tuple(field.name for field in fields(NewAnswer) if field.name not in (*DOCUMENTS, "answered_at"))
NEW_ANSWER = ("participant_id", "answered_at", *PLAIN, *DOCUMENTS)
# Within SQLite's oldest limit on a statement's values.
ROWS_AT_ONCE = 50

read_plain = attrgetter(*PLAIN)


def read_study(column: str, value: Any) -> Study | None:
    rows = run(f"SELECT {STUDY.columns} FROM {STUDIES} WHERE {column} = %s", [value]).fetchall()
    return STUDY.read(rows[0]) if rows else None


def read_study_of(person: Participant) -> Study:
    """The same as `person.study`."""
    if not Participant.study.is_cached(person) and (study := read_study("id", person.study_id)):
        person.study = study
    return person.study


def has_run(study: Study, identity: str) -> bool:
    return exists(f"SELECT 1 FROM {PEOPLE} WHERE study_id = %s AND identity = %s", [study.pk, identity])


def has_listing(study: Study) -> bool:
    return exists(f"SELECT 1 FROM {Listing._meta.db_table} WHERE study_id = %s", [study.pk])


def shuts_out_any(study: Study) -> bool:
    table = Study.shuts_out.through._meta.db_table
    return exists(f"SELECT 1 FROM {table} WHERE from_study_id = %s", [study.pk])


def add_to_tally(study: Study, cohort: str, count: int) -> None:
    column = list_columns([cohort])
    run(f"UPDATE {TALLIES} SET {column} = {column} + %s WHERE study_id = %s", [count, study.pk])


def sum_tally(study: Study, cohorts: Sequence[str], for_update: bool = False) -> int:
    lock = "FOR UPDATE" if for_update and connection.features.has_select_for_update else ""
    rows = run(f"SELECT {list_columns(cohorts)} FROM {TALLIES} WHERE study_id = %s {lock}", [study.pk])
    return sum(map(sum, rows.fetchall()))


def insert_participant(person: Participant) -> None:
    values = [write_value(getattr(person, name)) for name in NEW_PERSON]
    run(_write_insert(PEOPLE, NEW_PERSON), values)
    person.pk = run(f"SELECT id FROM {PEOPLE} WHERE token = %s", [person.token]).fetchall()[0][0]
    person._state.adding = False


def read_participant(token: str) -> tuple[Participant, str | None] | None:
    """The token's owner, with the hash of their study's newest protocol."""
    column = "guest_token" if token.startswith(GUEST_PREFIX) else "token"
    latest_protocol = f"SELECT protocol_id FROM {STUDIES} study WHERE study.id = study_id"
    statement = f"SELECT {PERSON.columns}, ({latest_protocol}) FROM {PEOPLE} WHERE {column} = %s"
    rows = run(statement, [token]).fetchall()
    return (PERSON.read(rows[0][:-1]), rows[0][-1]) if rows else None


def save_progress(person: Participant, from_step: int, names: tuple[str, ...]) -> bool:
    """Write the named fields, unless another request has moved or ended the run since it was read."""
    return bool(run(_write_update(names), _list_progress(person, from_step, names)).rowcount)


def save_answer(person: Participant, answer: NewAnswer, names: tuple[str, ...]) -> bool:
    """Save the progress and the answer that made it, both or neither."""
    values = [person.pk, write_value(answer.answered_at), *list_answer(answer)]
    # The update comes first: its row lock decides between requests that arrive together.
    if connection.vendor == "postgresql":
        progress = _list_progress(person, answer.step, names)
        return bool(run(_write_update_and_insert(names), progress + values).rowcount)
    with transaction.atomic(savepoint=False):
        if is_saved := save_progress(person, answer.step, names):
            run(_write_insert(ANSWERS, NEW_ANSWER), values)
        return is_saved


def insert_answers(person: Participant, rows: Sequence[Sequence[Any]]) -> None:
    """Store a simulated person's answers, from `list_answer`, dated when the person was last seen."""
    shared = (person.pk, write_value(person.last_seen_at))
    for start in range(0, len(rows), ROWS_AT_ONCE):
        chunk = rows[start : start + ROWS_AT_ONCE]
        values: list[Any] = []
        for row in chunk:
            values += shared
            values += row
        run(_write_insert(ANSWERS, NEW_ANSWER, len(chunk)), values)


def list_answer(answer: NewAnswer) -> tuple[Any, ...]:
    """An answer's values for the database, without its participant and its time."""
    given, shown, playback = write_json(answer.given), write_json(answer.shown), write_json(answer.playback)
    feedback = None if answer.feedback is None else write_json(answer.feedback)
    return (*read_plain(answer), given, shown, playback, feedback)


def _list_progress(person: Participant, from_step: int, names: tuple[str, ...]) -> list[Any]:
    return [*(write_value(getattr(person, name)) for name in names), person.pk, from_step]


@cache
def _write_update(names: tuple[str, ...]) -> str:
    return f"UPDATE {PEOPLE} SET {list_columns(names, ' = %s')} WHERE id = %s AND step = %s AND NOT has_ended"


@cache
def _write_insert(table: str, names: tuple[str, ...], rows: int = 1) -> str:
    row = f"({list_blanks(len(names))})"
    return f"INSERT INTO {table} ({list_columns(names)}) VALUES {', '.join([row] * rows)}"


@cache
def _write_update_and_insert(names: tuple[str, ...]) -> str:
    """One statement is its own transaction, which saves three trips to the database's server."""
    return (
        f"WITH moved AS ({_write_update(names)} RETURNING id) "
        f"INSERT INTO {ANSWERS} ({list_columns(NEW_ANSWER)}) SELECT {list_blanks(len(NEW_ANSWER))} FROM moved"
    )
