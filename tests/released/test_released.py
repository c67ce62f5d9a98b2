"""What each release stored must open whole in every later one. Add a folder for each release; change none.

The clips are drawn samples. Every participant is simulated, or scripted: one stopped midway, one withdrew.
"""

import json
import re
from pathlib import Path

import pytest
import yaml

from tests.released.helpers import TABLES, assert_holds, open_installation, read_rows, unpack
from tests.support.videos import make_video, read_encoder_setting

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/data.zip"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.mark.parametrize("stored_as", ["data.zip", "backup.zip"])
def test_an_installation_opens_whole(release, stored_as, tmp_path):
    installation = open_installation(release / stored_as, tmp_path / "data")
    now, videos = tmp_path / "now", tmp_path / "videos"
    installation.run_all(
        ("export_data", "single", "--out", now), ("export_stimuli", "samples", "--out", videos)
    )
    then = unpack(release / "export.zip", tmp_path / "then")
    for table in TABLES:
        assert_holds(read_rows(now / f"{table}.csv"), read_rows(then / f"{table}.csv"))
    assert len(list(videos.glob("*.mp4"))) == 20

    resumed = "Person(Study.named('single'), 'scripted-midway')"
    kinds = installation.evaluate(f"[step['kind'] for step in {resumed}.walk()]")
    assert kinds == ["update", "single", "update", "single", "update"]


def test_a_study_file_and_an_export_open_whole(release, tmp_path):
    installation = open_installation(release / "data.zip", tmp_path / "data")
    installation.run("load_study", release / "study.yaml", "--slug", "again", "--open")
    then = yaml.safe_load((release / "study.yaml").read_text()) | {"slug": "again"}
    now = installation.run("dump_study", "again", "--with-codes")
    settings = {name: value for name, value in then.items() if name not in ("format", "steps")}
    assert_holds(yaml.safe_load(now), settings)
    # The file gives the very study that was stored beside it.
    stored = installation.run("dump_study", "single", "--with-codes")
    assert now == stored.replace("slug: single", "slug: again")

    export = unpack(release / "export.zip", tmp_path / "export")
    result = installation.run("regress", export, "accuracy ~ is_fake", "--simulated", "--all-rows", "--json")
    assert json.loads(result)["n"] == len(read_rows(export / "trials.csv"))


def test_a_fake_that_is_added_to_a_stored_set_is_encoded_as_its_others_were(release, tmp_path):
    installation = open_installation(release / "data.zip", tmp_path / "data")
    make_video(tmp_path / "more/fake/late.mp4", size="160x120")
    installation.run_all(
        ("import_stimuli", tmp_path / "more", "--set", "samples"),
        ("export_stimuli", "samples", "--out", tmp_path / "videos"),
    )
    settings = {path.name: read_encoder_setting(path.read_bytes()) for path in tmp_path.glob("videos/*.mp4")}
    # The shortest gap between key frames follows the frame rate.
    chosen = {re.sub(rb"keyint_min=\d+", b"", setting) for setting in settings.values()}
    assert "late.none.mp4" in settings and len(chosen) == 1
