"""The places where people are filmed, out of focus behind them. Each is 640 by 480 units."""

from collections.abc import Callable
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator

from stimuli.samples.paint import (
    WHITE,
    Canvas,
    Colour,
    between,
    box,
    curve,
    darker,
    ellipse,
    lighter,
    palette,
    rgb,
    stroke,
)

WIDTH, HEIGHT = 640, 480
STAGE = box(0, 0, WIDTH, HEIGHT)
WALLS = palette("e8d5bd b9d0c8 e6c3b4 bcc9de d9d3b4")
LEAVES = palette("4f8a58 6ba463 3c7354 8dba6a")
BOOKS = palette("c2584a e2b253 47788a efe3cc 6c8f66 394b6b")
WOOD, LAMPLIGHT = palette("a9764f ffdf9e")


def paint_backdrop(place: int, size: tuple[int, int], random: Generator) -> np.ndarray:
    canvas = Canvas.blank(STAGE, 0.5)
    PLACES[place % len(PLACES)](canvas, random)
    canvas.shade(STAGE, rgb("2c2238"), (0, 0), 0.3, blur=50)
    image = cv2.GaussianBlur(canvas.image()[:, :: random.choice([-1, 1])], (0, 0), 1.5)
    return cv2.resize(image, size, interpolation=cv2.INTER_CUBIC)


def _living_room(canvas: Canvas, random: Generator) -> None:
    wall = random.choice(WALLS)
    _wash(canvas, lighter(wall, 0.2), darker(wall, 0.1))
    canvas.fill(box(10, 30, 180, 310), WHITE, 0.6, blur=30)
    canvas.fill(box(10, 30, 180, 310), WHITE)
    for left, top in ((20, 40), (100, 40), (20, 175), (100, 175)):
        canvas.fill(box(left, top, left + 70, top + 125), rgb("b5dcf0" if top < 100 else "cfe8df"))
    canvas.fill(box(490, 60, 590, 185), WOOD)
    canvas.fill(box(497, 67, 583, 178), WHITE)
    canvas.fill(ellipse(548, 105, 20), BOOKS[1])
    canvas.fill(ellipse(530, 140, 24), BOOKS[0], 0.85)
    _plant(canvas, 570, 420, 190, random)


def _park(canvas: Canvas, random: Generator) -> None:
    _wash(canvas, rgb("a5d4f0"), rgb("fdf5d8"))
    canvas.fill(ellipse(180, 430, 420, 130), rgb("b4d08a"))
    canvas.fill(ellipse(560, 490, 440, 130), rgb("8fbc6c"))
    for x in (50, 595):
        canvas.fill(stroke(curve((x, 80), (x + 6, 250), (x, 420)), 16, 28), darker(WOOD, 0.2))
        for leaf_x, y in random.normal((x, 70), (52, 48), (20, 2)):
            canvas.fill(ellipse(leaf_x, y, random.uniform(26, 48)), lighter(random.choice(LEAVES), 0.2), 0.9)
    _glints(canvas, [WHITE, LAMPLIGHT], 0, 260, random)


def _library(canvas: Canvas, random: Generator) -> None:
    _wash(canvas, darker(WOOD, 0.2), darker(WOOD, 0.35))
    for shelf in range(105, HEIGHT + 120, 125):
        edges = np.cumsum(random.integers(15, 32, 32)) - 20
        for left, right in pairwise(edges):
            if random.random() < 0.85:
                canvas.fill(box(left, shelf - random.uniform(62, 95), right - 3, shelf), random.choice(BOOKS))
        canvas.fill(box(0, shelf, WIDTH, shelf + 14), lighter(WOOD, 0.3))
    canvas.fill(ellipse(320, 220, 260, 240), rgb("f6e2c4"), 0.55, blur=80)


def _seaside(canvas: Canvas, random: Generator) -> None:
    _wash(canvas, rgb("7fbce8"), rgb("ffe6cc"))
    for x, y in random.uniform((0, 30), (WIDTH, 210), (7, 2)):
        canvas.fill(ellipse(x, y, 70, 13), WHITE, 0.7, blur=6)
        canvas.fill(ellipse(x - 10, y - 12, 34, 16), WHITE, 0.7, blur=6)
    canvas.fill(ellipse(640, 296, 170, 48), rgb("7fa5a4"))
    canvas.fill(box(0, 290, WIDTH, HEIGHT), rgb("52aabd"))
    shore = curve((0, 385), (200, 400), (420, 380), (WIDTH, 410))
    canvas.fill(between(shore, shore + (0, 120)), rgb("f0dcb4"))
    canvas.fill(stroke(shore, 14), WHITE, 0.9, blur=3)


def _cafe(canvas: Canvas, random: Generator) -> None:
    wall = random.choice(palette("5f9490 6f9a7c 8a9ab8"))
    _wash(canvas, wall, lighter(wall, 0.25))
    canvas.fill(box(0, 340, WIDTH, HEIGHT), WOOD)
    canvas.fill(box(0, 332, WIDTH, 348), lighter(WOOD, 0.5))
    for x, y in ((60, 130), (160, 70), (480, 85), (580, 145)):
        canvas.fill(ellipse(x, y + 20, 55), LAMPLIGHT, 0.55, blur=28)
        canvas.fill(box(x - 1, 0, x + 1, y), darker(wall, 0.6))
        canvas.fill(ellipse(x, y + 4, 13), WHITE)
        canvas.fill(ellipse(x, y, 34, 30)[23:], BOOKS[1])
    _plant(canvas, 70, 304, 90, random)


def _city_at_dusk(canvas: Canvas, random: Generator) -> None:
    _wash(canvas, rgb("7c86c4"), rgb("ffc79a"))
    for colour, highest in ((rgb("a892b8"), 170), (rgb("6f6a9c"), 260)):
        for left in range(-20, WIDTH, 62):
            canvas.fill(box(left, highest + random.uniform(0, 110), left + 58, HEIGHT), colour)
    _glints(canvas, [LAMPLIGHT, WHITE, rgb("ffa58a")], 260, HEIGHT, random)


def _wash(canvas: Canvas, top: Colour, bottom: Colour) -> None:
    canvas.fill(STAGE, top)
    canvas.fill(box(-400, 260, WIDTH + 400, 900), bottom, blur=110)


def _plant(canvas: Canvas, x: float, y: float, height: float, random: Generator) -> None:
    for lean in random.permutation(np.linspace(-0.55, 0.55, 9)):
        leaf = curve((0, 0), (lean / 3, -0.55), (lean, abs(lean) * 0.7 - 1)) * height + (x, y)
        canvas.fill(stroke(leaf, 2, height / 12, height / 7, height / 9, 0), random.choice(LEAVES))
    canvas.fill(stroke(curve((x, y - 6), (x, y + height / 2.8)), height / 2.4, height / 3.2), rgb("d98660"))


def _glints(canvas: Canvas, colours: list[Colour], top: float, bottom: float, random: Generator) -> None:
    for x, y, radius in random.uniform((0, top, 5), (WIDTH, bottom, 15), (40, 3)):
        canvas.fill(ellipse(x, y, radius), random.choice(colours), random.uniform(0.2, 0.6))


PLACES: list[Callable[[Canvas, Generator], None]] = [
    _living_room,
    _park,
    _cafe,
    _seaside,
    _library,
    _city_at_dusk,
]
