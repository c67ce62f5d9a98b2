"""A protocol: a structure together with all that it shows, and all that its export says about the stimuli."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from experiments.protocol.conditions import parse_condition, read_number, spell
from experiments.protocol.steps import Block, PlannedAnalysis, Screen
from experiments.protocol.structure import AskKinds, Plain, Structure, read_structure

FLAG_WORDS = {"yes": "1", "true": "1", "no": "0", "false": "0"}


class Shown(NamedTuple):
    """A rendition as the browser gets it."""

    medium: str
    url: str
    text: str = ""


@dataclass(frozen=True, eq=False)
class Clip:
    """A stimulus of any medium. Outside the study's own set, its name and family start with `set/`."""

    name: str
    is_fake: bool
    family: str
    role: str = "trial"
    group: str = ""
    original: str = ""
    set: str = ""
    medium: str = "video"
    duration_ms: int = 0
    features: Mapping[str, Any] = field(default_factory=dict)
    renditions: Mapping[str, Shown] = field(default_factory=dict)  # by transform
    predictions: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # by model, then transform

    def is_chosen_by(self, block: Block) -> bool:
        """Whether it is in the block's set and subset."""
        return self.set == block.set and all(map(self._passes, block.only))

    def _passes(self, test: str) -> bool:
        condition = parse_condition(test)
        assert condition, "a subset's tests are checked when they are saved"
        value = self.group if condition.name == "group" else self.features.get(condition.name)
        folded = condition._replace(values=tuple(map(fold_feature, condition.values)))
        return folded.holds([None if value is None else fold_feature(value)])

    def find_prediction(self, block: Block, screen: Screen, transform: str) -> float | None:
        """The prediction that a screen gives as advice. There is never a stand-in for a missing one."""
        scored = "none" if screen.advice_for == "untouched" else transform
        return self.predictions.get(block.model, {}).get(scored)


def fold_feature(value: Any) -> str:
    """One spelling for all the ways to write a feature's value: `Yes` and `true`, or `.5` and `0.50`."""
    text = spell(value).casefold()
    # Only decimals, so that codes such as 007 and 7 stay apart.
    if "." in text and (number := read_number(text)) is not None:
        return spell(number)
    return FLAG_WORDS.get(text, text)


def list_drawable(clips: Iterable[Clip], block: Block) -> list[Clip]:
    """What a block draws from. Where it pairs each fake with its original, only the fakes are listed."""
    trials = {clip.name: clip for clip in clips if clip.role == "trial"}
    chosen = [clip for clip in trials.values() if clip.is_chosen_by(block)]
    if not block.pairs_with_original:
        return chosen
    return [
        clip
        for clip in chosen
        if clip.is_fake and clip.original in trials and not trials[clip.original].is_fake
    ]


@dataclass(frozen=True, eq=False)
class Design(Structure):
    seed: int = 0
    language: str = "en"
    primary_sample: str = "passed_check"
    debrief: str = ""
    # The study's own words for the product's phrases, by their English.
    phrases: Mapping[str, str] = field(default_factory=dict)
    # The hash of each picture, by the name that wording calls it.
    pictures: Mapping[str, str] = field(default_factory=dict)
    analyses: Sequence[PlannedAnalysis] = ()
    clips: Mapping[str, Clip] = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)  # the reason, by stimulus
    simulated_models: Sequence[str] = ()
    # Each has its `revision`, `made_at`, `reason`, `changes` and the `previous_sha256`.
    amendments: Sequence[Plain] = ()

    @property
    def revision(self) -> int:
        return len(self.amendments) + 1

    @cached_property
    def routes(self) -> dict[tuple[Any, ...], Any]:
        """The cache of `lay_route`. It is kept here so that it is freed with the design."""
        return {}

    @cached_property
    def _drawable(self) -> dict[tuple[Any, ...], list[Clip]]:
        return {}

    def list_drawable(self, block: Block) -> list[Clip]:
        if block.source not in self._drawable:
            self._drawable[block.source] = list_drawable(self.clips.values(), block)
        return self._drawable[block.source]

    def list_families(self, block: Block, labels: Container[bool] = (True, False)) -> set[str]:
        return {clip.family for clip in self.list_drawable(block) if clip.is_fake in labels}

    def list_media(self, block: Block) -> set[str]:
        """The media in which a block shows its stimuli."""
        clips = {clip.medium: clip for clip in self.list_drawable(block)}.values()
        return {clip.renditions[name].medium for clip in clips for name in block.transform_weights}

    @cached_property
    def has_audio(self) -> bool:
        """Whether some block is judged by ear alone."""
        return any("audio" in self.list_media(block) for block in self.met_blocks)

    @cached_property
    def checks(self) -> dict[str, Clip]:
        """The check stimulus of each set that has one."""
        return {clip.set: clip for clip in self.clips.values() if clip.role == "check"}

    @cached_property
    def examples(self) -> list[Clip]:
        return [clip for clip in self.clips.values() if clip.role == "example"]


def read_design(content: Plain, ask_kinds: AskKinds) -> Design:
    """From a protocol's content in format 2."""
    structure = read_structure(content, ask_kinds)
    plain = ("seed", "language", "primary_sample", "debrief", "phrases", "pictures", "left_out")
    return Design(
        structure.factors,
        structure.steps,
        ask_kinds,
        structure.own_set,
        analyses=[PlannedAnalysis(**each) for each in content.get("analyses", ())],
        clips={clip["name"]: _read_clip(clip) for clip in content["clips"]},
        **{name: content[name] for name in (*plain, "simulated_models", "amendments") if name in content},
    )


def _read_clip(values: Plain) -> Clip:
    renditions = {transform: Shown(*shown) for transform, shown in values["renditions"].items()}
    return Clip(**{**values, "renditions": renditions})
