"""Simulated participants with known effects, which `regress` finds."""

import numpy as np
import pytest

from analysis.dataset.sample import Choices, draw_sample
from analysis.management.sources import read_source
from analysis.regression.estimator import regress
from tests.analysis.helpers import run, run_regress
from tests.support.studies import make_set, make_set_for, make_study

TABLE_1 = "accuracy ~ transform + arm_emotion | stimulus"
PLANTED_ON_REAL = [-0.043, -0.061, -0.044, -0.052]
PLANTED_ON_FAKE = [-0.043, -0.061, -0.044, 0]


@pytest.fixture
def study(db):
    return make_study(stimulus_set=make_set(pairs=0, reals=25, fakes=25), options={"update.is_shown": False})


def test_intervals_cover_the_papers_planted_effects_95_times_in_100(study):
    run("simulate", study.slug, "--participants", 3200)
    rows = draw_sample(read_source(study.slug), Choices()).select()
    covered = []
    for is_fake, planted in enumerate([PLANTED_ON_REAL, PLANTED_ON_FAKE]):
        videos = rows[rows["is_fake"] == is_fake]
        pooled = regress(videos, TABLE_1).terms
        assert (abs(pooled["estimate"] - planted) < 3 * pooled["se"]).all() and pooled["se"].max() < 0.008
        for _, small_study in videos.groupby(videos["participant"].factorize()[0] // 40):
            terms = regress(small_study, TABLE_1).terms
            covered += list((terms["low"] < planted) & (planted < terms["high"]))
    assert len(covered) > 480
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "effect", "formula", "planted"),
    [
        (
            "follow-up",
            "feedback:posttest=0.1",
            'correct ~ arm_training * C(block, ref="pretest") | stimulus',
            {"arm_training[T.feedback]:block[T.posttest]": 0.1},
        ),
        (
            "faces",
            "display_s.1=-0.1",
            "correct ~ within_display_s | stimulus",
            {"within_display_s[T.1]": -0.1},
        ),
        (
            "modalities",
            "text_only=-0.12",
            "accuracy ~ transform + arm_base_rate | stimulus",
            {"transform[T.text_only]": -0.12},
        ),
        (
            "verdict-confidence",
            "awareness=-0.12",
            "final_accuracy ~ arm_treatment | stimulus",
            {"arm_treatment[T.awareness]": -0.12},
        ),
    ],
)
def test_a_planted_effect_is_found_in_its_own_term_and_in_no_other(db, preset, effect, formula, planted):
    study = make_study(preset, make_set_for(preset, pairs=55))
    run("simulate", study.slug, "--participants", 700, "--effect", effect)
    terms = run_regress(study.slug, formula)["terms"]
    for name, term in terms.items():
        assert abs(term["estimate"] - planted.get(name, 0)) < 3 * term["se"], name
    assert all(terms[name]["p"] < 0.01 for name in planted)
