"""Ready SQL for the few queries that every participant causes, where the ORM would take most of the CPU."""

import hashlib
import itertools
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any, Generic, TypeVar

import orjson
from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.base import ModelState

Row = TypeVar("Row", bound=models.Model)

# A plan made while a table was tiny reads all of it, and would go on doing so as a crowd arrives.
RUNS_OF_A_PLAN = 500


def run(statement: str, values: Sequence[Any]) -> Any:
    """Run SQL that has `%s` for each value, and return the cursor."""
    connection = connections[DEFAULT_DB_ALIAS]
    cursor = connection.cursor()
    if connection.vendor == "postgresql":
        statement = _prepare(statement, connection, cursor)
    cursor.execute(statement, values)
    return cursor


def exists(statement: str, values: Sequence[Any]) -> bool:
    return bool(run(statement, values).fetchall())


def _prepare(statement: str, connection: Any, cursor: Any) -> str:
    """PostgreSQL takes longer to parse and plan these than to run them, so each connection does that once."""
    # Django's wrapper outlives a reconnection, and the server's prepared statements do not.
    if getattr(connection, "prepared_on", None) is not connection.connection:
        connection.prepared_on, connection.prepared, connection.runs = connection.connection, set(), 0
    connection.runs += 1
    if connection.runs % RUNS_OF_A_PLAN == 0:
        cursor.execute("DISCARD PLANS")
    preparation, execution = _write_prepared(statement)
    if preparation not in connection.prepared:
        cursor.execute(preparation)
        connection.prepared.add(preparation)
    return execution


@cache
def _write_prepared(statement: str) -> tuple[str, str]:
    """The SQL that prepares a statement, with $1, $2 and so on for its blanks, and the SQL that runs it."""
    name = f"ready_{hashlib.sha256(statement.encode()).hexdigest()[:16]}"
    numbers = itertools.count(1)
    numbered = re.sub("%s", lambda _blank: f"${next(numbers)}", statement)
    return f"PREPARE {name} AS {numbered}", f"EXECUTE {name}({list_blanks(statement.count('%s'))})"


def list_blanks(count: int) -> str:
    return ", ".join(["%s"] * count)


def list_columns(names: Iterable[str], suffix: str = "") -> str:
    return ", ".join(f'"{name}"{suffix}' for name in names)


def write_json(value: Any) -> str:
    return orjson.dumps(value, default=list).decode()


def write_value(value: Any) -> Any:
    """A field's value as the database takes it."""
    if isinstance(value, dict | list):
        return write_json(value)
    if isinstance(value, datetime):
        return connections[DEFAULT_DB_ALIAS].ops.adapt_datetimefield_value(value)
    return value


class Reader(Generic[Row]):
    """Makes a model from its row. Django fetches a field that is left `unread` if it is ever asked for."""

    def __init__(self, model: type[Row], unread: Sequence[str] = ()) -> None:
        fields = [field for field in model._meta.concrete_fields if field.name not in unread]
        self.model, self.names = model, [field.attname for field in fields]
        self.columns = list_columns(self.names)
        self.documents = [at for at, field in enumerate(fields) if isinstance(field, models.JSONField)]
        self.moments = [at for at, field in enumerate(fields) if isinstance(field, models.DateTimeField)]

    def read(self, row: Sequence[Any]) -> Row:
        values = list(row)
        for at in self.documents:
            values[at] = orjson.loads(values[at])
        for at in self.moments:
            if values[at] and not values[at].tzinfo:  # As SQLite gives it.
                values[at] = values[at].replace(tzinfo=UTC)
        # As unpickling does. The model's own constructor would take longer than the query.
        found = self.model.__new__(self.model)
        found._state = ModelState()
        found._state.adding, found._state.db = False, DEFAULT_DB_ALIAS
        vars(found).update(zip(self.names, values, strict=True))
        return found
