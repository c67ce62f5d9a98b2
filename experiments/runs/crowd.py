"""How the primary sample answered each stimulus, for feedback and the final score."""

import time
from collections.abc import Mapping
from datetime import timedelta
from functools import lru_cache

from django.db.models import Avg, Case, Count, IntegerField, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from experiments.models import Answer, CrowdSummary, Study
from experiments.models.answers import FIRST_VERDICTS
from experiments.vocabulary import REAL_COHORTS
from stimuli.transforms import NONE

REFRESH_S = 60
# A large crowd is slow to summarise and barely moves, so it waits a second longer for this many people.
PEOPLE_PER_SECOND = 100
# Fewer would be no crowd, and could give one person's answer away.
SMALLEST_CROWD = 5


def read_crowd(protocol_id: str, layout: str, stimulus: str) -> float | None:
    """The mean answer for a stimulus shown alone. For a pair it is the percentage who picked the fake."""
    return _read_summary(protocol_id, int(time.monotonic() / REFRESH_S)).get(layout, {}).get(stimulus)


@lru_cache(maxsize=64)
def _read_summary(protocol_id: str, _period: int) -> Mapping[str, Mapping[str, float]]:
    summary = CrowdSummary.objects.filter(protocol=protocol_id).first()
    return summary.fake_percents if summary else {}


def refresh_crowds() -> None:
    """Summarise again each study whose answers have changed, about once a minute."""
    for study in Study.objects.exclude(protocol=None):
        summary = CrowdSummary.objects.filter(protocol=study.protocol_id).first()
        if not summary or _is_due(study, summary):
            refresh_crowd(study)


def refresh_crowd(study: Study) -> None:
    started = timezone.now()
    CrowdSummary.objects.filter(protocol=study.protocol_id).update(is_stale=False)
    people = study.participants.filter(cohort__in=REAL_COHORTS).exclude(study.match_left_out())
    answers = Answer.objects.filter(
        participant__in=people, kind__in=FIRST_VERDICTS, transform=NONE, skipped=False
    )
    vote = Coalesce(
        "fake_percent", Case(When(correct=True, then=100), default=0), output_field=IntegerField()
    )
    means = answers.values("kind", "stimulus").annotate(mean=Avg(vote), size=Count("pk"))
    # A first verdict's kind is its block's layout.
    fake_percents: dict[str, dict[str, float]] = {}
    for row in means.filter(size__gte=SMALLEST_CROWD):
        fake_percents.setdefault(row["kind"], {})[row["stimulus"]] = round(row["mean"], 2)
    CrowdSummary.objects.update_or_create(
        protocol_id=study.protocol_id, defaults={"fake_percents": fake_percents, "refreshed_at": started}
    )


def _is_due(study: Study, summary: CrowdSummary) -> bool:
    wait_s = study.participants.count() // PEOPLE_PER_SECOND + (0 if summary.is_stale else REFRESH_S)
    if timezone.now() - summary.refreshed_at < timedelta(seconds=wait_s):
        return False
    return summary.is_stale or study.participants.filter(last_seen_at__gte=summary.refreshed_at).exists()
