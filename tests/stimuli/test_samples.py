import csv

import av
import numpy as np
import pytest

from stimuli.faces.detection import detect_faces
from stimuli.media.pictures import Frame
from stimuli.samples import plan_scene, write_samples
from stimuli.samples.frames import film

SMALL = {"seconds": 0.25, "width": 160}


def read_rows(manifest):
    with manifest.open() as file:
        return list(csv.DictReader(file))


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


@pytest.mark.parametrize("number", range(21))
def test_mtcnn_finds_everyone_and_every_swapped_face(number):
    scene = plan_scene(number, seconds=0.1, width=320)
    true_places = sorted(scene.eye_centres()[0].mean(axis=1).tolist())

    for picture in next(film(scene)):
        found = sorted(sighting.face.between_eyes for sighting in detect_faces(Frame.from_rgb(picture)))
        assert np.array(found) == pytest.approx(np.array(true_places), abs=6)
