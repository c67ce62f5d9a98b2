"""Effects to plant in simulated participants' accuracy."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from detectfakes.errors import InputError
from experiments.protocol.design import Design
from experiments.protocol.steps import Block
from experiments.runs.trials import Showing

LARGEST_EFFECT = 0.3
LABELS = ("real", "fake")
EFFECT = re.compile(r"([\w.]+)((?::\w+){0,2})=([-+]?(?:\d+\.?\d*|\.\d+))")


class Effect(NamedTuple):
    # A transform, a block, an arm or a level within a block; the last two also as factor.arm.
    cause: str
    size: float
    label: str = ""  # real or fake, to affect only those stimuli
    block: str = ""  # to affect only its trials

    def __str__(self) -> str:
        return f"{':'.join(filter(None, [self.cause, self.block, self.label]))}={self.size:g}"

    def falls_on(self, trial: Showing) -> bool:
        if self.block and self.block != trial.block.name:
            return False
        if not self.label:
            return True
        # A pair holds both labels, so nothing can affect just one of them.
        return not trial.fake_side and self.label == ("fake" if trial.truth else "real")

    def applies_to(self, design: Design) -> bool:
        blocks = [block for block in design.met_blocks if block.verdicts and self.block in ("", block.name)]
        blocks = [block for block in blocks if not (self.label and block.is_pair)]
        return bool(blocks) and self.cause in list_causes(design, blocks)


# Groh et al. (2022), Table 1, recruited participants.
PAPER_EFFECTS = (
    Effect("inversion", -0.043),
    Effect("misalignment", -0.061),
    Effect("occlusion", -0.044),
    Effect("anger", -0.052, "real"),
)


def list_causes(design: Design, blocks: Sequence[Block]) -> list[str]:
    factors = [*design.factors, *(factor for block in blocks for factor in block.within)]
    named = [name for factor in factors for arm in factor.weights for name in (arm, f"{factor.name}.{arm}")]
    transforms = [name for block in blocks for name in block.transform_weights]
    return list(dict.fromkeys([*transforms, *named, *(block.name for block in blocks)]))


def list_trial_causes(trial: Showing) -> set[str]:
    levels = {name for factor, level in trial.levels.items() for name in (level, f"{factor}.{level}")}
    return {trial.transform, trial.block.name, *levels}


def parse_effect(text: str, design: Design) -> Effect:
    """Read `inversion=-0.04`, `anger:real=-0.05` for one label, or `feedback:posttest=0.1` for a block."""
    match = EFFECT.fullmatch(text.strip().lower())
    if not match or abs(float(match[3])) > LARGEST_EFFECT:
        raise InputError(
            f'"{text}" is not an effect. Write one such as inversion=-0.04, anger:real=-0.05 or '
            f"feedback:posttest=0.1, no larger than {LARGEST_EFFECT} either way."
        )
    limits, names = match[2].split(":")[1:], [block.name for block in design.blocks]
    block = next((limit for limit in limits if limit in names), "")
    label = next((limit for limit in limits if limit in LABELS and limit != block), "")
    effect = Effect(match[1], float(match[3]), label, block)
    if len(limits) > bool(block) + bool(label) or not effect.applies_to(design):
        raise InputError(
            f'"{text}" does not fit this study. '
            f"Its causes are {', '.join(list_causes(design, design.met_blocks))}. "
            "After a colon, name a block that asks for a verdict, or real or fake; pairs take no label."
        )
    return effect
