from decimal import Decimal

import pytest
from django.core.management import CommandError

from detectfakes.errors import InputError
from experiments.drafts.checklist import run_checklist
from experiments.drafts.editing import copy_study, save_study
from experiments.drafts.files import read_study_file, write_study_file
from experiments.drafts.pool import find_pool
from experiments.fieldwork import ledger
from experiments.fieldwork.bonuses import award_bonuses
from experiments.fieldwork.standing import accept, erase_ids, exclude
from experiments.models import Participant
from experiments.simulation.cohorts import simulate
from tests.admin.scripted import take_part
from tests.fieldwork.helpers import ARMS, TRIALS, close, judge, make_paid, recruit, run
from tests.support.people import Person, choose_answer, request_enrolment
from tests.support.prolific import make_id
from tests.support.studies import make_study

pytestmark = pytest.mark.django_db


def list_lines():
    return run("bonuses", "study")[0].splitlines()


def spell(amount, *people):
    return [f"{person.pid},{amount}" for person in people]


def test_the_best_get_a_fifth_more_whatever_they_made_of_the_check():
    study = make_study(trials=4, payment="2.50")
    for outcomes in ("rrrww", "rwwww", "wrrrw"):
        take_part(study, best := make_id(), outcomes)
    assert list_lines() == [f"{best},0.50"]


def test_everyone_tied_with_the_last_place_wins_and_a_skip_earns_nothing():
    study = make_paid(bonus_top_percent=26, payment="1.13")
    people = [recruit(study, outcomes) for outcomes in ("rrrr", "rrrw", "wrrr", "rrss")]
    assert list_lines() == spell("0.23", *people[:3])


def test_a_top_share_cannot_be_fixed_while_the_study_is_open():
    study = make_paid(bonus_top_percent=50)
    recruit(study, "rrrr")
    remarks = run("bonuses", "study", "--fix")[1]
    assert "Close it before you pay" in remarks and "add --fix" not in remarks
    assert ledger.find_open_list(study) is None


def test_only_recruits_who_finished_and_scored_can_win_and_exclusion_plays_no_part():
    study = make_paid(bonus_top_percent=100, admits_organic=True)
    list(simulate(study, 3, 0, []))
    recruit(study, "rrrr").leave("withdraw")
    judge(Person(study), "rrrr")
    recruit(study, "rrr")
    recruit(study, "wwww")
    exclude((excluded := recruit(study, "rwww")).row, "Rushed")
    assert list_lines() == spell("0.50", excluded)


def test_each_arm_has_its_own_rule_and_its_own_top_share():
    rules = [
        {"kind": "per_correct", "amount": "0.07", "arms": ["pay=extra"]},
        {"kind": "top_share", "amount": 1},
    ]
    study = make_paid(TRIALS + ARMS, bonuses=rules, payment=None)
    outcomes, people = {"extra": ["rrrr", "rrrw"], "flat": ["rrww", "rwww"]}, {}
    for _ in range(4):
        person = recruit(study)
        own = outcomes[person.row.arms["pay"]].pop()
        people[own] = judge(person, own)
    assert list_lines() == spell("0.28", people["rrrr"]) + spell("0.21", people["rrrw"]) + spell(
        "1.00", people["rrww"]
    )


def test_the_lot_falls_evenly_and_always_the_same_and_a_skip_stays_in_the_draw():
    study = make_paid(bonuses=[{"kind": "lottery", "amount": "2"}])
    study.identity_key = "fixed"
    recruit(study, "rsss")
    wins = 0
    for number in range(120):
        Participant.objects.update(code=f"p{number}")
        wins += len(awards := award_bonuses(study))
    assert 18 <= wins <= 42
    assert awards == award_bonuses(study)


def test_the_preset_pays_its_incentive_arm_alone():
    study = make_study("verdict-confidence", trials=2, payment="5")
    for _ in range(6):
        person = recruit(study)

        def be_right(step, person=person):
            is_fake = "position" in step and person.row.plan[step["position"] - 1][0].startswith("swap")
            return choose_answer(step, 90 if is_fake else 10)

        person.walk(choose=be_right)
    paid = [(award.person.arms["treatment"], award.amount) for award in award_bonuses(study)]
    assert paid == [("incentive", Decimal(1))] * 2


def test_a_closed_studys_list_stays_as_it_is_and_the_next_holds_only_what_is_owed():
    study = make_paid(bonus_top_percent=30)
    winner, runner_up, latecomer = recruit(study, "rrrw"), recruit(study, "rrww"), recruit(study, "rr")
    close(study)
    assert list_lines() == spell("0.50", winner)
    judge(latecomer, "rr")
    assert list_lines() == spell("0.50", winner)
    run("bonuses", "study", "--paid")
    with pytest.raises(CommandError, match="no open list"):
        run("bonuses", "study", "--paid")
    assert list_lines() == spell("0.50", latecomer)
    run("bonuses", "study", "--paid")
    for person in (winner, latecomer):
        person.leave("withdraw")
        assert list_lines() == []
    assert runner_up.row.bonuses.count() == 0
    assert [batch.total for batch in ledger.list_batches(study)] == [Decimal("0.50")] * 2


def test_a_raised_bonus_is_topped_up_and_a_cancelled_list_is_owed_again():
    study = make_paid()
    person = recruit(study, "rrrr")
    run("bonuses", "study", "--fix")
    assert not ledger.find_open_list(study), "the top share of an open study is not sure"
    close(study)
    run("bonuses", "study")
    run("bonuses", "study", "--cancel")
    assert list_lines() == spell("0.50", person)
    run("bonuses", "study", "--paid")
    save_study({"bonus_percent": 30}, study)
    assert list_lines() == spell("0.25", person)


def test_an_unusual_id_waits_for_a_researcher_and_takes_nobodys_place():
    study = make_paid()
    odd, usual = recruit(study, "rrrr", "alice"), recruit(study, "rrrw")
    out, remarks = run("bonuses", "study")
    assert (out.split(), "in doubt: 1" in remarks) == (spell("0.50", usual), True)
    accept(odd.row)
    assert list_lines() == ["alice,0.50"]


@pytest.mark.parametrize("pid", ["a,100", "=1+1", "+a", "-a", 'a"b', "a;b", "a b"])
def test_an_id_that_could_add_a_cell_line_or_formula_is_left_out(pid):
    study = make_paid(recruiter="connect", bonus_top_percent=100)
    for each in (pid, "B7"):
        recruit(study, "rrrr", params={"participantId": each})
    out, remarks = run("bonuses", "study")
    assert (out, "Left out of the file" in remarks) == ("participantId,amount\nB7,0.50\n", True)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"kind": "raffle"}, "kind"),
        ({"kind": "per_correct"}, "how much each"),
        ({"kind": "lottery", "amount": "-1"}, "amount"),
        ({"kind": "lottery", "amount": "0.005"}, "amount"),
        ({"kind": "lottery", "arms": ["pay=more"]}, "pay=flat, pay=extra"),
        ("lottery", "list of settings"),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(rule, message):
    with pytest.raises(InputError, match=message):
        make_paid(TRIALS + ARMS, bonuses=[rule])


def test_rules_travel_with_the_file_and_a_copy():
    study = make_paid(TRIALS + ARMS, bonuses=[{"kind": "lottery", "amount": 1.5, "arms": "Pay = Extra"}])
    expected = [{"kind": "lottery", "arms": ["pay=extra"], "amount": "1.50"}]
    again = save_study(read_study_file(write_study_file(study).encode()) | {"slug": "again"})
    assert again.bonuses == copy_study(study, "copy").bonuses == expected


def test_a_rule_whose_arm_is_gone_is_on_the_checklist_and_pays_nothing():
    study = make_paid(TRIALS + ARMS, draft=True, bonuses=[{"kind": "lottery", "arms": ["pay=extra"]}])
    study = save_study({"factors": []}, study)
    assert any("Bonus rule 1" in finding.text for finding in run_checklist(study, find_pool(study)))
    with pytest.raises(CommandError, match="no arm of this study"):
        run("bonuses", "study")


def test_bonuses_need_a_payment():
    make_paid(payment=None)
    with pytest.raises(CommandError, match="no payment"):
        run("bonuses", "study")


def test_an_open_list_tells_of_those_erased_since_it_was_made():
    study = make_paid(bonuses=[{"kind": "per_correct", "amount": "0.10"}])
    stays, leaves = recruit(study, "rrrr"), recruit(study, "rrww")
    assert "Erased since" not in run("bonuses", "study", "--fix")[1]
    leaves.leave("withdraw")
    lines, remarks = run("bonuses", "study")
    assert lines == f"{stays.pid},0.40\n" and "no longer in its file: 1, for 0.20" in remarks
    run("bonuses", "study", "--cancel")
    assert "Erased since" not in run("bonuses", "study", "--fix")[1]
    run("bonuses", "study", "--paid")
    assert [batch.total for batch in ledger.list_batches(study) if batch.state == "paid"] == [Decimal("0.40")]


def test_ids_are_erased_once_nothing_needs_them_and_the_answers_stay():
    study = make_paid()
    long, short = recruit(study, "rrrr"), recruit(study, "wwww", "17")
    later = make_paid(slug="later", shuts_out=["study"])
    with pytest.raises(InputError, match="Close the study"):
        erase_ids(study)
    close(study)
    with pytest.raises(InputError, match="still owed: 1"):
        erase_ids(study)
    run("bonuses", "study")
    with pytest.raises(InputError, match="open list"):
        erase_ids(study)
    run("bonuses", "study", "--paid")
    assert (erase_ids(study), erase_ids(study)) == (2, 0)
    assert set(Participant.objects.values_list("recruiter_id", flat=True)) == {""}
    assert (long.row.answers.count(), list_lines()) == (4, [])
    long.leave("withdraw")
    assert [request_enrolment(later, each.pid).status_code for each in (long, short)] == [403, 200]
