"""What keeps a study from opening."""

from collections.abc import Iterator, Sequence

from experiments.design.frozen import Options, find_trial_step
from experiments.design.pool import Pool
from experiments.design.structure import list_trial_variants
from experiments.models import Study
from experiments.steps.single import find_revealed_probability
from stimuli.models import Role

NAMES_LISTED = 5


def find_gaps(study: Study, pool: Pool) -> list[str]:
    """Each thing that is missing, in a sentence that says what to do."""
    gaps = [*_find_stimulus_gaps(find_trial_step(study.steps), pool)]
    for options in list_trial_variants(study.factors, study.steps):
        gaps += _find_variant_gaps(study, options, pool)
    if not study.admits_organic and not study.recruiter:
        gaps.append("Nobody can join. Choose a recruiter, or admit anyone with the link.")
    return list(dict.fromkeys(gaps))


def list_some(names: Sequence[str]) -> str:
    more = len(names) - NAMES_LISTED
    return ", ".join(names[:NAMES_LISTED]) + (f" and {more} more" if more > 0 else "")


def _find_stimulus_gaps(trials: Options, pool: Pool) -> Iterator[str]:
    if pool.waiting:
        yield f"Renditions are still being made for {list_some(pool.waiting)}. Wait, or leave them out."
        return
    families = pool.count_families()
    if trials["kind"] == "pair" and not families:
        yield "The set has no usable pair. A pair is a fake together with the original that it names."
    elif families < trials["count"]:
        yield (
            f"There are too few clips for {trials['count']} trials: the set has {families} usable families "
            "(an original with its fakes), and nobody meets one twice. Add clips, or ask for fewer trials."
        )
    if trials.get("has_check") and not pool.with_role(Role.CHECK):
        yield 'The set has no usable check video. Give one clip the role "check", or turn the check off.'


def _find_variant_gaps(study: Study, options: Options, pool: Pool) -> Iterator[str]:
    if 0 < options["display_s"] < options["min_view_s"]:
        yield "The time to watch before answering is longer than the time on display. Shorten it."
    if options["kind"] != "single":
        return
    labels = {clip.is_fake for clip in pool.with_role(Role.TRIAL)}
    for is_fake, word, share in (
        (True, "fake", options["share_of_fakes"]),
        (False, "real", 100 - options["share_of_fakes"]),
    ):
        if share and labels and is_fake not in labels:
            yield f"The set has no usable {word} video. Add some, or change the share of fakes."
    if options["model"] and not study.set.detection_models.filter(name=options["model"]).exists():
        yield f'The set "{study.set}" has no model "{options["model"]}". Import its predictions first.'
    elif options["reveal"] != "none":
        yield from _find_prediction_gaps(options, pool)


def _find_prediction_gaps(options: Options, pool: Pool) -> Iterator[str]:
    if not options["model"]:
        yield "A prediction is to be revealed, but no model is chosen. Choose one, or turn the reveal off."
        return
    missing = [
        f"{clip.name} ({transform})"
        for clip in pool.clips
        for transform in clip.urls
        if clip.role != Role.EXAMPLE and find_revealed_probability(options, clip, transform) is None
    ]
    if missing:
        other_way = (
            ', or set the reveal to "untouched" to show the untouched clip\'s prediction on every trial'
        )
        yield (
            f'The model "{options["model"]}" has no predictions for {list_some(missing)}. '
            f"Import them{other_way if options['reveal'] == 'shown' else ''}."
        )
