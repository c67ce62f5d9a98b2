"""A stimulus keeps its family, its features and its predictions, however and whenever it is uploaded."""

from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.files.storage import storages
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from detectfakes.jobs import wait_for
from stimuli.importing.imports import import_stimuli
from stimuli.models import DetectionModel, Prediction, Stimulus, StimulusSet, Upload
from tests.stimuli.test_admin import SETS, address, zipped
from tests.support.videos import by_name, write_files, write_manifest

pytestmark = pytest.mark.usefixtures("remote_storage", "transactional_db")
PAIR = {"519.mp4": b"real", "519_515.mp4": b"fake"}
LISTED = b"file,label,original\n519.mp4,real,\n519_515.mp4,fake,519.mp4"


@pytest.fixture
def send(admin_client):
    """Upload files that stand for videos, import them without rendering, and return the set's page."""
    clips = StimulusSet.objects.create(name="clips")

    def send(files, **fields):
        sent = [SimpleUploadedFile(name, data) for name, data in files.items()]
        reply = admin_client.post(f"{SETS}{clips.pk}/upload/", {"clips": sent, **fields})
        wait_for([Upload.objects.latest("pk").job], "Importing")
        Stimulus.objects.exclude(source="").update(status="ready")
        return admin_client.get(reply.url).text

    return send


def contents():
    return {each.name: storages["default"].open(each.source).read() for each in Stimulus.objects.all()}


def count_families():
    return len(set(by_name("family").values()))


@pytest.mark.parametrize(
    "first",
    [{**PAIR, "manifest.csv": LISTED}, {"v1.zip": zipped({**PAIR, "manifest.csv": LISTED})}],
    ids=["loose", "zipped"],
)
@pytest.mark.parametrize(
    ("files", "label"),
    [({"manifest.csv": b"file,label\n519.mp4,real"}, ""), ({"manifest.csv": LISTED}, ""), ({}, "real")],
)
def test_a_new_cut_replaces_its_clip(send, first, files, label):
    send(first)
    send({"519.mp4": b"re-cut", **files}, label=label)
    assert contents() == {"519": b"re-cut", "519_515": b"fake"}
    assert (by_name("original__name")["519_515"], count_families()) == ("519", 1)


def test_a_namesake_in_another_zip_replaces_nothing_and_shares_the_family(send):
    send({"v1.zip": zipped({"a.mp4": b"one"})}, label="real")
    assert "Put in the family" in send({"v2.zip": zipped({"a.mp4": b"two"})}, label="real")
    assert (contents(), count_families()) == ({"a": b"one", "v2_a": b"two"}, 1)


def test_files_that_are_said_to_be_others_stay_apart(send):
    send({"a.mp4": b"one"}, label="real")
    send({"a.mp4": b"two"}, label="real", are_others="on")
    assert (contents(), count_families()) == ({"a": b"one", "a_2": b"two"}, 2)


@pytest.mark.parametrize("labels", [("real", "fake"), ("fake", "real")])
@pytest.mark.parametrize(
    "pack",
    [
        lambda label: ({f"{label}.zip": zipped({"a.mp4": f"a {label}", "b.mp4": f"b {label}"})}, ""),
        lambda label: ({f"{label}_v1.zip": zipped({"a.mp4": f"a {label}", "b.mp4": f"b {label}"})}, label),
        lambda label: ({name: f"{name} {label}".encode() for name in ("a.mp4", "b.mp4")}, label),
    ],
)
def test_halves_that_are_sent_apart_are_paired(send, admin_client, labels, pack):
    for files, label in map(pack, labels):
        send(files, label=label)
    fakes = Stimulus.objects.filter(is_fake=True)
    assert [(Path(fake.origin).name, Path(fake.original.origin).name) for fake in fakes.order_by("name")] == [
        ("a.mp4", "a.mp4"),
        ("b.mp4", "b.mp4"),
    ]
    assert count_families() == 2
    assert "scratch" not in str(list(Stimulus.objects.values()))


def test_an_original_that_is_deleted_and_sent_again_finds_its_fakes(send, admin_client):
    send({"set.zip": zipped({"real/a.mp4": "real", "fake/a.mp4": "fake"})})
    admin_client.post(address(Stimulus.objects.get(name="real_a"), "clips/{clip}/delete"))
    send({"again.zip": zipped({"a.mp4": "real", "manifest.csv": "file,label\na.mp4,real"})})
    assert (by_name("original__name"), count_families()) == ({"fake_a": "a", "a": None}, 1)


def test_what_was_uploaded_to_a_scratch_folder_is_still_recognised(send):
    send({**PAIR, "manifest.csv": LISTED})
    folder = "/tmp/detectfakes-scratch-x1/upload14/"
    for stimulus in Stimulus.objects.all():
        stimulus.origin = folder + stimulus.origin
        stimulus.original_file = stimulus.original_file and folder + stimulus.original_file
        stimulus.save()
    migration = import_module("stimuli.migrations.0005_upload_paths")
    migration.shorten(apps, SimpleNamespace(connection=connection))
    assert by_name("origin") == {"519": "519.mp4", "519_515": "519_515.mp4"}
    assert by_name("original_file") == {"519": "", "519_515": "519.mp4"}


def test_a_manifest_changes_only_the_features_that_it_has_columns_for(send, hold):
    send({**PAIR, "manifest.csv": b"file,label,original,age,blur\n519,real,,30,1\n519_515,fake,519,31,2"})
    hold("519_515")
    send({"manifest.csv": b"file,label,original,blur,smile\n519,real,,,yes\n519_515,fake,519.mp4,2,no"})
    assert by_name("features") == {
        "519": {"age": 30, "smile": 1},
        "519_515": {"age": 31, "blur": 2, "smile": 0},
    }


@pytest.mark.parametrize(("page", "values"), [("delete", {}), ("edit", {"is_fake": "True", "role": "trial"})])
def test_a_held_fake_cannot_lose_its_original(send, admin_client, hold, page, values):
    send({**PAIR, "manifest.csv": LISTED})
    hold("519_515")
    reply = admin_client.post(address(Stimulus.objects.get(name="519"), f"clips/{{clip}}/{page}"), values)
    assert "in use by the study pilot, so its original" in reply.text
    assert by_name("original__name")["519_515"] == "519"


def test_a_refused_manifest_can_be_sent_again_alone(send):
    assert "Try again with the same files" in send({**PAIR, "list.csv": LISTED.replace(b"fake", b"fkae")})
    send({"better.csv": LISTED})
    assert contents() == {"519": b"real", "519_515": b"fake"}
    assert storages["default"].count("uploads") == 0


def test_an_upload_deletes_predictions_only_if_it_is_told_to(send):
    send({**PAIR, "manifest.csv": LISTED})
    model = DetectionModel.objects.create(set=StimulusSet.objects.get(), name="winner")
    model.predictions.create(
        stimulus=Stimulus.objects.get(name="519"), transform="none", fake_probability=0.2
    )
    assert "would delete predictions" in send({"519.mp4": b"re-cut"}, label="real")
    assert (contents()["519"], Prediction.objects.count()) == (b"real", 1)
    send({}, label="real", delete_predictions="on")
    assert (contents()["519"], Prediction.objects.count()) == (b"re-cut", 0)
    assert storages["default"].count("sources") == 2


def test_a_clip_can_be_replaced_by_a_file_of_any_name(send, admin_client):
    send({"manifest.csv": LISTED, "519_515.mp4": b"fake"})
    failed = Stimulus.objects.get(name="519", status="failed")
    admin_client.post(
        address(failed, "clips/{clip}/replace"), {"file": SimpleUploadedFile("x.mov", b"found")}
    )
    wait_for([Upload.objects.latest("pk").job], "Importing")
    assert (contents()["519"], by_name("status")["519"], count_families()) == (b"found", "waiting", 1)


def test_files_of_one_stem_are_paired_by_their_folders_and_known_again(tmp_path):
    names = [f"{label}/{number}/a.mp4" for number in range(20) for label in "rf"]
    rows = "".join(f"r/{number}/a.mp4,real,\nf/{number}/a.mp4,fake,r/{number}/a\n" for number in range(20))
    write_manifest(write_files(tmp_path / "old", *names), f"file,label,original\n{rows}")
    import_stimuli(tmp_path / "old", "clips")
    import_stimuli((tmp_path / "old").rename(tmp_path / "new"), "clips")
    assert (Stimulus.objects.count(), count_families(), by_name("original__name")["f_17_a"]) == (
        40,
        20,
        "r_17_a",
    )


def send_folder(client, files):
    sent = [SimpleUploadedFile(Path(path).name, data) for path, data in files.items()]
    values = {"name": "photos", "trim_start_s": 0, "clips": sent, "paths": "\r\n".join(files)}
    return client.post(f"{SETS}add/", values)


def test_a_folder_is_labelled_and_paired_by_its_folders(admin_client):
    files = {"my study/real/a.mp4": b"real", "my study/fake/a.mp4": b"fake", "my study/real/._a.mp4": b"x"}
    send_folder(admin_client, files | {"my study/Thumbs.db": b"", "my study/old.zip": b"x"})
    wait_for([Upload.objects.get().job], "Importing")
    assert contents() == {"real_a": b"real", "fake_a": b"fake"}
    assert Stimulus.objects.get(is_fake=True).original.name == "real_a"


@pytest.mark.parametrize(
    ("path", "cause"),
    [("a/../../b.mp4", "leads out"), ("/tmp/b.mp4", "leads out"), ("a/b.docx", "holds no video")],
)
def test_a_folder_that_cannot_be_used_makes_no_set(admin_client, path, cause):
    assert cause in send_folder(admin_client, {path: b"x"}).text
    assert not StimulusSet.objects.exists()


def test_a_refusal_goes_from_the_page_once_its_files_are_imported(send):
    assert "Nothing was imported" in send(PAIR)
    assert "Nothing was imported" not in send({}, label="real")


def test_a_folders_refused_manifest_can_be_sent_again_alone(send):
    listed = b"file,label\nvideos/a.mp4,%s"
    files = {"a.mp4": b"real", "list.csv": listed % b"raelly"}
    assert "Nothing was imported" in send(files, paths="study/videos/a.mp4\nstudy/list.csv")
    send({"list.csv": listed % b"real"})
    assert contents() == {"a": b"real"}
