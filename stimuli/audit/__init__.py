"""Warns when something besides their content gives the labels of a set away. It opens no file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet

from stimuli.audit.cues import CUES, HALVES, WORDS, Cue, Remedy
from stimuli.audit.separation import Noticeable, choose_outliers, gives_label_away
from stimuli.lengths import record_sizes
from stimuli.media import TEXT, Medium
from stimuli.models import Rendition, Role, Stimulus, StimulusSet, Tracking
from stimuli.transforms import NONE, Need, has_need

NAMED_EXAMPLES = 3
# With fewer of either label, finding nothing means nothing.
ENOUGH_OF_EACH = 5
NO_REMEDY = "The labels overlap too little for that to be evened out here: choose stimuli that match."


class Confound(NamedTuple):
    finding: str
    remedies: list[Remedy]

    def __str__(self) -> str:
        return f"{self.finding} {self.remedies[0].words}." if self.remedies else self.finding


class _Row(NamedTuple):
    pk: int
    name: str
    medium: str
    is_fake: bool
    original_id: int | None
    source_sha256: str
    measurements: dict[str, Any]


def audit_set(stimulus_set: StimulusSet) -> list[str]:
    """Plain sentences about the trial stimuli that a study could draw; none if nothing stands out."""
    return list(map(str, find_confounds(stimulus_set)))


def find_confounds(stimulus_set: StimulusSet) -> list[Confound]:
    rows = _read_rows(stimulus_set)
    return [
        *_compare_media(rows),
        *(found for medium in CUES for found in _compare_labels(rows, medium, stimulus_set)),
        *_compare_halves(rows, stimulus_set),
        *_find_copies(rows),
    ]


def has_enough(stimulus_set: StimulusSet) -> bool:
    drawn = _select_drawn(stimulus_set)
    return all(drawn.filter(is_fake=is_fake).count() >= ENOUGH_OF_EACH for is_fake in (False, True))


def name_cues(stimulus_set: StimulusSet, media: Sequence[Medium]) -> list[str]:
    """What is compared. A transcript's words are, only where a version shows them."""
    shows_words = TEXT in media or has_need(stimulus_set.transforms, Need.TRANSCRIPT)
    cues = (cue for medium in media for cue in CUES[medium] if shows_words or cue is not WORDS)
    return list(dict.fromkeys(cue.name.lower() for cue in cues))


def _select_drawn(stimulus_set: StimulusSet) -> QuerySet[Stimulus]:
    return stimulus_set.stimuli.filter(status=Stimulus.Status.READY, left_out=False, role=Role.TRIAL)


def _read_rows(stimulus_set: StimulusSet) -> list[_Row]:
    drawn = _select_drawn(stimulus_set)
    rows = [
        row for row in map(_Row._make, drawn.order_by("name").values_list(*_Row._fields)) if row.measurements
    ]
    record_sizes(untouched := Rendition.objects.filter(stimulus__set=stimulus_set, transform=NONE))
    sizes = dict(untouched.values_list("stimulus", "size_bytes"))
    shows_transcripts = has_need(stimulus_set.transforms, Need.TRANSCRIPT)
    transcripts = dict(drawn.values_list("pk", "transcript")) if shows_transcripts else {}
    for row in rows:
        if size := sizes.get(row.pk):
            row.measurements["size_kb"] = size / 1000
        if transcript := transcripts.get(row.pk):
            row.measurements.setdefault("words", len(transcript.split()))
    return rows


def _compare_media(rows: list[_Row]) -> Iterator[Confound]:
    for medium in sorted({row.medium for row in rows})[1:]:
        fakes, reals = (
            [row.medium == medium for row in rows if row.is_fake is label] for label in (True, False)
        )
        if fakes and reals and gives_label_away(fakes, reals, Noticeable()):
            shares = (
                f"{sum(fakes)} of {len(fakes)} fakes and {sum(reals)} of {len(reals)} real ones are {medium}"
            )
            yield Confound(
                f"The medium gives the label away: {shares}. Give each medium a set of its own.", []
            )


def _compare_labels(rows: list[_Row], medium: Medium, stimulus_set: StimulusSet) -> Iterator[Confound]:
    rows = [row for row in rows if row.medium == medium.name]
    for cue in CUES[medium]:
        fakes: dict[int, float] = {}
        reals: dict[int, float] = {}
        for row in rows:
            if (value := cue.read(row.measurements)) is not None:
                (fakes if row.is_fake else reals)[row.pk] = value
        values = list(fakes.values()), list(reals.values())
        if fakes and reals and gives_label_away(*values, cue.noticeable):
            finding = (
                f"{cue.name} gives the label away. Fakes: {cue.describe(values[0])}. "
                f"Real {medium.plural}: {cue.describe(values[1])}."
            )
            remedies = list(_list_remedies(cue, fakes, reals, stimulus_set))
            yield Confound(finding if remedies else f"{finding} {NO_REMEDY}", remedies)


def _list_remedies(
    cue: Cue, fakes: dict[int, float], reals: dict[int, float], stimulus_set: StimulusSet
) -> Iterator[Remedy]:
    if cue.even_out:
        # One odd file should not decide what is done to all.
        ends = [
            (each[len(each) // 10], each[-1 - len(each) // 10])
            for each in (sorted(fakes.values()), sorted(reals.values()))
        ]
        remedy = cue.even_out(min(low for low, _ in ends), max(high for _, high in ends))
        if any(getattr(stimulus_set, name) != value for name, value in remedy.options.items()):
            yield remedy
    if outliers := choose_outliers(fakes, reals, cue.noticeable):
        words = f"Leave out the {len(outliers)} of {len(fakes) + len(reals)} that differ most"
        yield Remedy(words, leave_out=tuple(outliers))


def _compare_halves(rows: list[_Row], stimulus_set: StimulusSet) -> Iterator[Confound]:
    by_id = {row.pk: row for row in rows}
    pairs = [(fake, by_id[fake.original_id]) for fake in rows if fake.original_id in by_id]
    shows_bars = pairs and has_need(stimulus_set.transforms, Need.FACES)
    tracked = Tracking.objects.filter(stimulus__set=stimulus_set).values_list("stimulus", "key")
    bars = dict(tracked) if shows_bars else {}
    odd, untried = defaultdict(list), []
    for fake, real in pairs:
        for what in _list_differences(fake, real):
            odd[what].append(fake)
        if (own := bars.get(fake.pk)) == (originals := bars.get(real.pk)):
            continue
        were_compared = originals in fake.measurements.get("unlike", []) or own in real.measurements.get(
            "unlike", []
        )
        if originals and not were_compared:
            untried.append(fake)
        else:
            odd["where the faces are, so their bars differ"].append(fake)
    for what, fakes in odd.items():
        finding = (
            f"The halves of {len(fakes)} of {len(pairs)} pairs differ in {what}: {_list(_names(fakes))}."
        )
        yield Confound(finding, [Remedy("Leave those fakes out", leave_out=_ids(fakes))])
    if untried:
        finding = (
            f"The halves of {len(untried)} of {len(pairs)} pairs were tracked apart, "
            f"so their bars differ: {_list(_names(untried))}."
        )
        yield Confound(
            finding,
            [Remedy("Render those fakes again, with their originals' bars", render_again=_ids(untried))],
        )


def _list_differences(fake: _Row, real: _Row) -> list[str]:
    if fake.medium != real.medium:
        return ["medium"]
    return [
        what
        for what, tolerances in HALVES.get(fake.medium, {}).items()
        if any(
            abs(fake.measurements[key] - real.measurements[key]) > most for key, most in tolerances.items()
        )
    ]


def _find_copies(rows: list[_Row]) -> Iterator[Confound]:
    by_file = defaultdict(list)
    for row in rows:
        by_file[row.source_sha256 or row.name].append(row)
    if groups := [group for group in by_file.values() if len(group) > 1]:
        examples = _list([" = ".join(_names(group[:NAMED_EXAMPLES])) for group in groups])
        # Where the same file has both labels, neither can be trusted.
        spare = [
            row
            for group in groups
            for row in (group[1:] if len({row.is_fake for row in group}) == 1 else group)
        ]
        finding = f"Some stimuli are the very same file, so one person could see it twice: {examples}."
        yield Confound(finding, [Remedy("Leave the copies out", leave_out=_ids(spare))])


def _names(rows: list[_Row]) -> list[str]:
    return [row.name for row in rows]


def _ids(rows: list[_Row]) -> tuple[int, ...]:
    return tuple(row.pk for row in rows)


def _list(names: Sequence[str]) -> str:
    more = f" and {len(names) - NAMED_EXAMPLES} more" if len(names) > NAMED_EXAMPLES else ""
    return ", ".join(names[:NAMED_EXAMPLES]) + more
