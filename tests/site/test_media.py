"""Images, audio and text, and pairs that play in turn."""

import pytest
from playwright.sync_api import expect

from experiments.models import Participant
from tests.site.helpers import LONG, button, list_trials, reach, write_block
from tests.support.browsing import COUNT_BEEPS, list_videos, wait_for_step

SIDE = "[{name: verdict, kind: side}]"
# Frames come only when the test asks, and each notes which halves it would have painted.
HOLD_FRAMES = """
const waiting = new Map();
let count = 0, now = 0;
window.requestAnimationFrame = callback => (waiting.set(++count, callback), count);
window.cancelAnimationFrame = id => waiting.delete(id);
performance.now = () => window.isPainting ? now : Date.now() - performance.timeOrigin;
window.paint = async frames => {
    const painted = [];
    [window.isPainting, now] = [true, performance.now()];
    while (painted.length < frames) {
        now += 1000 / 60;
        for (const [id, callback] of [...waiting]) if (waiting.delete(id)) callback(now);
        await null;
        const images = [...document.querySelectorAll('.frame img')];
        painted.push(images.map(img => getComputedStyle(img).opacity == 1));
    }
    window.isPainting = false;
    return painted;
};"""
# As in Safari: an element may make sound only once it has been told to play during a tap.
ALLOW_BY_ELEMENT = """
const allowed = new WeakSet(), play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () {
    if (window.event?.type === 'click' && window.event.isTrusted) allowed.add(this);
    if (this.muted || allowed.has(this)) return play.call(this);
    window.wasRefused = true;
    return Promise.reject(new DOMException('No tap', 'NotAllowedError'));
};"""
LOG_PLAYS = """window.heard = [];
for (const type of ['playing', 'ended'])
    addEventListener(type, ({target}) => heard.push([type, target.dataset.url]), true);"""


@pytest.mark.parametrize("halves", [1, 2])
def test_a_limited_image_is_painted_for_the_nearest_number_of_frames(page, publish_design, halves):
    layout = {"layout": "pair", "in_turn": True, "asks": SIDE} if halves == 2 else {}
    visitor = reach(page, publish_design(write_block(display_s=0.205, **layout), "image").link, "consent")
    page.evaluate(f"() => {{ {HOLD_FRAMES} }}")
    button(page, "I agree, start").click()
    expect(page.locator("[data-state=playing] img").first).to_have_js_property("complete", True)
    painted = page.evaluate("paint(70)")
    assert [sum(frame[half] for frame in painted if frame) for half in range(halves)] == [12] * halves
    assert not any(frame == [True, True] for frame in painted)
    expect(page.get_by_text("The viewing time is over.")).to_be_visible()
    page.reload()
    visitor.answer()
    assert list_trials()[0].playback["displayed_ms"] == 200 * halves


def test_a_reload_midway_leaves_only_the_rest_of_a_display_time(page, publish_design):
    reach(page, publish_design(write_block(display_s=0.5), "image").link, "consent")
    page.add_init_script(HOLD_FRAMES)
    page.evaluate(f"() => {{ {HOLD_FRAMES} }}")
    counts = []
    for show, frames in [(button(page, "I agree, start").click, 10), (page.reload, 70)]:
        show()
        expect(page.locator("[data-state=playing] img")).to_have_js_property("complete", True)
        counts.append(page.evaluate("paint", frames).count([True]))
    # The frame that was up at the reload has no end to be timed by.
    assert counts == [10, 21]


def test_text_is_never_markup_and_words_follow_the_medium(page, publish_design):
    text = "<img src=x onerror=alert(1)> **Said**\n\nthe mayor"
    visitor = reach(page, publish_design(write_block(min_view_s=0.5), "text", text).link, "single")
    assert page.get_by_role("group", name="Text to judge").text_content() == text
    expect(page.locator("#place")).to_have_text("Text 1 of 2")
    visitor.answer()
    assert list_trials()[0].playback["watched_ms"] >= 500


def test_the_sound_check_must_be_passed_once_and_plays_are_counted(page, publish_design):
    visitor = reach(
        page, publish_design(write_block(), "audio", "Said so.", {"seconds": 0.3}).link, "soundcheck"
    )
    button(page, "Play the beeps").click()
    expect(button(page, "2")).to_be_enabled()
    button(page, "3" if page.evaluate(COUNT_BEEPS) == 2 else "2").click()
    expect(page.get_by_role("alert")).to_contain_text("That was not it")
    visitor.walk(until="single")
    expect(page.get_by_role("group", name="Transcript")).to_have_text("Said so.")
    button(page, "Play again").click()
    expect(button(page, "Play again")).to_be_visible()
    visitor.answer()
    assert wait_for_step(page) == "single"
    figures = list_trials()[0].playback
    assert (figures["plays"], figures["replays"], figures["sound_check_tries"]) == (2, 1, 2)


def test_someone_who_hears_nothing_gets_the_way_out(page, publish_design):
    reach(page, publish_design(write_block(), "audio").link, "soundcheck")
    for name in ("I cannot hear anything", "Stop the study"):
        button(page, name).click()
    expect(page.locator("h1")).to_contain_text("Sorry", use_inner_text=True)
    assert Participant.objects.get().status == "incompatible"


def test_a_pair_of_recordings_is_heard_in_turn_before_any_answer(page, publish_design):
    page.add_init_script(LOG_PLAYS)
    study = publish_design(write_block(SIDE, layout="pair"), "audio", clip={"seconds": 0.4})
    visitor = reach(page, study.link, "pair")
    first, second = list_videos(page)
    heard = [each for each in page.evaluate("heard") if each[1]]
    assert heard == [["playing", first], ["ended", first], ["playing", second], ["ended", second]]
    button(page, "Play the second again").click()
    expect(button(page, "Play the first again")).to_be_visible()
    expect(button(page, "The second one")).to_be_enabled()
    visitor.answer()
    figures = list_trials()[0].playback
    assert (figures["plays_left"], figures["plays_right"], figures["replays"]) == (1, 2, 1)


def test_the_tap_on_consent_allows_sound_for_every_trial(page, publish_design):
    page.add_init_script(ALLOW_BY_ELEMENT)
    study = publish_design(write_block(SIDE, layout="pair", count=6), clip={"sound": True}, pairs=6)
    clicked = reach(page, study.link, "done").clicked
    assert (len(clicked), page.evaluate("window.wasRefused")) == (6, None)


def test_enlarging_is_recorded_and_leaves_the_recorded_size_alone(page, publish_design):
    visitor = reach(page, publish_design(write_block(may_enlarge=True), clip=LONG).link, "single")
    width = page.locator("video").bounding_box()["width"]
    button(page, "Enlarge").click()
    assert page.locator("video").bounding_box()["width"] > 2 * width
    page.keyboard.press("Escape")
    visitor.answer()
    figures = list_trials()[0].playback
    assert (figures["enlargements"], figures["width_px"]) == (1, pytest.approx(width, abs=1))
