"""The product as real processes: a browser on the review page, and an import that is killed."""

import subprocess

from django.core.files.storage import storages
from playwright.sync_api import expect

from detectfakes.jobs import wait_for
from detectfakes.models import Job
from stimuli.importing.imports import import_stimuli
from stimuli.models import Rendition, StimulusSet
from tests.support.services import wait_until
from tests.support.site import MANAGE, product_environment, running
from tests.support.videos import by_name, import_and_render, make_video, read_pictures


def test_the_review_page_follows_the_work_and_plays_renditions_together(site, page, admin_client, tmp_path):
    jobs = import_stimuli(make_video(tmp_path / "real" / "a.mp4", seconds=20).parents[1], "clips")
    page.context.add_cookies([{"name": "sessionid", "value": admin_client.session.session_key, "url": site}])
    page.goto(f"{site}/admin/stimuli/stimulusset/{StimulusSet.objects.get().pk}/change/")
    expect(page.get_by_text("1 waiting")).to_be_visible()
    wait_for(jobs, "Rendering")
    page.get_by_role("button", name="Play all").click()
    videos = page.locator("video")
    wait_until(
        lambda: videos.evaluate_all("videos => videos.map((video) => video.currentTime > 0.1)") == [True] * 2
    )
    page.get_by_role("button", name="Leave out").click()
    expect(page.get_by_role("button", name="Put back")).to_be_visible()


def test_a_killed_import_leaves_only_whole_renditions_and_can_be_finished(transactional_db, tmp_path):
    for number in range(3):
        make_video(tmp_path / "real" / f"{number}.mp4", seconds=4)
    command = [*MANAGE, "import_stimuli", tmp_path, "--set", "clips"]
    with running(command, env=product_environment(TMPDIR=str(tmp_path)), stderr=subprocess.DEVNULL):
        wait_until(lambda: Job.objects.filter(status="running") and list(tmp_path.glob("*/*/*")))
    assert import_and_render(tmp_path) == []
    assert set(by_name("status").values()) == {"ready"}
    lengths = [
        len(read_pictures(storages["videos"].open(each.file_name))) for each in Rendition.objects.all()
    ]
    assert lengths == [100] * 6
