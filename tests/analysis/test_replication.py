"""The paper's figures, from the authors' public files through the product. See docs/replication.md."""

import subprocess
import sys

import pytest
from pytest import approx

from tests.analysis.helpers import analyse, pick, run, run_regress


@pytest.fixture(scope="module")
def paper(reference_dir, tmp_path_factory):
    out = tmp_path_factory.mktemp("paper")
    subprocess.run(
        [sys.executable, "examples/convert_paper_data.py", reference_dir / "paper/data", out], check=True
    )
    return out


@pytest.fixture(scope="module")
def experiment_2(paper):
    return analyse(paper / "experiment-2")[0]


def test_experiment_1_has_the_published_size(paper):
    said = run("regress", paper / "experiment-1", "correct ~ 1", "--all-rows")[1]
    assert "The sample is 26,820 trials from 5,524 participants." in said


def test_most_people_beat_the_model_on_pairs(paper):
    where = "in_paper and position in (1, 2, 3, 6, 7, 8, 10)"
    tables, _ = analyse(paper / "experiment-1", 0.65, where=where)
    assert pick(tables["individuals"], cohort="organic")["share_correct_per_person"] == approx(
        0.7993, abs=5e-5
    )
    versus = pick(tables["individuals_against_model"], cohort="organic")
    assert (versus["compared"], versus["beat_model"], round(versus["share_beat_model"], 3)) == (
        882,
        727,
        0.824,
    )


def test_pairs_and_response_times_match(paper):
    tables, _ = analyse(paper / "experiment-1", where="in_paper")
    shares = tables["videos"]["share_correct"][:56]
    bands = [shares > 0.83, shares.between(0.65, 0.83), shares < 0.65, shares < 0.5]
    assert [band.sum() for band in bands] == [28, 16, 12, 3]
    assert tables["response_times"]["median"].item() == 42


@pytest.mark.parametrize(
    ("inverted", "cluster", "clusters", "inversion", "per_second", "position_p"),
    [
        ("is_trial_9", "original", 1482, [-0.05660, 0.01984], [-0.00113, 0.00014], 0.112),
        ("is_trial_9", "participant", 882, [-0.05660, 0.01541], [-0.00113, 0.00013], 0.134),
        ("transform", "participant", 882, [-0.04482, 0.01113], [-0.00113, 0.00013], 0.095),
    ],
)
def test_experiment_1_regressions_match(
    paper, inverted, cluster, clusters, inversion, per_second, position_p
):
    formula = f"correct ~ position + {inverted} + response_s + arm_reflection"
    fit = run_regress(
        paper / "experiment-1", formula, "--where", "in_paper and position > 1", "--cluster", cluster
    )
    _, position, turned, seconds, _ = fit["terms"].values()
    assert (fit["n"], fit["clusters"]) == (10_673, {cluster: clusters})
    assert [turned["estimate"], turned["se"]] == approx(inversion, abs=5e-6)
    assert [seconds["estimate"], seconds["se"]] == approx(per_second, abs=5e-6)
    assert round(position["p"], 3) == position_p
    assert cluster == "participant" or round(turned["p"], 3) == 0.004


@pytest.mark.parametrize(
    ("videos", "estimates", "errors", "r_squared"),
    [
        ("all", [0.8135, -0.1207, 0.0107, -0.0030], [0.0297, 0.0420], 0.062),
        ("real", [0.7856, -0.1096, 0.0000, -0.0067], [0.0396, 0.0561], 0.054),
        ("fake", [0.8413, -0.1318, 0.0213, 0.0008], [0.0443, 0.0627], 0.073),
    ],
)
def test_the_models_columns_of_table_1_match(experiment_2, videos, estimates, errors, r_squared):
    table = experiment_2["table_1"]
    terms = table[(table["cohort"] == "the model") & (table["videos"] == videos)]
    assert list(terms["estimate"]) == approx(estimates, abs=5e-5)
    assert list(terms["se"][:2]) == approx(errors, abs=5e-5)
    assert terms["r_squared"].iloc[0] == approx(r_squared, abs=5e-4)


def test_the_model_and_the_crowd_match(experiment_2):
    inversion = pick(experiment_2["table_1"], videos="all", term="transform[T.inversion]")
    assert inversion["se_across_videos"] == approx(0.0340, abs=5e-5)
    model = pick(experiment_2["models"], transform="none")
    measures = ["share_correct", "share_of_fakes", "share_of_reals", "share_undecided", "auc", "log_loss"]
    assert list(model[measures]) == approx([0.80, 0.84, 0.76, 0.14, 0.9568, 0.2623], abs=5e-5)
    assert list(pick(experiment_2["crowd"], cohort="recruited")[["crowd_correct", "videos"]]) == [37, 50]
    for feature, count in {"poor_quality": 14, "dark_skin_individual": 12}.items():
        assert (
            pick(experiment_2["features"], cohort="the model", videos="all", term=feature)["videos_with_it"]
            == count
        )
