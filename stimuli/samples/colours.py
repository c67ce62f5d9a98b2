"""Colours are arrays of red, green and blue, from 0 to 255."""

import numpy as np

Colour = np.ndarray


def rgb(code: str) -> Colour:
    return np.array(list(bytes.fromhex(code)), np.float32)


def palette(codes: str) -> list[Colour]:
    return [rgb(code) for code in codes.split()]


WHITE, INK = palette("fffaf4 20141a")


def mix(colour: Colour, other: Colour, share: float) -> Colour:
    return colour + (other - colour) * share


def darker(colour: Colour, amount: float) -> Colour:
    """Shadows keep their red: grey ones make skin look ill."""
    return colour * (1 - amount) ** np.array([0.8, 1.15, 1.15], np.float32)


def lighter(colour: Colour, amount: float) -> Colour:
    return mix(colour, np.minimum(colour * 1.6 + 45, WHITE), amount)
