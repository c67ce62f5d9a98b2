"""Any source becomes the same kind of rendition."""

import av
import numpy as np
import pytest

from detectfakes.errors import InputError
from stimuli.media.recipe import Recipe
from stimuli.media.video.decoding import Clip
from tests.support.videos import encode, ffmpeg, make_video, read_pictures

TO_HDR = (
    "setparams=colorspace=bt470bg:color_primaries=bt709:color_trc=bt709,zscale=p=bt2020:m=bt2020nc:npl=203:t="
)
# A flash and a beep, both one second in.
FLASH = "color=black:size=64x64:rate=25:duration=2,drawbox=color=white:t=fill:enable='between(t,0.99,1.3)'"
BEEP = "aevalsrc='between(t,1,1.3)*sin(3000*t)':duration=2.6"


def render_untouched(source, **recipe):
    return encode(source, **recipe).path


@pytest.mark.parametrize(
    ("name", "options", "size"),
    [
        ("a.mp4", [], (96, 64)),
        ("a.mov", ["-c:v", "prores"], (96, 64)),
        ("a.mkv", ["-pix_fmt", "yuv444p10le"], (96, 64)),
        ("a.webm", ["-live", "1"], (96, 64)),
        ("a.avi", ["-c:v", "mjpeg", "-q:v", "1"], (96, 64)),
        ("b_frames.avi", ["-c:v", "libx264"], (96, 64)),
        ("odd.mkv", ["-vf", "scale=97:65", "-pix_fmt", "yuv444p"], (96, 64)),
        ("wide_pixels.mp4", ["-vf", "setsar=2"], (96, 32)),
        ("narrow_pixels.mp4", ["-vf", "setsar=1/2"], (48, 64)),
        ("large.mp4", ["-vf", "scale=1200:800", "-preset", "ultrafast"], (1080, 720)),
        ("bt709.mp4", ["-vf", "scale=out_color_matrix=bt709"], (96, 64)),
        ("interlaced.mp4", ["-vf", "setfield=tff", "-flags", "+ildct"], (96, 64)),
        ("pq.mp4", ["-vf", f"{TO_HDR}smpte2084,format=yuv420p10le"], (96, 64)),
        ("hlg.mp4", ["-vf", f"{TO_HDR}arib-std-b67,format=yuv420p10le"], (96, 64)),
        ("it's: -a $name%d.mp4", [], (96, 64)),
    ],
)
def test_every_kind_of_source_keeps_its_picture(tmp_path, name, options, size):
    rendition = render_untouched(make_video(tmp_path / name, *options))
    with av.open(rendition) as container:
        video = container.streams.video[0]
        assert (video.codec.name, video.pix_fmt, video.width, video.height) == ("h264", "yuv420p", *size)
        assert video.sample_aspect_ratio in (None, 1)
        assert 10 <= video.frames <= (12 if name == "b_frames.avi" else 10)
        matrix = "ITU709" if video.height >= 720 else "ITU601"
        picture = next(container.decode(video)).to_ndarray(format="rgb24", src_colorspace=matrix)
    assert picture[2, 2].min() > 200
    assert picture[-4, -4].tolist() == pytest.approx([0x40, 0x60, 0x80], abs=5)
    content = rendition.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")


def test_a_rotated_source_comes_out_upright(tmp_path):
    sideways = make_video(tmp_path / "sideways.mp4", "-vf", "transpose=clock")
    source = ffmpeg("-display_rotation", "90", "-i", sideways, "-c", "copy", tmp_path / "phone.mov")
    pictures = read_pictures(render_untouched(source))
    assert pictures.shape == (10, 64, 96)
    assert pictures[0, 2, 2] > 240


def test_a_cover_picture_that_comes_first_is_passed_over(tmp_path):
    cover = [
        "-f",
        "lavfi",
        "-i",
        "color=red:size=32x32:duration=0.04",
        "-map",
        1,
        "-map",
        0,
        "-c:v:0",
        "mjpeg",
    ]
    assert read_pictures(render_untouched(make_video(tmp_path / "a.mkv", *cover))).shape == (10, 64, 96)


def test_nothing_of_a_sources_tags_survives(tmp_path):
    sound = ["-f", "lavfi", "-i", "sine=duration=0.4"]
    plain = render_untouched(make_video(tmp_path / "plain" / "a.mov", *sound))
    tags = ["-metadata", "title=deepfake", "-metadata:s", "handler_name=deepfake", "-timecode", "01:00:00:00"]
    colours = ["-vf", "setparams=colorspace=smpte170m:color_primaries=bt709:color_trc=bt709"]
    tagged = make_video(tmp_path / "tagged" / "deepfake.mov", *sound, *tags, *colours)
    assert render_untouched(tagged).read_bytes() == plain.read_bytes()


@pytest.mark.parametrize(
    ("name", "options", "recipe", "flash_s", "duration_s"),
    [
        ("plain.mp4", [], {}, 1, 2),
        ("trimmed.mp4", [], {"trim_start_s": 0.6, "trim_length_s": 1}, 0.4, 1),
        ("uneven.webm", ["-vf", "select='gt(t,0.95)+not(mod(n,6))'", "-fps_mode", "vfr"], {}, 1, 2),
        ("late_sound.mkv", ["-af", "atrim=start=0.5"], {}, 1, 2),
        ("late_picture.mkv", ["-vf", "trim=start=0.4", "-fps_mode", "vfr"], {}, 1, 2),
        ("late_both.mkv", ["-output_ts_offset", "7"], {}, 1, 2),
        ("surround.mov", ["-ac", "6", "-r", "100"], {}, 1, 2),
    ],
)
def test_sound_and_picture_stay_in_step(tmp_path, name, options, recipe, flash_s, duration_s):
    source = ffmpeg("-f", "lavfi", "-i", FLASH, "-f", "lavfi", "-i", BEEP, *options, tmp_path / name)
    rendition = render_untouched(source, **recipe)
    with av.open(rendition) as container:
        assert container.duration / av.time_base == pytest.approx(duration_s, abs=0.07)
        assert container.streams.video[0].average_rate <= 60
        flash = next(frame.time for frame in container.decode(video=0) if frame.to_ndarray().mean() > 150)
    with av.open(rendition) as container:
        beep = next(block.time for block in container.decode(audio=0) if block.to_ndarray().max() > 0.2)
    assert (flash, beep) == pytest.approx((flash_s, flash_s), abs=0.045)


def test_sound_is_stored_beside_its_picture_so_that_playing_can_begin_early(tmp_path):
    source = make_video(tmp_path / "a.mp4", "-f", "lavfi", "-i", "sine=duration=14", seconds=14, size="16x16")
    with av.open(render_untouched(source)) as container:
        starts = sorted((each.pos, each.dts * each.time_base) for each in container.demux() if each.size)
    assert np.abs(np.diff([float(start_s) for _, start_s in starts])).max() < 1


def test_a_set_can_drop_sound_and_shrink(tmp_path):
    source = make_video(tmp_path / "a.mp4", "-f", "lavfi", "-i", "sine=duration=0.4", size="192x128")
    with av.open(render_untouched(source, keep_sound=False, max_short_side=64)) as container:
        assert [(stream.type, stream.height) for stream in container.streams] == [("video", 64)]


def test_a_second_pass_gives_the_same_frames_with_or_without_the_spool(tmp_path):
    clip = Clip(make_video(tmp_path / "a.mp4", "-vf", "noise=alls=40:allf=t"))
    with clip.decoded_once():
        first, second = ([frame.y for frame in clip] for _ in range(2))
    assert np.array_equal(first, second)
    assert np.array_equal(first, [frame.y for frame in clip])


def damage(path, rejoin):
    whole = make_video(path, "-vf", "noise=alls=40:allf=t", "-movflags", "+faststart", seconds=3).read_bytes()
    path.write_bytes(rejoin(whole[: len(whole) // 2], whole[len(whole) // 2 :]))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_bytes(b""), "not a readable"),
        (lambda path: path.write_text("ffconcat version 1.0\nfile other.mp4\n"), "not a readable"),
        (
            lambda path: path.write_text("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.mp4\n"),
            "not a readable",
        ),
        (lambda path: ffmpeg("-f", "lavfi", "-i", "sine=duration=0.1", path), "holds no video"),
        (lambda path: make_video(path, "-r", "1/100", seconds=700, size="16x16"), "longer than the limit"),
        (lambda path: make_video(path, "-preset", "ultrafast", size="5000x2600", seconds=0.04), "megapixels"),
        (lambda path: make_video(path, size="8x8"), "too small"),
        (lambda path: damage(path, lambda start, end: start), "damaged or cut short"),
        (
            lambda path: damage(path, lambda start, end: start + bytes(9000) + end[9000:]),
            "damaged or cut short",
        ),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(tmp_path, make, message):
    make_video(tmp_path / "other.mp4")
    make(tmp_path / "a.mp4")
    with pytest.raises(InputError, match=message):
        list(Clip(tmp_path / "a.mp4"))


def test_a_trim_past_the_end_is_refused(tmp_path):
    with pytest.raises(InputError, match="before the set's trim starts"):
        Clip(make_video(tmp_path / "a.mp4"), Recipe(trim_start_s=5))
