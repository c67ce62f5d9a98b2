"""A study, its exported folder and its trials.csv are one dataset, whatever the design."""

import shutil
from random import Random

import pandas as pd
import pytest
from django.core.management import CommandError

from analysis.dataset.sample import Choices, draw_sample
from analysis.management.sources import read_source
from experiments.drafts.editing import save_study
from experiments.drafts.lifecycle import open_study
from experiments.drafts.presets import PRESETS
from tests.analysis.helpers import make_trials, run, run_regress
from tests.experiments.test_any_design import draw_design, make_sets
from tests.support.studies import make_design, make_set, make_set_for, make_study

pytestmark = pytest.mark.django_db


def export(study, folder, people=12):
    """The study, its folder, the trials.csv in it, and a copy of that file with nothing beside it."""
    run("simulate", study.slug, "--participants", people)
    run("export_data", study.slug, "--out", folder / "data")
    alone = shutil.copy(folder / "data" / "trials.csv", folder)
    return [str(source) for source in (study.slug, folder / "data", folder / "data" / "trials.csv", alone)]


def check_same_dataset(sources):
    study, *others, alone = map(read_source, sources)
    for other in others:
        for table in ("trials", "participants", "answers", "stimuli", "predictions", "codebook"):
            pd.testing.assert_frame_equal(getattr(other, table), getattr(study, table))
    # With no codebook, a column that nobody filled has no type to go by.
    pd.testing.assert_frame_equal(*(each.trials.dropna(axis=1, how="all") for each in (alone, study)))
    assert study.doubts == () and not [name for name in study.trials if name.endswith("_in_file")]
    return study


@pytest.mark.parametrize("preset", PRESETS)
def test_every_source_gives_a_presets_dataset(preset, tmp_path):
    study = make_study(preset, make_set_for(preset, pairs=10), trials=2)
    dataset = check_same_dataset(export(study, tmp_path, people=6))
    judged = dataset.trials.dropna(subset="verdict_kind")
    assert judged[["final_accuracy", "final_correct", "block", "session"]].notna().all(axis=None)
    scored = judged[judged["role"] == "trial"].groupby("participant")["correct"].mean()
    assert list(dataset.participants.set_index("participant")["score"][scored.index]) == pytest.approx(scored)


@pytest.mark.parametrize("seeds", [range(4), pytest.param(range(4, 16), marks=pytest.mark.slow)])
def test_every_source_gives_a_mixed_designs_dataset(seeds, tmp_path):
    make_sets()
    for seed in seeds:
        settings = {"slug": f"s{seed}", "set": "clips", "title": "T", "consent": "C", "recruiter": "prolific"}
        open_study(study := save_study(settings | {"seed": seed} | draw_design(Random(seed))))
        dataset = check_same_dataset(export(study, tmp_path / study.slug))
        assert list(draw_sample(dataset, Choices(all_rows=True)).list_doubts()) in (
            [],
            ["No trial has a verdict (fake_percent, says_fake or a pair's correct), so none is scored."],
        )


def test_a_persons_answers_are_terms_from_every_source_that_has_them(tmp_path):
    *sources, alone = export(make_study("survey", make_set(pairs=8), trials=4), tmp_path, people=40)
    formula = "response_share ~ final_accuracy + age + trust + gender"
    first, *others = (run_regress(source, formula) for source in sources)
    assert others == [first, first] and {"age", "trust", "gender[T.woman]"} < set(first["terms"])
    with pytest.raises(CommandError, match='no column "age"'):
        run_regress(alone, formula)


def test_arms_and_levels_named_like_empty_cells_survive(tmp_path):
    study = make_design("""
        factors: [{name: x, arms: [{name: na}, {name: nan}, {name: "null"}]}]
        steps:
          - name: "null"
            kind: block
            count: 4
            within: [{name: y, arms: [{name: na}, {name: "no"}, {name: "yes"}]}]
          - {name: nan, kind: block, count: 2}
    """)
    for source in export(study, tmp_path):
        assert run_regress(source, "accuracy ~ arm_x + block")["n"] == 72
        terms = run_regress(source, "accuracy ~ 0 + arm_x + within_y")["terms"]
        assert list(terms) == ["arm_x[na]", "arm_x[nan]", "arm_x[null]", "within_y[T.no]", "within_y[T.yes]"]


def test_display_times_are_categories_that_can_be_compared_as_numbers(tmp_path):
    study = make_design("steps: [{name: test, kind: block, count: 6, within: {display_s: [10, 0.5, 2]}}]")
    for source in export(study, tmp_path):
        terms = run_regress(source, "accuracy ~ within_display_s")["terms"]
        assert list(terms) == ["Intercept", "within_display_s[T.2]", "within_display_s[T.10]"]
        tests = {"> 1": 48, "== 0.5": 24, "== 2.0": 24, "== '10'": 24, "in (2, 10)": 48, "<= 0.5": 24}
        for test, count in tests.items():
            assert run_regress(source, "accuracy ~ 1", "--where", f"within_display_s {test}")["n"] == count
    effects = run_regress(source, "correct ~ log(within_display_s)", "--family", "logit")["effects_in_points"]
    assert [each["term"] for each in effects] == ["within_display_s, doubled"]


def test_a_copy_of_the_trials_beside_the_export_keeps_the_studys_primary_sample(tmp_path):
    study = make_study(stimulus_set=make_set(pairs=6), trials=4, primary_sample="everyone")
    *sources, _ = export(study, tmp_path, people=30)
    assert study.participants.filter(passed_check=False).exists()
    for source in (*sources, shutil.copy(sources[-1], tmp_path / "data" / "copy.csv")):
        assert run_regress(source, "accuracy ~ 1")["n"] == 120


@pytest.mark.parametrize("first", ["participant", "position"])
def test_a_row_of_units_or_a_code_fence_is_no_trial(save, first):
    trials = make_trials().set_index(first).reset_index()
    clean = save(trials)
    header, *rows = clean.read_text().splitlines()
    units = ",".join(
        {"fake_percent": "%", "response_s": "(s)", "position": "-"}.get(name, "") for name in trials
    )
    (odd := clean.with_name("odd.csv")).write_text("\n".join(["```csv", header, units, *rows, "```"]))
    dataset = read_source(str(odd))
    pd.testing.assert_frame_equal(
        *(each.trials.reset_index(drop=True) for each in (dataset, read_source(str(clean))))
    )
    assert dataset.doubts == (
        "Passed over in the trials: 2 rows with no participant and no stimulus, such as row 3.",
    )
