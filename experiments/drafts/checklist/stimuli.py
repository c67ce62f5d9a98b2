"""Which stimuli the study will not show, and where else people could see those that it does."""

from collections import defaultdict
from collections.abc import Container, Iterator

from detectfakes.jobs import UNFINISHED
from experiments.drafts.checklist.findings import Finding, Level
from experiments.drafts.completeness import list_some
from experiments.drafts.pool import Pool, find_sets
from experiments.drafts.protocols import load_design
from experiments.models import Study
from stimuli.audit import audit_set
from stimuli.models import Role


def is_importing(study: Study) -> bool:
    return not study.is_frozen and study.set.uploads.filter(job__status__in=UNFINISHED).exists()


def list_confounds(study: Study, pool: Pool) -> list[str]:
    """The audit's warnings about each set that the study draws on."""
    sets = find_sets(study, pool.design).values()
    return [
        f"In {each}: {confound}" if len(sets) > 1 else confound
        for each in sets
        for confound in audit_set(each)
    ]


def check_uploads(study: Study, pool: Pool) -> Iterator[Finding]:
    if is_importing(study):
        yield Finding(Level.MISSING, "An upload to the set is still being imported. Wait for it to end.")


def check_left_out(study: Study, pool: Pool) -> Iterator[Finding]:
    names_by_reason = defaultdict(list)
    for name, reason in pool.design.left_out.items():
        names_by_reason[reason].append(name)
    for reason, names in names_by_reason.items():
        yield Finding(Level.WARNING, f"Not shown, as {reason}: {list_some(names)}.")


def check_public_studies(study: Study, pool: Pool) -> Iterator[Finding]:
    """Anyone could learn the labels there. Its name is no secret, as the front page lists it."""
    own = _identify(study, {clip.name for clip in pool.with_role(Role.TRIAL)})
    public = Study.objects.filter(state=Study.State.OPEN, admits_organic=True)
    for other in public.exclude(pk=study.pk).order_by("slug"):
        if shared := own & _identify(other, load_design(other.protocol_id).clips):
            text = (
                f'The study "{other}" is open to anyone and shows {len(shared)} of the same stimuli, '
                "so people could see them there first. Pause it while this one runs."
            )
            yield Finding(Level.WARNING, text)


def _identify(study: Study, names: Container[str]) -> set[str]:
    """By content, so that a stimulus is known again in another set."""
    stimuli = study.set.stimuli.values_list("pk", "name", "source_sha256")
    return {sha256 or str(pk) for pk, name, sha256 in stimuli if name in names}
