import json
import tempfile
import threading
import zipfile
from itertools import product
from pathlib import Path

import pandas as pd
import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from analysis import tasks
from analysis.dataset import database
from analysis.dataset.cells import write_csv
from analysis.dataset.columns import join_columns
from analysis.dataset.export import export_study
from analysis.dataset.parsing import parse_columns
from analysis.dataset.reading import read_folder
from analysis.exports import request_export
from analysis.management.sources import read_source
from analysis.models import Export
from analysis.publishing import publish
from detectfakes.jobs import wait_for
from detectfakes.tables import parse_table
from experiments.models import Answer, Participant
from stimuli.scoring import is_correct
from tests.analysis.helpers import run, run_regress
from tests.support.people import Person, choose_answer
from tests.support.studies import add_model, make_set, make_study

SECRET_ID, SECRET_TEXT = "5f00aa11bb22cc33dd44ee55", '=HYPERLINK("x"), naïve;\nsecond line'


@pytest.fixture
def study(db):
    return make_study(stimulus_set=make_set(pairs=6), trials=4)


def read(study, **options):
    with tempfile.TemporaryDirectory() as folder:
        publish(export_study(study.slug, **options).files, Path(folder))
        return read_folder(Path(folder))


def test_trials_hold_what_was_shown_and_answered(study):
    person = Person(study, SECRET_ID)
    person.walk(until="single")
    shown = []
    for first, updated in [(90, 95), (50, 20), (0, 0)]:
        person.answer({"fake_percent": first}, response_ms=1234, replays=2)
        shown.append(person.step["model_fake_percent"])
        person.answer({"fake_percent": updated}, response_ms=500)
    person.answer({"skipped": True})
    person.answer({"fake_percent": 64})
    dataset, row = read(study), person.row
    trials = dataset.trials
    assert list(trials["position"]) == [1, 2, 3, 4, 5]
    assert trials[["stimulus", "transform"]].values.tolist() == [trial[:2] for trial in row.plan]
    assert list(trials["is_fake"]) == [not trial[0].startswith("original") for trial in row.plan]
    assert list(trials["fake_percent"].fillna(-1)) == [90, 50, 0, -1, 64]
    assert list(trials["updated_fake_percent"].fillna(-1)) == [95, 20, 0, -1, -1]
    assert list(trials["model_fake_percent"].dropna()) == shown
    assert list(trials["skipped"]) == [0, 0, 0, 1, 0]
    assert list(trials["saw_truth"]) == [1, 1, 1, 0, 0]
    first = trials.iloc[0][
        ["participant", "cohort", "role", "passed_check", "arm_emotion", "response_s", "update_s", "replays"]
    ]
    assert list(first) == [row.code, "recruited", "check", 1, row.arms["emotion"], 1.234, 0.5, 2]
    scored = trials.dropna(subset="fake_percent")
    assert list(scored["correct"]) == list(map(is_correct, scored["fake_percent"], scored["is_fake"]))
    assert dataset.participants["score"].item() == pytest.approx(scored["correct"][1:].mean())


def test_answers_are_the_same_in_any_batches_and_whether_or_not_they_were_stored(study, monkeypatch):
    """Each person's browser sends other figures, so some batches lack a column."""
    for figures in ({"replays": 0, "watched_ms": 2**31 - 1}, {}, {"stalls": 30, "replays": 1}):
        person = Person(study)
        person.walk(until="single")
        person.answer({"fake_percent": 90}, **figures)
    Person(study)
    whole = database.read_records(study.slug, False).answers
    heads = whole[whole["kind"] == "single"].filter(like="playback.").fillna(-1)
    assert heads.to_dict("list") == {
        "playback.replays": [0, -1, 1],
        "playback.stalls": [-1, -1, 30],
        "playback.watched_ms": [2**31 - 1, -1, -1],
    }
    monkeypatch.setattr(database, "CHUNK_ROWS", 1)
    unsaved = join_columns(Answer, Answer.objects.order_by("-pk").values(), database.ANSWER_FIELDS)
    for other in (database.read_records(study.slug, False).answers, database.unpack_answers([unsaved])):
        assert list(map(json.loads, other["given"])) == list(map(json.loads, whole["given"]))
        tables = (each.drop(columns="given") for each in (other, whole))
        pd.testing.assert_frame_equal(*tables, check_categorical=False)


def test_pairs_hold_the_original_and_the_side(db):
    study = make_study("paper-pairs", make_set(pairs=10))
    Person(study).walk()
    trials = read(study).trials
    assert list(trials["original"]) == list(trials["stimulus"].str.replace("swap", "original"))
    assert list(trials["accuracy"]) == list(trials["fake_side"] == "left")
    assert (len(trials), (trials["transform"] == "inversion").sum()) == (10, 2)


def test_personal_data_is_exported_only_when_asked_for(study, tmp_path):
    Person(study, SECRET_ID).walk(
        choose=lambda step: {"text": f"{SECRET_TEXT} "} if step["kind"] == "writing" else choose_answer(step)
    )
    run("export_data", study.slug, "--out", tmp_path, "--personal-data")
    dataset = read_folder(tmp_path)
    assert list(dataset.participants["recruiter_id"]) == [SECRET_ID]
    assert list(dataset.answers["text"].dropna()) == [SECRET_TEXT]
    assert list(pd.read_csv(tmp_path / "answers.csv")["text"].dropna()) == [f"'{SECRET_TEXT} "]

    assert "trials.csv: 5 rows" in run("export_data", study.slug, "--out", tmp_path)[0]
    everything = "".join(path.read_text("utf-8") for path in tmp_path.iterdir())
    for secret in (SECRET_ID, "HYPERLINK", "/videos/", Participant.objects.get().token):
        assert secret not in everything


@given(st.lists(st.text("=+-@'\",;\t\r\n aé1").map(str.strip).filter(bool), min_size=1, max_size=5))
def test_any_text_reads_back_unchanged(texts):
    content = write_csv(pd.DataFrame({"participant": "p", "text": texts}))
    cells = parse_table(content, "answers.csv", ["participant", "text"])
    assert not cells["text"].str.match(r"[=+@]|-(?!\d+$)").any()
    assert list(parse_columns(cells)["text"]) == texts


def test_the_export_keeps_the_features_that_the_study_opened_with(db):
    stimulus_set = make_set(pairs=6)
    stimulus_set.stimuli.update(features={"grainy": 1})
    study = make_study(stimulus_set=stimulus_set, trials=4)
    before = export_study(study.slug).files["stimuli.csv"]
    stimulus_set.stimuli.update(features={"dark": 1}, group="new", family="one", original=None)
    assert b"grainy" in before
    assert export_study(study.slug).files["stimuli.csv"] == before


def test_the_codebook_explains_every_column(db, tmp_path):
    stimulus_set = make_set(pairs=6)
    stimulus_set.stimuli.update(features={"grainy": 1, "family": "swap"})
    study = make_study(stimulus_set=stimulus_set, trials=4)
    Person(study, SECRET_ID).walk()
    run("export_data", study.slug, "--out", tmp_path, "--personal-data")
    codebook = pd.read_csv(tmp_path / "codebook.csv").dropna(subset=["meaning", "level"])
    for name, count in json.loads((tmp_path / "study.json").read_text())["row_counts"].items():
        table = pd.read_csv(tmp_path / name)
        assert (list(table), len(table)) == (list(codebook["column"][codebook["file"] == name]), count)


def test_previews_are_left_out_and_simulations_marked(db):
    stimulus_set = make_set(pairs=6)
    stimulus_set.detection_models.all().delete()
    add_model(stimulus_set, is_simulated=True)
    study = make_study(stimulus_set=stimulus_set, trials=4)
    Person(study).walk()
    Participant.objects.update(cohort="preview")
    run("simulate", study.slug, "--participants", 3)
    dataset = read(study)
    for table in (dataset.trials, dataset.participants, dataset.answers):
        assert (set(table["cohort"]), table["participant"].nunique()) == ({"simulated"}, 3)
    assert dataset.trials["model_is_simulated"].all()
    assert dataset.predictions["model_is_simulated"].all()


def test_a_withdrawn_person_leaves_only_cohort_arms_status_and_last_step(study):
    person = Person(study, SECRET_ID)
    person.walk(until="update")
    person.leave("withdraw")
    dataset = read(study, with_personal_data=True)
    assert dataset.trials.empty and dataset.answers.empty
    kept = dataset.participants.dropna(axis=1)
    assert list(kept) == ["participant", "cohort", "arm_emotion", "status", "last_step"]
    assert kept[["status", "last_step"]].values.tolist() == [["withdrawn", "trial 1"]]


def test_a_study_and_its_export_give_the_same_regression(study, tmp_path, monkeypatch):
    run("simulate", study.slug, "--participants", 40)
    run("export_data", study.slug, "--out", tmp_path / "data")
    formula = "accuracy ~ transform + arm_emotion | stimulus"
    expected = run_regress(tmp_path / "data", formula)
    assert run_regress(tmp_path / "data" / "trials.csv", formula) == expected
    monkeypatch.chdir(tmp_path)
    (tmp_path / study.slug).mkdir()
    assert run_regress(study.slug, formula) == expected


def test_the_browsers_figures_are_read_whenever_a_regression_names_one(study):
    for replays in range(4):
        person = Person(study)
        person.walk(until="single")
        person.answer({"fake_percent": 60 + 10 * replays}, replays=replays, watched_ms=replays**2)
    options = ("--all-rows", "--cluster", "none")
    assert run_regress(study.slug, "accuracy ~ WatchedMs", *options)["n"] == 4
    assert run_regress(study.slug, "accuracy ~ 1", "--where", "replays > 0", *options)["n"] == 3
    assert run_regress(study.slug, "accuracy ~ 1", "--where", "is_flagged == 0", *options)["n"] == 4
    assert run_regress(study.slug, "accuracy ~ 1", "--all-rows", "--cluster", "answered_at")["n"] == 4


def test_a_regression_that_reads_only_what_it_names_gets_what_reading_all_would(study, tmp_path):
    run("simulate", study.slug, "--participants", 8)
    run("export_data", study.slug, "--out", tmp_path)
    whole = read_folder(tmp_path).trials
    for source, request in product([study.slug, str(tmp_path)], ["", "update_s saw_truth ModelFakePercent"]):
        trials = read_source(source, request=request).trials
        assert ("update_s" in trials) == bool(request) and "replays" not in trials
        filled = [name for name in trials if trials[name].notna().any()]
        assert ("model_fake_percent" in filled) == bool(request)
        pd.testing.assert_frame_equal(trials[filled], whole[filled])


def test_a_study_can_keep_those_who_failed_the_check(db):
    study = make_study(stimulus_set=make_set(pairs=6), trials=4, primary_sample="everyone")
    run("simulate", study.slug, "--participants", 40)
    assert study.participants.filter(passed_check=False).exists()
    assert run_regress(study.slug, "accuracy ~ transform")["n"] == 160


def test_what_cannot_be_exported_says_why(study, tmp_path):
    with pytest.raises(CommandError, match="The studies are: study"):
        run("export_data", "nope", "--out", tmp_path / "out")
    with pytest.raises(CommandError, match="draft with no data"):
        run("export_data", make_study(slug="draft", trials=4, draft=True).slug, "--out", tmp_path / "out")
    with pytest.raises(CommandError, match="no trials yet"):
        run("regress", study.slug, "accuracy ~ 1")
    assert not (tmp_path / "out").exists()


def in_another_thread(work):
    """On a connection of its own, as a web process would."""

    def run_and_close():
        work()
        connection.close()

    thread = threading.Thread(target=run_and_close)
    thread.start()
    thread.join(10)
    assert not thread.is_alive()


def test_people_go_on_answering_during_an_export_and_stay_out_of_it(transactional_db, study, monkeypatch):
    Person(study).walk()
    read_answers = database._read_answers

    def read_after_another_run(*arguments):
        in_another_thread(lambda: Person(study).walk())
        return read_answers(*arguments)

    monkeypatch.setattr(database, "_read_answers", read_after_another_run)
    counts = export_study(study.slug).row_counts
    assert (counts["participants.csv"], counts["trials.csv"]) == (1, 5)
    assert study.participants.filter(status="finished").count() == 2


def build(study, kind="dataset"):
    export = request_export(study, kind, with_personal_data=True)
    assert not export.is_ready
    assert wait_for([export.job], "Exporting") == []
    return Export.objects.filter(pk=export.pk).first() or export


def test_a_stored_export_is_whole_and_goes_when_someone_withdraws(transactional_db, study):
    person = Person(study, SECRET_ID)
    person.walk()
    export = build(study)
    with export.file.open() as file, zipfile.ZipFile(file) as archive:
        assert SECRET_ID in archive.read("participants.csv").decode()
    assert export.is_ready and export.row_counts["trials.csv"] == 5
    person.leave("withdraw")
    assert not Export.objects.exists()
    assert not default_storage.exists(export.file.name)


@pytest.mark.parametrize("max_restarts", [1, 2])
def test_an_export_being_built_starts_again_when_someone_withdraws(
    transactional_db, study, monkeypatch, max_restarts
):
    person = Person(study, SECRET_ID)
    person.walk()
    pack = tasks.pack
    with monkeypatch.context() as patch:
        patch.setattr(tasks, "pack", lambda files: person.leave("withdraw") and pack(files))
        first = request_export(study, "dataset", with_personal_data=True)
        wait_for([first.job], "Exporting")
    export = Export.objects.get(pk=first.pk)
    assert not export.is_ready and not default_storage.exists(first.file.name)
    monkeypatch.setattr(tasks, "MAX_RESTARTS", max_restarts)
    failed = wait_for([export.job], "Exporting")
    if max_restarts == 1:
        assert "Someone withdrew during each" in failed[0].error
    else:
        with export.file.open() as file, zipfile.ZipFile(file) as archive:
            assert b"withdrawn" in archive.read("participants.csv")
            assert SECRET_ID.encode() not in archive.read("participants.csv")


def test_a_stored_report_holds_no_personal_data(transactional_db, study):
    Person(study, SECRET_ID).walk()
    export = build(study, "report")
    with export.file.open() as file, zipfile.ZipFile(file) as archive:
        assert "report.html" in archive.namelist()
        assert not any(SECRET_ID.encode() in archive.read(name) for name in archive.namelist())
    assert not export.with_personal_data
