import secrets

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from detectfakes.errors import InputError
from detectfakes.models import Job
from stimuli.media import MEDIA, TEXT, VIDEO, Medium
from stimuli.media.recipe import MAX_DURATION_S, RECIPE_FIELDS, USUAL_SETTING, Recipe
from stimuli.models.ownership import Owned

MEDIUM_CHOICES = {name: name for name in MEDIA}
MAX_TRANSFORM_LENGTH = 40


class Role(models.TextChoices):
    TRIAL = "trial"
    CHECK = "check"
    EXAMPLE = "example"


def list_default_transforms() -> list[str]:
    return ["none", "inversion", "misalignment", "occlusion"]


class StimulusSet(Owned):
    name = models.CharField(max_length=100, unique=True)
    max_short_side = models.PositiveSmallIntegerField(
        "largest short side",
        null=True,
        blank=True,
        validators=[MinValueValidator(64), MaxValueValidator(1080)],
        help_text="In pixels; if empty, 720 for video and 1080 for images. Nothing is ever enlarged.",
    )
    trim_start_s = models.FloatField(
        "trim start", default=0, validators=[MinValueValidator(0)], help_text="Seconds to skip at the start."
    )
    trim_length_s = models.FloatField(
        "trim length",
        null=True,
        blank=True,
        validators=[MinValueValidator(0.1), MaxValueValidator(MAX_DURATION_S)],
        help_text="Seconds to keep. Leave it empty to keep the rest.",
    )
    keep_sound = models.BooleanField("keep the sound of videos", default=True)
    crop_square = models.BooleanField("crop images to a square", default=False)
    greyscale = models.BooleanField("show images in grey", default=False)
    jpeg_quality = models.PositiveSmallIntegerField(
        "JPEG quality",
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
        help_text="From 1 to 100. Compresses every image this much first, to match those that came so.",
    )
    trim_silence = models.BooleanField("trim the silence at each end of audio", default=False)
    max_bandwidth_hz = models.PositiveSmallIntegerField(
        "highest frequency",
        null=True,
        blank=True,
        validators=[MinValueValidator(1000), MaxValueValidator(20_000)],
        help_text="In Hz. Audio loses whatever lies above it.",
    )
    noise_db = models.SmallIntegerField(
        "noise level",
        null=True,
        blank=True,
        validators=[MinValueValidator(-60), MaxValueValidator(-5)],
        help_text="In dB from the loud parts, such as -40. Cleaner audio gets hiss up to this level.",
    )
    max_words = models.PositiveSmallIntegerField(
        "most words",
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="Longer texts are cut off here.",
    )
    # It names the encoder's setting, which never changes, so that it cannot come to differ by label.
    video_setting = models.CharField(max_length=10, default=USUAL_SETTING, editable=False)
    transforms = models.JSONField(
        default=list_default_transforms, help_text="Each stimulus gets those of them that it can have."
    )

    class Meta:
        verbose_name = "set"

    def __str__(self) -> str:
        return self.name

    @property
    def recipe(self) -> Recipe:
        return Recipe(**{name: getattr(self, name) for name in (*RECIPE_FIELDS, "video_setting")})

    def list_media(self) -> list[Medium]:
        present = set(self.stimuli.values_list("medium", flat=True).distinct())
        return [medium for medium in MEDIA.values() if medium.name in present]

    def name_stimuli(self) -> str:
        """What to call them in a message, such as "clips" or "images"."""
        media = self.list_media()
        return media[0].plural if len(media) == 1 else "stimuli"

    @classmethod
    def named(cls, name: str) -> "StimulusSet":
        if found := cls.objects.filter(name=name).first():
            return found
        known = ", ".join(cls.objects.order_by("name").values_list("name", flat=True)) or "none yet"
        raise InputError(f'There is no set "{name}". The sets are: {known}.')


class Stimulus(models.Model):
    class Status(models.TextChoices):
        WAITING = "waiting"
        READY = "ready"
        FAILED = "failed"

    set = models.ForeignKey(StimulusSet, models.CASCADE, related_name="stimuli")
    name = models.CharField(max_length=255)
    medium = models.CharField(max_length=10, choices=MEDIUM_CHOICES, default=VIDEO.name)
    is_fake = models.BooleanField()
    family = models.CharField(
        max_length=255, help_text="Shared by an original and its fakes, even if the original is absent."
    )
    original = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="fakes")
    role = models.CharField(max_length=10, choices=Role, default=Role.TRIAL)
    group = models.CharField(max_length=100, blank=True, help_text="A group is reported apart.")
    features = models.JSONField(default=dict, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    problem = models.TextField(blank=True, help_text="Why it failed, or why it lacks some transforms.")
    failures = models.JSONField(default=dict, blank=True, help_text="Why a transform failed, by its name.")
    transcript = models.TextField(blank=True)
    left_out = models.BooleanField(default=False, help_text="Studies opened from now on will not show it.")
    origin = models.TextField(blank=True, help_text="The path that it was imported from.")
    source = models.CharField(max_length=100, blank=True, help_text="Its copy's name in the private storage.")
    source_sha256 = models.CharField(max_length=64, blank=True)
    original_file = models.TextField(blank=True, help_text="Its original as the import named it.")
    footage = models.CharField(max_length=255, blank=True, help_text="Shared by copies of one recording.")
    measurements = models.JSONField(default=dict, blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        verbose_name_plural = "stimuli"
        constraints = [models.UniqueConstraint(fields=["set", "name"], name="one_stimulus_per_name")]
        indexes = [models.Index(fields=["set", "family"])]

    def __str__(self) -> str:
        return self.name

    @property
    def label(self) -> str:
        return "fake" if self.is_fake else "real"

    def list_failures(self) -> list[tuple[str, str]]:
        return sorted(self.failures.items())

    def stored_files(self) -> tuple[str, list[str]]:
        return "default", [self.source]


class OwnVersion(models.Model):
    """A file that the researcher supplies as a transform of a stimulus, such as a heat map."""

    stimulus = models.ForeignKey(Stimulus, models.CASCADE, related_name="own_versions")
    name = models.CharField(max_length=MAX_TRANSFORM_LENGTH)
    medium = models.CharField(max_length=10, choices=MEDIUM_CHOICES)
    source = models.CharField(max_length=100, help_text="Its copy's name in the private storage.")
    source_sha256 = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["stimulus", "name"], name="one_own_version_per_name")]

    def __str__(self) -> str:
        return f"{self.stimulus}.{self.name}"

    def stored_files(self) -> tuple[str, list[str]]:
        return "default", [self.source]


class Tracking(models.Model):
    """The face positions that a stimulus's transforms were drawn from, kept for its family to share."""

    stimulus = models.OneToOneField(Stimulus, models.CASCADE, related_name="tracking")
    geometry = models.BinaryField()
    # Equal for the stimuli that share one geometry.
    key = models.CharField(max_length=32)

    def __str__(self) -> str:
        return f"tracking of {self.stimulus}"


def make_rendition_key() -> str:
    return secrets.token_hex(16)


class Rendition(models.Model):
    stimulus = models.ForeignKey(Stimulus, models.CASCADE, related_name="renditions")
    transform = models.CharField(max_length=MAX_TRANSFORM_LENGTH)
    medium = models.CharField(max_length=10, choices=MEDIUM_CHOICES, default=VIDEO.name)
    text = models.TextField(blank=True, help_text="A text itself, or a transcript to show beside the file.")
    # Random, so that a URL tells neither the label nor the order of import.
    key = models.CharField(max_length=32, unique=True, default=make_rendition_key)
    width = models.PositiveIntegerField(default=0)
    height = models.PositiveIntegerField(default=0)
    duration_ms = models.PositiveIntegerField(default=0)
    size_bytes = models.PositiveBigIntegerField(
        null=True, blank=True, help_text="Empty until it is measured."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["stimulus", "transform"], name="one_rendition_per_transform")
        ]

    def __str__(self) -> str:
        return f"{self.stimulus}.{self.transform}"

    @property
    def file_name(self) -> str:
        """Its name in the `videos` storage. A text has no file."""
        return "" if self.medium == TEXT.name else self.key + MEDIA[self.medium].suffix

    @property
    def url(self) -> str:
        return f"/videos/{self.file_name}" if self.file_name else ""

    def stored_files(self) -> tuple[str, list[str]]:
        return "videos", [self.file_name]
