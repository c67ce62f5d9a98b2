import secrets

from django.db import models

from stimuli.errors import InputError
from stimuli.models.ownership import Owned


class Transform(models.TextChoices):
    NONE = "none"
    INVERSION = "inversion"
    MISALIGNMENT = "misalignment"
    OCCLUSION = "occlusion"


class Role(models.TextChoices):
    TRIAL = "trial"
    CHECK = "check"
    EXAMPLE = "example"


class StimulusSet(Owned):
    name = models.CharField(max_length=100, unique=True)

    class Meta:
        verbose_name = "set"

    def __str__(self) -> str:
        return self.name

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
    left_out = models.BooleanField(default=False, help_text="Studies opened from now on will not show it.")

    class Meta:
        verbose_name_plural = "stimuli"
        constraints = [models.UniqueConstraint(fields=["set", "name"], name="one_stimulus_per_name")]

    def __str__(self) -> str:
        return self.name


def make_rendition_key() -> str:
    return secrets.token_hex(16)


class Rendition(models.Model):
    stimulus = models.ForeignKey(Stimulus, models.CASCADE, related_name="renditions")
    transform = models.CharField(max_length=20, choices=Transform)
    # Random, so that a URL tells neither the label nor the order of import.
    key = models.CharField(max_length=32, unique=True, default=make_rendition_key)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    duration_ms = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["stimulus", "transform"], name="one_rendition_per_transform")
        ]

    def __str__(self) -> str:
        return f"{self.stimulus}.{self.transform}"

    @property
    def file_name(self) -> str:
        """Its name in the `videos` storage."""
        return f"{self.key}.mp4"

    @property
    def url(self) -> str:
        return f"/videos/{self.file_name}"
