"""A minimum viewing time and a display limit, and the ways that someone might get round them."""

from playwright.sync_api import expect

from tests.site.helpers import LONG, PLAIN, button, list_trials, reach, read_videos, wait_for_media_time
from tests.support.browsing import list_videos


def test_a_minimum_viewing_time_counts_only_what_was_played(page, publish):
    reach(page, publish(options=PLAIN | {"min_view_s": 100}, clip=LONG).link, "page").answer()
    expect(button(page, "Pause")).to_be_visible()
    page.locator("video").evaluate("video => { video.currentTime = 101; video.playbackRate = 8 }")
    wait_for_media_time(page, 101.5)
    assert read_videos(page, "playbackRate") == [1]
    expect(page.get_by_text("Please watch first")).to_be_visible()
    expect(page.get_by_role("slider")).to_be_disabled()


def test_answers_open_once_the_minimum_is_watched_even_if_the_clip_is_shorter(page, publish):
    reach(page, publish(options=PLAIN | {"min_view_s": 1.5}).link, "feedback")
    figures = list_trials()[0].playback
    assert figures["watched_ms"] >= 1500 and figures["replays"] >= 1


def test_a_display_limit_outlasts_a_reload_and_the_reveal(page, publish):
    visitor = reach(page, publish(options={"has_check": False, "display_s": 0.5}, clip=LONG).link, "single")
    for go_on in (page.reload, visitor.answer, visitor.answer):
        expect(page.get_by_text("The viewing time is over.")).to_be_visible()
        assert not list_videos(page)
        go_on()
    first, update = list_trials()
    assert first.playback["watched_ms"] >= 500 and first.playback["width_px"] > 0
    assert not update.playback.get("watched_ms")


def test_no_native_control_is_in_reach_and_a_limited_video_is_blank_while_paused(page, publish):
    reach(page, publish(options=PLAIN | {"display_s": 100}, clip=LONG).link, "single")
    wanted = {"controls": False, "playsInline": True, "disablePictureInPicture": True}
    assert {name: read_videos(page, name)[0] for name in wanted} == wanted
    expect(page.locator("video")).to_have_css("pointer-events", "none")
    page.locator("video").evaluate("video => video.pause()")
    expect(page.locator("video")).to_have_css("opacity", "0")
    button(page, "Play").click()
    expect(page.locator("video")).to_have_css("opacity", "1")
