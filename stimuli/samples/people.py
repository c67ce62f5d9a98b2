"""What each illustrated person looks like."""

from dataclasses import dataclass

import numpy as np

from stimuli.samples.paint import Colour, palette, rgb

SKINS = palette("f0bea0 eab290 e0a880 d49a6e c4875b a86d47 8f5a3a 784a31")
FIRST_DARK_SKIN = 5
HAIRS = {
    "black": rgb("2a2026"),
    "brown": rgb("53352a"),
    "chestnut": rgb("7c4a2d"),
    "copper": rgb("b0562c"),
    "blond": rgb("cfa25e"),
    "grey": rgb("a9a6ab"),
}
BROWN_EYES = palette("5a341e 6e4222 472a1c")
LIGHT_EYES = palette("4f7fa3 5c8055 8a6a34 6e4222")
CLOTHES = palette("d9604c 2f7f86 e3a93c 3d5a98 7a9a62 8d5a9e c9506f 35485e e58a4e 4c9bc4 9c3f48")

# Skin, hairstyle, hair colour and extras. People are dealt from here in order, so that even a few differ.
CAST = [
    (2, "bun", "chestnut", "makeup earrings"),
    (3, "waves", "brown", "makeup"),
    (6, "curls", "black", "beard"),
    (0, "bob", "copper", "makeup freckles"),
    (2, "parting", "black", "glasses"),
    (7, "afro", "black", "makeup earrings"),
    (1, "quiff", "chestnut", "beard"),
    (4, "headscarf", "black", "makeup"),
    (1, "bun", "grey", "makeup glasses earrings"),
    (5, "quiff", "black", ""),
    (2, "straight", "black", "makeup"),
    (7, "cropped", "black", "glasses"),
    (0, "waves", "blond", "makeup"),
    (5, "bun", "black", "makeup earrings"),
    (3, "parting", "grey", "beard"),
    (6, "bob", "black", "makeup"),
    (0, "curls", "copper", "freckles"),
    (4, "afro", "black", "makeup freckles earrings"),
    (4, "cropped", "black", "beard"),
    (6, "headscarf", "black", "makeup"),
    (1, "parting", "blond", ""),
    (4, "curls", "brown", "makeup glasses"),
    (6, "straight", "black", "makeup"),
]


@dataclass(frozen=True)
class Features:
    """What a face swap replaces. Sizes are multiples of the usual one."""

    eye_colour: Colour
    eye_height: float
    brow_width: float
    brow_arch: float
    nose_width: float
    mouth_width: float
    lip_fullness: float


@dataclass(frozen=True)
class Person:
    skin: Colour
    has_dark_skin: bool
    features: Features
    jaw_width: float
    hairstyle: str
    hair: Colour
    extras: frozenset[str]
    clothes: Colour
    seed: int  # For strands, freckles and the cut of the clothes.


def cast_person(number: int, random: np.random.Generator) -> Person:
    lap, row = divmod(number, len(CAST))
    tone, hairstyle, hair, extras = CAST[row]
    tone = (tone + lap) % len(SKINS)  # Nobody comes round twice in a large set.
    return Person(
        skin=SKINS[tone],
        has_dark_skin=tone >= FIRST_DARK_SKIN,
        features=choose_features(LIGHT_EYES if tone < 2 else BROWN_EYES, random),
        jaw_width=random.uniform(0.92, 1) if "makeup" in extras else random.uniform(1.06, 1.14),
        hairstyle=hairstyle,
        hair=HAIRS[hair],
        extras=frozenset(extras.split()),
        clothes=CLOTHES[number % len(CLOTHES)],
        seed=int(random.integers(2**32)),
    )


def choose_features(eye_colours: list[Colour], random: np.random.Generator) -> Features:
    return Features(
        eye_colour=eye_colours[random.integers(len(eye_colours))],
        eye_height=random.uniform(0.88, 1.08),
        brow_width=random.uniform(0.85, 1.2),
        brow_arch=random.uniform(0.6, 1.3),
        nose_width=random.uniform(0.95, 1.2),
        mouth_width=random.uniform(0.92, 1.1),
        lip_fullness=random.uniform(0.85, 1.2),
    )
