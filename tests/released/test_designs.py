"""Studies of every medium, with sessions, a picture, an amendment and a paid bonus, as releases stored them.

`designs.zip` holds each study's file and export, and every reply that the release went on to give to a
scripted person who was midway. The stimuli are generated squares, noises and notes.
"""

import json
from pathlib import Path

import pytest

from tests.released.helpers import TABLES, assert_holds, open_installation, read_rows, unpack

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/designs.zip"))


@pytest.mark.parametrize("stored_as", ["data.zip", "backup.zip"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_each_design_is_exported_loaded_and_finished_as_it_was(release, stored_as, tmp_path):
    installation = open_installation(release / stored_as, tmp_path / "data")
    then = unpack(release / "designs.zip", tmp_path / "then")
    people = [json.loads(line) for line in (then / "conversations.jsonl").read_text().splitlines()]
    slugs = [person["study"] for person in people]
    assert sorted(slugs) == sorted(path.stem for path in then.glob("*.yaml"))

    installation.run_all(
        *(("export_data", slug, "--out", tmp_path / slug) for slug in slugs),
        *(("load_study", then / f"{slug}.yaml", "--slug", f"{slug}-again") for slug in slugs),
    )
    for slug in slugs:
        for table in TABLES:
            assert_holds(*(read_rows(folder / slug / f"{table}.csv") for folder in (tmp_path, then)))

    tokens = [(person["token"], person["seed"]) for person in people]
    conversations, designs, bonuses = installation.evaluate(
        f"[[finish(*person) for person in {tokens}],"
        " {study.slug: [study.factors, study.steps, study.pictures] for study in Study.objects.all()},"
        " list(Bonus.objects.values_list('state', flat=True))]"
    )
    assert_holds(conversations, [person["replies"] for person in people])
    assert [designs[f"{slug}-again"] for slug in slugs] == [designs[slug] for slug in slugs]
    assert bonuses == ["paid"]
