"""Accessibility, and the fit of a trial to each screen."""

import pytest
from playwright.sync_api import expect

from tests.site.accessibility import audit
from tests.site.designs import MIXED
from tests.site.helpers import button, list_trials, reach, write_block
from tests.support.browsing import Visitor, wait_for_step
from tests.support.studies import add_stimulus, make_set

SCREENS = [(360, 640), (640, 360), (740, 360), (768, 1024), (1440, 780)]
PORTRAIT = {"width": 54, "height": 96}
PORTRAIT_TRIALS = """steps:
  - {name: singles, kind: block, count: 1, feedback: false, screens: [
      {name: judge, ask: [{name: verdict, kind: slider}]},
      {name: again, aid: inversion, ask: [{name: second, kind: slider}]}]}
  - {name: in_turn, kind: block, layout: pair, count: 1, feedback: false, in_turn: true}
  - {name: together, kind: block, layout: pair, count: 1, feedback: false}"""
PAIR_THEN_BREAK = """steps:
  - {name: pairs, kind: block, layout: pair, count: 1}
  - {name: pause, kind: break}
  - {name: singles, kind: block, count: 1}"""


def test_every_step_of_a_single_video_study_is_accessible(page, publish):
    stimulus_set = make_set(pairs=2)
    add_stimulus(stimulus_set, "shown", True, role="example")
    options = {"has_check": False}
    values = {"asks_guess": True, "exit_finished": "C0DE", "contact": "lab@example.org"}
    study = publish(trials=1, stimulus_set=stimulus_set, clip={"sound": True}, options=options, **values)
    page.goto(f"{study.link}?PROLIFIC_PID=abc")
    visitor = Visitor(page)
    while wait_for_step(page) != "done":
        audit(page)
        visitor.answer()
    audit(page)
    button(page, "Withdraw").click()
    audit(page)


def test_pairs_failures_and_the_other_pages_are_accessible(page, publish, site):
    study = publish("paper-pairs", options={"wrong_answer_message": "Slow down."})
    visitor = reach(page, study.link, "pair")
    audit(page)
    visitor.answer()
    audit(page)
    visitor.walk(until="pair")
    page.route("**/videos/*", lambda route: route.abort())
    page.reload()
    button(page, "Try again").click()
    expect(button(page, "Skip this video")).to_be_visible()
    audit(page)
    for address in (site, f"{site}/s/unknown/", f"{study.link}?preview=expired"):
        page.goto(address)
        expect(page.locator("h1")).to_be_visible()
        audit(page)


@pytest.mark.parametrize("shape", [(96, 54), (54, 96)])
@pytest.mark.parametrize(("preset", "kind"), [("paper-single", "update"), ("paper-pairs", "pair")])
def test_a_trial_fits_each_screen_without_scrolling(page, publish, preset, kind, shape):
    reach(page, publish(preset, clip={"width": shape[0], "height": shape[1]}).link, kind)
    for width, height in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        page_size = page.evaluate(
            "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
        )
        assert page_size == [width, height]
        first, *others = (video.bounding_box() for video in page.locator("video").all())
        assert first["width"] / first["height"] == pytest.approx(shape[0] / shape[1], rel=0.01)
        assert max(first["width"] / width, first["height"] / height) > 0.28
        for second in others:
            assert (second["width"], second["height"]) == pytest.approx(
                (first["width"], first["height"]), abs=0.1
            )
            before, level = ("y", "x") if width < height and shape[0] > shape[1] else ("x", "y")
            assert first[before] < second[before] and first[level] == second[level]


@pytest.mark.slow
@pytest.mark.parametrize("medium", ["video", "audio", "text"])
def test_every_ask_and_medium_is_accessible_with_its_messages_showing(page, publish_design, medium):
    study = publish_design(
        MIXED if medium == "video" else PAIR_THEN_BREAK, medium, "Said so.", {"sound": True}
    )
    visitor = reach(page, study.link, "consent", chosen={"verdict": "fake"})
    visitor.answer()
    while (kind := wait_for_step(page)) != "done":
        if kind == "questionnaire":
            button(page, "Continue").click()
        audit(page)
        visitor.answer()
    audit(page)
    reach(page, study.link, "returning")
    audit(page)


def measure_videos(page):
    return [round(video.bounding_box()["width"]) for video in page.locator("video").all()]


def test_a_portrait_clip_is_240_px_wide_on_a_small_phone_alone_with_an_aid_or_in_turn(phone, publish_design):
    study = publish_design(PORTRAIT_TRIALS, clip=PORTRAIT | {"seconds": 0.5})
    visitor = reach(phone, study.link, "single")
    assert measure_videos(phone) == [241]
    visitor.walk(until="update")
    assert measure_videos(phone) == [241, 107]
    assert phone.evaluate("document.documentElement.scrollHeight") == 640
    button(phone, "Swap their sizes").click()
    assert measure_videos(phone) == [107, 241]
    audit(phone)
    visitor.walk()
    *_, in_turn, together = (answer.playback["width_px"] for answer in list_trials())
    assert (in_turn, together) == (241, 178)


def test_neither_a_transcript_nor_large_text_takes_from_a_portrait_clip(phone, publish_design):
    reach(phone, publish_design(write_block(), text="Said so.", clip=PORTRAIT).link, "single")
    assert measure_videos(phone) == [241]
    phone.evaluate("document.documentElement.style.fontSize = '200%'")
    assert measure_videos(phone) == [241]


@pytest.mark.parametrize("clip", [{}, PORTRAIT])
def test_the_stimulus_stays_in_view_as_the_asks_scroll_and_no_notice_covers_it(page, publish_design, clip):
    asks = f"[{{name: verdict, kind: slider}}, {{name: cues, kind: scale, items: {list('abcdefgh')}}}]"
    visitor = reach(page, publish_design(write_block(asks), clip=clip).link, "trial")
    page.context.set_offline(True)
    visitor.act("trial")
    expect(page.locator("#notice")).to_contain_text("not sent yet")
    for width, height in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("scrollTo(0, 9999)")
        video, notice = page.locator("video").bounding_box(), page.locator("#notice").bounding_box()
        assert video["y"] >= 0
        assert video["y"] + video["height"] <= notice["y"] or video["x"] + video["width"] <= notice["x"]
