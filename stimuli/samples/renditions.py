"""Renders the sample clips while they are drawn, which spares decoding them and tracking their faces."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path

from detectfakes.models import Job
from stimuli.faces.geometry import Tracks
from stimuli.media.pictures import Frame
from stimuli.media.source import Encoded
from stimuli.media.video.encoding import encoding
from stimuli.media.video.filters import Format
from stimuli.media.video.measuring import Meter
from stimuli.models import StimulusSet
from stimuli.rendering.preparation import Rendered, publish_rendered
from stimuli.samples.frames import film
from stimuli.samples.scenes import FRAME_RATE, Scene
from stimuli.transforms import NONE, TRANSFORMS

SETTING = "samples"


class SampleRenderer:
    """Every rendition is encoded from the drawn frames. A clip's source is a copy of its untouched one."""

    def __init__(self, scratch: Path, transforms: Iterable[str]) -> None:
        self._scratch = scratch
        drawn = [name for name in transforms if name in TRANSFORMS and TRANSFORMS[name].function]
        self._transforms = [NONE, *drawn]
        self._rendered: dict[str, Rendered] = {}

    def write_clips(self, scene: Scene, real: Path | None, fake: Path | None) -> None:
        video, geometry = Format(*scene.size, Fraction(FRAME_RATE)), scene.geometry()
        tracks = Tracks(geometry, "", len(scene.actors), coverage=1.0)
        with ExitStack() as stack:
            writers = [
                stack.enter_context(self._rendering(path, video, tracks)) if path else None
                for path in (real, fake)
            ]
            for number, pictures in enumerate(film(scene)):
                for write, picture in zip(writers, pictures, strict=True):
                    if write:
                        write(number, Frame.from_rgb(picture))

    def publish(self, stimulus_set: StimulusSet) -> int:
        """Give a new set's clips their renditions, in place of their jobs. Returns how many got them."""
        drawn = stimulus_set.stimuli.filter(origin__in=self._rendered)
        if drawn:
            stimulus_set.video_setting = SETTING
            stimulus_set.save(update_fields=["video_setting"])
        Job.objects.filter(pk__in=drawn.values("job")).delete()
        for stimulus in drawn.order_by("is_fake", "pk"):
            publish_rendered(stimulus, self._rendered[stimulus.origin], self._scratch)
        return drawn.count()

    @contextmanager
    def _rendering(
        self, source: Path, video: Format, tracks: Tracks
    ) -> Iterator[Callable[[int, Frame], None]]:
        """Yield a function that takes each of a clip's frames, with its number."""
        geometry = tracks.geometry
        meter = Meter(video, geometry.frame_count, geometry.boxes_in)
        paths = {name: self._scratch / f"{source.stem}.{name}.mp4" for name in self._transforms}
        with ExitStack() as stack:
            writers = {
                name: stack.enter_context(encoding(path, video, setting=SETTING))
                for name, path in paths.items()
            }

            def render(number: int, frame: Frame) -> None:
                meter.look_at(number, frame)
                faces = geometry.faces_in(number)
                for name, write in writers.items():
                    write(frame if name == NONE else TRANSFORMS[name].draw(frame, faces))

            yield render
        shutil.copyfile(paths[NONE], source)
        duration_ms = round(1000 * geometry.frame_count / video.frame_rate)
        encoded = {
            name: Encoded(path, "", video.width, video.height, duration_ms) for name, path in paths.items()
        }
        self._rendered[source.resolve().as_posix()] = Rendered(tracks, encoded, meter.read(sound=None))
