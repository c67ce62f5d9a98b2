"""The neck, the shoulders and what they wear."""

from stimuli.samples.face import SIDES, outline
from stimuli.samples.paint import (
    WHITE,
    Canvas,
    Shape,
    between,
    curve,
    darker,
    ellipse,
    lighter,
    mix,
    on_side,
    stroke,
)
from stimuli.samples.people import Person

HEM_Y = 460


def paint_body(canvas: Canvas, person: Person) -> None:
    build = (person.jaw_width, 1)
    _paint_neck(canvas, person, build)
    neckline = curve((-56, 158), (-44, 190), (0, 208), (44, 190), (56, 158)) * build
    shoulder = curve((56, 158), (100, 178), (150, 198), (178, 250), (190, 340), (194, HEM_Y)) * build
    torso = between(on_side(-1, shoulder)[::-1], between(shoulder[::-1], neckline))
    OUTFITS[person.seed % len(OUTFITS)](canvas, person, torso, neckline)
    canvas.shade(torso, darker(person.clothes, 0.5), (-20, 0), 0.55, blur=16)
    canvas.shade(torso, lighter(person.clothes, 0.6), (4, 5), 0.4, blur=4)
    for side in SIDES:
        armpit = on_side(side, curve((134, 256), (130, 330), (132, HEM_Y))) * build
        canvas.fill(stroke(armpit, 0, 6, 7), darker(person.clothes, 0.5), 0.55, blur=2.5)


def _paint_neck(canvas: Canvas, person: Person, build: tuple[float, float]) -> None:
    edge = curve((45, 70), (43, 125), (50, 154), (80, 174), (60, 230)) * build
    neck = between(edge, on_side(-1, edge))
    canvas.fill(neck, darker(person.skin, 0.06))
    canvas.shade(neck, darker(person.skin, 0.3), (-10, 0), 0.7, blur=8)
    canvas.fill(outline(person) + (6, 22), darker(person.skin, 0.42), 0.7, blur=7, inside=neck)


def _jumper(canvas: Canvas, person: Person, torso: Shape, neckline: Shape) -> None:
    canvas.fill(torso, person.clothes)
    canvas.fill(stroke(neckline + (0, 3), 9, 13, 9), darker(person.clothes, 0.22))


def _stripes(canvas: Canvas, person: Person, torso: Shape, neckline: Shape) -> None:
    canvas.fill(torso, mix(WHITE, person.clothes, 0.1))
    for y in range(205, HEM_Y, 27):
        canvas.fill(stroke(curve((-220, y - 8), (0, y + 12), (220, y - 8)), 12), person.clothes, inside=torso)
    canvas.fill(stroke(neckline + (0, 2), 8), person.clothes)


def _jacket(canvas: Canvas, person: Person, torso: Shape, neckline: Shape) -> None:
    canvas.fill(torso, person.clothes)
    edge = curve(neckline[-1], (58, 230), (42, 320), (36, HEM_Y))
    canvas.fill(between(edge, on_side(-1, edge)), mix(WHITE, person.clothes, 0.08), inside=torso)
    for side in SIDES:
        lapel = on_side(side, between(edge, curve(neckline[-1], (96, 215), (72, 300), (36, 400))))
        canvas.fill(lapel + (2, 4), darker(person.clothes, 0.5), 0.5, blur=3, inside=torso)
        canvas.fill(lapel, lighter(person.clothes, 0.15))


def _shirt(canvas: Canvas, person: Person, torso: Shape, neckline: Shape) -> None:
    canvas.fill(torso, person.clothes)
    canvas.fill(stroke(curve((0, 208), (0, HEM_Y)), 18), darker(person.clothes, 0.12))
    for y in range(240, HEM_Y, 46):
        canvas.fill(ellipse(0, y, 3.6), WHITE, 0.9)
    top = neckline[-1] - (6, 9)
    for side in SIDES:
        collar = on_side(side, between(curve(top, (36, 184), (0, 207)), curve(top, (70, 184), (42, 232))))
        canvas.fill(collar + (1, 5), darker(person.clothes, 0.5), 0.6, blur=3, inside=torso)
        canvas.fill(collar, lighter(person.clothes, 0.35))


OUTFITS = [_jumper, _jacket, _shirt, _stripes]
