"""Sets and studies as database rows, with no video files behind them."""

from random import Random
from textwrap import dedent

from experiments.drafts.editing import save_study
from experiments.drafts.files import read_study_file
from experiments.drafts.lifecycle import open_study
from experiments.drafts.presets import PRESETS, create_study
from experiments.drafts.protocols import load_structure
from experiments.protocol.changes import apply_changes, find_part
from experiments.protocol.steps import Block
from experiments.protocol.structure import write_part
from stimuli.models import DetectionModel, Prediction, Rendition, Stimulus, StimulusSet

FOUR_TRANSFORMS = ("none", "inversion", "misalignment", "occlusion")


def add_stimulus(stimulus_set, name, is_fake, transforms=FOUR_TRANSFORMS, **fields):
    fields = {"family": name, "status": Stimulus.Status.READY, **fields}
    stimulus = Stimulus.objects.create(set=stimulus_set, name=name, is_fake=is_fake, **fields)
    Rendition.objects.bulk_create(
        Rendition(stimulus=stimulus, transform=transform, width=64, height=48, duration_ms=1000)
        for transform in transforms
    )
    return stimulus


def add_model(stimulus_set, name="detector", transforms=FOUR_TRANSFORMS, **fields):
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


def make_set_for(preset, **shape):
    """A set of the medium that a preset is for, with the versions that it shows."""
    stimulus_set, medium = make_set(**shape), PRESETS[preset].medium or "video"
    stimulus_set.stimuli.update(medium=medium)
    Rendition.objects.filter(stimulus__set=stimulus_set).update(medium=medium)
    if preset == "modalities":
        versions = {"silent": "video", "silent_text": "video", "video_text": "video", "text_only": "text"}
        versions |= {"audio_only": "audio", "audio_text": "audio"}
        Rendition.objects.bulk_create(
            Rendition(
                stimulus=stimulus, transform=name, medium=medium, text="Words." if "text" in name else ""
            )
            for stimulus in stimulus_set.stimuli.all()
            for name, medium in versions.items()
        )
    return stimulus_set


def make_study(preset="paper-single", stimulus_set=None, slug="study", trials=None, options=(), **values):
    """An open study that admits anyone. `values` change its settings, and `draft=True` leaves it unopened.

    `options` change its blocks, by paths as an arm's do: {"feedback": False, "update.is_shown": False}.
    """
    is_draft = values.pop("draft", False)
    stimulus_set = stimulus_set or StimulusSet.objects.filter(name="clips").first() or make_set()
    model = "detector" if PRESETS[preset].takes_model else ""
    study = create_study(slug, preset, stimulus_set, model, trials=trials)
    steps = [write_part(_change(step, dict(options))) for step in load_structure(study).steps]
    study = save_study({"steps": steps, "seed": 1, "admits_organic": True, **values}, study)
    if not is_draft:
        open_study(study, tries_plan=False)
    return study


def _change(step, options):
    if not isinstance(step, Block):
        return step
    for path in options:
        *names, name = path.split(".")
        assert hasattr(find_part([step], [step.name, *names]), name), f"{step.name} has no {path}"
    return apply_changes(step, options)


def make_design(text, stimulus_set=None, slug="study", **values):
    """An open study from a study file's `steps` and any `factors`, in YAML."""
    written = read_study_file(f"format: 2\n{dedent(text)}".encode())
    nothing = {"factors": [], "analyses": [], "bonuses": []}
    return make_study("verdict-confidence", stimulus_set, slug, 1, **nothing | written | values)
