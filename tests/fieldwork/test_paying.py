"""However a payment is cut short or repeated, everyone gets their bonus once."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from zipfile import ZipFile

import pytest
from django.core.management import CommandError
from django.db import IntegrityError, connection
from django.utils import timezone

from detectfakes.errors import InputError
from experiments.fieldwork import ledger
from experiments.fieldwork.prolific import client, paying, submissions
from experiments.fieldwork.prolific.tokens import connect
from experiments.models import Bonus, Listing
from tests.fieldwork.helpers import arrive, close, make_paid, run
from tests.support.installations import Installation
from tests.support.prolific import TOKEN
from tests.support.services import wait_until
from tests.support.site import MANAGE, product_environment, running

pytestmark = pytest.mark.django_db
SET_UP, MARK, PAY = (
    "POST submissions/bonus-payments/",
    "PATCH studies/{id}/",
    "POST bulk-bonus-payments/{id}/pay/",
)
ONCE = [[40], [30], []]


@pytest.fixture
def study(prolific):
    study = make_paid(quota=5, bonuses=[{"kind": "per_correct", "amount": "0.10"}])
    run("prolific", "publish", "study", "--yes")
    study.people = [arrive(prolific, study, outcomes) for outcomes in ("rrrr", "rrrw", "wwww")]
    study.paid = lambda: [prolific.list_bonuses(person.link) for person in study.people]
    return study


def pay():
    return "".join(run("prolific", "pay", "study", "--yes"))


def list_states():
    return list(Bonus.objects.order_by("pk").values_list("state", flat=True))


def forget_payments():
    """As a database restored from before them has."""
    Bonus.objects.all().delete()
    Listing.objects.update(sent_cents=0)


def test_paying_again_pays_only_latecomers(prolific, study):
    assert "Bonuses paid now: 2, for 0.70" in pay()
    study.people.append(arrive(prolific, study, "rwww"))
    pay()
    assert "Bonuses paid now: 0" in pay()
    assert study.paid() == [*ONCE, [10]]
    assert run("bonuses", "study")[0] == ""


@pytest.mark.parametrize(
    "trouble", ["lose", "act_and_fail", pytest.param("act_and_hang", marks=pytest.mark.slow)]
)
def test_a_payment_with_no_clear_reply_is_doubtful_until_prolific_shows_it(
    prolific, study, trouble, monkeypatch
):
    prolific.trouble[PAY], prolific.lags = [trouble], True
    with monkeypatch.context() as patch, pytest.raises(CommandError, match="doubtful"):
        patch.setattr(client, "TIMEOUT_S", 5.0)
        pay()
    assert "Doubtful payments: 2" in pay()
    with pytest.raises(InputError, match="may still be paying"):
        ledger.settle(study, Bonus.objects.first().batch, "doubtful", "unpaid")
    prolific.catch_up()
    run("prolific", "sync", "study")
    assert (list_states(), study.paid()) == (["paid", "paid"], ONCE)


@pytest.mark.parametrize(("trouble", "sent_later"), [("fail", True), ("lose", False)])
def test_a_doubtful_payment_is_sent_again_only_if_the_researcher_and_prolific_agree(
    prolific, study, trouble, sent_later
):
    prolific.trouble[PAY] = [trouble]
    with pytest.raises(CommandError, match="doubtful"):
        pay()
    Bonus.objects.update(made_at=timezone.now() - timedelta(hours=1))
    ledger.settle(study, Bonus.objects.first().batch, "doubtful", "unpaid")
    pay()
    assert (study.paid(), prolific.calls[PAY]) == (ONCE, 1 + sent_later)


@pytest.mark.parametrize(
    ("operation", "trouble"),
    [
        (SET_UP, "lose"),
        (SET_UP, "refuse"),
        (MARK, "lose"),
        (MARK, "fail"),
        (PAY, "refuse"),
        ("GET submissions/{id}/", "fail"),
    ],
)
def test_what_was_surely_not_paid_is_still_owed(prolific, study, operation, trouble):
    prolific.trouble[operation] = [trouble]
    with pytest.raises(CommandError):
        pay()
    assert not prolific.payments
    pay()
    assert study.paid() == ONCE


def test_when_throttled_a_read_is_repeated_and_a_payment_is_not(prolific, study):
    prolific.trouble |= {"GET submissions/": ["throttle"], PAY: ["throttle"]}
    with pytest.raises(CommandError, match="still owed"):
        pay()
    assert (prolific.calls[PAY], prolific.payments) == (1, [])


def test_a_failure_midway_keeps_what_was_paid_before_it(prolific, study, monkeypatch):
    monkeypatch.setattr(paying, "LINES_AT_ONCE", 1)
    prolific.trouble[PAY] = ["", "refuse"]
    with pytest.raises(CommandError, match="balance is too low"):
        pay()
    pay()
    assert (list_states(), study.paid()) == (["paid", "unpaid", "paid"], ONCE)


def test_a_restored_database_finds_what_was_paid_and_pays_the_rest(prolific, study):
    pay()
    forget_payments()
    study.people.append(arrive(prolific, study, "rwww"))
    pay()
    assert study.paid() == [*ONCE, [10]]


def test_a_restored_database_doubts_a_payment_that_prolific_does_not_show_yet(prolific, study):
    prolific.lags = True
    pay()
    forget_payments()
    for _ in range(2):
        assert "Doubtful payments: 2" in pay()
    prolific.catch_up()
    pay()
    assert (list_states(), study.paid()) == (["paid", "paid"], ONCE)


def test_a_bonus_paid_on_prolifics_site_counts_unless_it_was_for_something_else(prolific, study):
    prolific.payments += [(study.people[0].link["SESSION_ID"], 15)]
    prolific.catch_up()
    pay()
    assert study.paid()[0] == [15, 25]
    ledger.settle(study, Bonus.objects.get(way="found").batch, "paid", "unrelated")
    pay()
    pay()
    assert study.paid() == [[15, 25, 15], [30], []]


def test_an_open_list_holds_payment_back_and_a_look_makes_none(prolific, study):
    close(study)
    run("bonuses", "study")
    assert not Bonus.objects.exists()
    run("bonuses", "study", "--fix")
    with pytest.raises(CommandError, match="list of bonuses is open"):
        pay()
    run("bonuses", "study", "--cancel")
    pay()
    assert study.paid() == ONCE


def test_nobody_gets_more_than_was_agreed_or_is_paid_on_a_rejected_submission(prolific, study):
    first, second = (person.row for person in study.people[:2])
    prolific.set_status(study.people[1].link, "REJECTED")
    with connect() as connected:
        found = submissions.sync(connected, study)
        outcome = paying.pay_bonuses(
            connected, study, found, {first.pk: Decimal("0.39"), second.pk: Decimal(1)}
        )
    assert (outcome, prolific.payments) == (({}, [second.code]), [])


def test_the_database_refuses_a_second_open_bonus(study):
    ledger.make_list(study)
    with pytest.raises(IntegrityError):
        ledger.enter({study.people[0].row.pk: Decimal(1)}, "doubtful", "prolific", "")


@pytest.mark.django_db(transaction=True)
def test_payments_that_run_at_once_pay_once(prolific, study):
    def pay_beside_others(_):
        with suppress(InputError), connect() as connected:
            paying.pay_bonuses(connected, study, found, agreed)
        connection.close()

    prolific.lags = True
    found = submissions.sync(connect(), study)
    agreed = {line.pk: line.amount for line in ledger.find_debts(study).owed}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(pay_beside_others, range(4)))
    assert (list_states(), study.paid()) == (["paid", "paid"], ONCE)


def test_a_bonus_that_is_settled_while_debts_are_read_is_not_owed_again(study):
    def settle_after_reading(execute, sql, *arguments):
        result = execute(sql, *arguments)
        if sql.startswith("SELECT") and Bonus._meta.db_table in sql:
            Bonus.objects.update(state=Bonus.State.PAID)
        return result

    owed = {line.pk: line.amount for line in ledger.find_debts(study).owed}
    ledger.enter(owed, Bonus.State.DOUBTFUL, Bonus.Way.PROLIFIC, "")
    with connection.execute_wrapper(settle_after_reading):
        assert ledger.find_debts(study).owed == []
    assert list_states() == ["paid", "paid"]


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_neither_a_kill_nor_a_real_restore_pays_twice(prolific, study, tmp_path):
    run("backup", backup := tmp_path / "backup.zip")
    with ZipFile(backup) as archive:
        assert not any(TOKEN.encode() in archive.read(name) for name in archive.namelist())
    prolific.trouble[PAY], prolific.lags = ["act_and_hang"], True
    reach = {"DETECTFAKES_PROLIFIC_URL": prolific.url, "PROLIFIC_TOKEN": os.environ["PROLIFIC_TOKEN"]}
    with running([*MANAGE, "prolific", "pay", "study", "--yes"], env=product_environment(**reach)):
        wait_until(lambda: prolific.payments)
    assert "Doubtful payments: 2" in pay()

    restored = Installation(tmp_path / "restored", **reach)
    restored.run("restore", backup)
    assert "Doubtful payments: 2" in restored.attempt("prolific", "pay", "study", "--yes").stderr
    assert study.paid() == ONCE
