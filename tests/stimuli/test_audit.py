import random

import pytest

from stimuli.audit import audit_set, gives_label_away
from stimuli.models import StimulusSet
from tests.support.videos import import_and_render, make_video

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
        f"The halves of 1 of 10 pairs differ in {what}: f0." for what in ("length", "size")
    ]
    clips.stimuli.filter(name="f0").update(left_out=True)
    assert audit_set(clips) == []


def test_chance_alone_rarely_raises_a_warning():
    rng = random.Random(0)
    alarms = [
        gives_label_away(*([rng.gauss(40, 10) for _ in range(25)] for _ in "fr"), 0.05) for _ in range(1000)
    ]
    assert 0.005 < sum(alarms) / len(alarms) < 0.035


def test_rendering_takes_the_measurements_that_the_audit_needs(tmp_path, transactional_db):
    for number in range(2):
        noise = f"noise=alls=30:all_seed={number}"
        make_video(tmp_path / f"real/r{number}.mp4", "-f", "lavfi", "-i", "sine=duration=0.4", "-vf", noise)
        silence = ["-f", "lavfi", "-i", "anullsrc=duration=0.4"]
        make_video(tmp_path / f"fake/f{number}.mp4", *silence, "-vf", "gblur=3,lutyuv=y=val/2")
    import_and_render(tmp_path)
    assert [warning.split()[0] for warning in audit_set(StimulusSet.objects.get())] == [
        "Sound",
        "Sharpness",
        "Brightness",
        "Some",
    ]
