import csv
import sys

import pytest
from django.core.files.storage import storages
from django.core.management import CommandError, call_command

from detectfakes.jobs import wait_for
from stimuli.detectors.detector import Detector
from stimuli.detectors.tasks import queue_scoring
from stimuli.models import DetectionModel, Hold, Prediction, Rendition
from stimuli.predictions.advisor import simulate_advisor
from stimuli.samples import plan_scene, write_clips, write_samples
from stimuli.samples.files import write_stills
from tests.support.detectors import write_detector
from tests.support.sounds import make_speech
from tests.support.studies import FOUR_TRANSFORMS
from tests.support.videos import by_name, import_and_render, write_manifest


def score(detector, *more, model="mine"):
    call_command("score_stimuli", "clips", "--detector", detector, "--model", model, *more)


def test_every_rendition_is_scored_as_it_is_shown(transactional_db, tmp_path, detector):
    call_command(
        "import_stimuli", write_samples(tmp_path, pairs=0, seconds=0.25, width=320), "--set", "clips"
    )

    score(detector, "--out", tmp_path / "new" / "scores.csv")

    with (tmp_path / "new" / "scores.csv").open() as file:
        scores = {row["transform"]: float(row["fake_probability"]) for row in csv.DictReader(file)}
    assert scores == dict(Prediction.objects.values_list("transform", "fake_probability"))
    assert set(scores) == set(FOUR_TRANSFORMS)
    assert len({scores[name] for name in ("none", "misalignment", "occlusion")}) == 3
    assert scores["occlusion"] < scores["none"] - 0.05
    assert DetectionModel.objects.get().detector_sha256 == Detector(detector).sha256


def test_a_clip_with_no_face_is_marked(small_set, detector):
    score(detector)

    blank = Prediction.objects.get(stimulus__name="blank")
    assert (blank.fake_probability, blank.face_scores) == (0.5, [])
    assert len(Prediction.objects.get(stimulus__name="two").face_scores) == 2


def test_a_second_run_fills_gaps_and_never_changes_a_held_prediction(small_set, detector):
    score(detector)
    Prediction.objects.filter(stimulus__name="blank").delete()
    Prediction.objects.update(fake_probability=0.123)
    held = Hold.objects.create(holder="pilot", prediction=Prediction.objects.get()).prediction

    score(detector)

    assert Prediction.objects.count() == 2
    assert Prediction.objects.get(pk=held.pk).fake_probability == 0.123


def test_a_model_never_mixes_two_sources(small_set, tmp_path, detector):
    score(detector)
    simulate_advisor(small_set, "advisor", 0.8)

    for name in ("mine", "advisor"):
        with pytest.raises(CommandError, match="another source"):
            score(write_detector(tmp_path / "other", bias=1), model=name)


def test_a_detector_that_changes_meanwhile_stores_nothing(small_set, detector):
    _, jobs = queue_scoring(small_set, str(detector), "mine")
    write_detector(detector, bias=1)

    assert "changed while it was scoring" in wait_for(jobs, "")[0].error
    assert not Prediction.objects.exists()


def test_a_damaged_rendition_is_named_and_the_rest_are_kept(small_set, detector):
    with storages["videos"].open(Rendition.objects.get(stimulus__name="two").file_name, "wb") as file:
        file.write(b"damaged")

    with pytest.raises(CommandError, match=r"two\.none: Its rendition cannot be read"):
        score(detector)
    assert Prediction.objects.get().stimulus.name == "blank"


def test_clips_that_it_was_trained_on_are_known_by_their_content(small_set, detector):
    (detector / "trained_on.txt").write_text("hash-of-two\r\nhash-of-another\r\n")

    score(detector)

    assert DetectionModel.objects.get().trained_on == ["two"]


def test_the_file_is_safe_in_a_spreadsheet_and_can_be_imported(small_set, tmp_path, detector):
    small_set.stimuli.filter(name="two").update(name="=two")

    score(detector, "--out", tmp_path / "scores.csv")
    call_command("import_predictions", tmp_path / "scores.csv", "--set", "clips", "--model", "copy")

    assert "\n'=two,none," in (tmp_path / "scores.csv").read_text()
    mine, copy = (
        dict(Prediction.objects.filter(model__name=name).values_list("stimulus", "fake_probability"))
        for name in ("mine", "copy")
    )
    assert copy == pytest.approx(mine)


def test_without_the_train_extra_its_commands_say_how_to_get_it(db, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)

    for command in ("convert_detector", "train_detector"):
        with pytest.raises(CommandError, match="needs the train extra"):
            call_command(command, "anything", "--out", "anywhere")


def test_an_image_is_scored_like_a_clip_of_one_frame_and_a_recording_is_passed_over(
    transactional_db, detector, tmp_path
):
    write_stills(plan_scene(1, width=240), tmp_path / "a.png")
    write_clips(plan_scene(1, seconds=1 / 24, width=240), tmp_path / "b.mp4")
    make_speech(tmp_path / "c.wav")
    import_and_render(
        write_manifest(tmp_path, "file,label\na,real\nb,real\nc,fake"), recipe={"transforms": ["none"]}
    )
    call_command("score_stimuli", "clips", "--detector", detector, "--model", "mine")
    scores = by_name("predictions__face_scores")
    assert scores["c"] is None
    assert scores["a"] == pytest.approx(scores["b"], abs=0.03)
    assert len(scores["a"]) == 1
