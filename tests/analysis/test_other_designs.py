"""Datasets of designs other than the paper's, and from other platforms."""

import json

import numpy as np
import pandas as pd
import pytest
from django.core.management import CommandError
from numpy.testing import assert_array_equal

from analysis.dataset.reading import read_folder, read_trials_file
from analysis.dataset.sample import Choices, draw_sample
from detectfakes.errors import InputError
from tests.analysis.helpers import analyse, make_trials, run, run_regress

FORMULA = "correct ~ transform + arm_emotion"
NAN = np.nan
MIXED = """\
participant,block,stimulus,verdict_kind,is_fake,fake_percent,says_fake,updated_fake_percent,\
original,fake_side,correct,updated_correct,skipped,advice,response_share
a,one,s1,slider,1,30,0,90,,,,,0,none,
a,one,s2,slider,0,20,0,,,,,,0,none,
a,two,s3,real_or_fake,1,100,1,,,,,,0,none,
a,two,s4,real_or_fake,1,50,,,,,,,0,none,
a,pairs,s5,side,,,,,r5,left,0,1,0,none,
a,pairs,s6,side,,,,,r6,left,1,,0,none,
a,pairs,s7,side,,,,,r7,right,,,1,none,
a,rate,s8,,0,,,,,,,,0,none,3
a,rate,s9,,1,,,,,,,,0,none,6
a,rate,s10,,1,,,,,,,,1,none,
"""


@pytest.mark.parametrize("says_kind", [True, False])
def test_one_file_may_mix_sliders_verdicts_pairs_and_ratings(tmp_path, save, says_kind):
    (tmp_path / "trials.csv").write_text(MIXED)
    if not says_kind:
        rows = pd.read_csv(tmp_path / "trials.csv").drop(columns="verdict_kind")
        rows.loc[2:3, ["fake_percent", "says_fake"]] = NAN
        save(rows.assign(says_fake=["real", "real", "Fake", "Don’t know", *[""] * 6]))
    dataset = read_folder(tmp_path)
    trials = dataset.trials
    assert_array_equal(trials["is_pair"], [0, 0, 0, 0, 1, 1, 1, 0, 0, 0])
    assert_array_equal(trials["says_fake"], [0, 0, 1, *[NAN] * 7])
    assert_array_equal(trials["accuracy"], [0.3, 0.8, 1, 0.5, 0, 1, *[NAN] * 4])
    assert_array_equal(trials["final_accuracy"], [0.9, 0.8, 1, 0.5, 1, 1, *[NAN] * 4])
    assert_array_equal(trials["final_correct"], [1, 1, 1, 0, 1, 1, *[NAN] * 4])
    assert_array_equal(trials["confidence"], [20, 30, *[NAN] * 8])
    assert set(trials["advice"]) == {"none"}
    sample = draw_sample(dataset, Choices())
    assert sample.count_left_out()["trials"].tolist() == [2] and not list(sample.list_doubts())
    rated = run_regress(tmp_path, "response_share ~ 1", "--cluster", "none")
    assert (rated["n"], rated["terms"]["Intercept"]["estimate"]) == (2, pytest.approx(4.5))


def test_says_fake_stands_in_for_the_slider_and_position_is_optional(save, tmp_path):
    trials = make_trials().query("fake_percent != 50")
    verdicts = trials.assign(says_fake=np.where(trials["fake_percent"] > 50, "Fake", "Real"))
    path = save(verdicts.drop(columns=["position", *trials.filter(like="percent")]), "verdicts.csv")
    for formula in (FORMULA, "says_fake ~ is_fake"):
        assert run_regress(path, formula) == run_regress(save(trials), formula)
    run("analyze", path, "--out", tmp_path / "report")
    results = json.loads((tmp_path / "report/results.json").read_text())
    assert "individuals" in results["tables"] and "learning" not in results["tables"]


def test_a_file_of_ratings_alone_is_read_and_says_that_nothing_is_scored(save):
    trials = make_trials()
    path = save(trials[["participant", "stimulus"]].assign(response_trust=trials["position"]))
    assert "No trial has a verdict" in run("regress", path, "response_trust ~ 1")[1]


def test_another_platforms_headers_are_mapped(save):
    trials = make_trials()
    theirs = {"participant": "Subject ID", "stimulus": "videoFile", "fake_percent": "Q7", "is_fake": "truth"}
    path = save(trials.rename(columns=theirs).assign(stimulus="<video>"), "theirs.csv")
    options = [f"--column={ours}={name}" for ours, name in theirs.items()]
    formula = f"{FORMULA} | stimulus"
    assert run_regress(path, formula, *options) == run_regress(save(trials), formula)
    assert "kept as stimulus_in_file" in run("regress", path, formula, *options)[1]
    for option, message in [
        ("position=Q8", 'no column "Q8"'),
        ("Q7", "OURS=THEIRS"),
        ("is_fake=Q7", "twice"),
    ]:
        with pytest.raises(CommandError, match=message):
            run("regress", path, formula, *options, "--column", option)


def test_a_file_with_no_header_of_ours_points_to_the_option(save):
    theirs = pd.DataFrame({"Participant Private ID": [1], "Image": ["a.jpg"], "Ground Truth": ["AI"]})
    with pytest.raises(CommandError, match=r"No header row .* --column OURS=THEIRS"):
        run("regress", save(theirs), FORMULA)


def test_times_may_be_in_milliseconds_and_labels_human_or_ai(save):
    trials = make_trials().drop(columns="response_s")
    times_ms = 500 + 10 * np.arange(len(trials))
    theirs = trials.assign(rt=times_ms, is_fake=np.where(trials["is_fake"], "AI", "Human"))
    found = run_regress(save(theirs, "theirs.csv"), "accuracy ~ response_s", "--column", "response_ms=rt")
    assert found == run_regress(save(trials.assign(response_s=times_ms / 1000)), "accuracy ~ response_s")


@pytest.fixture
def folder(save, tmp_path):
    numbers = np.arange(40)
    people = {"participant": [f"p{n}" for n in numbers], "age": 20 + numbers, "gender": 1 + numbers % 3}
    save(pd.DataFrame(people | {"role": "student", "trust": numbers % 7})[::-1], "participants.csv")
    stimuli = {"stimulus": [f"v{n}" for n in range(12)], "is_fake": numbers[:12] % 2, "age": numbers[:12]}
    save(pd.DataFrame(stimuli | {"Is Dark": ["yes", "no", "no"] * 4}), "stimuli.csv")
    save(make_trials().drop(columns="is_fake"))
    return tmp_path


def test_any_column_of_a_participant_or_a_stimulus_is_a_term_or_a_condition(folder, save):
    trials = make_trials()
    person, video = (trials[name].str[1:].astype(int) for name in ("participant", "stimulus"))
    wide = trials.assign(
        trust=person % 7, participant_age=20 + person, stimulus_age=video, is_dark=video % 3 == 0
    )
    request = ["accuracy ~ trust + is_dark + stimulus_age", "--where", "participant_age >= 30"]
    assert run_regress(folder, *request) == run_regress(save(wide, "wide.csv"), *request)
    tables, _ = analyse(folder, where="participant_age >= 30 and not is_dark")
    assert len(tables["videos"]) == 8
    with pytest.raises(CommandError, match=r'no column "age".*participant_age.*stimulus_age'):
        run("regress", folder, "accuracy ~ age")


def test_the_codebook_tells_codes_from_amounts(folder):
    assert list(run_regress(folder, "accuracy ~ gender")["terms"]) == ["Intercept", "gender"]
    (folder / "codebook.csv").write_text("file,column,level\nparticipants.csv,gender,nominal")
    terms = run_regress(folder, "accuracy ~ gender", "--where", "gender != 3")["terms"]
    assert list(terms) == ["Intercept", "gender[T.2]"]


def test_differing_rows_for_one_person_are_pointed_out(folder):
    with (folder / "participants.csv").open("a") as file:
        file.write("p3,99,1,student,1\n")
    assert 'differing rows for one participant, such as "p3"' in run("regress", folder, FORMULA)[1]


def test_only_the_command_speaks_of_its_options(save):
    path = save(make_trials().assign(role="check"))
    with pytest.raises(InputError, match="No trial is left") as refusal:
        draw_sample(read_trials_file(path), Choices())
    assert "--" not in str(refusal.value)
    with pytest.raises(CommandError, match="--all-rows"):
        run("regress", path, FORMULA)


def test_milliseconds_are_not_taken_for_seconds(tmp_path):
    rows = "".join(f"p{number % 4},s{number},1,70,{400 + number},{400 + number}\n" for number in range(12))
    header = "participant,stimulus,is_fake,fake_percent,rt,Reaction Time (ms)"
    (path := tmp_path / "theirs.csv").write_text(f"{header}\n{rows}")
    found = run_regress(path, "response_s ~ 1", "--column", "response_s=Reaction Time (ms)")
    assert found["terms"]["Intercept"]["estimate"] == pytest.approx(0.4055)
    with pytest.raises(CommandError, match="read it as response_ms"):
        run_regress(path, "accuracy ~ response_s", "--column", "response_s=rt")
