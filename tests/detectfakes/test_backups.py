import json
import zipfile

import pytest

from tests.support.installations import Installation

DUMP = ("dumpdata", "--indent", 1, "analysis", "experiments", "stimuli", "auth")


def read_rows(installation):
    return sorted(json.loads(installation.run(*DUMP)), key=lambda row: (row["model"], str(row["pk"])))


@pytest.fixture
def backup(installation, manifest, tmp_path):
    installation.run("import_stimuli", manifest, "--set", "samples")
    installation.evaluate(
        "[make_study(payment='1.5'), User.objects.create_user('a').groups.set(Group.objects.all())]"
    )
    installation.run("simulate", "study", "--participants", 3)
    (installation.folder / "videos/clip.mp4").write_bytes(b"video")
    installation.run("backup", path := tmp_path / "backup.zip")
    return path


def test_a_backup_goes_from_sqlite_to_postgres_and_back_whole(installation, backup, postgres, tmp_path):
    server, laptop = (
        Installation(tmp_path / "server", DATABASE_URL=postgres.url),
        Installation(tmp_path / "laptop"),
    )
    server.run("restore", backup)
    server.run("backup", tmp_path / "again.zip")
    laptop.run("restore", tmp_path / "again.zip")
    assert read_rows(laptop) == read_rows(installation)
    assert (laptop.folder / "videos/clip.mp4").read_bytes() == b"video"
    # New rows get new ids, and enrolment numbers go on from where they were.
    server.run("simulate", "study", "--participants", 1)
    assert server.evaluate("sorted(Participant.objects.values_list('number', flat=True))") == [0, 1, 2, 3]


def test_nothing_is_overwritten_and_a_wrong_file_is_named(installation, backup, tmp_path):
    assert "already exists" in installation.attempt("backup", backup).stderr
    assert "Restore into an empty one" in installation.attempt("restore", backup).stderr
    (cut := tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:5000])
    with zipfile.ZipFile(newer := tmp_path / "newer.zip", "w") as archive:
        archive.writestr("backup.json", json.dumps({"format": 1, "migrations": [["stimuli", "9999_later"]]}))
    empty = Installation(tmp_path / "empty")
    assert "is damaged" in empty.attempt("restore", cut).stderr
    assert "newer version" in empty.attempt("restore", newer).stderr
