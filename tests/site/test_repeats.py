"""A double tap, a double click or a held key is one action. The page's clock is held for exact gaps."""

import pytest
from playwright.sync_api import expect

from experiments.models import Participant
from tests.site.helpers import LONG, PLAIN, button, list_trials, reach, read_videos
from tests.support.browsing import wait_for_step

GAP_MS = 200


def repeat(page, control, device, has_changed, times=2):
    """Press a control, then press the same spot or key again once the page has changed."""
    expect(control).to_be_enabled()
    box = control.bounding_box()
    spot = box["x"] + box["width"] / 2 + 10, box["y"] + box["height"] / 2
    control.focus()
    presses = {
        "touch": lambda: page.touchscreen.tap(*spot),
        "mouse": lambda: page.mouse.click(*spot),
        "key": lambda: page.keyboard.press("Enter"),
    }
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 2)
    presses[device]()
    expect(has_changed).to_be_visible()
    for _ in range(times - 1):
        page.clock.run_for(GAP_MS)
        presses[device]()
    page.clock.resume()


@pytest.fixture
def page(phone):
    phone.clock.install()
    return phone


@pytest.mark.parametrize(("device", "times"), [("touch", 2), ("touch", 5), ("mouse", 2), ("key", 2)])
def test_a_repeat_answers_neither_the_advice_nor_the_feedback(page, publish, device, times):
    reach(page, publish(options={"has_check": False}).link, "single")
    page.get_by_role("slider").fill("80")
    repeat(page, button(page, "Submit"), device, button(page, "Keep my answer"), times)
    assert (wait_for_step(page), len(list_trials())) == ("update", 1)
    repeat(page, button(page, "Keep my answer"), device, button(page, "Next"), times)
    assert (wait_for_step(page), len(list_trials())) == ("feedback", 2)


def test_a_second_tap_on_next_does_not_answer_the_next_pair(page, publish):
    reach(page, publish("paper-pairs", trials=3).link, "feedback")
    repeat(page, button(page, "Next"), "touch", page.get_by_text("Pair 2 of 3"))
    assert (wait_for_step(page), len(list_trials())) == ("pair", 1)


def test_a_second_tap_neither_undoes_a_pause_nor_reaches_what_a_dialog_hid(page, publish):
    reach(page, publish(options=PLAIN, clip=LONG).link, "single")
    repeat(page, button(page, "Pause"), "touch", button(page, "Play"))
    assert read_videos(page, "paused") == [True]
    button(page, "Withdraw").click()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 2)
    button(page, "Go back").click()
    expect(page.get_by_role("slider")).to_be_disabled()
    page.clock.resume()
    assert (wait_for_step(page), Participant.objects.get().has_ended) == ("single", False)


def test_a_held_key_does_not_pass_the_feedback(page, publish):
    reach(page, publish(options=PLAIN).link, "single")
    page.get_by_role("slider").fill("80")
    button(page, "Submit").focus()
    page.keyboard.down("Enter")
    expect(button(page, "Next")).to_be_focused()
    page.keyboard.down("Enter")
    assert wait_for_step(page) == "feedback"
