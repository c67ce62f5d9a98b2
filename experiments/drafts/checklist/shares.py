"""Whether the share of fakes is what people are told, and whether the labels can be guessed blind."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from experiments.assignment.guessers import find_leaks
from experiments.drafts.checklist.findings import Finding, Level
from experiments.drafts.pool import Pool
from experiments.models import Study
from experiments.protocol.design import Design
from experiments.protocol.steps import Block, Step

# "A third" is a fair way to say 33% or 35%.
TOLERANCE_PERCENT = 2
NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NUMBERS = {"a": 1} | {word: number for number, word in enumerate(NUMBER_WORDS, 1)}
NOUNS = "video|clip|image|photo|photograph|picture|face|recording|voice|text"
FRACTIONS = {"third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
NUMBER = rf"[1-9]\d{{0,3}}|{'|'.join(NUMBERS)}"
CLAIM = re.compile(
    rf"""\b(?:
        (?P<half>half)
        | (?P<percent>\d{{1,3}}(?:\.\d+)?)\ ?(?:%|per\ ?cent)
        | (?P<parts>{NUMBER})[- ](?P<fraction>{"|".join(FRACTIONS)})s?
        | (?P<some>{NUMBER})(?:\ (?:{NOUNS})s?)?\ (?:in|out\ of|of)(?:\ the|\ every)?\ (?P<all>{NUMBER})
    )
    # "100% confidence that this is a deepfake" is about the slider.
    (?:\ (?!confiden|sure|certain|mean|if|when)[a-z]+){{0,8}}?
    \ (?:are|is|be|been|were)\ (?P<negated>not\ )?(?:an?\ )?
    (?:(?P<fake>deep\ ?fake|fake|manipulated|altered|synthetic|generated)|real|genuine|authentic)[sd]?\b""",
    re.VERBOSE,
)


class Claim(NamedTuple):
    words: str
    fake_percent: float


def find_claims(wording: str) -> Iterator[Claim]:
    """Statements, in English, of how many stimuli are fake."""
    plain = " ".join(re.sub("[*_]", "", wording).lower().split())
    for match in CLAIM.finditer(plain):
        percent = _read_percent(match)
        is_about_fakes = bool(match["fake"]) != bool(match["negated"])
        yield Claim(match[0], percent if is_about_fakes else 100 - percent)


def _read_percent(match: re.Match[str]) -> float:
    if match["fraction"]:
        return 100 * _read_number(match["parts"]) / FRACTIONS[match["fraction"]]
    if match["some"]:
        return 100 * _read_number(match["some"]) / _read_number(match["all"])
    return 50 if match["half"] else float(match["percent"])


def _read_number(word: str) -> int:
    return NUMBERS.get(word) or int(word)


def check_wording(study: Study, pool: Pool) -> Iterator[Finding]:
    """A statement must hold for the next block, or, if none follows, for one of them."""
    # By where it stands and what it says: whether it is true for each reader, and their shares.
    readings: dict[tuple[str, str], set[tuple[bool, int]]] = {}
    for path in (path for path in pool.design.paths if path.cohort in study.admitted_cohorts):
        everywhere = _list_shares(path.blocks)
        texts = [
            ("The summary", study.summary, everywhere),
            ("The consent", study.consent, everywhere),
            ("The debrief", study.debrief, everywhere),
        ]
        for index, step in enumerate(path.steps):
            shares = _list_shares(path.steps[index:])[:1] or everywhere
            texts.append((f'The step "{step.name}"', _join_wording(step), shares))
        for where, wording, shares in texts:
            for claim in find_claims(wording) if shares else ():
                nearest = min(shares, key=lambda share: abs(share - claim.fake_percent))
                is_true = abs(nearest - claim.fake_percent) <= TOLERANCE_PERCENT
                readings.setdefault((where, claim.words), set()).add((is_true, nearest))
    for (where, words), found in readings.items():
        if wrong := sorted(share for is_true, share in found if not is_true):
            readers = "for some who read it, " if len(wrong) < len(found) else ""
            truth = " or ".join(f"{share}%" for share in wrong)
            yield Finding(
                Level.WARNING,
                f'{where} says "{words}", but {readers}the share of fakes is {truth}.',
                "design",
            )


def _list_shares(steps: Sequence[Step]) -> list[int]:
    return [step.share_of_fakes for step in steps if isinstance(step, Block) and not step.is_pair]


def _join_wording(step: Step) -> str:
    parts = step.shown_screens if isinstance(step, Block) else [step]
    return ". ".join(getattr(part, name, "") for part in parts for name in ("title", "text"))


def check_supply(study: Study, pool: Pool) -> Iterator[Finding]:
    for text in () if pool.waiting else explain_unmet_shares(pool.design):
        yield Finding(Level.MISSING, text, "design")


def explain_unmet_shares(design: Design) -> Iterator[str]:
    for block in (step for step in design.met_steps if isinstance(step, Block)):
        if shortage := find_shortage(design, block):
            where = f' in "{block.name}"' if len(design.blocks) > 1 else ""
            yield (
                f"A share of {block.share_of_fakes}% fakes cannot be met{where}: {shortage}. "
                "Add stimuli, or use fewer trials."
            )


def find_shortage(design: Design, block: Block) -> str:
    """Says so if a block, with the others on the same stimuli, asks for more of a label than there is."""
    if block.is_pair or block.reuses or len(design.list_families(block)) < block.count:
        return ""
    for path in (path for path in design.paths if block in path.steps):
        alike = [
            each for each in path.blocks if each.source == block.source and not (each.is_pair or each.reuses)
        ]
        count = sum(each.count for each in alike)
        fakes = sum(each.count * each.share_of_fakes / 100 for each in alike)
        for is_fake, word, wanted in ((True, "fake", fakes), (False, "real", count - fakes)):
            if 0 < (available := len(design.list_families(block, [is_fake]))) < round(wanted, 6):
                return f"one person can be shown only {available} {word} stimuli in their {count} trials"
    return ""


def check_guessing(study: Study, design: Design) -> Iterator[Finding]:
    for leak in find_leaks(design, study.admitted_cohorts):
        trials = "further trials" if leak.is_further else "trials"
        under = f" under {' and '.join(leak.condition)}" if leak.condition else ""
        text = (
            f"Someone who never looks can beat chance by {leak.points:.0f} "
            f'points on the {trials} of "{leak.block}"'
            f"{under}, by {leak.cue}, as the set runs out of one label. "
            f"Add stimuli, use fewer {trials}, or turn feedback off."
        )
        yield Finding(Level.MISSING, text, "design")
