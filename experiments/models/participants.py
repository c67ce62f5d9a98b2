import secrets

from django.db import models

from experiments.models.studies import Protocol, Study
from experiments.vocabulary import Cohort, IdStatus, Status


def make_code() -> str:
    # The letter keeps spreadsheets from reading it as a number.
    return f"p{secrets.token_hex(6)}"


def make_token() -> str:
    return secrets.token_urlsafe(24)


class Participant(models.Model):
    """One run through a study. Withdrawal empties every field that may be null or blank, but for two.

    The arms stay so that drop-out can be counted, and the id's status so that a false id leaves a trace.
    """

    study = models.ForeignKey(Study, models.PROTECT, related_name="participants", db_index=False)
    protocol = models.ForeignKey(Protocol, models.PROTECT, related_name="participants", db_index=False)
    code = models.CharField(max_length=16, default=make_code, help_text="Names the participant in exports.")
    token = models.CharField(max_length=32, default=make_token)
    # For whoever comes back with the recruiter id but not the key. They can go on, but cannot withdraw.
    guest_token = models.CharField(max_length=40, null=True, blank=True)  # noqa: DJ001 (it is unique)
    key_hash = models.CharField(max_length=64, blank=True, help_text="Of the browser's key at consent.")
    # A keyed hash of the recruiter id or the browser's key, so that enrolling again resumes the run.
    identity = models.CharField(max_length=64, default=make_token)
    cohort = models.CharField(max_length=10, choices=Cohort)
    # Recruited or organic: the cohort whose steps and factors apply, in a preview or simulation too.
    treated_as = models.CharField(max_length=10, choices=Cohort)
    recruiter_id = models.CharField(max_length=200, blank=True)
    recruiter_params = models.JSONField(default=dict, blank=True)
    id_status = models.CharField(max_length=10, choices=IdStatus, blank=True)
    recruiter_status = models.CharField(max_length=30, blank=True, help_text="Of their newest submission.")
    exclusion = models.CharField(max_length=200, blank=True, help_text="Why a researcher excluded them.")

    number = models.PositiveIntegerField(null=True, blank=True, help_text="Order of assignment, from 0.")
    arms = models.JSONField(default=dict, blank=True)
    plan = models.JSONField(default=list, blank=True)

    status = models.CharField(max_length=15, choices=Status, default=Status.ACTIVE)
    # Apart from the status, since someone who has finished may go on to further trials.
    has_ended = models.BooleanField(default=False)
    step = models.PositiveIntegerField(default=0)
    last_step = models.CharField(max_length=80, blank=True, help_text="The step reached, in words.")
    # The few earlier answers that later screens depend on, so that an answer need not read the others.
    memory = models.JSONField(default=dict, blank=True)
    resumes_at = models.DateTimeField(null=True, blank=True, help_text="When their next session opens.")
    passed_check = models.BooleanField(null=True, blank=True)
    consented_at = models.DateTimeField(null=True, blank=True)
    last_seen_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["token"], name="one_run_per_token"),
            models.UniqueConstraint(
                fields=["guest_token"],
                condition=models.Q(guest_token__isnull=False),
                name="one_run_per_guest_token",
            ),
            models.UniqueConstraint(fields=["study", "identity"], name="one_run_per_person"),
            models.UniqueConstraint(fields=["study", "cohort", "number"], name="one_run_per_number"),
        ]

    def __str__(self) -> str:
        return self.code


class Tally(models.Model):
    """The enrolment numbers given in each cohort. It is apart from the study, so no edit can rewind it."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True)
    recruited = models.PositiveIntegerField(default=0)
    organic = models.PositiveIntegerField(default=0)
    preview = models.PositiveIntegerField(default=0)
    simulated = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.recruited + self.organic} numbers given"
