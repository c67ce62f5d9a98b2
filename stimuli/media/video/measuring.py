"""Measures what, besides its faces, a participant could notice about a clip. The audit compares these."""

import math
from pathlib import Path
from typing import Any

import av
import numpy as np

from stimuli.media.pictures import Frame, measure_background
from stimuli.media.source import FaceBoxes
from stimuli.media.video.filters import Format

MEASURED_FRAMES = 8
SILENCE_DB = -70


class Meter:
    def __init__(self, video: Format, frame_count: int, face_boxes: FaceBoxes) -> None:
        self._video, self._frame_count, self._face_boxes = video, frame_count, face_boxes
        self._readings: dict[int, tuple[float, float]] = {}

    def look_at(self, number: int, frame: Frame) -> None:
        if number % math.ceil(self._frame_count / MEASURED_FRAMES) == 0 and number not in self._readings:
            level, edges = measure_background(frame.y, self._face_boxes(number))
            self._readings[number] = (level - 16) / 2.19, edges

    def read(self, sound: Path | None) -> dict[str, Any]:
        brightness, sharpness = np.mean(list(self._readings.values()), axis=0).round(2).tolist()
        loudness_db = _measure_loudness_db(sound) if sound else SILENCE_DB
        return {
            "width": self._video.width,
            "height": self._video.height,
            "frame_rate": round(float(self._video.frame_rate), 3),
            "duration_s": round(float(self._frame_count / self._video.frame_rate), 3),
            "has_sound": loudness_db > SILENCE_DB,
            "loudness_db": loudness_db,
            "brightness_percent": brightness,
            "sharpness": sharpness,
        }


def _measure_loudness_db(sound: Path) -> float:
    with av.open(f"file:{sound}") as container:
        powers = [float(np.square(block.to_ndarray()).mean()) for block in container.decode(audio=0)]
    return max(round(10 * math.log10(sum(powers) / max(len(powers), 1) + 1e-12), 1), SILENCE_DB)
