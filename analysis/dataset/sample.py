"""The primary sample, which `analyze` and `regress` share, and a count of all that it leaves out."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from analysis.dataset.reading import Dataset
from analysis.dataset.scores import SET_ASIDE, find_skips
from analysis.regression.where import select_rows
from analysis.wording import say_count, say_size
from detectfakes.errors import InputError
from stimuli.scoring import FAILED_CHECK, find_omissions

UNNAMED = "trials with no participant or stimulus"
SIMULATED = "simulated participants"
EXCLUDED = "people who were excluded"
GAP_SPELLINGS = ["NA", "N/A", "NaN", "nan", "NULL", "null", "None", "."]


class EmptySample(InputError):
    pass


@dataclass(frozen=True)
class Choices:
    all_rows: bool = False
    simulated: bool = False
    where: str = ""


@dataclass(frozen=True)
class Sample:
    trials: pd.DataFrame
    # A column for each reason to leave a trial out, in the order in which they are counted.
    reasons: pd.DataFrame
    condition: str = ""
    doubts: tuple[str, ...] = ()

    def select(self, *despite: str) -> pd.DataFrame:
        """The primary sample, or what it would be without some of the reasons."""
        return self.trials[self._find_kept(*despite)]

    def _find_kept(self, *despite: str) -> pd.Series:
        return ~self.reasons.drop(columns=list(despite), errors="ignore").any(axis=1)

    def _select_columns(self, *names: str) -> pd.DataFrame:
        """Those of them that there are. All the columns of a large sample take long to copy."""
        return self.trials.filter(names)[self._find_kept()]

    def count_left_out(self) -> pd.DataFrame:
        """Trials, and the people they belong to, under the first reason that applies to each."""
        remaining, counts = pd.Series(True, self.trials.index), []
        for reason, applies in self.reasons.items():
            if (people := self.trials["participant"][remaining & applies]).size:
                counts.append((reason, people.size, people.nunique()))
            remaining &= ~applies
        return pd.DataFrame(counts, columns=["reason", "trials", "participants"])

    def describe(self) -> list[str]:
        kept = self._select_columns("participant", "cohort", "model_is_simulated")
        lines = [
            f"Left out: {reason} ({say_count(count, 'trial')})."
            for reason, count, _ in self.count_left_out().values
        ]
        lines.append(f"The sample is {say_size(kept)}.")
        if SIMULATED in self.reasons and self.reasons[SIMULATED].any():
            lines.append("Add --simulated to read the simulated participants too.")
        if (kept["cohort"] == "simulated").any():
            lines.append("SIMULATED DATA: the sample holds simulated participants.")
        if "model_is_simulated" in kept and (kept["model_is_simulated"] == 1).any():
            lines.append("SIMULATED MODEL: the predictions were made up, not detected.")
        return [*lines, *self.list_doubts()]

    def list_doubts(self) -> Iterator[str]:
        """What was read one way, and may have been meant another."""
        yield from self.doubts
        kept = self._select_columns("participant", "stimulus", "session", "block", "position")
        place = [name for name in ("participant", "session", "block", "position") if name in kept]
        if repeats := kept.dropna(subset="position").duplicated(place).sum():
            yield f"{repeats:,} trials repeat a participant and position. They are all kept."
        for name in ("participant", "stimulus"):
            for odd in kept[name][kept[name].isin(GAP_SPELLINGS)].unique():
                yield f'"{odd}" is read as one {name}. If it means no id, leave those cells empty.'
        for name in self.trials.columns[self.trials.columns.str.endswith(SET_ASIDE)]:
            ours = name.removesuffix(SET_ASIDE)
            yield f"The file's own {ours} is not the one used here. It is kept as {name}."
        if self.trials["verdict_kind"].isna().all():
            yield "No trial has a verdict (fake_percent, says_fake or a pair's correct), so none is scored."


def draw_sample(dataset: Dataset, choices: Choices) -> Sample:
    trials = dataset.trials
    if trials.empty:
        raise InputError(f"{dataset.study.get('slug', dataset.name)} has no trials yet.")
    is_preview, is_simulated = trials["cohort"] == "preview", trials["cohort"] == "simulated"
    reasons = {"previews": is_preview}
    if not choices.simulated and not (is_simulated | is_preview).all():
        reasons[SIMULATED] = is_simulated
    if not choices.all_rows:
        reasons |= _find_exclusions(dataset)
    if choices.where:
        reasons["trials that do not meet the condition"] = ~select_rows(
            dataset.add_facts(trials), choices.where
        )
    sample = Sample(trials, pd.DataFrame(reasons), choices.where, dataset.doubts)
    if sample.reasons.any(axis=1).all():
        causes = "; ".join(sample.count_left_out()["reason"])
        raise EmptySample(f"No trial is left to analyse. Left out: {causes}.")
    return sample


def _find_exclusions(dataset: Dataset) -> dict[str, pd.Series]:
    trials = dataset.trials
    omissions = find_omissions(
        trials["role"],
        # A trial that asked for no verdict still has its other responses.
        is_unanswered=find_skips(trials) | (trials["accuracy"].isna() & trials["verdict_kind"].notna()),
        is_grouped=trials["group"].notna(),
        has_failed_check=trials["passed_check"] == 0,
    )
    has_failed_check = omissions.pop(FAILED_CHECK)
    reasons = {UNNAMED: trials["participant"].isna() | trials["stimulus"].isna(), **omissions}
    reasons |= _find_excluded_people(dataset)
    if dataset.study.get("exclude_failed_check", True):
        reasons[FAILED_CHECK] = has_failed_check
    return reasons


def _find_excluded_people(dataset: Dataset) -> dict[str, pd.Series]:
    """Under each reason that the researchers gave, where participants.csv is there to tell it."""
    trials, people = dataset.trials, dataset.participants
    if "excluded" not in trials:
        return {}
    is_excluded = pd.to_numeric(trials["excluded"], errors="coerce").fillna(0) == 1
    if not is_excluded.any():
        return {}
    told = dict(people[["participant", "exclusion_reason"]].values) if "exclusion_reason" in people else {}
    given = trials["participant"].map(told).astype("str").fillna("")
    return {
        f"{EXCLUDED}: {reason}" if reason else EXCLUDED: is_excluded & (given == reason)
        for reason in sorted(given[is_excluded].unique())
    }
