"""Warns when something besides the face gives a set's labels away. It reads stored measurements only."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import NormalDist, median
from typing import Any, NamedTuple

from stimuli.models import Role, Stimulus, StimulusSet, Tracking

# A cue is reported if it alone would sort this share of real-and-fake pairs, and is unlikely to be chance.
MIN_SORTED = 0.62
MAX_P = 0.02
NAMED_EXAMPLES = 3


class Cue(NamedTuple):
    name: str
    read: Callable[[dict[str, Any]], float | None]
    describe: Callable[[list[float]], str]
    # The smallest difference that anyone could notice, as a share of the value.
    noticeable: float
    remedy: str


def _span(unit: str) -> Callable[[list[float]], str]:
    def describe(values: list[float]) -> str:
        spread = f" ({min(values):.4g} to {max(values):.4g})" if min(values) < max(values) else ""
        return f"{median(values):.4g}{unit}{spread}"

    return describe


DROP_SOUND, MATCH = "Turn off the set's sound.", "Choose clips that match, or leave the odd ones out."
CUES = (
    Cue("Sound", lambda m: m["has_sound"], lambda v: f"sound in {sum(v)} of {len(v)}", 0, DROP_SOUND),
    Cue("Loudness", lambda m: m["loudness_db"] if m["has_sound"] else None, _span(" dB"), 0.1, DROP_SOUND),
    Cue("Duration", lambda m: m["duration_s"], _span(" s"), 0.03, "Trim the set to one length."),
    Cue(
        "Resolution",
        lambda m: min(m["width"], m["height"]),
        _span(" px"),
        0.03,
        "Lower the set's short side.",
    ),
    Cue("Shape", lambda m: m["width"] / m["height"], _span(" wide to 1 high"), 0.03, MATCH),
    Cue("Frame rate", lambda m: m["frame_rate"], _span(" frames a second"), 0.03, MATCH),
    Cue("Sharpness", lambda m: m["sharpness"], _span(" around the face"), 0.1, MATCH),
    Cue("Brightness", lambda m: m["brightness_percent"], _span("%"), 0.05, MATCH),
)
# How far a fake's measurements may be from its original's.
HALVES: dict[str, dict[str, float]] = {
    "length": {"duration_s": 0.1},
    "size": {"width": 0, "height": 0},
    "frame rate": {"frame_rate": 0.5},
    "having sound": {"has_sound": 0},
}


def audit_set(stimulus_set: StimulusSet) -> list[str]:
    """Plain sentences about the trial clips that a study could draw; none if nothing stands out."""
    drawn = stimulus_set.stimuli.filter(status=Stimulus.Status.READY, left_out=False, role=Role.TRIAL)
    stimuli = [stimulus for stimulus in drawn.order_by("name") if stimulus.measurements]
    by_id = {stimulus.pk: stimulus for stimulus in stimuli}
    pairs = [(fake, by_id[fake.original_id]) for fake in stimuli if fake.original_id in by_id]
    bars = dict(Tracking.objects.filter(stimulus__set=stimulus_set).values_list("stimulus", "key"))
    return [*_compare_labels(stimuli), *_compare_halves(pairs, bars), *_find_copies(stimuli)]


def _compare_labels(stimuli: list[Stimulus]) -> Iterator[str]:
    for cue in CUES:
        readings = [(stimulus.is_fake, cue.read(stimulus.measurements)) for stimulus in stimuli]
        fakes = sorted(value for is_fake, value in readings if is_fake and value is not None)
        reals = sorted(value for is_fake, value in readings if not is_fake and value is not None)
        if fakes and reals and gives_label_away(fakes, reals, cue.noticeable):
            yield (
                f"{cue.name} gives the label away. Fakes: {cue.describe(fakes)}. "
                f"Real clips: {cue.describe(reals)}. {cue.remedy}"
            )


def gives_label_away(fakes: Sequence[float], reals: Sequence[float], noticeable: float) -> bool:
    """A Mann-Whitney test of two sorted samples, in which values too close to tell apart count as ties."""
    pooled = sorted([*fakes, *reals])

    def lead(value: float) -> int:
        margin = abs(value) * noticeable
        return bisect_left(pooled, value - margin) - (len(pooled) - bisect_right(pooled, value + margin))

    leads = [lead(value) for value in [*fakes, *reals]]
    centre = sum(leads) / len(leads)
    surplus = abs(sum(leads[: len(fakes)]) - centre * len(fakes))
    pairs = len(fakes) * len(reals)
    if 0.5 + surplus / pairs / 2 < MIN_SORTED:
        return False
    variance = pairs * sum((each - centre) ** 2 for each in leads) / (len(leads) * (len(leads) - 1))
    # A small set can never reach significance, but a cue that sorts all of it still spoils it.
    is_perfect = math.isclose(surplus, pairs) and min(len(fakes), len(reals)) > 1
    return is_perfect or 2 * NormalDist().cdf(-surplus / math.sqrt(variance)) < MAX_P


def _compare_halves(pairs: list[tuple[Stimulus, Stimulus]], bars: dict[int, str]) -> Iterator[str]:
    odd = defaultdict(list)
    for fake, real in pairs:
        for what, tolerances in HALVES.items():
            if any(
                abs(fake.measurements[key] - real.measurements[key]) > most
                for key, most in tolerances.items()
            ):
                odd[what].append(fake.name)
        if bars.get(fake.pk) != bars.get(real.pk):
            odd["where the faces are, so their bars differ"].append(fake.name)
    for what, names in odd.items():
        yield f"The halves of {len(names)} of {len(pairs)} pairs differ in {what}: {_list(names)}."


def _find_copies(stimuli: list[Stimulus]) -> Iterator[str]:
    copies = defaultdict(list)
    for stimulus in stimuli:
        copies[stimulus.source_sha256 or stimulus.name].append(stimulus.name)
    if repeated := [" = ".join(names[:NAMED_EXAMPLES]) for names in copies.values() if len(names) > 1]:
        yield f"Some clips are the very same file, so one person could see it twice: {_list(repeated)}."


def _list(names: Iterable[str]) -> str:
    shown = list(names)
    more = f" and {len(shown) - NAMED_EXAMPLES} more" if len(shown) > NAMED_EXAMPLES else ""
    return ", ".join(shown[:NAMED_EXAMPLES]) + more
