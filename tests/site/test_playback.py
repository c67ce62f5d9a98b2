"""The player, and what it records."""

import re

import pytest
from playwright.sync_api import expect

from experiments.models import Participant
from tests.site.helpers import (
    LONG,
    PLAIN,
    button,
    list_trials,
    reach,
    read_videos,
    set_hidden,
    wait_for_clock,
    wait_for_media_time,
)
from tests.support.browsing import list_videos, wait_for_step
from tests.support.studies import add_stimulus, make_set

# As on an iPhone: only the handler of a tap on a play button may start a video.
REFUSE_AUTOPLAY = """
const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () {
    if (window.event?.target.dataset?.part === 'start') return play.call(this);
    return Promise.reject(new DOMException('No tap', 'NotAllowedError'));
};"""
REFUSE_SOUND = REFUSE_AUTOPLAY.replace("window.event?.target.dataset?.part === 'start'", "this.muted")
STICK_UNTIL_LOADED_AGAIN = """
const media = HTMLMediaElement.prototype, {load} = media;
const {get} = Object.getOwnPropertyDescriptor(media, 'currentTime');
media.load = function () { this.isFresh = true; load.call(this) };
Object.defineProperty(media, 'currentTime', {get() { return this.isFresh ? get.call(this) : 0.004 }});"""
# Gives where the video froze, and the trial's viewing time when it is loaded again, in milliseconds.
FREEZE_UNTIL_LOADED_AGAIN = """async video => {
    const {recall} = await import('/static/site/store.js');
    const frozenS = video.currentTime;
    Object.defineProperty(video, 'currentTime', {get: () => frozenS, set() {}, configurable: true});
    await new Promise(resolve => video.addEventListener('emptied', resolve));
    delete video.currentTime;
    return [1000 * frozenS, recall('watched 1')];
}"""
SLOW_LINE = {"offline": False, "latency": 0, "downloadThroughput": 100_000, "uploadThroughput": 100_000}
LOG_TREATMENT = """() => window.treatment = [...document.querySelectorAll('video')].map(video => {
    const log = [];
    for (const type of ['seeking', 'ratechange']) video.addEventListener(type, () => log.push(type));
    return log;
})"""
IN_STEP = """() => {
    const [left, right] = document.querySelectorAll('video');
    return !left.paused && !right.paused && Math.abs(left.currentTime - right.currentTime) < 0.25;
}"""


def test_a_pair_is_kept_in_step_by_treating_both_alike_with_at_most_one_audible(page, publish):
    reach(page, publish("paper-pairs", clip=LONG | {"sound": True}).link, "pair")
    page.evaluate(LOG_TREATMENT)
    page.locator("video").last.evaluate("video => video.currentTime += 50")
    page.wait_for_function("() => treatment[0].length")
    page.wait_for_function(IN_STEP)
    left, right = page.evaluate("treatment")
    assert set(left) == set(right) == {"seeking"}
    for name, volumes in [("left", [1, 1e-5]), ("right", [1e-5, 1])]:
        assert (read_videos(page, "volume"), read_videos(page, "muted")) == (volumes, [False, False])
        button(page, f"Sound: {name}").click()
    assert read_videos(page, "muted") == [True, True]
    page.locator("video").first.evaluate("video => video.pause()")
    expect(button(page, "Play")).to_be_visible()
    assert read_videos(page, "paused") == [True, True]


def test_the_next_clip_is_fetched_before_it_is_needed(page, publish):
    fetched = []
    page.on("requestfinished", lambda request: fetched.append(request.url))
    visitor = reach(page, publish(options=PLAIN).link, "feedback")
    page.wait_for_function(
        "() => performance.getEntriesByType('resource').filter(e => e.name.includes('/videos/')).length == 2"
    )
    page.context.set_offline(True)
    visitor.walk(until="single")
    assert [url for url in fetched if url.endswith(list_videos(page)[0])]


def test_a_refused_play_shows_a_play_button_and_starts_no_clock(page, publish):
    page.add_init_script(REFUSE_AUTOPLAY)
    visitor = reach(page, publish(options=PLAIN, clip=LONG).link, "page")
    for _trial in range(2):
        visitor.walk(until="blocked")
        expect(button(page, "Play the video")).to_be_visible()
        expect(page.get_by_role("slider")).to_be_disabled()
        wait_for_clock(page, 500)
        before = page.evaluate("Date.now()")
        visitor.answer()
        visitor.answer()
        assert 0 < list_trials()[-1].response_ms <= page.evaluate("Date.now()") - before


@pytest.mark.parametrize(("sound", "kind"), [(False, "single"), (True, "blocked")])
def test_where_sound_needs_a_tap_only_a_clip_with_sound_waits_for_one(page, publish, sound, kind):
    page.add_init_script(REFUSE_SOUND)
    reach(page, publish(options=PLAIN, clip={"sound": sound}).link, "page").answer()
    assert wait_for_step(page) == kind
    assert read_videos(page, "muted") == [not sound]


@pytest.mark.parametrize("reply", [{"status": 404}, {"body": "not a video"}])
def test_a_failed_clip_offers_a_retry_then_a_skip_that_is_never_scored(page, publish, reply):
    page.route("**/videos/*", lambda route: route.fulfill(**reply))
    visitor = reach(page, publish(options=PLAIN).link, "page")
    visitor.answer()
    expect(button(page, "Try again")).to_be_visible()
    expect(button(page, "Skip this video")).to_be_hidden()
    expect(page.get_by_role("slider")).to_be_disabled()
    button(page, "Try again").click()
    button(page, "Skip this video").click()
    expect(page.locator("#place")).to_have_text("Video 2 of 2")
    expect(button(page, "Try again")).to_be_visible()
    page.unroute_all()
    button(page, "Try again").click()
    visitor.walk()
    skipped, answered = list_trials()
    assert (skipped.skipped, skipped.correct, skipped.response_ms) == (True, None, None)
    assert (skipped.playback["retries"], answered.playback["retries"], answered.skipped) == (1, 1, False)
    expect(page.locator(".score").first).to_contain_text("of 1")


def test_a_download_that_goes_silent_fails_and_is_tried_again_on_reconnecting(page, publish):
    page.clock.install()
    page.route("**/videos/*", lambda route: None)
    reach(page, publish().link, "page").answer()
    expect(page.get_by_text("Loading the video")).to_be_visible()
    page.clock.fast_forward(21_000)
    expect(button(page, "Try again")).to_be_visible()
    page.unroute_all(behavior="ignoreErrors")
    page.context.set_offline(True)
    page.context.set_offline(False)
    assert wait_for_step(page) == "single"


def test_someone_whose_device_plays_nothing_gets_the_way_out(page, publish):
    page.route("**/videos/*", lambda route: route.abort())
    reach(page, f"{publish(exit_incompatible='NOVIDEO').link}?PROLIFIC_PID=a", "page").answer()
    for name in ("Try again", "No video plays on this device", "Stop the study"):
        button(page, name).click()
    expect(page.get_by_text("NOVIDEO")).to_be_visible()
    assert Participant.objects.get().status == "incompatible"


def test_a_trial_records_how_it_played(page, publish):
    visitor = reach(page, publish(options=PLAIN, clip=LONG).link, "single")
    wait_for_media_time(page, 0.4)
    page.reload()
    wait_for_media_time(page, 0.3)
    page.locator("video").evaluate(
        """video => {
            video.dispatchEvent(new Event('waiting'));
            video.getVideoPlaybackQuality = () => ({droppedVideoFrames: 1000});
        }"""
    )
    button(page, "Replay").click()
    set_hidden(page, True)
    assert read_videos(page, "paused") == [True]
    wait_for_clock(page, 500)
    set_hidden(page, False)
    expect(button(page, "Pause")).to_be_visible()
    box = page.locator("video").bounding_box()
    visitor.answer()
    [answer] = list_trials()
    figures = answer.playback
    assert (figures["reloads"], figures["replays"], figures["retries"]) == (1, 1, 0)
    assert figures["stalls"] >= 1 and figures["dropped_frames"] >= 1000
    assert figures["watched_ms"] >= 600 and figures["hidden_ms"] >= 500
    assert answer.response_ms >= figures["watched_ms"] + 400
    assert (figures["width_px"], figures["height_px"]) == pytest.approx((box["width"], box["height"]), abs=1)


def test_instructions_play_the_example_clips(page, publish):
    stimulus_set = make_set(pairs=2)
    add_stimulus(stimulus_set, "shown", True, role="example")
    reach(page, publish(stimulus_set=stimulus_set).link, "page")
    wait_for_media_time(page, 0.1)
    expect(page.get_by_role("figure")).to_contain_text("A deepfake")
    assert wait_for_step(page) == "page"


def test_a_slow_download_shows_its_progress_and_a_lost_one_names_the_connection(page, publish):
    visitor = reach(page, publish(options=PLAIN, clip=LONG).link, "page")
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.setCacheDisabled", {"cacheDisabled": True})
    visitor.walk(until="feedback")
    devtools.send("Network.emulateNetworkConditions", SLOW_LINE)
    page.route("**/videos/*", lambda route: route.abort(), times=1)
    page.reload()
    expect(page.get_by_role("alert").first).to_contain_text("check your connection")
    button(page, "Try again").click()
    expect(page.locator("[data-part=percent]")).to_have_text(re.compile(r"^[1-9]\d?%$"))


def test_a_clip_that_stood_ready_and_does_not_start_is_loaded_afresh(page, publish):
    page.add_init_script(STICK_UNTIL_LOADED_AGAIN)
    reach(page, publish(options=PLAIN | {"min_view_s": 0.2}, clip=LONG).link, "feedback")
    figures = list_trials()[0].playback
    assert (figures["plays"], figures["retries"]) == (1, 0)


def test_a_pair_whose_second_half_freezes_gains_no_viewing_time_until_both_are_loaded_afresh(page, publish):
    visitor = reach(page, publish("paper-pairs", clip=LONG).link, "pair")
    wait_for_media_time(page, 0.2)
    frozen_at_ms, watched_ms = page.locator("video").last.evaluate(FREEZE_UNTIL_LOADED_AGAIN)
    assert watched_ms < frozen_at_ms + 300
    page.wait_for_function(IN_STEP)
    visitor.answer()
    assert list_trials()[0].playback["stalls"] >= 2


def test_a_clip_that_never_moves_cannot_be_judged_and_offers_a_retry(page, publish):
    page.clock.install()
    page.add_init_script("Object.defineProperty(HTMLMediaElement.prototype, 'currentTime', {get: () => 0})")
    reach(page, publish(options=PLAIN, clip=LONG).link, "page").answer()
    expect(button(page, "Pause")).to_be_enabled()
    expect(page.get_by_role("slider")).to_be_disabled()
    page.clock.run_for(11_000)
    expect(button(page, "Try again")).to_be_visible()
