from stimuli.models.holds import Hold
from stimuli.models.jobs import Job
from stimuli.models.ownership import Owned
from stimuli.models.predictions import DetectionModel, Prediction
from stimuli.models.stimuli import Rendition, Role, Stimulus, StimulusSet, Transform

__all__ = [
    "DetectionModel",
    "Hold",
    "Job",
    "Owned",
    "Prediction",
    "Rendition",
    "Role",
    "Stimulus",
    "StimulusSet",
    "Transform",
]
