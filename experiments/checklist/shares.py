"""Whether the share of fakes is what people are told, and one that the set can give."""

import math
from collections.abc import Iterator
from random import Random

from experiments.assignment.arms import cross_factors
from experiments.assignment.dealer import Dealer
from experiments.checklist.claims import find_claims
from experiments.checklist.findings import Finding, Level
from experiments.design.frozen import Options, apply_arms, find_trial_step, is_for
from experiments.design.pool import Pool
from experiments.design.structure import list_trial_variants
from experiments.models import Study
from experiments.runs.route import is_shown
from stimuli.models import Role

# "A third" is a fair way to say 33% or 35%.
TOLERANCE_PERCENT = 2
# How many people may run out of one label before counting is worth their while.
TOLERABLE_CHANCE = 0.1


def check_wording(study: Study, pool: Pool) -> Iterator[Finding]:
    if find_trial_step(study.steps)["kind"] != "single":
        return
    texts: list[tuple[str, str, Options]] = [
        ("The summary", study.summary, {}),
        ("The consent", study.consent, {}),
        ("The debrief", study.debrief, {}),
    ]
    for step in study.steps:
        wording = ". ".join(step.get(name, "") for name in ("title", "text", "question"))
        texts.append((f'The step "{step["name"]}"', wording, step))
    for where, wording, step in texts:
        for claim in find_claims(wording):
            shares = _list_shares_of_readers(study, step)
            if wrong := [share for share in shares if abs(share - claim.fake_percent) > TOLERANCE_PERCENT]:
                readers = "for some who read it, " if len(wrong) < len(shares) else ""
                truth = " or ".join(f"{share}%" for share in wrong)
                text = f'{where} says "{claim.words}", but {readers}the share of fakes is {truth}.'
                yield Finding(Level.WARNING, text, "design")


def check_telling(study: Study, pool: Pool) -> Iterator[Finding]:
    told = {options.get("tells_share") for options in list_trial_variants(study.factors, study.steps)}
    if len(told) > 1 and not any(step.get("states_share") for step in study.steps):
        text = "Arms differ in whether they are told the share of fakes, but no page is set to state it."
        yield Finding(Level.WARNING, text, "design")


def check_supply(study: Study, pool: Pool) -> Iterator[Finding]:
    trials = find_trial_step(study.steps)
    if trials["kind"] != "single" or pool.waiting or pool.count_families() < trials["count"]:
        return
    supply, count = Dealer(pool.with_role(Role.TRIAL), Random(0)).supply, trials["count"]
    for options in list_trial_variants(study.factors, study.steps):
        share = options["share_of_fakes"]
        for word, available, chance in (("fake", supply[True], share), ("real", supply[False], 100 - share)):
            scarcity = f"one person can be shown only {available} {word} videos in their {count} trials"
            if 0 < available < count * chance / 100:
                text = f"A share of {share}% fakes cannot be met: {scarcity}. Add clips, or use fewer trials."
                yield Finding(Level.WARNING, text, "design")
            elif available and options["feedback"] and _may_run_out(available, count, chance / 100):
                text = (
                    f"The set is so small that counting helps: {scarcity}, and is told the truth after each. "
                    "Add clips, use fewer trials, or turn feedback off."
                )
                yield Finding(Level.WARNING, text, "design")


def _list_shares_of_readers(study: Study, step: Options) -> list[int]:
    trials, shares = find_trial_step(study.steps), set()
    for cohort in study.admitted_cohorts:
        factors = [factor for factor in study.factors if is_for(factor, cohort)]
        readers = (arms for arms in cross_factors(factors) if is_shown(step, cohort, arms))
        shares |= {apply_arms(trials, factors, arms)["share_of_fakes"] for arms in readers}
    return sorted(shares)


def _may_run_out(available: int, count: int, chance: float) -> bool:
    """Whether independent draws often ask for more of a label than there is."""
    too_many = range(available + 1, count + 1)
    tail = sum(math.comb(count, k) * chance**k * (1 - chance) ** (count - k) for k in too_many)
    return tail > TOLERABLE_CHANCE
