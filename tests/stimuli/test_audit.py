import random
import re

import numpy as np
import pytest
from django.core.management import call_command
from PIL import Image

from detectfakes.jobs import wait_for
from detectfakes.models import Job
from stimuli.audit import audit_set, name_cues
from stimuli.audit.separation import Noticeable, gives_label_away
from stimuli.media import AUDIO, TEXT
from stimuli.models import StimulusSet
from stimuli.samples import plan_scene
from stimuli.samples.files import write_stills
from tests.support.sounds import make_speech
from tests.support.videos import by_name, import_and_render, make_video, write_manifest

USUAL = {
    "width": 640,
    "height": 480,
    "frame_rate": 30,
    "duration_s": 10,
    "has_sound": True,
    "loudness_db": -30,
    "brightness_percent": 40,
    "sharpness": 8,
}


def make_set(odd, count=10, odd_count=10, paired=False):
    clips = StimulusSet.objects.create(name="clips")
    for number in range(count):
        real = clips.stimuli.create(name=f"r{number}", is_fake=False, status="ready", measurements=USUAL)
        measurements = USUAL | odd if number < odd_count else USUAL
        original = real if paired else None
        clips.stimuli.create(
            name=f"f{number}", is_fake=True, status="ready", measurements=measurements, original=original
        )
    return clips


@pytest.mark.parametrize(
    ("odd", "cue"),
    [
        ({"has_sound": False}, "Sound"),
        ({"loudness_db": -20}, "Loudness"),
        ({"duration_s": 8}, "Duration"),
        ({"width": 320, "height": 240}, "Resolution"),
        ({"width": 854}, "Shape"),
        ({"frame_rate": 25}, "Frame rate"),
        ({"sharpness": 5}, "Sharpness"),
        ({"brightness_percent": 50}, "Brightness"),
    ],
)
@pytest.mark.parametrize(("count", "odd_count"), [(2, 2), (20, 8)])
def test_a_cue_that_follows_the_label_is_named(db, odd, cue, count, odd_count):
    [warning] = audit_set(make_set(odd, count, odd_count))
    assert warning.startswith(f"{cue} gives the label away.")


def test_differences_that_nobody_could_notice_are_not_reported(db):
    assert (
        audit_set(make_set({"frame_rate": 29.97, "duration_s": 10.01, "sharpness": 7.9}, paired=True)) == []
    )


def test_one_uneven_pair_is_named_until_it_is_left_out(db):
    clips = make_set({"duration_s": 9, "width": 620}, odd_count=1, paired=True)
    assert audit_set(clips) == [
        f"The halves of 1 of 10 pairs differ in {what}: f0. Leave those fakes out."
        for what in ("length", "size")
    ]
    clips.stimuli.filter(name="f0").update(left_out=True)
    assert audit_set(clips) == []


def test_chance_alone_rarely_raises_a_warning():
    rng = random.Random(0)
    alarms = [
        gives_label_away(*([rng.gauss(40, 10) for _ in range(25)] for _ in "fr"), Noticeable(0.05))
        for _ in range(1000)
    ]
    assert 0.005 < sum(alarms) / len(alarms) < 0.035


def test_rendering_takes_the_measurements_that_the_audit_needs(tmp_path, transactional_db, capsys):
    for number in range(2):
        noise = f"noise=alls=30:all_seed={number}"
        make_video(tmp_path / f"real/r{number}.mp4", "-f", "lavfi", "-i", "sine=duration=0.4", "-vf", noise)
        silence = ["-f", "lavfi", "-i", "anullsrc=duration=0.4"]
        make_video(tmp_path / f"fake/f{number}.mp4", *silence, "-vf", "gblur=3,lutyuv=y=val/2")
    call_command("import_stimuli", tmp_path, "--set", "clips")
    assert "Turn off the set's sound. To do so, import again with --no-sound." in capsys.readouterr().err
    assert [warning.split()[0] for warning in audit_set(StimulusSet.objects.get())] == [
        "Sound",
        "Sharpness",
        "Brightness",
        "File",
        "Some",
    ]


def write_image(path, seed, size=(64, 64), tint=(0, 0, 0), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    grey = np.random.default_rng(seed).integers(60, 180, (*size, 1))
    Image.fromarray((grey + np.array(tint)).astype(np.uint8)).save(path.with_suffix(".jpg"), **options)


def write_sound(path, seed, **options):
    make_speech(path.with_suffix(".wav"), seed=seed, **options)


def write_text(path, seed, words=20):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".txt").write_text(f"{seed} " * words)


def press(client, cue):
    """Press the first button under a cue's warning, twice over, and wait for the work."""
    address = f"/admin/stimuli/stimulusset/{StimulusSet.objects.get().pk}/"
    choice = re.search(rf'(?s){cue}.*?name="choice" value="(\w+)"', client.get(f"{address}change/").text)[1]
    for _ in range(2):
        client.post(f"{address}remedy/", {"choice": choice})
    assert wait_for(Job.objects.filter(status="waiting"), "Rendering") == []


def list_cues():
    return [warning.partition(" gives")[0] for warning in audit_set(StimulusSet.objects.get())]


@pytest.mark.parametrize(
    ("cue", "write", "odd"),
    [
        ("Resolution", write_image, {"size": (96, 96)}),
        ("Shape", write_image, {"size": (64, 96)}),
        ("Compression", write_image, {"quality": 30}),
        ("Colour cast", write_image, {"tint": (30, 0, -30)}),
        ("Colourfulness", write_image, {"tint": (0, 40, 0)}),
        ("Opening silence", write_sound, {"before_s": 0.5}),
        ("Closing silence", write_sound, {"after_s": 0.5}),
        ("Duration", write_sound, {"seconds": 1.5}),
        ("Bandwidth", write_sound, {"rate": 44100}),
        ("Noise", write_sound, {"noise": 0.003}),
        ("Word count", write_text, {"words": 40}),
    ],
)
def test_each_mediums_cue_is_found_and_one_click_clears_it(
    tmp_path, transactional_db, admin_client, cue, write, odd
):
    for number in range(2):
        write(tmp_path / f"real/r{number}", number)
        write(tmp_path / f"fake/f{number}", number + 10, **odd)
    assert import_and_render(tmp_path, recipe={"transforms": ["none"]}) == []
    assert cue in list_cues()
    press(admin_client, f"{cue} gives")
    assert set(by_name("status").values()) == {"ready"}
    assert cue not in list_cues()


def test_a_cue_that_no_setting_evens_out_is_cleared_by_leaving_a_few_out(transactional_db, admin_client):
    make_set({"frame_rate": 25}, count=20, odd_count=8)
    press(admin_client, "Frame rate gives")
    left_out = {name for name, is_left_out in by_name("left_out").items() if is_left_out}
    assert list_cues() == []
    assert left_out < {f"f{number}" for number in range(8)}


def test_a_pair_made_after_rendering_can_be_given_one_bar(tmp_path, transactional_db, admin_client):
    write_stills(plan_scene(2, width=320), tmp_path / "a.png", tmp_path / "b.png")
    import_and_render(write_manifest(tmp_path, "file,label\na,real\nb,fake"))
    import_and_render(write_manifest(tmp_path, "file,label,original\nb,fake,a"))
    press(admin_client, "tracked apart")
    assert list_cues() == []
    assert len(set(by_name("tracking__key").values())) == 1


@pytest.mark.slow
def test_the_silence_that_opens_a_real_studys_real_speech_is_found_and_trimmed(
    reference_dir, transactional_db
):
    import_and_render(reference_dir / "speech")
    assert list_cues() == ["Opening silence"]
    import_and_render(reference_dir / "speech", recipe={"trim_silence": True})
    assert list_cues() == []


def test_words_are_said_to_be_compared_only_where_they_are_shown():
    plain, worded = StimulusSet(transforms=["none"]), StimulusSet(transforms=["none", "audio_text"])
    assert "word count" not in name_cues(plain, [AUDIO])
    assert "word count" in name_cues(worded, [AUDIO])
    assert name_cues(plain, [TEXT]) == ["word count"]
