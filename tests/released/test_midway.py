"""An upgrade in the middle of fieldwork, held to what version 0.1 itself went on to do.

`0.1-midway` holds a database with four open studies that use every option of format 1, and a draft. Its
stimuli have no files, and its people are simulated or scripted. Beside it are what 0.1 then gave: each
arm's route, every reply to the people who were midway, and the exports once they had finished.
"""

import json
import re
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
import yaml

from tests.released.helpers import TABLES, assert_holds, open_installation, read_rows, unpack

RECORDED = Path(__file__).parent / "0.1-midway"
STUDIES = ("single", "pairs", "mixed", "guess")
CLOCK_COLUMNS = ("answered_at", "last_seen_at")


@pytest.fixture
def installation(tmp_path):
    return open_installation(RECORDED / "database.zip", tmp_path / "data")


def test_people_who_were_midway_get_the_same_replies_and_leave_the_same_exports(installation, tmp_path):
    lines = (unpack(RECORDED / "conversations.zip", tmp_path) / "conversations.jsonl").read_text()
    people = [json.loads(line) for line in lines.splitlines()]
    assert {person["study"] for person in people} == set(STUDIES)
    tokens = [(person["token"], person["seed"]) for person in people]
    conversations = installation.evaluate(f"[finish(*person) for person in {tokens}]")
    assert_holds(conversations, [person["replies"] for person in people])

    then = unpack(RECORDED / "exports.zip", tmp_path / "then")
    installation.run_all(*(("export_data", study, "--out", tmp_path / study) for study in STUDIES))
    for study in STUDIES:
        now = tmp_path / study
        for table in TABLES:
            rows = read_rows(then / study / f"{table}.csv")
            timeless = [{name: row[name] for name in row if name not in CLOCK_COLUMNS} for row in rows]
            assert_holds(read_rows(now / f"{table}.csv"), timeless)
        about_now, about_then = (
            json.loads((each / "study.json").read_text()) for each in (now, then / study)
        )
        for name in ("protocol_sha256", "factors", "model", "exclude_failed_check", "design"):
            assert_holds(about_now[name], about_then[name])


@pytest.mark.slow
def test_every_arm_keeps_its_route(installation):
    routes = json.loads((RECORDED / "routes.json").read_text())
    cases = [(study, route["cohort"], route["arms"]) for study in STUDIES for route in routes[study]]
    walked = installation.evaluate(f"[walk_route(*case) for case in {cases}]")
    recorded = [route["screens"] for study in STUDIES for route in routes[study]]
    # Every screen of a trial now goes by its block's name.
    unnamed = partial(re.sub, r":\w+:(?=\d)", "::")
    assert list(map(unnamed, walked)) == list(map(unnamed, recorded))


def test_an_opened_study_takes_a_new_quota_and_code_from_its_old_file(installation, tmp_path):
    for study in STUDIES:
        values = yaml.safe_load((RECORDED / f"{study}.yaml").read_text())
        edited = tmp_path / f"{study}.yaml"
        edited.write_text(yaml.safe_dump(values | {"quota": 77, "exit_finished": "NEW"}))
    installation.run_all(*(("load_study", tmp_path / f"{study}.yaml") for study in STUDIES))
    stored = installation.evaluate(
        "list(Study.objects.exclude(protocol=None).values_list('quota', 'exit_finished'))"
    )
    assert stored == [[77, "NEW"]] * len(STUDIES)


def test_an_opened_study_takes_a_new_quota_alone_and_the_draft_opens(installation):
    quotas = installation.evaluate(
        "[save_study({'quota': 88}, study).quota for study in Study.objects.all()]"
    )
    assert quotas == [88] * (len(STUDIES) + 1)
    installation.run("set_study_state", "draft", "open")
    kinds = installation.evaluate(
        "[step['kind'] for step in Person(Study.named('draft'), 'newcomer').walk()]"
    )
    assert kinds.count("single") == kinds.count("update") == 5


def test_a_stored_crowd_is_kept_under_its_studys_layout(installation, tmp_path):
    [file] = (tmp_path / "data").glob("*.sqlite3")
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute(
            "REPLACE INTO experiments_crowdsummary (protocol_id, fake_percents, refreshed_at, is_stale) "
            "SELECT protocol_id, ?, '2026-01-01', 0 FROM experiments_study WHERE slug IN ('single', 'pairs')",
            [json.dumps({"clip": 80})],
        )
        installation.run("dump_study", "single")
        kept = database.execute(
            "SELECT slug, fake_percents FROM experiments_crowdsummary JOIN experiments_study "
            "USING (protocol_id) WHERE slug IN ('single', 'pairs')"
        )
        assert {slug: json.loads(percents) for slug, percents in kept} == {
            "single": {"single": {"clip": 80}},
            "pairs": {"pair": {"clip": 80}},
        }
