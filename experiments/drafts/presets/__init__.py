"""Ready designs: ordinary study files, which are fitted to a set."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from django.db import transaction

from detectfakes.errors import InputError
from experiments.assignment.guessers import find_leaks, list_distinct_routes
from experiments.drafts.checklist.shares import explain_unmet_shares
from experiments.drafts.completeness import explain_shortage, list_dealings
from experiments.drafts.editing import save_study, write_structure
from experiments.drafts.files import read_study_file
from experiments.drafts.parts import clean_structure
from experiments.drafts.pool import gather_pool
from experiments.drafts.protocols import load_structure
from experiments.models import Study
from experiments.phrases import fill
from experiments.protocol.design import Design
from experiments.protocol.steps import Block, Sheet, Step
from experiments.protocol.structure import Structure
from stimuli.models import Role, StimulusSet
from stimuli.transforms import list_transforms


class Preset(NamedTuple):
    title: str
    # What its set must hold, in words, and the one medium that it is for, if any.
    needs: str = "any stimuli"
    medium: str = ""
    takes_model: bool = False
    needs_model: bool = False


PRESETS = {
    "paper-single": Preset(
        "Single faces, with a model's prediction (Groh et al. 2022, Experiment 2)",
        "videos or images of faces",
        takes_model=True,
    ),
    "paper-pairs": Preset(
        "Pairs: a fake beside its original (Groh et al. 2022, Experiment 1)",
        "fake videos or images with their originals",
    ),
    "verdict-confidence": Preset("Real or fake, then confidence, with a warning or a reward"),
    "advice": Preset(
        "A model's advice: none, before the answer, or after it", takes_model=True, needs_model=True
    ),
    "training": Preset("Training with feedback, between a pre-test and a post-test"),
    "follow-up": Preset("Training, and a retest a week later"),
    "survey": Preset("Verdicts and sharing, with demographics, a scale and a quiz"),
    "faces": Preset("Photographs shown for a limited time, then rated for trust", "images", "image"),
    "speech": Preset("Recordings heard alone or in pairs", "recordings", "audio"),
    "modalities": Preset(
        "One speech as text, audio, video and their combinations",
        "videos with sound and transcripts",
        "video",
    ),
}
# What a preset's wording calls one stimulus, and several.
NOUNS = {"video": "video", "image": "image", "audio": "recording", "text": "text"}
# A margin under what the checklist tolerates.
GUESSING_POINTS = 1


@transaction.atomic
def create_study(
    slug: str,
    preset: str,
    stimulus_set: StimulusSet,
    model: str = "",
    reveal: str = "shown",
    trials: int | None = None,
    owner: Any = None,
) -> Study:
    """A draft. With no model it gives no advice, with no check stimulus no check. A small set shortens it."""
    if misfit := list_misfits(stimulus_set).get(preset):
        raise InputError(misfit)
    usable, needs = stimulus_set.stimuli.filter(left_out=False), PRESETS[preset]
    if needs.needs_model and not model:
        raise InputError(f'The preset "{preset}" needs a model, whose predictions are its advice.')
    values = _read_preset(preset, _find_medium(stimulus_set) or needs.medium or "video")
    structure = clean_structure(values.get("factors"), values["steps"])
    has_check = usable.filter(role=Role.CHECK).exists()
    has_originals = not usable.filter(is_fake=True, role=Role.TRIAL, original=None).exists()

    def adapt(block: Block) -> Block:
        partner = "original" if has_originals else block.partner
        block = replace(block, has_check=block.has_check and has_check, partner=partner)
        if trials is not None:
            block = replace(block, extra_count=0)
        return _give_model(block, model, reveal) if needs.takes_model else block

    steps: Sequence[Step] = [adapt(step) if isinstance(step, Block) else step for step in structure.steps]
    if trials is not None:
        steps = _resize(steps, lambda block: trials)
    written = write_structure(replace(structure, steps=steps))
    study = save_study(values | written | {"slug": slug, "set": stimulus_set.name}, owner=owner)
    return study if trials is not None else fit_study(study)


def list_misfits(stimulus_set: StimulusSet) -> dict[str, str]:
    """Why not, for each preset that the set cannot serve. An empty set may yet serve any."""
    if not (medium := _find_medium(stimulus_set)):
        return {}
    possible = set(list_transforms(stimulus_set))
    has_pairs = stimulus_set.stimuli.filter(left_out=False, original__isnull=False).exists()

    def fits(preset: str) -> bool:
        blocks = _load_structure(preset).met_blocks
        return (
            PRESETS[preset].medium in ("", medium)
            and all(possible.issuperset(block.transform_weights) for block in blocks)
            and (has_pairs or not any(block.pairs_with_original for block in blocks))
        )

    fitting = list(filter(fits, PRESETS))
    return {
        name: f'The preset "{name}" is for a set of {preset.needs}, which "{stimulus_set}" is not. '
        f"These fit it: {', '.join(fitting)}."
        for name, preset in PRESETS.items()
        if name not in fitting
    }


def explain_shortening(preset: str, study: Study) -> str:
    """Says which blocks of a study that was just made from a preset were shortened, if any."""
    usual = {block.name: block.count for block in _load_structure(preset).blocks}
    shortened = [
        f'"{block.name}" has {block.count} of the usual {usual[block.name]} trials'
        for block in load_structure(study).blocks
        if block.count < usual[block.name]
    ]
    return f"The preset was shortened to fit the set: {'; '.join(shortened)}." if shortened else ""


def _find_medium(stimulus_set: StimulusSet) -> str | None:
    return stimulus_set.stimuli.filter(left_out=False).values_list("medium", flat=True).order_by("pk").first()


def _read_preset(preset: str, medium: str) -> dict[str, Any]:
    text = (files(__name__) / f"{preset}.yaml").read_text("utf-8")
    return read_study_file(fill(text, one=NOUNS[medium], many=f"{NOUNS[medium]}s").encode())


@cache
def _load_structure(preset: str) -> Structure:
    values = _read_preset(preset, "video")
    return clean_structure(values.get("factors"), values["steps"])


def _give_model(block: Block, model: str, reveal: str) -> Block:
    if model:
        return replace(
            block, model=model, screens=[replace(each, advice_for=reveal) for each in block.screens]
        )
    return replace(
        block, screens=[replace(each, is_shown=each.is_shown and not each.advises) for each in block.screens]
    )


def fit_study(study: Study) -> Study:
    """Shorten a draft's blocks in proportion, until its set meets each share and leaves nothing to guess."""
    design = gather_pool(study, once_rendered=True).design
    longest = max(block.count for block in design.blocks)
    most_extra = max(block.extra_count for block in design.blocks)

    def shorten(length: int, extra: int = 0) -> Design:
        steps = _resize(design.steps, lambda block: max(block.count * length // longest, 1))
        return replace(design, steps=tuple(_limit_extra(step, extra) for step in steps))

    if not _has_enough(shorten(1)):
        return study
    length = _find_largest(1, longest, lambda tried: _has_enough(shorten(tried)))
    length = _find_largest(1, length, lambda tried: not any(explain_unmet_shares(shorten(tried))))
    length = _find_largest(1, length, lambda tried: _is_unguessable(shorten(tried)))
    extra = _find_largest(0, most_extra, lambda tried: not tried or _is_unguessable(shorten(length, tried)))
    if (length, extra) == (longest, most_extra):
        return study
    return save_study(write_structure(shorten(length, extra)), study)


def _limit_extra(step: Step, most: int) -> Step:
    return replace(step, extra_count=min(step.extra_count, most)) if isinstance(step, Block) else step


def _find_largest(low: int, high: int, passes: Callable[[int], bool]) -> int:
    """The largest number that passes, or else the lowest."""
    if passes(high):
        return high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if passes(middle) else (low, middle)
    return low


def _has_enough(design: Design) -> bool:
    return not any(explain_shortage(design, block, earlier) for block, earlier in list_dealings(design))


def _is_unguessable(design: Design) -> bool:
    """Where there are enough of each label to fill every trial, the slow search for leaks is not needed."""
    are_free = (
        len(design.list_families(a_round.block, [is_fake])) >= sum(each.count for each in route.rounds)
        for route in list_distinct_routes(design)
        for a_round in route.rounds
        for is_fake in (True, False)
        if not a_round.block.is_pair
    )
    return all(are_free) or not find_leaks(design, tolerated_points=GUESSING_POINTS)


def _resize(steps: Sequence[Step], find_count: Callable[[Block], int]) -> tuple[Step, ...]:
    """Give each block a new count, keeping steps among its trials at the same share of the way through."""
    resized, scale = [], 1.0
    for step in steps:
        if isinstance(step, Block):
            scale = find_count(step) / step.count
            step = replace(step, count=find_count(step))
        elif isinstance(step, Sheet) and step.after_trial:
            step = replace(step, after_trial=max(1, round(step.after_trial * scale)))
        resized.append(step)
    return tuple(resized)
