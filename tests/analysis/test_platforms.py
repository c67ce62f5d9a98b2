"""Files shaped as jsPsych, Gorilla and Qualtrics save them give what the plain file does."""

import pandas as pd
import pytest
from django.core.management import CommandError

from analysis.dataset.reading import read_folder
from tests.analysis.helpers import make_trials, run_regress

FORMULA = "correct ~ arm_emotion + response_s"
TRIALS = make_trials(people=8, videos=4).iloc[1:]
TRIALS = TRIALS.assign(says_fake=(TRIALS["fake_percent"] > 50).map({True: "Fake", False: "Real"}))
TRIALS = TRIALS[["participant", "stimulus", "is_fake", "says_fake", "response_s", "arm_emotion"]]


@pytest.fixture
def expected(save):
    return pytest.approx(run_regress(save(TRIALS, "plain.csv"), FORMULA)["terms"]["response_s"])


def test_a_row_for_every_event_is_read_by_the_rows_that_are_trials(save, expected):
    answers = TRIALS.rename(columns={"says_fake": "Response"}).assign(**{"Zone Type": "button"})
    events = answers.assign(Response="VIDEO STARTED", **{"Zone Type": "video"})
    path = save(pd.concat([events, answers, pd.DataFrame({"participant": ["END OF FILE"]})]))
    arguments = (path, FORMULA, "--column", "says_fake=Response")
    with pytest.raises(CommandError, match=r"Row 2: .* add --rows"):
        run_regress(*arguments)
    with pytest.raises(CommandError, match=r'never "buton". Its values include: button, video'):
        run_regress(*arguments, "--rows", "Zone Type=buton")
    assert run_regress(*arguments, "--rows", "Zone Type=Button")["terms"]["response_s"] == expected


def test_a_row_for_each_person_is_stacked_by_the_stimuli_in_its_headers(save, expected):
    wide = TRIALS.pivot(
        index=["participant", "arm_emotion"], columns="stimulus", values=["says_fake", "response_s"]
    )
    questions = {"says_fake": "Q7", "response_s": "Q8_Page Submit"}
    wide.columns = [f"{stimulus}_{questions[name]}" for name, stimulus in wide.columns]
    save(TRIALS[["stimulus", "is_fake"]].drop_duplicates(), "stimuli.csv")
    folder = save(wide.reset_index()).parent
    with pytest.raises(CommandError, match=r'write "\*_Q7"'):
        run_regress(folder, FORMULA, "--column", "says_fake=Q7")
    columns = ("--column", "says_fake=*_Q7", "--column", "response_s=*_Q8_Page Submit")
    found = run_regress(folder, FORMULA, *columns)
    assert found["n"] == 31 and found["terms"]["response_s"] == expected
    save(wide.assign(v2_Q7="2").reset_index())
    with pytest.raises(CommandError, match=r'Row 2 \(stimulus v2\): says_fake "2" should be fake or real'):
        run_regress(folder, FORMULA, *columns)


def test_slips_in_a_folders_tables_are_mended_or_remarked_on(save):
    people = TRIALS[["participant"]].drop_duplicates().assign(income=["1,200.5", *range(900, 907)])
    save(pd.concat([people, pd.DataFrame({"participant": ["Total"]})]), "participants.csv")
    save(pd.DataFrame({"stimulus": ["clip 0", "clip 1", "clip 2"], "role": ["check", "", ""]}), "stimuli.csv")
    dataset = read_folder(
        save(TRIALS.assign(stimulus=TRIALS["stimulus"].str.replace("v", "clip\xa0"))).parent
    )
    assert len(dataset.participants) == 8 and dataset.trials["role"].eq("check").any()
    assert [doubt.split(",")[0] for doubt in dataset.doubts] == [
        "Passed over in the participants: 1 row with no participant",
        "income is read as categories",
        "stimuli.csv has no row for 1 of the ids in trials.csv",
    ]
