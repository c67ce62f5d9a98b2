"""Which of a set's stimuli a study can show, and why not the rest."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from experiments.design.frozen import Clip, Options, find_trial_step
from experiments.design.structure import list_trial_variants
from experiments.models import Study
from experiments.steps.trials import list_transform_weights
from stimuli.models import Prediction, Rendition, Role, Stimulus, Transform


@dataclass
class Pool:
    clips: list[Clip] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by stimulus
    waiting: list[str] = field(default_factory=list)

    def with_role(self, role: str) -> list[Clip]:
        return [clip for clip in self.clips if clip.role == role]

    def count_families(self) -> int:
        return len({clip.family for clip in self.with_role(Role.TRIAL)})

    def leave_out(self, clips: Iterable[Clip], reason: str) -> None:
        names = dict.fromkeys((clip.name for clip in clips), reason)
        self.left_out |= names
        self.clips = [clip for clip in self.clips if clip.name not in names]


def list_models(study: Study) -> list[str]:
    return sorted(
        {options.get("model", "") for options in list_trial_variants(study.factors, study.steps)} - {""}
    )


def gather_pool(study: Study, once_rendered: bool = False) -> Pool:
    """With `once_rendered`, stimuli that still wait for their renditions count as usable."""
    trials = find_trial_step(study.steps)
    pool = _read_set(study, trials, once_rendered)
    pool.leave_out(pool.with_role(Role.CHECK)[bool(trials.get("has_check")) :], "it is an unused check video")
    if not any(step.get("shows_examples") for step in study.steps):
        pool.leave_out(pool.with_role(Role.EXAMPLE), "no page shows examples")
    # Nobody may meet a family twice, even as an example or the check.
    met = {clip.family for clip in pool.clips if clip.role != Role.TRIAL}
    relatives = [clip for clip in pool.with_role(Role.TRIAL) if clip.family in met]
    pool.leave_out(relatives, "its family is the check video's or an example's")
    if trials["kind"] == "pair":
        pool.leave_out(_find_unpaired(pool.with_role(Role.TRIAL)), "it is not half of a usable pair")
    return pool


def _read_set(study: Study, trials: Options, once_rendered: bool) -> Pool:
    urls, predictions, pool = _read_urls(study), _read_predictions(study), Pool()
    # Sorted here, since databases differ in their order and a seed must give the same plans on each.
    for stimulus in sorted(study.set.stimuli.select_related("original"), key=lambda each: each.name):
        needed = list_transform_weights(trials) if stimulus.role == Role.TRIAL else [Transform.NONE.value]
        shown = {name: urls[stimulus.pk].get(name, "") for name in needed}
        if reason := _explain_unusable(stimulus, shown):
            pool.left_out[stimulus.name] = reason
        elif stimulus.status == Stimulus.Status.WAITING and not once_rendered:
            pool.waiting.append(stimulus.name)
        else:
            pool.clips.append(_make_clip(stimulus, shown, predictions[stimulus.pk]))
    return pool


def _make_clip(stimulus: Stimulus, urls: dict[str, str], predictions: dict[str, dict[str, float]]) -> Clip:
    facts = {name: getattr(stimulus, name) for name in ("name", "is_fake", "family", "role", "group")}
    original = stimulus.original.name if stimulus.original else ""
    return Clip(**facts, original=original, urls=urls, predictions=predictions)


def _explain_unusable(stimulus: Stimulus, urls: dict[str, str]) -> str:
    if stimulus.left_out:
        return "it was left out of the set"
    if stimulus.status == Stimulus.Status.FAILED:
        return "it could not be rendered"
    missing = ", ".join(name for name, url in urls.items() if not url)
    return (
        f"it has no rendition for {missing}" if missing and stimulus.status != Stimulus.Status.WAITING else ""
    )


def _find_unpaired(clips: Sequence[Clip]) -> list[Clip]:
    reals = {clip.name for clip in clips if not clip.is_fake}
    fakes = [clip for clip in clips if clip.is_fake and clip.original in reals]
    paired = {name for fake in fakes for name in (fake.name, fake.original)}
    return [clip for clip in clips if clip.name not in paired]


def _read_urls(study: Study) -> dict[int, dict[str, str]]:
    urls: dict[int, dict[str, str]] = defaultdict(dict)
    for rendition in Rendition.objects.filter(stimulus__set=study.set):
        urls[rendition.stimulus_id][rendition.transform] = rendition.url
    return urls


def _read_predictions(study: Study) -> dict[int, dict[str, dict[str, float]]]:
    found: dict[int, dict[str, dict[str, float]]] = defaultdict(dict)
    rows = Prediction.objects.filter(model__set=study.set, model__name__in=list_models(study))
    for stimulus, model, transform, value in rows.values_list(
        "stimulus", "model__name", "transform", "fake_probability"
    ):
        found[stimulus].setdefault(model, {})[transform] = value
    return found
