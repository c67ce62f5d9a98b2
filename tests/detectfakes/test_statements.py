"""Ready SQL, which on PostgreSQL is prepared once for each connection."""

import gc
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from django.contrib.auth.models import Group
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


def test_sweeping_up_a_failed_statement_does_not_wait_for_its_connection(transactional_db):
    insert = f"INSERT INTO {Group._meta.db_table} (name) VALUES (%s)"
    failures, has_failed, is_locked = [], Event(), Event()

    def fail_and_write_again():
        statements.run(insert, ["first"])
        try:
            statements.run(insert, ["first"])
        except IntegrityError as error:
            failures.append(error)
        has_failed.set()
        is_locked.wait()
        statements.run(insert, ["third"])

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(in_new_thread, fail_and_write_again)
        assert has_failed.wait(30)
        with transaction.atomic():
            statements.run(insert, ["second"])
            is_locked.set()
            time.sleep(0.2)  # By now the other thread waits for this transaction.
            failures.clear()
            gc.collect()
        writing.result()
    assert Group.objects.filter(name="third").exists()
