"""The parts of a face that change shape: the eyes and the mouth."""

from stimuli.samples.canvas import Canvas
from stimuli.samples.colours import INK, WHITE, darker, lighter, mix, rgb
from stimuli.samples.face import EYE_X, SIDES
from stimuli.samples.people import Person
from stimuli.samples.shapes import Shape, between, box, curve, ellipse, on_side, stroke

EYES_AREA = box(-76, -24, 76, 20)
MOUTH_AREA = box(-50, 56, 50, 112)
MOUTH_Y = 75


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
