"""A stimulus's versions: from its transcript, from the researcher's own files, and on request."""

import av
import cv2
import numpy as np
import pytest
from django.core.files.storage import storages
from django.core.management import CommandError, call_command
from PIL import Image

from detectfakes.errors import InputError
from detectfakes.jobs import wait_for
from stimuli.models import Rendition, Stimulus, StimulusSet
from stimuli.predictions.advisor import simulate_advisor
from stimuli.predictions.files import import_predictions
from stimuli.rendering.missing import list_pending
from stimuli.rendering.queueing import change_options, request_transforms
from stimuli.samples import plan_scene
from stimuli.samples.files import write_stills
from stimuli.transforms import list_transforms
from tests.support.sounds import make_speech
from tests.support.videos import by_name, import_and_render, make_video, read_pictures, write_manifest

pytestmark = pytest.mark.usefixtures("remote_storage", "transactional_db")
MODALITIES = ["none", "silent", "audio_only", "text_only", "audio_text", "silent_text", "video_text"]
WITH_SOUND = ["-f", "lavfi", "-i", "sine=duration=0.4"]


def keys():
    return {str(rendition): rendition.key for rendition in Rendition.objects.all()}


def paint(path, colour):
    Image.new("RGB", (32, 32), colour).save(path)


def test_a_video_and_its_transcript_give_every_modality(tmp_path):
    make_video(tmp_path / "real/a.mp4", *WITH_SOUND)
    (tmp_path / "real/a.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nHello.\n")
    call_command("import_stimuli", tmp_path, "--set", "clips", "--transforms", ",".join(MODALITIES))
    call_command("export_stimuli", "clips", "--out", out := tmp_path / "out")
    streams = {}
    for path in out.glob("*.m*"):
        with av.open(path) as container:
            streams[path.name] = [stream.type for stream in container.streams]
    assert streams == {
        "a.none.mp4": ["video", "audio"],
        "a.silent.mp4": ["video"],
        "a.audio_only.m4a": ["audio"],
        "a.audio_text.m4a": ["audio"],
        "a.silent_text.mp4": ["video"],
        "a.video_text.mp4": ["video", "audio"],
    }
    texts = {path.name: path.read_text() for path in out.glob("*.txt")}
    assert texts == {f"a.{name}.txt": "Hello." for name in MODALITIES if "text" in name}
    assert np.array_equal(read_pictures(out / "a.silent.mp4"), read_pictures(out / "a.none.mp4"))


@pytest.mark.parametrize(("channels", "volume"), [(1, 0.05), (2, 4)])
def test_a_videos_sound_is_as_loud_by_itself_as_with_its_picture(tmp_path, channels, volume):
    make_video(tmp_path / "real/a.mp4", *WITH_SOUND, "-ac", channels, "-af", f"volume={volume}")
    import_and_render(tmp_path, recipe={"transforms": ["audio_only"]})
    levels_db = []
    for rendition in Rendition.objects.all():
        with av.open(storages["videos"].open(rendition.file_name)) as container:
            samples = np.hstack([block.to_ndarray() for block in container.decode(audio=0)])
        levels_db.append(20 * np.log10(samples[:, 2000:16_000].std()))
    with_picture, alone = levels_db
    assert alone == pytest.approx(with_picture, abs=0.3)


def test_an_empty_transcript_file_is_remarked_on(tmp_path, capsys):
    make_video(tmp_path / "real/a.mp4")
    (tmp_path / "real/a.srt").touch()
    call_command("import_stimuli", tmp_path, "--set", "clips", "--background")
    assert "The transcript of a was not taken. a.srt holds no words." in capsys.readouterr().err


def test_one_more_transform_disturbs_nothing_that_a_study_holds(tmp_path, hold):
    make_video(tmp_path / "a.mp4", *WITH_SOUND)
    make_video(tmp_path / "mute.mp4")
    import_and_render(write_manifest(tmp_path, "file,label,transcript\na.mp4,real,Hello.\nmute.mp4,fake,"))
    clips, before = hold("a").set, keys()
    advisor = simulate_advisor(clips, "advisor", 1)
    wanted = ["occlusion", "audio_only", "text_only"]
    assert set(MODALITIES) < set(list_transforms(clips))
    assert list_pending(clips, wanted) == {"a"}
    assert len(jobs := request_transforms(clips, wanted)) == 1
    assert request_transforms(clips, wanted) == jobs
    assert set(by_name("status").values()) == {"ready"}
    assert wait_for(jobs, "Rendering") == []
    assert {name for name, _ in keys().items() ^ before.items()} == {"a.audio_only", "a.text_only"}
    assert (list_pending(clips, wanted), request_transforms(clips, wanted)) == (set(), [])
    advice = dict(advisor.predictions.filter(stimulus__name="a").values_list("transform", "fake_probability"))
    assert advice["audio_only"] == advice["none"]


def test_a_new_transcript_replaces_only_the_versions_that_show_it(tmp_path):
    make_speech(tmp_path / "a.wav")
    recipe = {"transforms": ["audio_text"]}
    import_and_render(write_manifest(tmp_path, "file,label,transcript\na.wav,real,Old."), recipe=recipe)
    before = keys()
    import_and_render(write_manifest(tmp_path, "file,label,transcript\na.wav,real,New."))
    assert dict(Rendition.objects.values_list("transform", "text")) == {"none": "", "audio_text": "New."}
    assert keys()["a.none"] == before["a.none"]


def test_the_researchers_own_file_is_a_transform_of_any_medium(tmp_path):
    make_video(tmp_path / "a.mp4")
    paint(tmp_path / "heat.png", "red")
    manifest = write_manifest(tmp_path, "file,label,Rendition Heat Map\na.mp4,real,heat.png")
    assert import_and_render(manifest, recipe={"transforms": ["none"]}) == []
    clips, before = StimulusSet.objects.get(), keys()
    assert (list_transforms(clips)[-1], by_name("features")) == ("heat_map", {"a": {}})
    (tmp_path / "scores.csv").write_text("stimulus,transform,fake_probability\na,heat_map,0.7\na,none,0.2")
    model = import_predictions(tmp_path / "scores.csv", clips, "mine")

    paint(tmp_path / "heat.png", "blue")
    import_and_render(manifest)
    own = Rendition.objects.get(transform="heat_map", medium="image")
    assert Image.open(storages["videos"].open(own.file_name)).getpixel((9, 9))[2] > 250
    assert keys()["a.none"] == before["a.none"]
    assert [each.transform for each in model.predictions.all()] == ["none"]
    assert storages["default"].count("sources") == 2


def test_a_bad_version_fails_alone_and_can_be_mended(tmp_path):
    paint(tmp_path / "a.png", "grey")
    (tmp_path / "heat.png").write_text("junk")
    manifest = write_manifest(tmp_path, "file,label,rendition_heat\na.png,real,heat.png")
    with pytest.raises(CommandError, match="a: heat: It is not a readable JPEG"):
        call_command("import_stimuli", manifest, "--set", "clips")
    assert (by_name("status"), list_pending(StimulusSet.objects.get(), ["heat"])) == ({"a": "ready"}, set())
    paint(tmp_path / "heat.png", "red")
    assert import_and_render(manifest) == []
    assert ("a.heat" in keys(), by_name("failures")) == (True, {"a": {}})


@pytest.mark.parametrize(
    ("column", "recipe", "message"),
    [
        ("rendition_silent", {}, "built-in transform"),
        ("rendition_3d", {}, "cannot name a version"),
        ("rendition_heat", {"transforms": ["haet"]}, 'no transform "haet".* heat'),
    ],
)
def test_a_bad_name_imports_nothing(tmp_path, column, recipe, message):
    with pytest.raises(InputError, match=message):
        import_and_render(write_manifest(tmp_path, f"file,label,{column}\na.png,real,b.png"), recipe=recipe)
    assert not StimulusSet.objects.exists()


def test_a_pair_of_images_gets_the_face_transforms_with_one_bar(tmp_path):
    scene = plan_scene(2, width=320)
    for label in ("real", "fake"):
        (tmp_path / label).mkdir()
    write_stills(scene, tmp_path / "real/a.png", tmp_path / "fake/a.png")
    assert import_and_render(tmp_path) == []
    call_command("export_stimuli", "clips", "--out", out := tmp_path / "out")
    pictures = {path.stem: cv2.imread(path) for path in out.glob("*.jpg")}
    assert len(pictures) == 8
    assert len({path.stat().st_size for path in out.glob("*.none.jpg")}) == 1
    eyes = scene.eye_centres()[0, 0] - (round(scene.actors[0].place[0]) - 120, 0)
    for x, y in eyes.astype(int):
        assert pictures["fake_a.occlusion"][y - 3 : y + 3, x - 3 : x + 3].max() < 10
    assert len({each.tracking.key for each in Stimulus.objects.all()}) == 1


def test_a_setting_renders_again_only_the_medium_that_it_bears_on(tmp_path, hold):
    paint(tmp_path / "a.png", "grey")
    make_speech(tmp_path / "b.wav", before_s=1)
    import_and_render(write_manifest(tmp_path, "file,label\na,real\nb,fake"))
    jobs = change_options(hold("a").set, trim_silence=True, max_short_side=1080)
    assert (len(jobs), by_name("status")) == (1, {"a": "ready", "b": "waiting"})
