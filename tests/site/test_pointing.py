"""The ask for a point on the picture."""

import pytest
from playwright.sync_api import expect

from tests.site.accessibility import audit
from tests.site.designs import read_export
from tests.site.helpers import LONG, button, reach, wait_for_media_time, write_block
from tests.support.browsing import wait_for_step
from tests.support.people import Person
from tests.support.studies import make_design

STEPS = write_block("[{name: where, kind: point}]")


def test_a_tap_or_the_keyboard_gives_a_share_of_the_picture_itself(phone, publish_design):
    study = publish_design(STEPS, clip=LONG | {"width": 54, "height": 96})
    reach(phone, study.link, "trial")
    expect(button(phone, "Submit")).to_be_disabled()
    wait_for_media_time(phone, 0.2)
    box = phone.locator("video").bounding_box()
    phone.touchscreen.tap(box["x"] + 0.25 * box["width"], box["y"] + 0.8 * box["height"])
    phone.reload()
    wait_for_step(phone)
    expect(phone.locator(".pointing i")).to_be_visible()
    audit(phone)
    button(phone, "Submit").click()
    expect(phone.locator("#place")).to_have_text("Video 2 of 2")
    wait_for_step(phone)
    phone.get_by_label("From the top").press("PageDown")
    button(phone, "Submit").click()
    assert wait_for_step(phone) == "done"
    tapped, keyed = (
        [float(row[f"response_where_{name}"]) for name in ("x", "y", "time_s")]
        for row in read_export(study)["trials"]
    )
    assert tapped[:2] == pytest.approx([0.25, 0.8], abs=0.01) and tapped[2] >= 0.2
    assert keyed[:2] == [0.5, 0.4]


@pytest.mark.django_db
@pytest.mark.parametrize("point", [{"x": 1.1, "y": 0}, {"x": 0}, {"x": 0, "y": 0, "time_s": -1}, [0, 0]])
def test_a_point_off_the_picture_is_refused(point):
    assert Person(make_design(STEPS)).send({"responses": {"where": point}}).status_code == 400
