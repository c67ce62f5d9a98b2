"""What keeps a study from opening."""

from collections.abc import Iterator, Sequence

from experiments.assignment.guessers import list_distinct_routes
from experiments.assignment.plans import order_for_dealing
from experiments.drafts.cleaning import suggest
from experiments.drafts.pictures import list_named_pictures
from experiments.drafts.pool import Pool, find_sets, list_needed
from experiments.models import Study
from experiments.protocol.conditions import ORDERINGS, parse_condition
from experiments.protocol.design import Design, fold_feature
from experiments.protocol.route import count_sure_families
from experiments.protocol.steps import Block, Screen
from stimuli.models import StimulusSet
from stimuli.transforms import TRANSFORMS, list_transforms

NAMES_LISTED = 5


def find_gaps(study: Study, pool: Pool) -> list[str]:
    """Each thing that is missing, in a sentence that says what to do."""
    design, gaps = pool.design, find_design_gaps(study, pool)
    for name in sorted(list_named_pictures(study, design).difference(design.pictures)):
        gaps.append(
            f'The wording shows a picture "{name}", which the study does not have. Add it to its pictures.'
        )
    if not study.admitted_cohorts:
        gaps.append("Nobody can join. Choose a recruiter, or admit anyone with the link.")
    return gaps


def find_design_gaps(study: Study, pool: Pool) -> list[str]:
    """The gaps that keep trials from being dealt or shown."""
    design = pool.design
    gaps = list(_find_set_gaps(study, design))
    if pool.waiting:
        gaps.append(
            f"Renditions are still being made for {list_some(pool.waiting)}. Wait, or leave them out."
        )
    elif not gaps:
        gaps += _find_supply_gaps(design)
    for block in design.met_blocks:
        gaps += (_name_block(design, block, gap) for gap in _find_block_gaps(design, block))
    return list(dict.fromkeys(gaps))


def list_some(names: Sequence[str]) -> str:
    more = len(names) - NAMES_LISTED
    return ", ".join(names[:NAMES_LISTED]) + (f" and {more} more" if more > 0 else "")


def _name_block(design: Design, block: Block, sentence: str) -> str:
    return f'Block "{block.name}": {sentence}' if len(design.blocks) > 1 else sentence


def _find_set_gaps(study: Study, design: Design) -> Iterator[str]:
    sets = find_sets(study, design)
    possible = {name: list_transforms(each) for name, each in sets.items()}
    models = {name: _list_models(each) for name, each in sets.items()}
    for block in design.met_blocks:
        if block.set not in sets:
            yield f'There is no set "{block.set}". Import it first, or name another.'
            continue
        for name in list_needed(block):
            if name not in possible[block.set]:
                yield _explain_absent_transform(name, sets[block.set], possible[block.set])
        if block.model and block.model not in models[block.set]:
            yield f'The set "{sets[block.set]}" has no model "{block.model}". Import its predictions first.'
    for name, test in dict.fromkeys((block.set, test) for block in design.met_blocks for test in block.only):
        if name in sets:
            yield from _find_unknown_values(sets[name], test)


def _explain_absent_transform(name: str, stimulus_set: StimulusSet, possible: list[str]) -> str:
    if not (variant := TRANSFORMS.get(name)):
        return f'The set "{stimulus_set}" has no transform "{name}". {suggest(name, possible)}'
    media = " or ".join(medium.plural for medium in variant.takes)
    needs = " and ".join(need.value for need in variant.needs)
    wanted = f"{media} with {needs}" if needs else media
    return f'The transform "{name}" is for {wanted}, and the set "{stimulus_set}" has none.'


def _find_unknown_values(stimulus_set: StimulusSet, test: str) -> Iterator[str]:
    """A slip in `group != leaders` would otherwise let in the very stimuli that it is meant to keep out."""
    condition = parse_condition(test)
    if not condition or condition.operator in ORDERINGS:
        return
    rows = stimulus_set.stimuli.values_list("group", "features")
    values = ((features | {"group": group}).get(condition.name) for group, features in rows)
    found = {fold_feature(value) for value in values if value is not None}
    for value in condition.values:
        if fold_feature(value) not in found:
            yield (
                f'No stimulus of the set "{stimulus_set}" has the {condition.name} "{value}", '
                f"so correct the test {test}. It has: {list_some(sorted(found - {''})) or 'none'}."
            )


def _list_models(stimulus_set: StimulusSet) -> set[str]:
    return set(stimulus_set.detection_models.values_list("name", flat=True))


def _find_supply_gaps(design: Design) -> Iterator[str]:
    for block, earlier in list_dealings(design):
        if shortage := explain_shortage(design, block, earlier):
            yield _name_block(design, block, shortage)


def list_dealings(design: Design) -> Iterator[tuple[Block, list[Block]]]:
    """Each block of each distinct route, with those that are dealt before it."""
    for route in list_distinct_routes(design):
        blocks = [a_round.block for a_round in order_for_dealing(design, route)]
        yield from ((block, blocks[:index]) for index, block in enumerate(blocks))


def explain_shortage(design: Design, block: Block, earlier: Sequence[Block]) -> str:
    """A block must find enough families whatever the blocks dealt before it took."""
    own, sure = len(design.list_families(block)), count_sure_families(design, block, earlier)
    if block.pairs_with_original and not own:
        return (
            "The set has no usable pair. A pair is a fake together with the original that it names. "
            "Name the originals, or pair each fake with an unrelated real one."
        )
    if sure < block.families_needed:
        taken = f", of which other blocks may take {own - sure}" if sure < own else ""
        return (
            f"There are too few stimuli for {block.count} trials: they can draw on {own} usable families "
            f"(an original with its fakes){taken}, and nobody meets one twice. "
            "Add stimuli, or ask for fewer trials."
        )
    if not block.draws_partners:
        return ""
    for is_fake, word in ((True, "fakes"), (False, "real ones")):
        if (left := count_sure_families(design, block, earlier, [is_fake])) < block.count:
            return (
                f"There are too few stimuli for {block.count} pairs: only {left} {word} are sure to be left."
            )
    return ""


def _find_block_gaps(design: Design, block: Block) -> Iterator[str]:
    if 0 < block.display_s < block.min_view_s:
        yield "The time to watch before answering is longer than the time on display. Shorten it."
    labels = {clip.is_fake for clip in design.list_drawable(block)}
    if not labels:
        return
    if block.has_check and block.set not in design.checks:
        yield 'The set has no usable check. Give one stimulus the role "check", or turn the check off.'
    if not block.is_pair and not block.reuses:
        if block.share_of_fakes > 0 and True not in labels:
            yield "The set has no usable fake. Add some, or change the share of fakes."
        if block.share_of_fakes < 100 and False not in labels:
            yield "The set has no usable real stimulus. Add some, or change the share of fakes."
    for screen in block.shown_screens:
        for ask in screen.ask:
            if ask.media and (unfit := design.list_media(block).difference(ask.media)):
                yield (
                    f'The ask "{ask.name}" needs a picture, and some trials show only {min(unfit)}. '
                    "Remove it."
                )
        if screen.advises:
            yield from _find_prediction_gaps(design, block, screen)


def _find_prediction_gaps(design: Design, block: Block, screen: Screen) -> Iterator[str]:
    if not block.model:
        yield "Advice is to be shown, but no model is chosen. Choose one, or turn the advice off."
        return
    drawable = design.list_drawable(block)
    clips = drawable + [design.clips[clip.original] for clip in drawable if block.pairs_with_original]
    renditions = [(clip, transform) for clip in clips for transform in block.transform_weights]
    if block.has_check and block.set in design.checks:
        renditions.append((design.checks[block.set], "none"))
    missing = [
        f"{clip.name} ({transform})"
        for clip, transform in renditions
        if clip.find_prediction(block, screen, transform) is None
    ]
    if missing:
        remedy = "Import them"
        if screen.advice_for == "shown":
            remedy += ", or advise with the untouched stimulus's prediction"
        yield f'The model "{block.model}" has no predictions for {list_some(missing)}. {remedy}.'
