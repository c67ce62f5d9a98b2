"""Feeds a clip's frames through each transform to its encoder."""

from collections.abc import Mapping
from contextlib import ExitStack
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Self

from stimuli.media.recipe import Recipe
from stimuli.media.source import Draw, Encoded, FaceBoxes, Source, Version
from stimuli.media.video.decoding import Clip
from stimuli.media.video.encoding import drop_sound, encode_sound, encoding
from stimuli.media.video.measuring import Meter

# How much of a long clip is encoded in one pass. Larger frames take more, to keep a worker under 1 GB.
ENCODED_PIXELS = 2 * 1280 * 720


class VideoSource(Source):
    def __init__(self, path: Path, recipe: Recipe) -> None:
        super().__init__()
        self.clip = Clip(path, recipe)

    def __enter__(self) -> Self:
        self.enter_context(self.clip.decoded_once())
        return self

    def encode(
        self, versions: Mapping[str, Version], folder: Path, face_boxes: FaceBoxes = lambda number: ()
    ) -> dict[str, Encoded]:
        width, height, frame_rate = self.clip.format
        duration_s = float(self.clip.count_frames() / frame_rate)
        sound = encode_sound(self.clip, duration_s, folder / "sound.part")
        # Versions that look the same are encoded once.
        files = {version.draw: folder / f"{name}.mp4" for name, version in reversed(list(versions.items()))}
        meter = Meter(self.clip.format, self.clip.count_frames(), face_boxes)
        at_once = self._count_encoders()
        for start in range(0, len(files), at_once):
            self._encode_together(dict(islice(files.items(), start, start + at_once)), sound, meter)
        self.measurements = meter.read(sound)
        silence = cache(drop_sound)
        paths = {
            name: silence(files[draw]) if is_silent and sound else files[draw]
            for name, (draw, is_silent) in versions.items()
        }
        return {
            name: Encoded(path, "", width, height, round(1000 * duration_s)) for name, path in paths.items()
        }

    def _count_encoders(self) -> int:
        if self.clip.is_decoded:
            return 1  # Another pass costs next to nothing, and each encoder holds over 100 MB.
        stored, shown = self.clip.probed, self.clip.format
        # A decoder needs about a quarter of an encoder's memory, which tells once the source is past full HD.
        decoding = max(stored.width * stored.height - 1920 * 1080, 0) // 4
        return max((ENCODED_PIXELS - decoding) // (shown.width * shown.height), 1)

    def _encode_together(self, files: dict[Draw | None, Path], sound: Path | None, meter: Meter) -> None:
        setting = self.clip.recipe.video_setting
        with ExitStack() as stack:
            writers = {
                draw: stack.enter_context(encoding(path, self.clip.format, sound, setting))
                for draw, path in files.items()
            }
            for number, frame in enumerate(self.clip):
                meter.look_at(number, frame)
                for draw, write in writers.items():
                    write(draw(number, frame) if draw else frame)
