"""Opening, pausing, closing and deleting a study."""

from collections.abc import Sequence

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from detectfakes.errors import InputError
from experiments.drafts.completeness import find_gaps
from experiments.drafts.pool import Pool, find_sets, gather_pool, list_models
from experiments.drafts.protocols import load_structure, store_protocol
from experiments.models import Answer, Participant, Protocol, Study, Tally
from experiments.vocabulary import REAL_COHORTS, Cohort
from stimuli.holds import lock_set
from stimuli.models import Hold, Prediction, Rendition

REHEARSALS = (Cohort.PREVIEW, Cohort.SIMULATED)


def open_study(study: Study, tries_plan: bool = True) -> None:
    """Let people in. The first time, this tries the planned analyses and freezes the design."""
    study.refresh_from_db()
    tried = ""
    # Before the lock, which on SQLite would hold up every other study's answers.
    if tries_plan and has_unfrozen_plan(study):
        tried = prepare_rehearsal(study)
        if faults := try_plan(study, tried):
            way = f'To freeze it as it is, run "set_study_state {study} open --despite-plan" on the draft.'
            raise InputError(
                "\n".join([*faults.values(), f"Put the plan right before the study opens. {way}"])
            )
    _open(study, tried)


def has_unfrozen_plan(study: Study) -> bool:
    return bool(study.analyses) and not study.is_frozen


def try_plan(study: Study, protocol_id: str, in_own_process: bool = False) -> dict[str, str]:
    """What went wrong with each planned analysis that fails on simulated people, by its name."""
    return import_string(settings.PLAN_TRIER)(study, protocol_id, in_own_process)


@transaction.atomic
def _open(study: Study, tried: str) -> None:
    """The first time, this freezes the design with all that it shows. It must be any that was `tried`."""
    lock_study(study)
    study.refresh_from_db()
    if not study.is_frozen:
        for stimulus_set in sorted(
            find_sets(study, load_structure(study)).values(), key=lambda each: each.pk
        ):
            lock_set(stimulus_set)
        pool = gather_pool(study)
        study.protocol, study.opened_at = _store_complete(study, pool, REHEARSALS), timezone.now()
        if tried not in ("", study.protocol_id):
            raise InputError("The design changed while its planned analyses were being tried. Try again.")
        _hold(study, pool)
    study.state = Study.State.OPEN
    study.save(update_fields=["state", "protocol", "opened_at"])


def stop_admitting(study: Study, state: Study.State) -> None:
    """Pause or close. People already in the study may finish."""
    if not study.is_frozen:
        raise InputError(f'The study "{study}" has not been opened.')
    study.state = state
    study.save(update_fields=["state"])


@transaction.atomic
def prepare_rehearsal(study: Study, cohort: str = "") -> str:
    """The hash of the protocol that a draft's previews or simulations follow, for this cohort to join."""
    lock_study(study)
    study.refresh_from_db()
    return study.protocol_id or _store_complete(study, gather_pool(study), [cohort]).sha256


@transaction.atomic
def delete_study(study: Study) -> None:
    lock_study(study)
    if study.participants.filter(cohort__in=REAL_COHORTS).exists():
        raise InputError(f'People have taken part in "{study}", so it cannot be deleted. Close it instead.')
    _discard(study.participants.all())
    Hold.objects.filter(holder=study.slug).delete()
    study.delete()


def lock_study(study: Study) -> Study:
    """The study as stored, which nothing else can change until the transaction ends."""
    # `no_key` leaves enrolment, which only refers to the study, free to go on.
    return Study.objects.select_for_update(no_key=True).get(pk=study.pk)


def _store_complete(study: Study, pool: Pool, cohorts: Sequence[str]) -> Protocol:
    if gaps := find_gaps(study, pool):
        raise InputError("\n- ".join([f'The study "{study}" is not complete:', *gaps]))
    protocol = store_protocol(pool.content)
    Tally.objects.get_or_create(study=study)
    # Rehearsals of an earlier draft would mix two designs in one cohort's data.
    _discard(study.participants.filter(cohort__in=cohorts).exclude(protocol=protocol))
    return protocol


def _discard(people: QuerySet[Participant]) -> None:
    Answer.objects.filter(participant__in=people).delete()
    people.delete()


def _hold(study: Study, pool: Pool) -> None:
    shown, sets = set(pool.stimulus_ids.values()), find_sets(study, pool.design).values()
    renditions = Rendition.objects.filter(stimulus__set__in=sets).values_list("pk", "stimulus")
    predictions = Prediction.objects.filter(model__set__in=sets, model__name__in=list_models(pool.design))
    holds = [Hold(holder=study.slug, rendition_id=pk) for pk, stimulus in renditions if stimulus in shown]
    holds += [
        Hold(holder=study.slug, prediction_id=pk)
        for pk, stimulus in predictions.values_list("pk", "stimulus")
        if stimulus in shown
    ]
    Hold.objects.bulk_create(holds)
