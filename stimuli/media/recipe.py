from dataclasses import dataclass, fields

MAX_DURATION_S = 600
TOO_LONG = f"It is longer than the limit of {MAX_DURATION_S // 60} minutes. Cut it, or give the set a trim."
DAMAGED = "It is damaged or cut short"
USUAL_SETTING = "usual"


@dataclass(frozen=True)
class Recipe:
    """What a set does to each of its stimuli, before any transform. `StimulusSet` explains each field."""

    max_short_side: int | None = None
    trim_start_s: float = 0
    trim_length_s: float | None = None
    keep_sound: bool = True
    crop_square: bool = False
    greyscale: bool = False
    jpeg_quality: int | None = None
    trim_silence: bool = False
    max_bandwidth_hz: int | None = None
    noise_db: int | None = None
    max_words: int | None = None
    video_setting: str = USUAL_SETTING


# Those that a researcher chooses.
RECIPE_FIELDS = [field.name for field in fields(Recipe) if field.name != "video_setting"]
