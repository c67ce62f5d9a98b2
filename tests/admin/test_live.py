from collections import Counter, defaultdict
from datetime import timedelta
from statistics import mean

from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from experiments.admin.pages import find_page
from experiments.fieldwork.monitoring import totals
from experiments.fieldwork.monitoring.overview import survey
from experiments.fieldwork.monitoring.people import Headcount
from experiments.models import Answer, Participant
from experiments.simulation.cohorts import simulate
from experiments.vocabulary import REAL_COHORTS
from stimuli.models import Prediction
from tests.admin.scripted import take_part
from tests.support.people import Person, choose_answer
from tests.support.studies import make_study


def test_people_are_counted_by_cohort_arm_and_where_they_left(researcher, study):
    take_part(study, "finished", "rrrws", stalls=2)
    take_part(study, "active", "wr", retries=1)
    quiet = take_part(study, "quiet", "rr").row
    Participant.objects.filter(pk=quiet.pk).update(last_seen_at=timezone.now() - timedelta(hours=1))
    take_part(study, "withdrew", "rr").leave("withdraw")
    Person(study, "declined").answer({"value": "no"})
    Person(study).leave("incompatible")
    list(simulate(study, 3, 0, []))

    overview = researcher.get(find_page(study, "live")).context["overview"]
    assert overview.cohorts == {"recruited": Headcount(5, 1, 0, 1, 2, 1), "organic": Headcount(1)}
    [balance] = overview.balances
    assert [(arm.name, arm.people.enrolled, arm.expected) for arm in balance.arms] == [
        ("control", 2, 2),
        ("anger", 2, 2),
    ]
    assert {departure.place: departure.reasons for departure in overview.departures} == {
        "pledge": {"Declined the pledge": 1},
        "instructions": {"Could not play the stimuli": 1},
        "trial 3": {"Went quiet": 1, "Withdrew": 1},
    }
    assert (overview.playback.trials, list(overview.playback.troubles.values())) == (6, [1, 1, 4])
    people = [scores[0] for scores in overview.accuracy.values()]
    # The active person failed the check.
    assert (sum(score.right for score in people), sum(score.total for score in people)) == (3, 4)


def test_accuracy_and_coverage_equal_a_plain_count(study):
    list(simulate(study, 50, 0, []))
    overview, percents = survey(study, ["simulated"]), defaultdict(list)
    answers = Answer.objects.filter(kind="single", role="trial", transform="none")
    for answer in answers.filter(participant__passed_check=True):
        percents[answer.stimulus].append(answer.fake_percent)

    def count(verdicts):
        right = [percent > 50 if "swap" in name else percent < 50 for name, percent in verdicts]
        return sum(right), len(right)

    predictions = Prediction.objects.filter(transform="none", stimulus__name__in=percents)
    assert [(score.right, score.total) for score in overview.accuracy["none"]] == [
        count((name, percent) for name, given in percents.items() for percent in given),
        count((name, mean(given)) for name, given in percents.items() if len(given) >= 5),
        count((each.stimulus.name, 100 * each.fake_probability) for each in predictions),
    ]
    assert overview.coverage[0].counts == Counter(answers.values_list("stimulus", flat=True))


def test_simulated_people_appear_only_when_asked_for_and_marked(researcher, study):
    list(simulate(study, 3, 0, []))
    assert "Nobody has joined yet" in researcher.read(find_page(study, "live"))
    assert "Simulated data." in researcher.read(find_page(study, "live"), people="simulated")


def test_each_sign_of_carelessness_finds_its_person(researcher, clips):
    study = researcher.own(make_study("paper-pairs", trials=8, options={"extra_count": 0}))

    def walk(sides, **figures):
        person = Person(study)
        while (step := person.step)["kind"] != "done":
            side = {"choice": sides[step["position"] % len(sides)]} if step["kind"] == "pair" else None
            person.answer(side or choose_answer(step), **figures)
        return person.row.pk

    both = ["left", "right"]
    walk(both, response_ms=5000, hidden_ms=0)
    expected = [[walk(both, response_ms=300)], [walk(["left"]), walk(["right"])], [walk(both, hidden_ms=900)]]
    found = researcher.get(find_page(study, "live")).context["overview"].carelessness.participants
    assert [sorted(people) for people in found.values()] == expected


def test_the_page_only_reads_and_in_a_fixed_number_of_queries(researcher, study):
    def list_statements():
        with CaptureQueriesContext(connection) as queries:
            researcher.read(find_page(study, "live"), people="simulated")
        return [query["sql"].split()[0] for query in queries]

    list(simulate(study, 10, 0, []))
    list_statements()
    list(simulate(study, 1, 0, []))
    few = list_statements()
    list(simulate(study, 20, 0, []))
    assert set(few) == {"SELECT"}
    assert list_statements() == few


def test_figures_follow_every_change_however_people_are_divided_for_counting(
    transactional_db, study, monkeypatch
):
    def count_afresh():
        cache.clear()
        with monkeypatch.context() as patch:
            patch.setattr(totals, "PEOPLE_AT_ONCE", 900)
            afresh = survey(study, REAL_COHORTS)
        cache.clear()
        return afresh

    monkeypatch.setattr(totals, "PEOPLE_AT_ONCE", 2)
    people = [Person(study, f"person{number}") for number in range(7)]
    changes = [
        *(lambda person=person: person.walk(until="update") for person in people),
        *(person.walk for person in people[:6]),
        lambda: Participant.objects.filter(pk=people[2].row.pk).update(exclusion="A duplicate."),
        lambda: people[4].leave("withdraw"),
    ]
    seen = []
    for change in changes:
        survey(study, REAL_COHORTS)
        change()
        seen.append(survey(study, REAL_COHORTS))
        assert seen[-1] == count_afresh()
    assert seen[-3].accuracy != seen[-2].accuracy != seen[-1].accuracy
