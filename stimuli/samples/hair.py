"""Hairstyles. Each paints on one canvas behind the body and on another in front of the face."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from stimuli.samples.face import SIDES, outline
from stimuli.samples.paint import (
    ALONG,
    Canvas,
    Colour,
    Shape,
    between,
    curve,
    darker,
    ellipse,
    lighter,
    mix,
    on_side,
    stroke,
    symmetric,
)
from stimuli.samples.people import Person


@dataclass
class Stylist:
    back: Canvas
    front: Canvas
    person: Person
    random: np.random.Generator

    def cast_shadow(self, shape: Shape) -> None:
        shadow = darker(self.person.skin, 0.55)
        self.front.fill(shape + (1, 5), shadow, 0.45, blur=4, inside=outline(self.person))

    def comb(self, outer: Shape, inner: Shape, sheen_at: float = 0.3) -> None:
        """A lock of hair between two edges, with strands that follow them."""
        lock, colour = between(outer, inner), self.person.hair
        self.cast_shadow(lock)
        self.front.fill(lock, colour)
        self.front.shade(lock, darker(colour, 0.45), (-3, -5), 0.7, blur=6)
        middle = int(sheen_at * len(outer))
        sheen = between(outer[middle - 2 : middle + 3], inner[middle - 2 : middle + 3])
        self.front.fill(sheen, lighter(colour, 0.5), 0.6, blur=8, inside=lock)
        for number, share in enumerate(np.linspace(0.06, 0.94, 13)):
            strand = outer + (inner - outer) * (share + self.random.normal(0, 0.015))
            if number % 2:
                part = strand[self.random.integers(8) : self.random.integers(30, 48)]
                self.front.fill(stroke(part, 0, 2.2, 0), darker(colour, 0.45), 0.5)
            else:
                part = strand[middle - self.random.integers(4, 9) : middle + self.random.integers(5, 22)]
                self.front.fill(stroke(part, 0, 2.4, 1, 0), lighter(colour, 0.7), 0.45)

    def coil(self, canvas: Canvas, centres: Shape, radius: float, colour: Colour) -> None:
        for x, y in centres + self.random.normal(0, radius / 6, centres.shape):
            size = radius * self.random.uniform(0.8, 1.2)
            lit = mix(colour, lighter(colour, 0.3), np.clip(0.2 - (x + y) / 260, 0, 1))
            canvas.fill(ellipse(x, y, size), lit)
            start = self.random.integers(16, 28)
            canvas.fill(
                stroke(ellipse(x, y, size * 0.62)[start : start + 20], 0, size / 5, 0),
                lighter(lit, 0.4),
                0.55,
            )


def _loose(stylist: Stylist, length: float, wave: float) -> None:
    behind = symmetric(
        (0, -140), (92, -108), (114, 0), (116, length * 0.6), (88, length - 6), (0, length - 12)
    )
    stylist.back.fill(behind, darker(stylist.person.hair, 0.4))
    ripple = np.outer(wave * ALONG * np.sin(ALONG * 21), (1, 0))
    for side in SIDES:
        parting, tip = -22 * side, (58 + length / 6, length)
        outer = curve(
            (parting, -147),
            (58 + parting / 3, -141),
            (106, -90),
            (121, -5),
            (126, length * 0.42),
            (108 + length / 16, length * 0.8),
            tip,
        )
        inner = curve(
            (parting, -88),
            (parting / 2 + 38, -76),
            (76, -44),
            (90, -2),
            (90, length * 0.36),
            (80, length * 0.7),
            tip,
        )
        stylist.comb(on_side(side, outer + ripple), on_side(side, inner + ripple * 0.6), sheen_at=0.22)


def _bun(stylist: Stylist) -> None:
    colour = stylist.person.hair
    stylist.back.fill(ellipse(0, -156, 48, 38), darker(colour, 0.15))
    for radius in range(12, 48, 7):
        stylist.back.fill(stroke(ellipse(0, -152, radius, 38)[22:], 0, 2.4, 0), lighter(colour, 0.45), 0.5)
    for side in SIDES:
        outer = curve((0, -143), (56, -135), (96, -96), (106, -42), (95, 10))
        inner = curve((0, -90), (32, -82), (64, -60), (85, -28), (95, 10))
        stylist.comb(on_side(side, outer), on_side(side, inner))


def _short(stylist: Stylist, lift: float) -> None:
    for side in SIDES:
        outer = curve((20, -138), (70, -128), (100, -88), (104, -38), (94, 16))
        inner = curve((20, -95), (58, -88), (78, -66), (87, -28), (90, 14))
        stylist.comb(on_side(side, outer), on_side(side, inner))
    crown = curve((-52, -128), (-24, -148 - lift), (30, -152 - lift), (82, -128 - lift), (104, -70 - lift))
    fringe = curve((-56, -86), (-28, -84 - lift / 3), (14, -72 - lift), (58, -62 - lift), (104, -70 - lift))
    stylist.comb(crown, fringe, sheen_at=0.35)


def _curly(stylist: Stylist, volume: float, curl: float) -> None:
    hairline = curve((-94, -14), (-88, -50), (-68, -84), (0, -94), (68, -84), (88, -50), (94, -14)) - (
        0,
        curl / 2,
    )
    crown = curve((-96, -14), (-100, -66), (-68, -120), (0, -138), (68, -120), (100, -66), (96, -14))
    crown += curve((0, 0), (-0.4, -0.2), (-0.5, -0.7), (0, -1), (0.5, -0.7), (0.4, -0.2), (0, 0)) * min(
        volume, 20
    )
    colour = stylist.person.hair
    if volume > 20:
        halo = ellipse(0, -48, 96 + volume, 88 + volume)
        stylist.back.fill(halo, darker(colour, 0.2))
        for shrink in (1, 0.87, 0.74):
            stylist.coil(stylist.back, (halo + (0, 48)) * shrink - (0, 48), curl, darker(colour, 0.12))
    stylist.cast_shadow(between(crown, hairline + (0, curl)))
    stylist.front.fill(between(crown, hairline), colour)
    for share in np.linspace(0, 1, 4):
        row = crown + (hairline - crown) * share
        stylist.coil(stylist.front, row[1 : -1 : 1 if curl < 9 else 2], curl, colour)


def _headscarf(stylist: Stylist) -> None:
    colour, front = lighter(stylist.person.clothes, 0.35), stylist.front
    outer = symmetric(
        (0, -150), (74, -130), (112, -60), (116, 30), (104, 112), (120, 176), (78, 226), (0, 248)
    )
    inner = symmetric((0, -88), (44, -76), (78, -42), (90, 8), (84, 58), (62, 96), (32, 119), (0, 126))
    scarf = between(outer, inner)
    stylist.cast_shadow(scarf)
    front.fill(scarf, colour)
    front.shade(scarf, darker(colour, 0.35), (-10, -4), 0.7, blur=9)
    front.fill(stroke(inner * 1.07, 9), lighter(colour, 0.5), 0.8, inside=scarf)
    for drop in (0, 26, 52, 76):
        fold = curve(
            (-104, 70 + drop * 1.3),
            (-56, 138 + drop),
            (20, 146 + drop),
            (84, 104 + drop),
            (110, 30 + drop * 1.7),
        )
        front.fill(stroke(fold, 0, 6, 7, 0), darker(colour, 0.35), 0.55, blur=2, inside=scarf)
        front.fill(stroke(fold + (0, 8), 0, 6, 0), lighter(colour, 0.5), 0.4, blur=3, inside=scarf)


HAIRSTYLES: dict[str, Callable[[Stylist], None]] = {
    "waves": partial(_loose, length=250, wave=11),
    "straight": partial(_loose, length=265, wave=0),
    "bob": partial(_loose, length=138, wave=0),
    "bun": _bun,
    "parting": partial(_short, lift=0),
    "quiff": partial(_short, lift=18),
    "cropped": partial(_curly, volume=2, curl=6),
    "curls": partial(_curly, volume=16, curl=12),
    "afro": partial(_curly, volume=46, curl=14),
    "headscarf": _headscarf,
}
