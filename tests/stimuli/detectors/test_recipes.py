import numpy as np
import pytest

from stimuli.detectors.recipes import RECIPES
from stimuli.faces.face import Face

FACE = Face(100, 100, 60, 90, 0, 0, 0, 0)


def pool(recipe, *networks):
    return RECIPES[recipe].pool([[np.array(face) for face in network] for network in networks])


def test_face_max_averages_frames_and_networks_before_taking_the_most_fake_face():
    assert pool("face-max", [[0.8, 1.0], [0.1]], [[0.2, 0.4], [0.7]]) == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("crops", "expected"),
    [
        ([0.9] * 13 + [0.1] * 19, 0.9),
        ([0.9] * 12 + [0.1] * 18, 0.42),  # Exactly 40% is not more than 40%.
        ([0.9] * 11 + [0.1] * 9, 0.54),  # Nor is 11 more than 11.
        ([0.8] * 20 + [0.3] * 5, 0.7),
        ([0.1] * 29 + [0.9] * 3, 0.1),
        ([0.1] * 27 + [0.9] * 3, 0.18),
    ],
)
def test_the_winner_trusts_confident_crops_of_all_faces_together(crops, expected):
    assert pool("dfdc-winner", [crops[:5], crops[5:]]) == pytest.approx(expected)


def test_the_winner_pools_each_network_before_averaging_them():
    assert pool("dfdc-winner", [[0.9] * 13 + [0.1] * 19], [[0.5] * 32]) == pytest.approx(0.7)


def test_face_max_sees_a_box_a_fifth_larger():
    columns, rows = np.meshgrid(np.arange(200), np.arange(200))
    crop = RECIPES["face-max"].crop(np.dstack([columns, rows, rows]).astype(np.uint8), FACE, 300)

    assert crop.shape == (300, 300, 3)
    assert [*crop[0, 0, :2], *crop[-1, -1, :2]] == [64, 46, 135, 153]


def test_the_winner_sees_a_third_more_on_each_side_centred_on_black():
    picture = np.full((200, 200, 3), 50, np.uint8)
    picture[55:145, 70:130] = 255
    crop = RECIPES["dfdc-winner"].crop(picture, FACE, 150)[..., 0]

    assert crop[75].tolist() == [0] * 25 + [50] * 20 + [255] * 60 + [50] * 20 + [0] * 25
    assert crop[:, 75].tolist() == [50] * 30 + [255] * 90 + [50] * 30


@pytest.mark.parametrize("recipe", RECIPES.values())
@pytest.mark.parametrize("x", [-500, 0, 199])
def test_a_face_at_or_past_the_edge_still_gives_a_crop(recipe, x):
    assert recipe.crop(np.zeros((200, 200, 3), np.uint8), FACE._replace(x=x), 32).shape == (32, 32, 3)
