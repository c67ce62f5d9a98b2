"""Made-up predictions of a chosen accuracy."""

import random
from collections.abc import Iterable

from django.db import transaction

from detectfakes.errors import InputError
from detectfakes.jobs import UNFINISHED
from stimuli.models import DetectionModel, Prediction, Rendition, Role, Stimulus, StimulusSet
from stimuli.predictions.storage import find_or_create_model, store_predictions


@transaction.atomic
def simulate_advisor(stimulus_set: StimulusSet, name: str, accuracy: float, seed: int = 0) -> DetectionModel:
    """A model that is right about the given share of real stimuli and of fakes, under every transform."""
    if not 0 <= accuracy <= 1:
        raise InputError("The accuracy should be between 0 and 1, such as 0.8.")
    if unfinished := stimulus_set.stimuli.filter(status=Stimulus.Status.WAITING, job__status__in=UNFINISHED):
        raise InputError(
            f"Stimuli are still being rendered: {len(unfinished)}. Try again when they are ready."
        )
    renditions = Rendition.objects.filter(stimulus__set=stimulus_set).select_related("stimulus")
    if not renditions:
        raise InputError(f'The set "{stimulus_set}" has no renditions yet.')
    model = find_or_create_model(stimulus_set, name, is_simulated=True)
    probabilities = _make_up({rendition.stimulus for rendition in renditions}, accuracy, random.Random(seed))
    store_predictions(
        model,
        (
            Prediction(
                stimulus=each.stimulus,
                transform=each.transform,
                fake_probability=probabilities[each.stimulus],
            )
            for each in renditions
        ),
    )
    return model


def _make_up(stimuli: Iterable[Stimulus], accuracy: float, rng: random.Random) -> dict[Stimulus, float]:
    ordered = sorted(stimuli, key=lambda stimulus: stimulus.name)
    rng.shuffle(ordered)
    # Mistakes fall at even steps along this order, so each kind of stimulus gets its share of them.
    ordered.sort(key=lambda each: (each.left_out, each.role != Role.TRIAL, each.group, each.is_fake))
    probabilities = {}
    for index, stimulus in enumerate(ordered):
        is_right = round((index + 1) * accuracy) > round(index * accuracy)
        # Like a real detector, it tends to be less sure when it is wrong.
        confidence = 0.52 + 0.47 * (rng.betavariate(3, 1.5) if is_right else rng.betavariate(1.5, 2))
        probabilities[stimulus] = round(confidence if is_right == stimulus.is_fake else 1 - confidence, 2)
    return probabilities
