"""Whole studies, by mouse, touch and keyboard."""

import pytest

from experiments.models import Participant
from tests.site.designs import MIXED, check_export
from tests.support.browsing import Visitor

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
# The Tab key reaches a group of radio buttons, and the arrow keys move within it.
FIND_KEY = """control => {
    const focused = document.activeElement;
    const isInGroup = control.type === 'radio' && control.name === focused.name;
    return control === focused ? '' : isInGroup ? 'ArrowDown' : 'Tab';
}"""


class MouseUser(Visitor):
    def slide(self, slider, percent):
        box = slider.bounding_box()
        x = box["x"] + box["width"] / 2 + (percent - 50) / 100 * (box["width"] - 28)
        self.point_at(x, box["y"] + box["height"] / 2)
        assert abs(int(slider.input_value()) - percent) <= 1
        return int(slider.input_value())

    def point_at(self, x, y):
        self.page.mouse.click(x, y)


class TouchUser(MouseUser):
    def press(self, control):
        control.tap()

    def point_at(self, x, y):
        self.page.touchscreen.tap(x, y)


class KeyboardUser(Visitor):
    def tab_to(self, control):
        for _ in range(20):
            if not (key := control.evaluate(FIND_KEY)):
                return
            self.page.keyboard.press(key)
        pytest.fail("the keyboard never reaches the control")

    def press(self, control):
        self.tab_to(control)
        self.page.keyboard.press("Space")

    def write(self, field, text):
        self.tab_to(field)
        self.page.keyboard.type(text)

    def slide(self, slider, percent):
        self.press(slider)
        distance = percent - int(slider.input_value())
        tens, ones = divmod(abs(distance), 10)
        big, small = ("PageUp", "ArrowRight") if distance > 0 else ("PageDown", "ArrowLeft")
        for key in [big] * tens + [small] * ones:
            self.page.keyboard.press(key)
        return percent


@pytest.mark.parametrize("preset", ["paper-single", "paper-pairs"])
@pytest.mark.parametrize("user", [MouseUser, TouchUser, KeyboardUser])
def test_what_is_stored_is_what_was_given(open_page, publish, preset, user):
    page = open_page(**PHONE if user is TouchUser else {})
    is_single = preset == "paper-single"
    study = publish(preset, trials=1, options={"has_check": False}, asks_guess=is_single)
    page.goto(f"{study.link}?PROLIFIC_PID=abc")
    clicked = user(page, percents=(50, 73, 0, 100)).walk()
    person = Participant.objects.get()
    stored = [(answer.given, answer.shown.get("videos", [])) for answer in person.answers.order_by("step")]
    assert stored == [(each["answer"], each["videos"]) for each in clicked]
    assert person.status == "finished"
    if is_single:
        assert person.answers.filter(kind="single", position=1).get().fake_percent == 50


@pytest.mark.slow
@pytest.mark.parametrize("user", [TouchUser, KeyboardUser])
def test_every_ask_can_be_answered_without_a_mouse(open_page, publish_design, user):
    page, study = (
        open_page(**PHONE if user is TouchUser else {}),
        publish_design(MIXED, clip={"seconds": 0.5}),
    )
    page.goto(study.link)
    check_export(study, user(page, chosen={"country": "Croatia", "uses": "Feeds"}).walk())
