from collections.abc import Callable
from typing import Any

from django.apps import AppConfig
from django.db import Error
from django.db.backends.signals import connection_created


class DetectFakesConfig(AppConfig):
    name = "detectfakes"

    def ready(self) -> None:
        connection_created.connect(_guard_sqlite)


def _guard_sqlite(connection: Any, **_details: Any) -> None:
    if connection.vendor == "sqlite" and _close_failed_cursor not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _close_failed_cursor)


def _close_failed_cursor(
    execute: Callable[..., Any], sql: str, values: Any, many: bool, context: dict[str, Any]
) -> Any:
    """Otherwise its traceback keeps it until some other thread sweeps for garbage, and closes it there.

    That thread waits for the cursor's connection, which may be waiting for that thread's write lock.
    """
    try:
        return execute(sql, values, many, context)
    except Error:
        context["cursor"].close()
        raise
