import io
import json
import shutil
import zipfile

import pytest

from detectfakes.backups import restore_backup, tables
from detectfakes.errors import InputError
from experiments.models import Answer
from tests.support.installations import Installation
from tests.support.people import Person, choose_answer
from tests.support.studies import make_study

DUMP = ("dumpdata", "--indent", 1, "analysis", "experiments", "stimuli", "auth")


def read_rows(installation):
    return sorted(json.loads(installation.run(*DUMP)), key=lambda row: (row["model"], str(row["pk"])))


@pytest.fixture(scope="module")
def backed_up(migrated_folder, manifest, tmp_path_factory):
    """An installation with a little of everything, and its backup."""
    folder = tmp_path_factory.mktemp("backed-up")
    installation = Installation(shutil.copytree(migrated_folder, folder / "data"))
    installation.run("import_stimuli", manifest, "--set", "samples")
    installation.evaluate(
        "[make_study(payment='1.5'), User.objects.create_user('a').groups.set(Group.objects.all())]"
    )
    installation.run("simulate", "study", "--participants", 3)
    (installation.folder / "videos/clip.mp4").write_bytes(b"video")
    (installation.folder / "detectors/ours").mkdir(parents=True)
    (installation.folder / "detectors/ours/net.onnx").write_bytes(b"weights")
    installation.run("backup", folder / "backup.zip")
    return installation, folder / "backup.zip"


def test_a_backup_goes_from_sqlite_to_postgres_and_back_whole(backed_up, postgres, tmp_path):
    installation, backup = backed_up
    server, laptop = (
        Installation(tmp_path / "server", DATABASE_URL=postgres.url),
        Installation(tmp_path / "laptop"),
    )
    server.run("restore", backup)
    server.run("backup", tmp_path / "again.zip")
    laptop.run("restore", tmp_path / "again.zip")
    assert read_rows(laptop) == read_rows(installation)
    assert (laptop.folder / "videos/clip.mp4").read_bytes() == b"video"
    assert (laptop.folder / "detectors/ours/net.onnx").read_bytes() == b"weights"
    # New rows get new ids, and enrolment numbers go on from where they were.
    server.run("simulate", "study", "--participants", 1)
    assert server.evaluate("sorted(Participant.objects.values_list('number', flat=True))") == [0, 1, 2, 3]


def test_nothing_is_overwritten_and_a_wrong_file_is_named(backed_up, installation, tmp_path):
    used, backup = backed_up
    assert "already exists" in used.attempt("backup", backup).stderr
    assert "Restore into an empty one" in used.attempt("restore", backup).stderr
    (cut := tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:5000])
    with zipfile.ZipFile(newer := tmp_path / "newer.zip", "w") as archive:
        archive.writestr("backup.json", json.dumps({"format": 1, "migrations": [["stimuli", "9999_later"]]}))
    assert "is damaged" in installation.attempt("restore", cut).stderr
    assert "newer version" in installation.attempt("restore", newer).stderr


def test_any_flipped_bit_is_harmless_or_gets_a_message_before_anything_changes(db, tmp_path, monkeypatch):
    entries = {"tables/a.jsonl": b'["id"]\n[1]\n', "files/videos/a.mp4": b"video"}
    index = {"migrations": [], "rows": {"a": 1}, "files": 1, "format": 1}
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in (entries | {"backup.json": json.dumps(index)}).items():
            archive.writestr(name, data)

    def load(archive, *_):
        assert {name: archive.read(name) for name in entries} == entries

    for name in ("tables.load", "files.load"):
        monkeypatch.setattr(f"detectfakes.backups.{name}", load)
    monkeypatch.setattr("detectfakes.backups.prepare_data", lambda: None)
    monkeypatch.setattr(tables, "knows", lambda migrations: True)
    whole, refused = content.getvalue(), 0
    for place in range(len(whole)):
        for bit in (1, 8, 128):
            (tmp_path / "b.zip").write_bytes(whole[:place] + bytes([whole[place] ^ bit]) + whole[place + 1 :])
            try:
                restore_backup(tmp_path / "b.zip")
            except InputError as error:
                refused += "is damaged" in str(error)
    assert refused > len(whole)


def test_the_database_spells_each_row_as_django_reads_it(db):
    text = 'a "quote", \\ %s \n é 😀 \u2028'
    Person(make_study(trials=4), "abc").walk(
        choose=lambda step: {"text": text} if step["kind"] == "writing" else choose_answer(step)
    )
    assert tables._spell_in_sql(Answer)
    tables._write_rows(Answer, file := io.BytesIO())
    columns, *rows = map(json.loads, file.getvalue().splitlines())
    fields = [Answer._meta.get_field(column) for column in columns]
    read = [tuple(field.to_python(value) for field, value in zip(fields, row, strict=True)) for row in rows]
    assert read == list(Answer.objects.order_by("pk").values_list(*columns))
    assert any(row[columns.index("given")] == {"text": text} for row in read)
