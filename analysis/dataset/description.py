"""A study's design as the paragraphs of a methods section.

Each step is described afresh for every way through the study and every level within it. What holds for
all who meet the step is said once, and anything else is said with the arms or levels that it holds for.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from analysis.wording import Noun, capitalise, choose_noun, say_count, say_list, say_name
from experiments.drafts.checklist.shares import find_shortage
from experiments.protocol.ask import Ask, Keyed, Verdict
from experiments.protocol.changes import find_part, vary_block
from experiments.protocol.design import Design
from experiments.protocol.options import list_options
from experiments.protocol.steps import (
    EVERYONE,
    Block,
    Break,
    Factor,
    Page,
    Questionnaire,
    Screen,
    Sheet,
    Step,
)
from experiments.protocol.structure import Path
from stimuli.transforms import NONE, describe_transform

# Someone's cohort and arms, and a trial's levels, by ("cohort", ""), ("arm", factor) or ("level", factor).
Key = tuple[str, str]
Case = Mapping[Key, str]

COHORTS = {"recruited": "recruited participants", "organic": "organic visitors"}
MOST_OPTIONS_LISTED = 6


def describe_design(design: Design) -> str:
    """Paragraphs, with an empty line between."""
    assignment = [sentence for factor in design.factors for sentence in _describe_factor(design, factor)]
    paragraphs, sheets = [assignment], []
    for step in design.steps:
        sheets += _describe_step(design, step)
        if isinstance(step, Block):
            paragraphs.append(sheets)
            sheets = []
    if not any(block.reuses for block in design.met_blocks):
        sheets.append("No two of a person’s trials showed the same stimulus, or stimuli with one original.")
    return "\n\n".join(" ".join(sentences) for sentences in [*paragraphs, sheets] if sentences)


def _quote(name: str) -> str:
    return f"“{say_name(name)}”"


def _describe_factor(design: Design, factor: Factor) -> Iterator[str]:
    who = "Participants" if factor.cohort == EVERYONE else capitalise(COHORTS[factor.cohort])
    weights = [str(arm.weight) for arm in factor.arms]
    ratio = f" in the ratio {':'.join(weights)}" if len(set(weights)) > 1 else ""
    arms = say_list(_quote(arm.name) for arm in factor.arms)
    yield f"{who} were randomised in permuted blocks{ratio} to the {say_name(factor.name)} arms {arms}."
    for arm in factor.arms:
        if arm.order:
            yield f"In {_quote(arm.name)}, the order was {', then '.join(map(_quote, arm.order))}."
    if reworded := _list_reworded(factor, design.steps, []):
        yield f"These arms differed in the wording of {say_list(reworded)}."


def _list_reworded(factor: Factor, steps: Sequence[Step], outer: list[str]) -> list[str]:
    """The steps, or a block's screens, whose words a factor changes."""
    found = {}
    for path in (path for arm in factor.arms for path in arm.change):
        *names, option = [*outer, *path.split(".")]
        if list_options(find_part(steps, names).__class__)[option].is_wording:
            found[_quote(names[min(len(outer), len(names) - 1)])] = True
    return list(found)


def _describe_step(design: Design, step: Step) -> list[str]:
    everyone = [_name_case(design, path) for path in design.paths]
    audience, cases = [], []
    holders: dict[str, list[Case]] = defaultdict(list)
    places: dict[str, int] = {}
    for path, case in zip(design.paths, everyone, strict=True):
        for met in (each for each in path.steps if each.name == step.name):
            audience.append(case)
            for levels, clauses in _list_clauses(design, path, met):
                cases.append({**case, **levels})
                for place, clause in enumerate(clauses):
                    holders[clause].append(cases[-1])
                    places.setdefault(clause, place)
    # Only the first sentence says who met the step. Those after it speak of the same people.
    sentences: list[str] = []
    for clause in sorted(filter(None, holders), key=places.__getitem__):
        limits = [_say_who(audience, everyone)] if places[clause] == 0 else []
        limits = list(filter(None, [*limits, _say_who(holders[clause], cases)]))
        if any("on trials" in limit for limit in limits):
            clause = clause.removeprefix("on each trial ")
        sentences.append(capitalise(f"{', '.join([*limits, clause])}."))
    return sentences


def _name_case(design: Design, path: Path) -> Case:
    arms = {("arm", factor.name): path.arms.get(factor.name, "") for factor in design.factors}
    return {("cohort", ""): path.cohort, **arms}


def _say_who(some: Sequence[Case], among: Sequence[Case]) -> str:
    """By the fewest of cohort, arms and levels that tell these cases from the others."""
    others = [case for case in among if case not in some]
    if not others:
        return ""
    varied = [key for key in some[0] if len({case[key] for case in among}) > 1]
    for keys in (keys for size in range(1, len(varied) + 1) for keys in combinations(varied, size)):
        own = list(dict.fromkeys(tuple(case[key] for key in keys) for case in some))
        if not any(tuple(case[key] for key in keys) in own for case in others):
            if len(keys) == 1:
                return _say_values(keys[0], [values[0] for values in own])
            cells = (" ".join(map(_say_values, keys, ([value] for value in values))) for values in own)
            return ", and ".join(cells)
    raise AssertionError("all of its keys tell a case from any other")


def _say_values(key: Key, values: Sequence[str]) -> str:
    kind, factor = key[0], say_name(key[1])
    if kind == "cohort":
        return f"among {COHORTS[values[0]]}"
    named = [_quote(value) for value in values if value]
    if kind == "level":
        return f"on trials at the {factor} level {say_list(named, 'or')}"
    said = [f"in the {factor} arm{('s' if len(named) > 1 else '')} {say_list(named)}"] if named else []
    return " and ".join(said + ([f"for people with no {factor} arm"] if "" in values else []))


def _list_clauses(design: Design, path: Path, step: Step) -> Iterator[tuple[Case, list[str]]]:
    """Clauses about one thing keep one place in the list, so that arms' versions come to stand together."""
    if isinstance(step, Block):
        keys = [("level", factor.name) for factor in step.within]
        for levels, variant in vary_block(step).items():
            clauses = [*_describe_stimuli(design, step), *_describe_trial(design, variant, step)]
            yield dict(zip(keys, levels, strict=True)), clauses
    elif isinstance(step, Break):
        limit = f", and could for {_say_days(step.open_days)}" if step.open_days else ""
        when = f"after {_say_days(step.days)}" if step.days else "straight away"
        yield {}, [f"the session then ended, and people could come back for the next {when}{limit}"]
    elif isinstance(step, Sheet):
        yield {}, list(_describe_sheet(design, path, step))


def _say_days(days: float) -> str:
    return f"{days:g} day{'' if days == 1 else 's'}"


def _describe_sheet(design: Design, path: Path, sheet: Sheet) -> Iterator[str]:
    when = f"after trial {sheet.after_trial} of that block, " if sheet.after_trial else ""
    if isinstance(sheet, Questionnaire):
        asks = [_describe_ask(ask, sheet.title if len(sheet.ask) == 1 else "") for ask in sheet.ask]
        yield f"{when}people answered{(', in random order,' if sheet.shuffle else '')} {_say_series(asks)}"
    elif isinstance(sheet, Page):
        examples = " with examples" if sheet.shows_examples and design.examples else ""
        is_shared = sum(isinstance(step, Page) and step.title == sheet.title for step in design.steps) > 1
        title = _quote(sheet.name) if is_shared or not sheet.title else f"“{sheet.title}”"
        yield f"{when}people read the page {title}{examples}"
        later = [step for step in path.steps[path.steps.index(sheet) :] if isinstance(step, Block)]
        stated = path.blocks[: -len(later) or None][-1:] if sheet.after_trial or not later else later[:1]
        if sheet.states_share and any(block.tells_share and not block.is_pair for block in stated):
            yield "it stated the share of fakes"


def _say_series(parts: Sequence[str]) -> str:
    return say_list(parts) if len(parts) < 3 else f"{'; '.join(parts[:-1])}; and {parts[-1]}"


def _describe_ask(ask: Ask, heading: str) -> str:
    """From what every ask declares, so that a new kind needs no words here."""
    first, *others = ask.list_columns(ask.name)
    items = [column for column in others if column.level == "ordinal"]
    options = [label or str(value) for value, label in first.values]
    if ask.is_personal:
        form = "in their own words"
    elif items:
        form = (
            f"{say_count(len(items), 'item')}, each from {items[0].values[0][0]} to {items[0].values[-1][0]}"
        )
    elif first.level == "ordinal":
        form = f"from {first.values[0][0]} to {first.values[-1][0]}"
    elif options:
        form = (
            " / ".join(options) if len(options) <= MOST_OPTIONS_LISTED else f"one of {len(options)} options"
        )
    else:
        form = ask.title.lower()
    return f"“{ask.label or heading or say_name(ask.name)}” ({'; '.join([form, *_list_roles(ask)])})"


def _list_roles(ask: Ask) -> Iterator[str]:
    if not ask.required:
        yield "optional"
    if ask.show_if:
        yield f"only if {say_name(ask.show_if)}"
    if isinstance(ask, Keyed):
        if ask.is_check:
            yield "an attention check"
        if ask.counts_toward:
            yield f"part of the score {_quote(ask.counts_toward)}"
        if ask.screen_out_if:
            yield f"an answer of {ask.screen_out_if} ended the study"
        elif ask.may_end_run:
            yield "only the first option went on"


def _find_noun(design: Design, block: Block) -> Noun:
    return choose_noun(design.list_media(block))


def _describe_stimuli(design: Design, block: Block) -> Iterator[str]:
    noun, drawable = _find_noun(design, block), design.list_drawable(block)
    where = f"in the block {_quote(block.name)}, " if len(design.blocks) > 1 else ""
    verb = "judged" if block.verdicts else "were given"
    if block.is_pair:
        real = "its original" if block.pairs_with_original else "an unrelated real one"
        order = (
            "one after the other" if block.in_turn or design.list_media(block) == {"audio"} else "together"
        )
        yield (
            f"{where}people {verb} {say_count(block.count, 'pair')} of {noun.many}, each a fake and {real}, "
            f"presented {order}, with the fake’s place at random"
        )
    else:
        yield f"{where}people {verb} {noun.say(block.count)}, one at a time"
    fakes = sum(clip.is_fake for clip in drawable)
    pool = f"{len(drawable) - fakes} real and {fakes} fake {noun.many}"
    pool = say_count(fakes, "such pair") if block.pairs_with_original else pool
    pool += f" of the set {_quote(block.set)}" if block.set else ""
    pool += f" for which {say_list(map(say_name, block.only))}" if block.only else ""
    yield (
        f"these were the ones met in {_quote(block.reuses)}"
        if block.reuses
        else f"these were drawn from {pool}"
    )
    if not (block.is_pair or block.reuses):
        unmet = ", which the set was too small to meet" if find_shortage(design, block) else ""
        yield f"the share of fakes was set at {block.share_of_fakes}%{unmet}"
    yield _describe_transforms(block, noun)
    if block.has_check:
        yield "a check trial came first, and was passed by a correct first verdict"
    if not block.scored:
        yield "the block was practice, and was not scored"
    if block.extra_count:
        yield f"any organic visitors could go on for up to {block.extra_count} more trials"


def _describe_transforms(block: Block, noun: Noun) -> str:
    weights, each = block.transform_weights, "pair" if block.is_pair else noun.one
    if list(weights) == [NONE]:
        return ""
    if len(weights) == 1:
        return f"each {each} was {describe_transform(*weights)}"
    shares = [
        f"{describe_transform(name)} ({weight / sum(weights.values()):.0%})"
        for name, weight in weights.items()
    ]
    return f"at random, each {each} was one of these: {'; '.join(shares)}"


def _describe_trial(design: Design, block: Block, unvaried: Block) -> Iterator[str]:
    """`block` is as it is on a trial, with the changes of its levels."""
    for factor in unvaried.within:
        yield from _describe_within(factor, unvaried)
    is_timed_by_level = any(factor.name == "display_s" for factor in unvaried.within)
    if block.display_s and not is_timed_by_level:
        yield f"the stimulus went after {block.display_s:g} s"
    if block.min_view_s:
        yield f"people could answer only after {block.min_view_s:g} s"
    if not block.sound and "video" in design.list_media(block):
        yield "videos were muted"
    if block.may_enlarge:
        yield "people could enlarge the stimulus"
    for screen in block.screens:
        yield _describe_screen(design, block, screen) if screen.is_shown else ""
    if block.feedback:
        others = ", with how others had answered" if block.shows_crowd else ""
        yield f"the truth was told after each trial{others}"
    else:
        yield "the truth was not told"
    message = block.wrong_answer_message
    if block.feedback and message and block.verdicts:
        yield f"a wrong answer brought a message (“{message}”)"


def _describe_within(factor: Factor, block: Block) -> Iterator[str]:
    if factor.name == "display_s":
        times = [vary.display_s for vary in vary_block(block).values()]
        said = say_list((f"{time:g} s" if time else "unlimited" for time in dict.fromkeys(times)), "or")
        yield f"from trial to trial, at random, the time on display was {said}"
    else:
        levels = say_list((_quote(arm.name) for arm in factor.arms), "or")
        reworded = _list_reworded(factor, [block], [block.name])
        wording = f", which differed in the wording of {say_list(reworded)}" if reworded else ""
        yield f"from trial to trial, at random, {say_name(factor.name)} was {levels}{wording}"


def _describe_screen(design: Design, block: Block, screen: Screen) -> str:
    shown = []
    if screen.advises:
        kind = "simulated model" if block.model in design.simulated_models else "model"
        form = "as a percentage" if screen.advice == "percent" and not block.is_pair else "as a plain verdict"
        about = " for the untouched stimulus" if screen.advice_for == "untouched" else ""
        source = f" and credited to “{screen.advice_source}”" if screen.advice_source else ""
        shown.append(f"the prediction of the {kind} “{block.model}”{about}, given {form}{source}")
    if screen.aid:
        shown.append(f"its {_quote(screen.aid)} version beside the stimulus")
    others = [_describe_ask(ask, screen.title) for ask in screen.ask if ask is not screen.verdict]
    acts = [f"saw {say_list(shown)}"] if shown else []
    if screen.verdict:
        is_again = any(each.verdict for each in block.shown_screens[: block.shown_screens.index(screen)])
        acts.append(_describe_verdict(screen.verdict, block, is_again))
    if others:
        acts.append(f"answered {_say_series(others)}")
    opening = "on each trial people" if screen is block.shown_screens[0] else "they then"
    return f"{opening} {', and '.join(acts or ['read a screen of text'])}"


def _describe_verdict(verdict: Verdict, block: Block, is_again: bool) -> str:
    again = " again" if is_again else ""
    if block.is_pair:
        return f"picked the fake{again}"
    if verdict.is_probability:
        return f"set a slider{again} from 0 (certainly real) to 100 (certainly fake)"
    first, *ratings = verdict.list_columns(verdict.name)
    options = say_list((str(value).replace("unsure", "don’t know") for value, _ in first.values), "or")
    rated = "".join(f", with their confidence from 1 to {len(each.values)}" for each in ratings)
    return f"answered {options}{again}{rated}"
