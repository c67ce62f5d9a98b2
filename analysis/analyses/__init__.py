"""The report's sections, in order. Each is a module whose `analyse(evidence)` yields blocks."""

from analysis.analyses import (
    aggregation,
    calibration,
    confusion,
    crowd,
    effects,
    features,
    groups,
    individuals,
    learning,
    models,
    ratings,
    response_times,
    roc,
    sample,
    updating,
    videos,
)

ANALYSES = {
    "sample": ("The sample", sample.analyse),
    "individuals": ("Individuals against the model", individuals.analyse),
    "confusion": ("Hits and false alarms", confusion.analyse),
    "crowd": ("The crowd against the model", crowd.analyse),
    "roc": ("ROC curves", roc.analyse),
    "updating": ("Updating on the model’s prediction", updating.analyse),
    "effects": ("Effects of transforms and arms", effects.analyse),
    "videos": ("Video by video", videos.analyse),
    "features": ("Video features", features.analyse),
    "learning": ("Learning and drift", learning.analyse),
    "response_times": ("Response times", response_times.analyse),
    "ratings": ("Ratings and questions", ratings.analyse),
    "groups": ("Groups reported apart", groups.analyse),
    "models": ("Models on their own", models.analyse),
    "aggregation": ("Other ways to pool a crowd", aggregation.analyse),
    "calibration": ("Calibration", calibration.analyse),
}
