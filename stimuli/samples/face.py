"""A face, and its eyes and mouth in any expression. The origin is between the eyes; it is 200 units wide."""

import numpy as np

from stimuli.samples.paint import (
    INK,
    WHITE,
    Canvas,
    Shape,
    between,
    blob,
    box,
    curve,
    darker,
    ellipse,
    lighter,
    mix,
    on_side,
    rgb,
    stroke,
    symmetric,
)
from stimuli.samples.people import Person

SIDES = (-1, 1)
EYE_X = 43
BLUSH = rgb("e8605c")
GOLD = rgb("f0c060")

EYES_AREA = box(-76, -24, 76, 20)
MOUTH_AREA = box(-50, 56, 50, 112)
MOUTH_Y = 75


def outline(person: Person) -> Shape:
    jaw = person.jaw_width
    skull = (0, -130), (56, -118), (88, -78), (96, -28), (96, 18)
    return symmetric(*skull, (80 + 9 * jaw, 58), (68 * jaw, 93), (35 * jaw**2, 119), (0, 127))


def paint_face(canvas: Canvas, person: Person) -> None:
    _paint_skin(canvas, person)
    if "freckles" in person.extras:
        _paint_freckles(canvas, person)
    if "beard" in person.extras:
        _paint_beard(canvas, person)
    _paint_nose(canvas, person)
    for side in SIDES:
        _paint_brow(canvas, person, side)


def paint_ears(canvas: Canvas, person: Person) -> None:
    for side in SIDES:
        ear = on_side(side, blob((90, 2), (103, -9), (113, 2), (111, 24), (102, 44), (88, 42)))
        canvas.fill(ear, darker(mix(person.skin, BLUSH, 0.08), 0.1 + 0.05 * side))
        fold = on_side(side, curve((97, 8), (104, 1), (106, 13), (99, 31)))
        canvas.fill(stroke(fold, 2, 5, 4, 2), darker(person.skin, 0.4), 0.7, blur=1.2)
        if "earrings" in person.extras:
            canvas.fill(stroke(ellipse(side * 101, 55, 8, 14), 3.2), GOLD)


def paint_glasses(canvas: Canvas, person: Person) -> None:
    rim = darker(GOLD, 0.15) if person.has_dark_skin else rgb("5a3a3c")
    for side in SIDES:
        lens = on_side(side, blob((12, -8), (24, -19), (60, -20), (77, -10), (73, 17), (48, 28), (20, 19)))
        canvas.fill(lens, rgb("e0f0ff"), 0.07)
        canvas.fill(stroke(lens, 2.4), rim)
        canvas.fill(stroke(on_side(side, curve((76, -9), (97, -11))), 4), rim)
    canvas.fill(stroke(curve((-12, -5), (0, -9), (12, -5)), 3), rim)


def _paint_skin(canvas: Canvas, person: Person) -> None:
    face, skin = outline(person), person.skin
    paleness = float(skin.mean()) / 255  # Pale skin needs deeper shadows to show its form.
    canvas.fill(face, skin)
    canvas.fill(ellipse(-14, -58, 48, 22), lighter(skin, 0.4), 0.7, blur=16, inside=face)
    canvas.shade(face, darker(skin, 0.3), (-13, -5), 0.75, blur=13)
    canvas.shade(face, lighter(skin, 0.6), (4, 1), 0.5, blur=2)
    for side in SIDES:
        canvas.fill(ellipse(side * 39, -2, 28, 16), darker(skin, 0.32), 0.35 + paleness / 2, blur=7)
        canvas.fill(ellipse(side * 57, 43, 23, 15), mix(skin, BLUSH, 0.4), 0.6, blur=11, inside=face)
        canvas.fill(ellipse(side * 50 - 5, 26, 19, 7), lighter(skin, 0.5), 0.42 - 0.15 * side, blur=7)
    canvas.fill(ellipse(-3, 111, 15, 6), lighter(skin, 0.4), 0.6, blur=5)


def _paint_nose(canvas: Canvas, person: Person) -> None:
    skin, size = person.skin, (person.features.nose_width, 1)
    canvas.fill(stroke(curve((13, -6), (10, 14), (15, 38)), 5, 7, 10) * size, darker(skin, 0.3), 0.6, blur=4)
    canvas.fill(stroke(curve((-12, 8), (-14, 36)), 2, 7) * size, darker(skin, 0.2), 0.4, blur=4)
    canvas.fill(ellipse(3, 50, 17, 6) * size, darker(skin, 0.42), 0.8, blur=3)
    tip = symmetric((0, 24), (10, 30), (18, 39), (17, 46), (9, 47), (0, 51)) * size
    canvas.fill(tip, mix(skin, BLUSH, 0.1), 0.85, blur=1.2)
    canvas.fill(ellipse(3, 48, 15, 4) * size, darker(skin, 0.3), 0.8, blur=3, inside=tip)
    canvas.fill(stroke(curve((-2, -2), (-2, 32)), 4, 8), lighter(skin, 0.45), 0.65, blur=3)
    canvas.fill(ellipse(-2, 36, 5, 3.5), lighter(skin, 0.8), 0.7, blur=2.2)
    for side in SIDES:
        wing = on_side(side, curve((16, 34), (19.5, 41), (16, 47))) * size
        canvas.fill(stroke(wing, 0, 2.2, 1), darker(skin, 0.4), 0.6, blur=0.8)
        nostril = on_side(side, curve((5, 48), (9.5, 45.8), (14, 46.5))) * size
        canvas.fill(stroke(nostril, 0.5, 3.6, 1), darker(skin, 0.62), 0.85, blur=0.7)


def _paint_brow(canvas: Canvas, person: Person, side: int) -> None:
    arch = 5 * person.features.brow_arch
    width = person.features.brow_width * (6 if "makeup" in person.extras else 7.5)
    line = on_side(side, curve((19, -31), (35, -32 - 0.8 * arch), (55, -32 - arch), (73, -27)))
    colour = mix(person.hair, INK, 0.35)
    canvas.fill(stroke(line, 0.85 * width, width, width, 0.75 * width, 0.8), colour, 0.95, blur=0.6)
    canvas.fill(ellipse(0, 0, 0.4 * width) + line[0], colour, 0.8, blur=0.9)


def _paint_freckles(canvas: Canvas, person: Person) -> None:
    random = np.random.default_rng(person.seed)
    for x in np.linspace(-68, 68, 34):
        freckle = ellipse(x, random.uniform(20, 28 + abs(x) / 4), random.uniform(0.6, 1.3))
        canvas.fill(freckle, darker(person.skin, 0.35), 0.5)


def _paint_beard(canvas: Canvas, person: Person) -> None:
    cheek = (97, 5), (88, 30), (72, 58), (50, 68), (30, 58), (10, 56)
    top = curve(*cheek, (0, 57), *((-x, y) for x, y in reversed(cheek)))
    beard = between(top, curve((112, 5), (100, 110), (0, 150), (-100, 110), (-112, 5)))
    chin = outline(person) * (1.005, 1.05)
    canvas.fill(beard, person.hair, 0.78, blur=2.5, inside=chin)
    canvas.fill(ellipse(0, 84, 34, 15), person.skin, 0.7, blur=5)
    random = np.random.default_rng(person.seed)
    for turn, depth in random.uniform((0.3, 0.86), (np.pi - 0.3, 1), (50, 2)):
        x, y = 88 * depth * np.cos(turn), 22 + 100 * depth * np.sin(turn)
        bristle = stroke(curve((x, y - 4), (x * 0.96, y + 5)), 0, 1.2, 0)
        canvas.fill(bristle, lighter(person.hair, 0.5), 0.4, inside=chin)


def paint_eyes(canvas: Canvas, person: Person, closed: float, gaze: float) -> None:
    """`closed` runs from 0 to 1, and `gaze` from -1 (left) to 1."""
    size = (1, person.features.eye_height)
    raised = curve((-20, 4), (-12, -7), (1, -11.5), (14, -8), (22, 0.5)) * size + (EYE_X, 0)
    lower = curve((-20, 4), (-11, 7.5), (1, 9.5), (14, 7), (22, 0.5)) * size + (EYE_X, 0)
    upper = raised + (lower - raised) * closed
    for side in SIDES:
        crease = on_side(side, raised[5:-3] + (0, -5.5))
        canvas.fill(stroke(crease, 0, 1.6, 0), darker(person.skin, 0.45), 0.55 - 0.4 * closed, blur=0.6)
        if closed < 1:
            opening = on_side(side, between(upper, lower))
            _paint_eyeball(canvas, person, opening, side * EYE_X + 4 * gaze)
            canvas.fill(stroke(on_side(side, upper), 4, 8, 5), INK, 0.3, blur=1.5, inside=opening)
        canvas.fill(stroke(on_side(side, lower), 0.3, 0.8, 1.4), darker(person.skin, 0.5), 0.6)
        canvas.fill(stroke(on_side(side, upper), 0.6, 2.4, 2.8, 1.8), INK)
        if "makeup" in person.extras:
            lashes = curve(upper[20], upper[32] - (0, 0.8), upper[42] - (0, 1), (EYE_X + 28, 6 * closed - 5))
            canvas.fill(stroke(on_side(side, lashes), 1, 3.6, 3.6, 0), INK)


def paint_mouth(canvas: Canvas, person: Person, parted: float, smile: float) -> None:
    """Both run from 0 to 1. With no smile the lips are rounded, as for "oh"."""
    half = (26 + 9 * smile) * person.features.mouth_width
    corner, gap = MOUTH_Y - 2 - 5 * smile, 15 * parted
    upper = _lip_line(half, corner, MOUTH_Y + 1 - 2 * parted, fullness=0.75)
    lower = _lip_line(half, corner, MOUTH_Y + 1 + gap, fullness=0.75)
    _paint_lips(canvas, person, upper, lower)
    opening = between(upper, lower)
    if parted:
        canvas.fill(opening, rgb("4e1a22"))
        canvas.fill(ellipse(0, MOUTH_Y + 19, 16, 8), rgb("c85a62"), blur=1, inside=opening)
        teeth = between(upper - (0, 2), upper + (0, 7)) * (0.84, 1)
        canvas.fill(teeth, WHITE, blur=0.5, inside=opening)
    canvas.fill(stroke(upper, 1.6, 1, 1, 1.6), darker(person.skin, 0.65), 0.8)
    for side in SIDES:
        dimple = on_side(
            side, curve((half - 1, corner - 4), (half + 2.5, corner - 1), (half + 3, corner + 4))
        )
        canvas.fill(stroke(dimple, 0, 2.6, 0), darker(person.skin, 0.4), 0.5 * smile, blur=1)


def _paint_eyeball(canvas: Canvas, person: Person, opening: Shape, x: float) -> None:
    iris = person.features.eye_colour
    canvas.fill(opening, mix(WHITE, person.skin, 0.22))
    canvas.fill(ellipse(x, -0.5, 11.4), darker(iris, 0.55), inside=opening)
    canvas.fill(ellipse(x, 0, 9.6), iris, inside=opening)
    canvas.fill(ellipse(x + 1, 5, 6, 3), lighter(iris, 0.7), 0.8, blur=1.5, inside=opening)
    canvas.fill(ellipse(x, -0.5, 5.4), INK * 0.5, inside=opening)
    canvas.fill(ellipse(x - 3.8, -3.6, 2.3), WHITE, inside=opening)


def _lip_line(half_width: float, corner_y: float, middle_y: float, fullness: float) -> Shape:
    x, y = half_width * 0.55, corner_y + (middle_y - corner_y) * fullness
    return curve((-half_width, corner_y), (-x, y), (0, middle_y), (x, y), (half_width, corner_y))


def _paint_lips(canvas: Canvas, person: Person, upper: Shape, lower: Shape) -> None:
    is_made_up = "makeup" in person.extras
    colour = darker(mix(person.skin, rgb("cc4458"), 0.6 if is_made_up else 0.26), 0.1)
    thickness = person.features.lip_fullness * (1 if is_made_up else 0.75)
    bow = curve((0, 0), (0, -3), (0, -6.5), (0, -5), (0, -6.5), (0, -3), (0, 0)) * thickness
    pout = curve((0, 0), (0, 7), (0, 9.5), (0, 7), (0, 0)) * thickness
    below = (lower + pout)[10:-10]
    canvas.fill(stroke(below + (1, 3), 0, 6, 0), darker(person.skin, 0.35), 0.55, blur=2.5)
    canvas.fill(between(upper + bow, lower + pout), colour, blur=0.5)
    canvas.fill(between(upper + bow, upper), darker(colour, 0.16), blur=0.5)
    canvas.fill(stroke((lower + pout / 2)[14:29], 0, 3, 0), lighter(colour, 0.7), 0.6, blur=1.2)
