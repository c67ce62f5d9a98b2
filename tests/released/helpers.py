import csv
from zipfile import ZipFile

from tests.support.installations import Installation

TABLES = ("trials", "participants", "answers", "stimuli", "predictions")


def unpack(archive, folder):
    with ZipFile(archive) as zipped:
        zipped.extractall(folder)
    return folder


def open_installation(archive, folder):
    """From a backup, or from a zip of a data folder."""
    installation = Installation(folder, DETECTFAKES_URL="http://testserver")
    if archive.name == "backup.zip":
        installation.run("restore", archive)
    else:
        unpack(archive, folder)
    return installation


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def assert_holds(now, then):
    """Everything that was there still is, though a later release may add more."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_holds(now[name], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == then
