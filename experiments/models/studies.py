import secrets
from datetime import timedelta
from decimal import Decimal

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from detectfakes.errors import InputError
from experiments.recruiters import RECRUITERS
from experiments.vocabulary import GIVEN_UP, REAL_COHORTS, Cohort, IdStatus, Status
from stimuli.models import Owned, StimulusSet


def make_seed() -> int:
    return secrets.randbelow(2**31)


def list_languages() -> list[tuple[str, str]]:
    return list(settings.LANGUAGES)


def list_recruiters() -> list[tuple[str, str]]:
    return [(name, recruiter.title) for name, recruiter in RECRUITERS.items()]


class Protocol(models.Model):
    """A study's design with the exact renditions and predictions it shows. It never changes."""

    sha256 = models.CharField(max_length=64, primary_key=True)
    content = models.JSONField()
    # Format 1 holds no features of its stimuli. These are they, by name, as they stood when it was upgraded.
    features = models.JSONField(default=dict, blank=True)

    def __str__(self) -> str:
        return self.sha256


class Picture(models.Model):
    """A picture on a study's pages, as WebP with no tags. Its hash names it, so it never changes."""

    sha256 = models.CharField(max_length=64, primary_key=True)
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.sha256


class Study(Owned):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class PrimarySample(models.TextChoices):
        PASSED_CHECK = "passed_check", "Leave out people who failed the check"
        EVERYONE = "everyone", "Keep everyone"

    # What freezes on opening, though its wording can be amended, and what may still change afterwards.
    DESIGN_FIELDS = (
        *("set", "seed", "language", "primary_sample", "min_screen_px", "consent", "debrief"),
        *("phrases", "pictures", "analyses", "factors", "steps"),
    )
    EXIT_FIELDS = (
        "exit_finished",
        "exit_declined",
        "exit_screened_out",
        "exit_incompatible",
        "exit_sessions",
    )
    RECRUITING_FIELDS = (
        *("title", "summary", "contact", "admits_organic", "quota", "idle_minutes", "lab_mode", "shuts_out"),
        *("recruiter", "id_parameter", *EXIT_FIELDS),
        *("payment", "bonus_percent", "bonus_top_percent"),
    )

    slug = models.SlugField("short name", unique=True, help_text="It appears in the study's link.")
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    protocol = models.ForeignKey(Protocol, models.PROTECT, null=True, blank=True, related_name="studies")
    opened_at = models.DateTimeField(null=True, blank=True)
    # Keys the hashes of recruiter ids. It is the study's own, so they survive a move to another server.
    identity_key = models.CharField(max_length=64, default=secrets.token_hex, editable=False)

    set = models.ForeignKey(StimulusSet, models.PROTECT, related_name="studies")
    seed = models.PositiveIntegerField(default=make_seed, help_text="Fixes every random assignment.")
    language = models.CharField(max_length=10, choices=list_languages, default="en")
    primary_sample = models.CharField(max_length=20, choices=PrimarySample, default="passed_check")
    min_screen_px = models.PositiveSmallIntegerField(
        "least screen size",
        default=0,
        validators=[MaxValueValidator(4000)],
        help_text="The screen's short side, in CSS pixels; 0 for any. Phones have under 500.",
    )
    consent = models.TextField(help_text="What people read before they agree to take part, in Markdown.")
    debrief = models.TextField(blank=True, help_text="What people read at the end, in Markdown.")
    phrases = models.JSONField(default=dict, blank=True, help_text="The study's own words, by our English.")
    pictures = models.JSONField(default=dict, blank=True, help_text="Each picture's hash, by its name.")
    analyses = models.JSONField(default=list, blank=True)
    factors = models.JSONField(default=list, blank=True)
    steps = models.JSONField(default=list)

    title = models.CharField(max_length=200, help_text="Participants see it.")
    summary = models.CharField(max_length=300, blank=True, help_text="One sentence for the front page.")
    contact = models.EmailField("contact address", blank=True)
    admits_organic = models.BooleanField(
        "admit anyone with the link",
        default=True,
        help_text="Turn it off for a paid study, so that removing the id gives no free look at the answers.",
    )
    quota = models.PositiveIntegerField(
        null=True, blank=True, help_text="Counts those who finished or are still at work."
    )
    idle_minutes = models.PositiveSmallIntegerField(
        "minutes until a place is freed",
        default=30,
        validators=[MinValueValidator(1)],
        help_text="Someone who gives no answer for this long frees their place. They can still finish.",
    )
    lab_mode = models.BooleanField(
        default=False, help_text="The last page offers to clear the browser for the next person."
    )
    shuts_out = models.ManyToManyField(
        "self",
        symmetrical=False,
        blank=True,
        related_name="+",
        help_text="Recruited people who took part in these studies cannot join.",
    )
    recruiter = models.CharField(max_length=20, choices=list_recruiters, blank=True)
    id_parameter = models.SlugField(
        blank=True, db_index=False, help_text="For another recruiter: the id's name in the link."
    )
    exit_finished = models.CharField(
        "completion code or link",
        max_length=500,
        blank=True,
        help_text="In a link, {id} stands for the participant's id.",
    )
    exit_declined = models.CharField("code or link after declining", max_length=500, blank=True)
    exit_screened_out = models.CharField("code or link if screened out", max_length=500, blank=True)
    exit_incompatible = models.CharField("code or link if nothing will play", max_length=500, blank=True)
    # The code or link for each session but the last, by the name of the break that ends it.
    exit_sessions = models.JSONField(default=dict, blank=True)
    payment = models.DecimalField(
        max_digits=7,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[MinValueValidator(Decimal(0))],
        help_text="What each recruited person is paid. Bonuses are worked out from it.",
    )
    bonus_percent = models.PositiveSmallIntegerField("bonus, as % of the payment", default=20)
    bonus_top_percent = models.PositiveSmallIntegerField(
        "paid to the top %", default=10, validators=[MaxValueValidator(100)]
    )
    # The rules of `drafts.bonus_rules`. With none, the top share of everyone gets the bonus.
    bonuses = models.JSONField(default=list, blank=True)

    class Meta:
        verbose_name_plural = "studies"
        permissions = [("view_personal_data", "Can see recruiter ids and free text")]

    def __str__(self) -> str:
        return self.slug

    def get_absolute_url(self) -> str:
        return f"/s/{self.slug}/"

    @classmethod
    def named(cls, slug: str) -> "Study":
        if found := cls.objects.filter(slug=slug).first():
            return found
        known = ", ".join(cls.objects.order_by("slug").values_list("slug", flat=True)) or "none yet"
        raise InputError(f'There is no study "{slug}". The studies are: {known}.')

    @property
    def is_frozen(self) -> bool:
        return self.protocol_id is not None

    @property
    def admitted_cohorts(self) -> list[str]:
        admits = {Cohort.RECRUITED.value: self.recruiter, Cohort.ORGANIC.value: self.admits_organic}
        return [cohort for cohort, is_admitted in admits.items() if is_admitted]

    def match_at_work(self) -> Q:
        """Selects participants who are in a session, and have not been gone for long."""
        since = timezone.now() - timedelta(minutes=self.idle_minutes)
        return Q(status=Status.ACTIVE, last_seen_at__gte=since) & ~Q(recruiter_status__in=GIVEN_UP)

    def match_left_out(self) -> Q:
        """Selects participants who are not in the primary sample."""
        is_excluded = ~Q(exclusion="") | Q(id_status=IdStatus.UNKNOWN)
        if self.primary_sample == self.PrimarySample.PASSED_CHECK:
            return is_excluded | Q(passed_check=False)
        return is_excluded

    def count_places(self) -> int:
        """Those who are at work, or finished a session. Who comes back for the next one is a result."""
        goes_on = Q(has_ended=False, resumes_at__isnull=False)
        numbered = self.participants.filter(cohort__in=REAL_COHORTS, number__isnull=False)
        holders = numbered.filter(Q(status=Status.FINISHED) | goes_on | self.match_at_work())
        return holders.exclude(id_status=IdStatus.UNKNOWN).count()

    @property
    def is_full(self) -> bool:
        return self.quota is not None and self.count_places() >= self.quota


class CrowdSummary(models.Model):
    """How people answered each stimulus, refreshed in the background to keep it off their path."""

    protocol = models.OneToOneField(Protocol, models.CASCADE, primary_key=True)
    fake_percents = models.JSONField(default=dict)
    refreshed_at = models.DateTimeField()
    is_stale = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Crowd at {self.refreshed_at}"
