from django.db import models

from stimuli.models.predictions import Prediction
from stimuli.models.stimuli import Rendition


class Hold(models.Model):
    """An opened study's claim on a rendition or prediction, which may then be neither deleted nor changed."""

    holder = models.CharField(max_length=100, db_index=True)
    rendition = models.ForeignKey(Rendition, models.PROTECT, null=True, related_name="holds")
    prediction = models.ForeignKey(Prediction, models.PROTECT, null=True, related_name="holds")

    def __str__(self) -> str:
        return f"in use by the study {self.holder}"
