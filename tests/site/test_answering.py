"""The slider, the reveal and the feedback."""

from django.utils import timezone
from playwright.sync_api import expect

from experiments.assignment.plans import Trial
from experiments.models import CrowdSummary, Participant
from tests.site.helpers import LONG, PLAIN, button, list_trials, reach, read_videos, wait_for_media_time
from tests.support.browsing import wait_for_step

NO_CHECK = {"has_check": False}


def find_centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2


def test_the_slider_holds_no_answer_until_it_is_given_one(page, publish):
    reach(page, publish(options=PLAIN).link, "single")
    slider = page.get_by_role("slider")
    expect(slider).to_have_value("50")
    slider.press("Enter")
    expect(button(page, "Submit")).to_be_disabled()
    readings = {
        0: "100% confidence this is NOT a DeepFake",
        49: "51% confidence this is NOT a DeepFake",
        50: "Just as likely a DeepFake as not",
        100: "100% confidence this is a DeepFake",
    }
    assert page.locator(".anchors span").all_inner_texts() == [readings[0], readings[50], readings[100]]
    for value, words in readings.items():
        slider.fill(str(value))
        expect(slider).to_have_attribute("aria-valuetext", words)
        expect(page.locator("output")).to_have_text(words)
    assert not list_trials()


def test_a_tap_anywhere_on_the_thumb_gives_exactly_50_and_a_drag_moves_it(phone, publish):
    reach(phone, publish(options=PLAIN).link, "single")
    slider = phone.get_by_role("slider")
    x, y = find_centre(slider), slider.bounding_box()["y"] + 20
    phone.touchscreen.tap(x + 10, y)
    expect(button(phone, "Submit")).to_be_enabled()
    expect(slider).to_have_value("50")
    phone.mouse.move(x, y)
    phone.mouse.down()
    phone.mouse.move(x - 30, y)
    phone.mouse.up()
    expect(slider).to_have_value("40")


def test_the_reveal_shares_the_scale_and_leaves_the_video_playing(page, publish):
    visitor = reach(page, publish(options=NO_CHECK, clip=LONG).link, "single")
    wait_for_media_time(page, 0.5)
    video, size = page.query_selector("video"), page.locator("video").bounding_box()
    visitor.answer()
    assert video.evaluate("video => video.isConnected && !video.paused && video.currentTime > 0.5")
    assert page.locator("video").bounding_box() == size
    box = page.get_by_role("slider").bounding_box()
    pinned = {
        judge: round(100 * (find_centre(page.locator(f".pin.{judge}")) - box["x"] - 14) / (box["width"] - 28))
        for judge in ("you", "model")
    }
    button(page, "Keep my answer").click()
    assert wait_for_step(page) == "feedback"
    first, update = list_trials()
    assert pinned == {"you": 73, "model": update.shown["model_fake_percent"]}
    assert update.fake_percent == first.fake_percent == 73
    expect(page.locator("h1")).to_have_text(
        "Correct. It is a deepfake." if first.is_fake else "Not this time. It is real."
    )
    expect(page.locator(".prompt")).to_contain_text("The model:")
    expect(page.locator(".prompt")).not_to_contain_text("Other people")


def test_a_wrong_pick_shows_the_fake_and_the_studys_message(page, publish):
    study = publish("paper-pairs", options={"wrong_answer_message": "Slow down."})
    visitor = reach(page, study.link, "pair")
    plan = Participant.objects.get().plan
    other = {"left": "right", "right": "left"}
    visitor.sides = iter([Trial(*plan[0]).fake_side, other[Trial(*plan[1]).fake_side]])
    for is_right in (True, False):
        visitor.walk(until="feedback")
        answer = list_trials()[-1]
        assert answer.correct == is_right
        tags = ["Deepfake", "Real"] if answer.shown["fake_side"] == "left" else ["Real", "Deepfake"]
        expect(page.locator(".tag")).to_have_text(tags)
        assert page.locator(".message").is_visible() != is_right
        visitor.answer()


def test_the_crowd_appears_in_the_feedback_on_request_and_in_the_score(page, publish):
    options = NO_CHECK | {"shows_crowd": True}
    study = publish(trials=1, options=options, asks_guess=True)
    percents = {clip.name: 80.4 if clip.is_fake else 19.6 for clip in study.set.stimuli.all()}
    CrowdSummary.objects.create(
        protocol=study.protocol, fake_percents={"single": percents}, refreshed_at=timezone.now()
    )
    visitor = reach(page, study.link, "feedback")
    expect(page.locator(".prompt")).to_contain_text("Other people: 80% confidence")
    visitor.walk()
    first, guess, update = list_trials()
    assert guess.given == {"value": 10}
    model_is_right = (update.shown["model_fake_percent"] > 50) == first.is_fake
    rows = [f"Your first answers{first.correct:d} of 1", f"Your final answers{update.correct:d} of 1"]
    rows += ["Crowd1 of 1", f"Model{model_is_right:d} of 1"]
    expect(page.locator(".score")).to_have_text(rows)
    expect(page.locator("main")).to_contain_text("This study asks how well people")
    assert not read_videos(page, "src")
