"""What the participant API accepts."""

import math
from typing import Any

from rest_framework import serializers

LARGEST_NUMBER = 2**31 - 1
FIGURES = (
    *("response_ms", "watched_ms", "hidden_ms", "replays", "stalls"),
    *("dropped_frames", "reloads", "retries", "width_px", "height_px"),
)


class Figure(serializers.FloatField):
    """A count or a measurement, rounded, since browsers give times and sizes in fractions."""

    def to_internal_value(self, data: Any) -> int:
        if not math.isfinite(number := super().to_internal_value(data)):
            self.fail("invalid")
        return round(number)


class EnrolmentRequest(serializers.Serializer):
    consent = serializers.BooleanField()
    params = serializers.DictField(
        child=serializers.CharField(allow_blank=True, max_length=2000), default=dict
    )
    key = serializers.CharField(max_length=200, allow_blank=True, default="")


class AnswerRequest(serializers.Serializer):
    step = serializers.IntegerField(min_value=0, max_value=LARGEST_NUMBER)
    answer = serializers.DictField()

    def get_fields(self) -> dict[str, serializers.Field]:
        figure = {"min_value": 0, "max_value": LARGEST_NUMBER, "required": False, "allow_null": True}
        return super().get_fields() | {name: Figure(**figure) for name in FIGURES}


class ExitRequest(serializers.Serializer):
    reason = serializers.ChoiceField(["finish", "withdraw", "incompatible"])
