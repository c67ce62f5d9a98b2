"""What each recruited person has earned under a study's rules for bonuses.

A score is the number of correct first answers, without the check and practice. A skip earns nothing, so
nobody gains by skipping hard trials. Neither an exclusion nor a sign plays any part.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from detectfakes.errors import InputError
from experiments.drafts.bonus_rules import LOTTERY, PER_CORRECT, TOP_SHARE, Rule, find_rule_fault, read_rules
from experiments.drafts.protocols import load_structure
from experiments.models import Answer, Bonus, Participant, Study
from experiments.models.answers import FIRST_VERDICTS
from experiments.protocol.steps import Arms
from experiments.runs.admission import hash_identity
from experiments.runs.results import SCORED
from experiments.vocabulary import DOUBTED_IDS, Cohort, Status
from stimuli.models import Role


class Scorer(NamedTuple):
    pk: int
    code: str
    recruiter_id: str
    arms: Arms
    score: int


class Award(NamedTuple):
    person: Scorer
    amount: Decimal
    # A place in the top share depends on others, so it is not sure until the study is closed.
    is_sure: bool


def list_finishers(study: Study) -> QuerySet[Participant]:
    return study.participants.filter(cohort=Cohort.RECRUITED, status=Status.FINISHED)


def award_bonuses(study: Study) -> list[Award]:
    """The best scores first."""
    rules = read_rules(study)
    if any(rule.amount is None for rule in rules):
        raise InputError(f'The study "{study}" has no payment to work bonuses out from. Set one first.')
    if fault := find_rule_fault(study.bonuses, load_structure(study)):
        raise InputError(fault)
    pools = defaultdict(list)
    for person in _rank(study):
        pools[_find_rule(rules, person.arms)].append(person)
    erased = study.participants.filter(status=Status.WITHDRAWN, bonuses__state__in=Bonus.COUNTED)
    erased_winners = [_find_rule(rules, arms) for arms in dict(erased.values_list("pk", "arms")).values()]
    awards = [
        Award(person, amount, rule.kind != TOP_SHARE or study.state == Study.State.CLOSED)
        for rule, pool in pools.items()
        if rule
        for person, amount in _apply(study, rule, pool, erased_winners.count(rule))
        if amount
    ]
    return sorted(awards, key=lambda award: (-award.person.score, award.person.pk))


def _find_rule(rules: Sequence[Rule], arms: Arms) -> Rule | None:
    return next((rule for rule in rules if rule.is_for(arms)), None)


def _rank(study: Study) -> list[Scorer]:
    correct = Q(answers__correct=True, **{f"answers__{name}": value for name, value in SCORED.items()})
    people = list_finishers(study).exclude(id_status__in=DOUBTED_IDS).values_list(*Scorer._fields[:-1])
    scores = people.annotate(score=Count("answers", filter=correct))
    return [Scorer(*row) for row in scores.order_by("-score", "pk")]


def _apply(
    study: Study, rule: Rule, ranked: Sequence[Scorer], erased_winners: int
) -> Iterator[tuple[Scorer, Decimal]]:
    assert rule.amount is not None
    if rule.kind == PER_CORRECT:
        return ((person, rule.amount * person.score) for person in ranked)
    if rule.kind == LOTTERY:
        lucky = _draw_lots(study)
        return ((person, rule.amount) for person in ranked if person.code in lucky)
    # A winner who was erased keeps their place, so that nobody moves up into a list that was paid.
    places = math.ceil((len(ranked) + erased_winners) * rule.top_percent / 100) - erased_winners
    least = max(ranked[places - 1].score, 1) if places > 0 else math.inf
    return ((person, rule.amount) for person in ranked if person.score >= least)


def _draw_lots(study: Study) -> set[str]:
    """The codes of those whose drawn trial was right. The draw is secret, and the same every time."""
    trials = Answer.objects.filter(
        participant__in=list_finishers(study), kind__in=FIRST_VERDICTS, role=Role.TRIAL
    )
    marks = defaultdict(list)
    for code, correct in trials.order_by("participant", "step").values_list("participant__code", "correct"):
        marks[code].append(correct)
    lucky = set()
    for code, own in marks.items():
        drawn = int(hash_identity(study, "lot", code), 16) % len(own)
        if own[drawn]:
            lucky.add(code)
    return lucky
