"""Sets and studies as database rows, with no video files behind them."""

from random import Random

from experiments.design.editing import save_study
from experiments.design.frozen import TRIAL_KINDS
from experiments.design.lifecycle import open_study
from experiments.presets import create_study
from stimuli.models import DetectionModel, Prediction, Rendition, Stimulus, StimulusSet, Transform


def add_stimulus(stimulus_set, name, is_fake, transforms=Transform.values, **fields):
    fields = {"family": name, "status": Stimulus.Status.READY, **fields}
    stimulus = Stimulus.objects.create(set=stimulus_set, name=name, is_fake=is_fake, **fields)
    Rendition.objects.bulk_create(
        Rendition(stimulus=stimulus, transform=transform, width=64, height=48, duration_ms=1000)
        for transform in transforms
    )
    return stimulus


def add_model(stimulus_set, name="detector", transforms=Transform.values, **fields):
    """A model that is right on four renditions in five."""
    model, random = DetectionModel.objects.create(set=stimulus_set, name=name, **fields), Random(name)
    Prediction.objects.bulk_create(
        Prediction(
            model=model,
            stimulus=stimulus,
            transform=transform,
            fake_probability=abs((not stimulus.is_fake) - random.uniform(0.375, 1)),
        )
        for stimulus in stimulus_set.stimuli.order_by("name")
        for transform in transforms
    )
    return model


def make_set(name="clips", pairs=20, reals=0, fakes=0, check=True):
    """Pairs of an original and its fake, unrelated reals and fakes, and the model "detector"."""
    stimulus_set = StimulusSet.objects.create(name=name)
    for number in range(pairs):
        original = add_stimulus(stimulus_set, f"original{number}", False)
        add_stimulus(stimulus_set, f"swap{number}", True, family=original.family, original=original)
    for is_fake, word, count in ((False, "real", reals), (True, "fake", fakes)):
        for number in range(count):
            add_stimulus(stimulus_set, f"{word}{number}", is_fake)
    if check:
        add_stimulus(stimulus_set, "obvious", True, role="check")
    add_model(stimulus_set)
    return stimulus_set


def make_study(preset="paper-single", stimulus_set=None, slug="study", trials=None, options=(), **values):
    """An open study. `options` change its trials step, `values` the rest; `draft=True` leaves it unopened."""
    is_draft = values.pop("draft", False)
    stimulus_set = stimulus_set or StimulusSet.objects.filter(name="clips").first() or make_set()
    model = "detector" if preset == "paper-single" else ""
    study = create_study(slug, preset, stimulus_set, model, trials=trials)
    steps = [step | dict(options) if step["kind"] in TRIAL_KINDS else step for step in study.steps]
    study = save_study({"steps": steps, "seed": 1, **values}, study)
    if not is_draft:
        open_study(study)
    return study
