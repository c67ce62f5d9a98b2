"""Which of its sets' stimuli a study can show, and why not the rest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from detectfakes.jobs import wait_for
from detectfakes.models import Job
from experiments.asks import ASKS
from experiments.drafts.protocols import describe_design, load_design, load_structure
from experiments.models import Study
from experiments.protocol.design import Clip, Design, Shown, list_drawable, read_design
from experiments.protocol.steps import Block, Page
from experiments.protocol.structure import Structure
from stimuli.models import DetectionModel, Prediction, Rendition, Role, Stimulus, StimulusSet
from stimuli.rendering.missing import list_pending
from stimuli.rendering.queueing import request_transforms
from stimuli.transforms import NONE, list_transforms


@dataclass(frozen=True)
class Pool:
    design: Design
    # Of a draft: the content of the protocol that it would freeze, the stimuli whose renditions are still
    # being made, and the row of each stimulus that it shows.
    content: Mapping[str, Any] = field(default_factory=dict)
    waiting: Sequence[str] = ()
    stimulus_ids: Mapping[str, int] = field(default_factory=dict)

    def with_role(self, role: str) -> list[Clip]:
        return [clip for clip in self.design.clips.values() if clip.role == role]


def find_pool(study: Study) -> Pool:
    """What the study shows: as it was frozen, or as its sets now stand."""
    return Pool(load_design(study.protocol_id)) if study.protocol_id else gather_pool(study)


def find_sets(study: Study, structure: Structure) -> dict[str, StimulusSet]:
    """The sets that exist among those that it draws on, with its own under the name ""."""
    others = StimulusSet.objects.filter(name__in={block.set for block in structure.met_blocks})
    return {"": study.set, **{each.name: each for each in others.order_by("name")}}


def list_models(structure: Structure) -> list[str]:
    return sorted({block.model for block in structure.met_blocks} - {""})


def list_needed(block: Block) -> list[str]:
    """The renditions that a block may show of a stimulus."""
    return [*block.transform_weights, *_list_aids(block)]


def _list_aids(block: Block) -> list[str]:
    return [screen.aid for screen in block.shown_screens if screen.aid]


def request_renditions(study: Study) -> list[Job]:
    """Have whatever a draft shows, and its sets lack, rendered."""
    structure, jobs = load_structure(study), []
    for name, stimulus_set in find_sets(study, structure).items():
        needed = {each for block in structure.met_blocks if block.set == name for each in list_needed(block)}
        if wanted := [each for each in list_transforms(stimulus_set) if each in needed]:
            jobs += request_transforms(stimulus_set, wanted)
    return jobs


def finish_renditions(study: Study) -> bool:
    """Render here what a draft lacks, as a command may have no server beside it. False if nothing."""
    if study.is_frozen or not (jobs := request_renditions(study)):
        return False
    wait_for(jobs, "Rendering")
    return True


def gather_pool(study: Study, once_rendered: bool = False) -> Pool:
    """With `once_rendered`, stimuli that still wait for their renditions count as usable."""
    structure = load_structure(study)
    sets = find_sets(study, structure)
    sifting = _Sifting(structure, sets)
    waiting = sifting.run(once_rendered)
    simulated = DetectionModel.objects.filter(
        set__in=sets.values(), name__in=list_models(structure), is_simulated=True
    )
    content = describe_design(study) | {
        "clips": [_write_clip(clip) for clip in sifting.clips.values()],
        "left_out": sifting.left_out,
        "simulated_models": sorted(set(simulated.values_list("name", flat=True))),
    }
    ids = {name: sifting.stimuli[name].pk for name in sifting.clips}
    return Pool(read_design(content, ASKS), content, waiting, ids)


def _write_clip(clip: Clip) -> dict[str, Any]:
    return vars(clip) | {"renditions": {name: list(shown) for name, shown in clip.renditions.items()}}


class _Sifting:
    """Starts from every stimulus of the sets, and leaves out, with a reason, any that cannot be shown."""

    def __init__(self, structure: Structure, sets: Mapping[str, StimulusSet]) -> None:
        self.structure, self.sets = structure, sets
        self.left_out: dict[str, str] = {}
        self.stimuli: dict[str, Stimulus] = {}
        self.clips: dict[str, Clip] = {}
        for name, stimulus_set in sets.items():
            for stimulus, clip in _read_set(stimulus_set, name, list_models(structure)):
                self.stimuli[clip.name], self.clips[clip.name] = stimulus, clip
        if len(sets) > 1:
            self._join_families()
        # Blocks that draw on the same stimuli, and need the same of them, count once.
        alike = {(each.source, *list_needed(each)): each for each in structure.met_blocks}
        self.blocks = list(alike.values())

    def run(self, once_rendered: bool) -> list[str]:
        """Returns the stimuli that wait for renditions."""
        left_out = (name for name, each in self.stimuli.items() if each.left_out)
        self._drop(left_out, "it was left out of the set")
        failed = (name for name in self.clips if self.stimuli[name].status == Stimulus.Status.FAILED)
        self._drop(failed, "it could not be rendered")
        waiting = self._keep_rendered(self._list_needs(), once_rendered)
        self._drop_unused_roles()
        # Nobody may meet a family twice, even as an example or the check.
        met = {clip.family for clip in self.clips.values() if clip.role != Role.TRIAL}
        relatives = (
            name for name, clip in self.clips.items() if clip.role == Role.TRIAL and clip.family in met
        )
        self._drop(relatives, "its family is the check's or an example's")
        self._drop_undrawn()
        return waiting

    def _drop(self, names: Iterable[str], reason: str) -> None:
        for name in list(names):
            del self.clips[name]
            self.left_out[name] = reason

    def _join_families(self) -> None:
        """One file in two sets is one family."""
        joined: dict[str, str] = {}
        first_with: dict[str, str] = {}

        def find(family: str) -> str:
            while family in joined:
                family = joined[family]
            return family

        for name, clip in self.clips.items():
            if sha256 := self.stimuli[name].source_sha256:
                own, other = find(clip.family), find(first_with.setdefault(sha256, clip.family))
                if own != other:
                    joined[own] = other
        self.clips = {name: replace(clip, family=find(clip.family)) for name, clip in self.clips.items()}

    def _list_needs(self) -> dict[str, set[str]]:
        """A stimulus needs what any block that may draw it needs, so that no arm has stimuli of its own."""
        needs: dict[str, set[str]] = {name: set() for name in self.clips}
        for block in self.blocks:
            for name in self._list_shown_by(block):
                needs[name].update(list_needed(block))
        checking = [block for block in self.structure.met_blocks if block.has_check]
        for name, clip in self.clips.items():
            if clip.role != Role.TRIAL:
                needs[name].add(NONE)
            if clip.role == Role.CHECK:
                needs[name].update(
                    aid for block in checking if block.set == clip.set for aid in _list_aids(block)
                )
        return needs

    def _list_shown_by(self, block: Block) -> list[str]:
        drawable = list_drawable(self.clips.values(), block)
        originals = [clip.original for clip in drawable] if block.pairs_with_original else []
        return [clip.name for clip in drawable] + originals

    def _keep_rendered(self, needs: Mapping[str, set[str]], once_rendered: bool) -> list[str]:
        everything = set().union(*needs.values())
        pending = {name: list_pending(each, everything) for name, each in self.sets.items()}
        waiting = []
        for name, clip in list(self.clips.items()):
            stimulus, missing = self.stimuli[name], sorted(needs[name].difference(clip.renditions))
            is_pending = stimulus.status == Stimulus.Status.WAITING or (
                missing and stimulus.name in pending[clip.set]
            )
            if needs[name] and is_pending and not once_rendered:
                waiting.append(name)
                del self.clips[name]
            elif missing and not is_pending:
                self._drop([name], f"it has no rendition for {', '.join(missing)}")
            else:
                shown = {
                    each: clip.renditions.get(each, Shown(clip.medium, "")) for each in sorted(needs[name])
                }
                self.clips[name] = replace(clip, renditions=shown)
        return waiting

    def _drop_unused_roles(self) -> None:
        checked = {block.set for block in self.structure.met_blocks if block.has_check}
        for name in self.sets:
            checks = [
                clip.name for clip in self.clips.values() if clip.role == Role.CHECK and clip.set == name
            ]
            self._drop(checks[1:] if name in checked else checks, "it is an unused check")
        shown = any(isinstance(step, Page) and step.shows_examples for step in self.structure.met_steps)
        examples = [clip for clip in self.clips.values() if clip.role == Role.EXAMPLE]
        unshown = (clip.name for clip in examples if clip.set or not shown)
        self._drop(unshown, "no page shows it as an example")

    def _drop_undrawn(self) -> None:
        drawn = {name for block in self.blocks for name in self._list_shown_by(block)}
        undrawn = [clip for clip in self.clips.values() if clip.role == Role.TRIAL and clip.name not in drawn]
        for clip in undrawn:
            is_chosen = any(map(clip.is_chosen_by, self.blocks))
            reason = "it is not half of a usable pair" if is_chosen else "no block draws on it"
            self._drop([clip.name], reason)


def _read_set(
    stimulus_set: StimulusSet, set_name: str, models: Sequence[str]
) -> Iterator[tuple[Stimulus, Clip]]:
    renditions: dict[int, dict[str, Rendition]] = defaultdict(dict)
    for rendition in Rendition.objects.filter(stimulus__set=stimulus_set):
        renditions[rendition.stimulus_id][rendition.transform] = rendition
    predictions: dict[int, dict[str, dict[str, float]]] = defaultdict(dict)
    rows = Prediction.objects.filter(model__set=stimulus_set, model__name__in=models)
    for pk, model, transform, value in rows.values_list(
        "stimulus", "model__name", "transform", "fake_probability"
    ):
        predictions[pk].setdefault(model, {})[transform] = value
    prefix = f"{set_name}/" if set_name else ""
    # Sorted here, since databases differ in their order and a seed must give the same plans on each.
    for stimulus in sorted(stimulus_set.stimuli.select_related("original"), key=lambda each: each.name):
        made = renditions[stimulus.pk]
        clip = Clip(
            name=prefix + stimulus.name,
            family=prefix + stimulus.family,
            original=prefix + stimulus.original.name if stimulus.original else "",
            set=set_name,
            duration_ms=max((each.duration_ms for each in made.values()), default=0),
            renditions={name: Shown(each.medium, each.url, each.text) for name, each in made.items()},
            predictions=predictions[stimulus.pk],
            **{name: getattr(stimulus, name) for name in ("is_fake", "role", "group", "medium", "features")},
        )
        yield stimulus, clip
