"""The table of media. Web processes read it, so the code that opens files is named here, not imported."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from django.utils.module_loading import import_string

from stimuli.media.recipe import Recipe


@dataclass(frozen=True)
class Medium:
    name: str
    plural: str
    # The file types that it is imported from, and the one that its renditions have.
    suffixes: tuple[str, ...]
    suffix: str
    # Its kind of `Source`, which probes, encodes and measures a file.
    source: str
    # The fields of a recipe that bear on it.
    options: tuple[str, ...]
    max_bytes: int
    # How many one job renders. A job costs more than a small file does.
    batch_size: int
    short_side: int | None = None
    # All of a set's files are padded to one length, up to this. Beyond it, only a family's are.
    even_up_to_bytes: int = 0

    def open(self, path: Path, recipe: Recipe) -> Any:
        return import_string(f"{__name__}.{self.source}")(path, self.narrow(recipe))

    def narrow(self, recipe: Recipe) -> Recipe:
        """The recipe as this medium follows it. Two that narrow alike give the same renditions."""
        whole = replace(recipe, max_short_side=recipe.max_short_side or self.short_side)
        return Recipe(**{name: getattr(whole, name) for name in (*self.options, "video_setting")})


VIDEO = Medium(
    "video",
    "clips",
    suffixes=(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi"),
    suffix=".mp4",
    source="video.source.VideoSource",
    options=("max_short_side", "trim_start_s", "trim_length_s", "keep_sound"),
    max_bytes=4 * 2**30,
    batch_size=1,
    short_side=720,
)
AUDIO = Medium(
    "audio",
    "recordings",
    suffixes=(".wav", ".flac", ".mp3", ".m4a", ".ogg", ".oga", ".opus"),
    suffix=".m4a",
    source="audio.source.AudioSource",
    options=("trim_start_s", "trim_length_s", "trim_silence", "max_bandwidth_hz", "noise_db"),
    max_bytes=2**30,
    batch_size=25,
    even_up_to_bytes=2**19,
)
IMAGE = Medium(
    "image",
    "images",
    suffixes=(".jpg", ".jpeg", ".png", ".webp", ".avif", ".heic", ".heif", ".tif", ".tiff"),
    suffix=".jpg",
    source="image.source.ImageSource",
    options=("max_short_side", "crop_square", "greyscale", "jpeg_quality"),
    max_bytes=200 * 2**20,
    batch_size=25,
    short_side=1080,
    even_up_to_bytes=2**20,
)
TEXT = Medium(
    "text",
    "texts",
    suffixes=(".txt",),
    suffix=".txt",
    source="text.TextSource",
    options=("max_words",),
    max_bytes=2**20,
    batch_size=100,
)
# The audio that is taken from a video.
SOUNDTRACK = replace(AUDIO, source="audio.source.Soundtrack")
# A folder that mixes media is taken for the first: the others are its covers, thumbnails and transcripts.
MEDIA = {medium.name: medium for medium in (VIDEO, AUDIO, IMAGE, TEXT)}
SUFFIXES = tuple(suffix for medium in MEDIA.values() for suffix in medium.suffixes)
TRANSCRIPT_SUFFIXES = (".srt", ".vtt", ".txt")
FILE_TYPES = "video, image, audio or text"


def find_medium(file_name: str) -> Medium:
    """A listed file with an unknown ending is tried as a video."""
    name = file_name.lower()
    return next((medium for medium in MEDIA.values() if name.endswith(medium.suffixes)), VIDEO)
