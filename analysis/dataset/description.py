"""A study's design as the sentences of a methods section."""

from collections.abc import Iterator

from analysis.wording import say_list
from experiments.design.frozen import Design, Options, list_changes
from experiments.steps.trials import list_transform_weights
from experiments.vocabulary import EVERYONE

TRANSFORMS = {
    "none": "untouched",
    "inversion": "inverted (turned 180°)",
    "misalignment": "misaligned (split under the eyes, with the lower part shifted)",
    "occlusion": "occluded (a bar over the eyes)",
}
REVEALS = {"shown": "the rendition shown", "untouched": "the untouched clip"}


def describe_design(design: Design) -> str:
    options = design.trial_step
    task = _describe_pairs(design) if options["kind"] == "pair" else _describe_slider(design)
    return " ".join([*task, *_describe_trials(design), *map(_describe_factor, design.factors)])


def _describe_pairs(design: Design) -> Iterator[str]:
    yield (
        f"Each participant saw {design.trial_step['count']} pairs of a fake and its original, drawn from "
        f"{len(design.drawable)} pairs with the sides at random, and chose which was the fake."
    )


def _describe_slider(design: Design) -> Iterator[str]:
    options, fakes = design.trial_step, sum(clip.is_fake for clip in design.drawable)
    yield (
        f"Each participant saw {options['count']} videos, drawn from {len(design.drawable) - fakes} real "
        f"ones and {fakes} fakes with a target of {options['share_of_fakes']}% fakes, and rated each on a "
        "slider from 0 (certainly real) to 100 (certainly fake)."
    )
    if options["asks_crowd_guess"]:
        yield "They also guessed how many people would call it fake."
    if options["reveal"] in REVEALS:
        kind = "simulated model" if options["model"] in design.simulated_models else "model"
        yield (
            f"They then saw the prediction of the {kind} “{options['model']}” for "
            f"{REVEALS[options['reveal']]}, and could update their answer."
        )


def _describe_trials(design: Design) -> Iterator[str]:
    options = design.trial_step
    if len(weights := list_transform_weights(options)) > 1:
        shares = [
            f"{weight / sum(weights.values()):.0%} {TRANSFORMS.get(name, name)}"
            for name, weight in weights.items()
        ]
        yield f"Trials were {say_list(shares)}, at random positions."
    yield f"The truth was {'' if options['feedback'] else 'not '}shown after each trial."
    yield "Nobody met two videos that share an original."
    if design.check:
        yield "A check video came first; passing it meant a first answer on its true side of 50."
    if extra := sum(design.round_sizes("organic")[1:]):
        yield f"Organic visitors could go on for up to {extra} further trials."


def _describe_factor(factor: Options) -> str:
    who = "Participants" if factor["cohort"] == EVERYONE else f"{factor['cohort'].capitalize()} participants"
    weights = [str(arm["weight"]) for arm in factor["arms"]]
    ratio = f" in the ratio {':'.join(weights)}" if len(set(weights)) > 1 else ""
    arms = say_list(map(_describe_arm, factor["arms"]))
    return f"{who} were randomised in permuted blocks{ratio} to the {factor['name']} arms {arms}."


def _describe_arm(arm: Options) -> str:
    changes = "; ".join(f"{name.replace('_', ' ')}: {value}" for name, value in list_changes(arm).items())
    return f"“{arm['name']}” ({changes})" if changes else f"“{arm['name']}”"
