"""The bar must cover both eyes in every frame, or not be drawn at all."""

from fractions import Fraction
from functools import cache

import cv2
import numpy as np
import pytest

from stimuli.faces import search
from stimuli.faces.detection import detect_faces
from stimuli.faces.face import Face
from stimuli.faces.stills import find_still_faces
from stimuli.faces.tracking import track_faces
from stimuli.media.pictures import Frame
from stimuli.media.recipe import Recipe
from stimuli.media.video.decoding import Clip
from stimuli.media.video.filters import Format
from stimuli.samples import plan_scene
from stimuli.samples.frames import film
from stimuli.transforms.occlusion import occlude

VIDEO = Format(320, 240, Fraction(24))
WHITE = Frame.from_rgb(np.full((240, 320, 3), 255, np.uint8))


@cache
def shoot_pair(number, seconds):
    """A sample's pictures, the true position of each eye in each, and its fake's first picture."""
    scene = plan_scene(number, seconds=seconds, width=VIDEO.width)
    reals, fakes = zip(*film(scene), strict=True)
    return np.array(reals)[..., :3].copy(), scene.eye_centres().reshape(len(reals), -1, 2), fakes[0]


def shoot(number, seconds=1):
    return shoot_pair(number, seconds)[:2]


def track(pictures, video=VIDEO):
    return track_faces((Frame.from_rgb(np.ascontiguousarray(picture)) for picture in pictures), video)


def assert_covered(tracks, eyes, radius=4):
    assert tracks.problem == ""
    for number, points in enumerate(eyes.astype(int)):
        barred = occlude(WHITE, tracks.geometry.faces_in(number)).y
        for x, y in points[(points[:, 0] >= radius) & (points[:, 0] < VIDEO.width)]:
            assert barred[y - radius : y + radius, x - radius : x + radius].max() == 16, f"frame {number}"


def hide_face(pictures, start, end):
    hidden = pictures.copy()
    hidden[start:end, 70:170, 115:205] = cv2.blur(pictures[start], (91, 91))[70:170, 115:205]
    return hidden


def slide(pictures, eyes, offsets):
    moved = [
        cv2.warpAffine(
            picture, np.array([[1.0, 0, x], [0, 1, 0]]), (320, 240), borderMode=cv2.BORDER_REPLICATE
        )
        for picture, x in zip(pictures, offsets, strict=True)
    ]
    return moved, eyes + np.column_stack([offsets, 0 * offsets])[:, None]


def tilt(pictures, eyes, degrees):
    turns = [cv2.getRotationMatrix2D((160, 120), float(angle), 1) for angle in degrees]
    turned = [
        cv2.warpAffine(picture, turn, (320, 240)) for picture, turn in zip(pictures, turns, strict=True)
    ]
    moved = [cv2.transform(points[None], turn)[0] for points, turn in zip(eyes, turns, strict=True)]
    return np.array(turned), np.array(moved)


@pytest.mark.parametrize("number", range(1, 21))
def test_the_bar_covers_every_eye_of_every_sample(number):
    pictures, eyes = shoot(number)
    tracks = track(pictures)
    assert (tracks.people, tracks.coverage) == (eyes.shape[1] // 2, 1)
    assert_covered(tracks, eyes)


@pytest.mark.parametrize("number", range(21))
def test_every_swapped_face_is_found(number):
    _, eyes, fake = shoot_pair(number, 1)
    true_places = sorted(eyes[0].reshape(-1, 2, 2).mean(axis=1).tolist())
    found = sorted(sighting.face.between_eyes for sighting in detect_faces(Frame.from_rgb(fake)))
    assert np.array(found) == pytest.approx(np.array(true_places), abs=6)


@pytest.mark.parametrize("number", [1, 5, 11])
def test_a_dark_room_is_no_harder_for_dark_skin(number):
    pictures, eyes = shoot(number)
    assert_covered(track(pictures // 6), eyes)


def test_the_bar_does_not_jitter():
    pictures, eyes = shoot(2)
    noise = np.random.default_rng(0).normal(0, 8, pictures.shape)
    geometry = track(np.clip(pictures + noise, 0, 255).astype(np.uint8)).geometry
    errors = [geometry.faces_in(n)[0].between_eyes - eyes[n].mean(axis=0) for n in range(len(eyes))]
    assert np.abs(np.diff(errors, 2, axis=0)).mean() < 0.15


def test_the_bar_keeps_up_with_a_shaking_camera():
    pictures, eyes = slide(*shoot(2), 40 * np.sin(np.arange(24) * 0.6))
    assert_covered(track(pictures), eyes)


def test_the_bar_keeps_up_with_a_face_that_darts_about():
    pictures, eyes = slide(*shoot(2), 90 * np.sin(np.arange(24) * 0.4))
    assert_covered(track(pictures), eyes)


@pytest.mark.parametrize("degrees", [np.linspace(0, 72, 24), np.full(24, -55)])
def test_the_bar_turns_with_a_tilted_head(degrees):
    pictures, eyes = tilt(*shoot(2), degrees)
    assert_covered(track(pictures), eyes)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_someone_lying_down_is_not_overlooked_beside_someone_upright(degrees):
    lying, _ = tilt(*shoot(2), np.full(24, degrees))
    pictures = np.concatenate([shoot(5)[0][:, :, 80:240], lying[:, :, 80:240]], axis=2)
    assert "on its side or upside down" in track(pictures).problem


def test_an_upright_face_that_also_passes_for_an_upside_down_one_stays_upright(monkeypatch):
    pictures, eyes = shoot(2)
    [seen] = detect_faces(Frame.from_rgb(pictures[0]))
    flipped = Face(*seen.face[:4], *seen.face.eyes[1], *seen.face.eyes[0])
    monkeypatch.setattr(search, "detect_turned_faces", lambda frame: [seen._replace(face=flipped, score=1)])
    assert_covered(track(pictures), eyes)


def test_someone_who_dashes_past_is_not_taken_for_a_false_detection():
    pictures, portrait = shoot(2)[0].copy(), cv2.resize(shoot(4)[0][0, 40:200, 80:240], (80, 80))
    for step in range(5):
        pictures[11 + step, 160:, 60 * step : 60 * step + 80] = portrait
    assert track(pictures).people == 2


@pytest.mark.parametrize(("start", "end"), [(0, 6), (20, 44), (66, 72)])
def test_a_short_gap_is_bridged(start, end):
    pictures, eyes = shoot(2, seconds=3)
    tracks = track(hide_face(pictures, start, end))
    assert tracks.coverage < 1
    assert_covered(tracks, eyes)


def test_a_gap_that_cannot_be_bridged_is_reported():
    tracks = track(hide_face(shoot(2, seconds=3)[0], 48, 72))
    assert tracks.problem == "A face is lost from 2.0 s to 3.0 s, so its eyes could show."


def test_a_cut_moves_the_bar_at_once():
    pictures, eyes = map(np.concatenate, zip(shoot(2), slide(*shoot(5), np.full(24, 70)), strict=True))
    tracks = track(pictures)
    assert len(tracks.geometry.rows) == len(pictures)
    assert_covered(tracks, eyes)


@pytest.mark.parametrize("direction", [1, -1])
def test_the_bar_follows_someone_out_of_the_picture_or_into_it(direction):
    pictures, eyes = slide(*shoot(2, seconds=3), np.maximum(np.arange(72) - 30, 0) * 7)
    assert_covered(track(pictures[::direction]), eyes[::direction])


@pytest.mark.parametrize(
    ("side", "frames", "turns"),
    [(44, range(24), 0), (110, range(7, 9), 0), (110, range(8, 11), 1), (150, range(6, 24), 3)],
    ids=["tiny", "brief", "brief and sideways", "sideways later"],
)
def test_a_second_face_is_barred_or_the_bar_is_withheld(side, frames, turns):
    video = Format(640, 480, VIDEO.frame_rate)
    pictures = np.array([cv2.resize(picture, video[:2]) for picture in shoot(2)[0]])
    for number in frames:
        portrait = cv2.resize(shoot(4)[0][number, 40:200, 80:240], (side, side), interpolation=cv2.INTER_AREA)
        pictures[number, 20 : 20 + side, 20 : 20 + side] = np.rot90(portrait, turns)
    tracks = track(pictures, video)
    assert tracks.problem or {len(tracks.geometry.faces_in(number)) for number in frames} == {2}


@pytest.mark.parametrize(("side", "turns"), [(56, 0), (200, 1)], ids=["tiny", "sideways"])
def test_a_second_face_in_a_photograph_is_barred_or_the_bar_is_withheld(side, turns):
    picture = np.full((900, 900, 3), 120, np.uint8)
    picture[600:840, 500:820] = shoot(2)[0][0]
    portrait = cv2.resize(shoot(4)[0][0, 40:200, 80:240], (side, side), interpolation=cv2.INTER_AREA)
    picture[20 : 20 + side, 20 : 20 + side] = np.rot90(portrait, turns)
    tracks = find_still_faces(Frame.from_rgb(picture))
    assert (tracks.people, bool(tracks.problem)) == (2, bool(turns))


def test_a_photo_on_the_wall_gets_no_bar():
    pictures, eyes = shoot(2)
    pictures, portrait = pictures.copy(), cv2.resize(shoot(4)[0][0, 40:200, 80:240], (60, 60))
    pictures[:, :60, :60] = portrait
    tracks = track(pictures)
    assert len(tracks.geometry.rows) == len(pictures)
    assert_covered(tracks, eyes)


@pytest.mark.parametrize(
    ("name", "people"),
    [
        ("dfdc/abofeumbvv.mp4", 1),
        ("dfdc/brtujopkby.mp4", 1),
        ("awkward/two_people.mp4", 2),
        ("awkward/hevc10_rotated.mov", 1),
        ("awkward/variable_rate.webm", 1),
        ("awkward/hands_near_face.mkv", 1),
        ("awkward/no_face_rotated.mov", 0),
    ],
)
def test_real_clips_have_a_bar_for_each_person_throughout(reference_dir, name, people):
    clip = Clip(reference_dir / "clips" / name, Recipe(trim_length_s=2 if "dfdc" in name else None))
    geometry, problem, *_ = track_faces(clip, clip.format)
    assert problem == ("" if people else "No face was found.")
    assert {len(geometry.faces_in(number)) for number in range(geometry.frame_count)} == {people}
