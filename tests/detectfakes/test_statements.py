"""Ready SQL, which on PostgreSQL is prepared once for each connection."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import IntegrityError, connection, transaction

from detectfakes import statements

ECHO = "SELECT CAST(%s AS text)"


def echo(text):
    return statements.run(ECHO, [text]).fetchall()[0][0]


def in_new_thread(work):
    """With a connection of its own, on which nothing is prepared yet."""

    def work_and_close():
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work_and_close).result()


@pytest.mark.parametrize("text", ["%s", "100%", "%(name)s", "$1", "it's \\", "\\u0000", "😀"])
def test_a_value_is_never_read_as_sql(db, text):
    assert echo(text) == text


def test_a_statement_outlasts_a_rollback_new_plans_and_a_reconnection(transactional_db, monkeypatch):
    monkeypatch.setattr(statements, "RUNS_OF_A_PLAN", 2)

    def work():
        with pytest.raises(IntegrityError), transaction.atomic():
            echo("prepared here")
            statements.run("INSERT INTO auth_group (name) VALUES (%s)", [None])
        heard = [echo("after a rollback"), echo("after new plans")]
        connection.close()
        return [*heard, echo("after reconnecting")]

    assert echo("on another connection") == "on another connection"
    assert in_new_thread(work) == ["after a rollback", "after new plans", "after reconnecting"]
