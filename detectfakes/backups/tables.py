"""The database in a backup: a file of JSON lines for each table, headed by its column names."""

import json
from base64 import b64encode
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import IO, Any
from zipfile import ZipFile

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import BinaryField, Model, TextField
from django.db.models.expressions import RawSQL
from tqdm import tqdm

from detectfakes.snapshots import snapshot

BATCH_ROWS = 2000
# Logins and researchers' addresses mean nothing on another server.
PASSING_APPS = ("sessions", "axes")
# Each kind of field as JSON. Floats are not here, as SQLite would round them to 15 digits.
SQLITE_SPELLINGS = {
    **dict.fromkeys(["CharField", "TextField", "ForeignKey", "OneToOneField"], "json_quote({})"),
    **dict.fromkeys(
        ["BigAutoField", "IntegerField", "PositiveIntegerField", "PositiveSmallIntegerField", "JSONField"],
        "coalesce({}, 'null')",
    ),
    "BooleanField": "CASE {} WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE 'null' END",
    "DateTimeField": "json_quote({} || '+00:00')",
}


def list_migrations() -> list[tuple[str, str]]:
    return MigrationLoader(connection).graph.leaf_nodes()


def knows(migrations: Sequence[tuple[str, str]]) -> bool:
    return set(migrations) <= set(MigrationLoader(connection).graph.nodes)


def dump(archive: ZipFile) -> dict[str, int]:
    counts = {}
    with snapshot():
        for model in tqdm(_list_models(apps), "Copying tables"):
            with archive.open(_name_entry(model), "w", force_zip64=True) as file:
                counts[model._meta.db_table] = _write_rows(model, file)
    return counts


def load(archive: ZipFile, migrations: Sequence[tuple[str, str]]) -> None:
    """Replace the empty tables with those of the backup's version, and fill them all or none."""
    _drop_tables()
    models = _list_models(MigrationExecutor(connection).migrate(migrations).apps)
    with transaction.atomic(), connection.cursor() as cursor:
        for model in tqdm(models, "Copying tables"):
            with archive.open(_name_entry(model)) as file:
                _read_rows(model, file)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _list_models(registry: Any) -> list[type[Model]]:
    models = registry.get_models(include_auto_created=True)
    return [model for model in models if not model._meta.proxy and model._meta.app_label not in PASSING_APPS]


def _name_entry(model: type[Model]) -> str:
    return f"tables/{model._meta.db_table}.jsonl"


def _write_rows(model: type[Model], file: IO[bytes]) -> int:
    columns = [field.attname for field in model._meta.concrete_fields]
    rows = model._base_manager.order_by("pk")
    if spelling := _spell_in_sql(model):
        lines = rows.values_list(RawSQL(spelling, [], TextField()), flat=True).iterator(BATCH_ROWS)
    else:
        lines = (
            json.dumps(row, default=_write_value) for row in rows.values_list(*columns).iterator(BATCH_ROWS)
        )
    count = 0
    # One batch is compressed while the next is read.
    with ThreadPoolExecutor(1) as writer:
        written = writer.submit(file.write, json.dumps(columns).encode() + b"\n")
        while batch := list(islice(lines, BATCH_ROWS)):
            written.result()
            written = writer.submit(file.write, ("\n".join(batch) + "\n").encode())
            count += len(batch)
        written.result()
    return count


def _spell_in_sql(model: type[Model]) -> str | None:
    """An expression for a row's line, if the database can write it exactly. That is several times faster."""
    kinds = {
        connection.ops.quote_name(str(field.column)): field.get_internal_type()
        for field in model._meta.concrete_fields
    }
    if not set(kinds.values()) <= set(SQLITE_SPELLINGS):
        return None
    if connection.vendor == "postgresql":
        return f"json_build_array({', '.join(kinds)})::text"
    values = ", ".join(SQLITE_SPELLINGS[kind].format(column) for column, kind in kinds.items())
    return f"printf('[{','.join(['%%s'] * len(kinds))}]', {values})"


def _write_value(value: Any) -> str:
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _read_rows(model: type[Model], file: IO[bytes]) -> None:
    for field in model._meta.concrete_fields:
        # The model is a private copy, so its dates can be kept instead of set to now.
        vars(field).update(auto_now=False, auto_now_add=False)
    rows = map(json.loads, file)
    columns = next(rows)
    # Other fields read their own text as they are saved.
    binary_fields = [field for field in model._meta.concrete_fields if isinstance(field, BinaryField)]
    while batch := [dict(zip(columns, row, strict=True)) for row in islice(rows, BATCH_ROWS)]:
        for field in binary_fields:
            for row in batch:
                row[field.attname] = field.to_python(row[field.attname])
        model._base_manager.bulk_create(model(**row) for row in batch)


def _drop_tables() -> None:
    ours = [*connection.introspection.django_table_names(only_existing=True), "django_migrations"]
    with connection.schema_editor() as editor:
        for table in ours:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
