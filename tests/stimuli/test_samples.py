import csv
import sys
from functools import cache, partial

import av
import numpy as np
import pytest
from django.core.files.storage import storages
from django.core.management import call_command

from detectfakes.jobs import wait_for
from detectfakes.models import Job
from stimuli import samples
from stimuli.faces import networks
from stimuli.faces.detection import detect_faces
from stimuli.media.pictures import Frame
from stimuli.models import Rendition, Stimulus, StimulusSet, Tracking
from stimuli.rendering.queueing import request_transforms
from stimuli.samples import plan_scene, write_samples
from stimuli.samples.frames import film
from tests.support.videos import by_name, read_encoder_setting, read_pictures

SMALL = {"seconds": 0.25, "width": 160}


def read_rows(manifest):
    with manifest.open() as file:
        return list(csv.DictReader(file))


def read_rendition(rendition):
    return read_pictures(storages["videos"].open(rendition.file_name))


def test_the_manifest_lists_playable_pairs_and_a_fake_check_clip(tmp_path):
    rows = read_rows(write_samples(tmp_path, pairs=1, **SMALL))

    assert [(row["file"], row["label"], row["original"], row["role"]) for row in rows] == [
        ("check.mp4", "fake", "", "check"),
        ("person01.mp4", "real", "", "trial"),
        ("person01_swap.mp4", "fake", "person01.mp4", "trial"),
    ]
    for row in rows:
        with av.open(tmp_path / row["file"]) as clip:
            assert [(frame.width, frame.height) for frame in clip.decode(video=0)] == [(160, 120)] * 6


def test_a_folder_is_drawn_again_only_if_incomplete_or_asked_for_something_else(tmp_path):
    check = tmp_path / "check.mp4"
    write_samples(tmp_path, pairs=0, **SMALL)
    drawn, drawn_at = check.read_bytes(), check.stat().st_mtime_ns

    write_samples(tmp_path, pairs=0, **SMALL)
    assert check.stat().st_mtime_ns == drawn_at

    check.unlink()
    write_samples(tmp_path, pairs=0, **SMALL)
    assert check.read_bytes() == drawn

    write_samples(tmp_path, pairs=0, seed=1, **SMALL)
    assert check.read_bytes() != drawn


@pytest.fixture
def import_samples(settings, tmp_path, monkeypatch, transactional_db, remote_storage):
    settings.DATA_DIR = tmp_path
    monkeypatch.setattr(samples, "write_samples", partial(write_samples, seconds=0.5, width=240))
    return partial(call_command, "import_samples", "--pairs", 1, "--set")


def test_samples_that_are_rendered_as_they_are_drawn_match_those_that_are_imported(import_samples, capsys):
    import_samples("drawn")
    assert (Job.objects.count(), set(by_name("status").values())) == (0, {"ready"})
    # The files are there by now, so this set decodes them and tracks their faces.
    import_samples("tracked")
    assert capsys.readouterr().out.count("has 3 clips ready (3 rendered now)") == 2

    for name in ("drawn", "tracked"):
        pair = Tracking.objects.filter(stimulus__set__name=name, stimulus__family="person01")
        assert (pair.count(), pair.values("key").distinct().count()) == (2, 1)
    drawn, tracked = Stimulus.objects.filter(name="person01_swap").order_by("set__name")
    assert drawn.measurements.pop("unlike") == tracked.measurements.pop("unlike")
    assert drawn.measurements == pytest.approx(tracked.measurements, rel=0.15)
    for transform in ("none", "inversion", "misalignment", "occlusion"):
        ours, theirs = (read_rendition(each.renditions.get(transform=transform)) for each in (drawn, tracked))
        assert np.median(abs(ours.astype(int) - theirs)) <= 2
    barred = read_rendition(drawn.renditions.get(transform="occlusion"))
    for picture, eyes in zip(barred, plan_scene(1, seconds=0.5, width=240).eye_centres()[:, 0], strict=True):
        assert all(picture[y - 4 : y + 4, x - 6 : x + 6].max() < 8 for x, y in eyes.astype(int))


def test_a_transform_that_comes_later_is_encoded_as_the_drawn_ones_were(import_samples):
    import_samples("drawn", "--transforms", "none")
    assert not wait_for(request_transforms(StimulusSet.objects.get(), ["inversion"]), "Rendering")
    files = [storages["videos"].open(each.file_name).read() for each in Rendition.objects.all()]
    assert (len(files), len(set(map(read_encoder_setting, files)))) == (6, 1)


def test_samples_get_the_chosen_transforms_and_a_sets_own_size(import_samples, settings, tmp_path):
    import_samples("some", "--transforms", "blur_1,silent")
    assert set(Rendition.objects.values_list("transform", flat=True)) == {"none", "blur_1", "silent"}

    settings.DATA_DIR = tmp_path / "other"
    small = StimulusSet.objects.create(name="small", max_short_side=90, transforms=["none"])
    import_samples("small")
    assert set(Rendition.objects.filter(stimulus__set=small).values_list("height", flat=True)) == {90}


def test_opencv_finds_the_same_faces_where_there_is_no_onnxruntime(monkeypatch):
    frame = Frame.from_rgb(next(film(plan_scene(6, seconds=0.1, width=320)))[0])
    expected = [sighting.face for sighting in detect_faces(frame)]
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setattr(networks, "_load", cache(networks._load.__wrapped__))

    found = [sighting.face for sighting in detect_faces(frame)]

    assert len(found) == 2
    assert np.array(found) == pytest.approx(np.array(expected), abs=0.01)


def test_nobody_appears_in_two_scenes():
    people = [actor.person for number in range(100) for actor in plan_scene(number, seconds=0.1).actors]
    looks = {
        (*person.skin, *person.hair, *person.clothes, person.hairstyle, person.extras) for person in people
    }

    assert len(looks) == len(people)


@pytest.mark.parametrize("number", [0, 4, 6])
def test_a_fake_differs_from_its_original_in_one_face_only(number):
    scene = plan_scene(number, seconds=0.1)
    real, fake = next(film(scene))
    eyes = scene.eye_centres()[0, 0]

    changed = np.argwhere((real != fake).any(axis=2))[:, ::-1]

    assert len(changed) > 1000
    assert np.linalg.norm(changed - eyes.mean(axis=0), axis=1).max() < 1.7 * np.linalg.norm(eyes[1] - eyes[0])


def test_the_true_eye_centres_stay_on_the_moving_eyes():
    scene = plan_scene(3, seconds=2)
    eyes = scene.eye_centres()[:, 0]
    assert np.ptp(eyes[:, 0, 0]) > 10

    for (real, _), centres, pose in zip(film(scene), eyes, scene.actors[0].poses, strict=True):
        columns, rows = centres.astype(int).T
        is_on_pupil = real[rows, columns, :3].max(axis=1) < 130
        assert pose.eyes_closed or is_on_pupil.all()
