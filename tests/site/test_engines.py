"""A study of every medium, with sound, in each browser engine."""

import pytest

from tests.site.designs import check_export
from tests.site.engines import ENGINES, open_engine, run_speakers
from tests.site.helpers import write_block
from tests.support.browsing import Visitor, wait_for_step
from tests.support.services import wait_until

pytestmark = pytest.mark.slow

CLIP = {"sound": True, "seconds": 1}
VERDICT = (
    "[{name: verdict, kind: real_or_fake, confidence: 5}, {name: why, kind: text, label: Why, lines: 1}]"
)
SIDE = "[{name: verdict, kind: side}]"
LIST_VOLUMES = "() => [...document.querySelectorAll('video')].map(video => video.muted ? 0 : video.volume)"
COUNT_CHANGES = """() => {
    window.changes = 0;
    addEventListener('ratechange', () => changes++, true);
}"""


@pytest.fixture(scope="module")
def speakers():
    with run_speakers() as speakers:
        yield speakers


@pytest.fixture(scope="module", params=ENGINES)
def engine(request, speakers, browser):
    with open_engine(request.param, speakers, browser.browser_type) as page:
        yield page


@pytest.mark.parametrize("medium", ["video", "image", "audio", "text"])
def test_the_export_holds_what_was_clicked(engine, speakers, publish_design, medium):
    study = publish_design(write_block(VERDICT, min_view_s=0.5), medium, "Said so.", CLIP, slug=medium)
    visitor = Visitor(engine)
    engine.goto(study.link)
    visitor.walk(until="trial")
    visitor.answer()
    if medium in ("video", "audio"):
        # In the second trial, where the sound check's beeps and the tap on consent are well behind.
        with speakers.listening() as count_seconds_heard:
            wait_for_step(engine)
            engine.evaluate("() => document.querySelector('[data-part=replay]').click()")
            wait_until(lambda: count_seconds_heard() > 0.4)
    trials = check_export(study, visitor.walk())
    assert [row["medium"] for row in trials] == [medium] * 2
    assert all(float(row["watched_ms"]) >= 500 for row in trials)


def test_the_halves_of_a_pair_keep_one_speed_and_their_frames_are_counted(engine, publish_design):
    study = publish_design(write_block(SIDE, layout="pair", min_view_s=1), clip=CLIP | {"seconds": 5})
    visitor = Visitor(engine)
    engine.goto(study.link)
    engine.evaluate(COUNT_CHANGES)
    visitor.walk(until="pair")
    left, right = engine.evaluate(LIST_VOLUMES)
    assert left == 1 and right < 0.0001
    trials = check_export(study, visitor.walk())
    assert engine.evaluate("() => changes") == 0
    assert all(float(row[f"frames_{side}"]) > 0 for row in trials for side in ("left", "right"))
