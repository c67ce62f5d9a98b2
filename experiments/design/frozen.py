"""A protocol as plain, immutable values: all that assignment and a participant's steps need to know."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from experiments.vocabulary import EVERYONE, Cohort

Options = Mapping[str, Any]
Arms = Mapping[str, str]

TRIAL_KINDS = ("pair", "single")


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    is_fake: bool
    family: str
    role: str
    group: str
    original: str
    urls: Mapping[str, str]  # by transform
    predictions: Mapping[str, Mapping[str, float]]  # by model, then transform


@dataclass(frozen=True, eq=False)
class Design:
    seed: int
    language: str
    debrief: str
    factors: Sequence[Options]
    steps: Sequence[Options]
    clips: Mapping[str, Clip]
    simulated_models: Sequence[str]

    @classmethod
    def from_content(cls, content: Options) -> "Design":
        plain = {name: content[name] for name in cls.__dataclass_fields__}
        plain["clips"] = {clip["name"]: Clip(**clip) for clip in content["clips"]}
        return cls(**plain)

    @cached_property
    def trial_step(self) -> Options:
        return find_trial_step(self.steps)

    @cached_property
    def drawable(self) -> list[Clip]:
        """What a trial can be about. A pair goes by its fake."""
        trials = [clip for clip in self.clips.values() if clip.role == "trial"]
        return [clip for clip in trials if clip.is_fake] if self.trial_step["kind"] == "pair" else trials

    @cached_property
    def family_count(self) -> int:
        return len({clip.family for clip in self.drawable})

    @cached_property
    def check(self) -> Clip | None:
        return next((clip for clip in self.clips.values() if clip.role == "check"), None)

    def factors_for(self, cohort: str) -> list[Options]:
        return [factor for factor in self.factors if is_for(factor, cohort)]

    def trial_options(self, arms: Arms) -> Options:
        return apply_arms(self.trial_step, self.factors, arms)

    def round_sizes(self, cohort: str) -> list[int]:
        """The number of trials that everyone gets, then of each further round that may be chosen."""
        count = self.trial_step["count"]
        extra = self.trial_step["extra_count"] if cohort == Cohort.ORGANIC else 0
        total = min(count + extra, self.family_count)
        return [min(count, total - start) for start in range(0, total, count)]


def is_for(part: Options, cohort: str) -> bool:
    """Whether a step or a factor applies to people of this cohort."""
    return part.get("cohort", EVERYONE) in (EVERYONE, cohort)


def find_trial_step(steps: Sequence[Options]) -> Options:
    return next(step for step in steps if step["kind"] in TRIAL_KINDS)


def list_changes(arm: Options) -> dict[str, Any]:
    return {name: value for name, value in arm.items() if name not in ("name", "weight")}


def apply_arms(trial_step: Options, factors: Sequence[Options], arms: Arms) -> Options:
    """The trial options of someone in these arms."""
    options = dict(trial_step)
    for factor in factors:
        for arm in factor["arms"]:
            if arms.get(factor["name"]) == arm["name"]:
                options |= list_changes(arm)
    return options
