"""What every analysis is given: the sample by cohort, its conditions, and the model beside each answer."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.dataset.parsing import ARM_PREFIX
from analysis.dataset.predictions import add_model, choose_model, gather_predictions, score_renditions
from analysis.dataset.reading import Dataset
from analysis.dataset.sample import Sample
from analysis.regression.coding import REFERENCE_LEVELS, order_levels, show_level
from analysis.statistics.conditions import EVERYONE, Treatment
from analysis.statistics.crowds import Crowd
from analysis.wording import FACTOR_PREFIX, Noun, choose_noun, say_count, say_name
from detectfakes.errors import InputError

# Trials by the name of their cohort, or of a part of one.
Cohorts = dict[str, pd.DataFrame]

COHORT_ORDER = {"recruited": 0, "organic": 1, "simulated": 3}
TASKS = {"slider": "slider", "real_or_fake": "real or fake", "side": "pairs"}
# Its name where a table lists it among the cohorts.
THE_MODEL = "the model"
MAX_COHORTS = 12
MAX_LEVELS = 50
MANY_TRIALS = 10


def split_cohorts(rows: pd.DataFrame) -> Cohorts:
    if rows["cohort"].nunique() > MAX_COHORTS:
        raise InputError(f"There are over {MAX_COHORTS} cohorts. Analyse fewer at a time.")
    parts = rows.assign(everyone=EVERYONE.levels[0]).groupby("cohort", dropna=False)
    cohorts = {"no cohort" if pd.isna(name) else str(name): part for name, part in parts}
    return dict(sorted(cohorts.items(), key=lambda item: COHORT_ORDER.get(item[0], 2)))


def is_slider(rows: pd.DataFrame) -> bool:
    """Only the slider gives a probability."""
    return rows["verdict_kind"].eq("slider").all()


def having(cohorts: Cohorts, column: str) -> Cohorts:
    """Each cohort's trials that have a value in `column`."""
    found = {name: rows.dropna(subset=column) for name, rows in cohorts.items() if column in rows}
    return {name: rows for name, rows in found.items() if len(rows)}


@dataclass(frozen=True)
class Evidence:
    dataset: Dataset
    sample: Sample
    # A model's published share correct, for a dataset that has none of its predictions.
    model_accuracy: float | None = None

    @cached_property
    def trials(self) -> Cohorts:
        """Every trial of the sample, whether or not it asked for a verdict."""
        if not (cohorts := split_cohorts(self.sample.select().dropna(subset=["participant", "stimulus"]))):
            raise InputError("No trial in the sample has a participant and a stimulus.")
        return cohorts

    @cached_property
    def cohorts(self) -> Cohorts:
        return self.select()

    def select(self, *despite: str) -> Cohorts:
        """The trials that have a verdict.

        "Don't know" is no probability, so a plain verdict's `accuracy` is 0 or 1. It is half a `vote`.
        """
        rows = self.sample.select(*despite).dropna(subset=["accuracy", "participant", "stimulus"])
        is_plain = rows["verdict_kind"] == "real_or_fake"
        rows = rows.assign(vote=rows["accuracy"], accuracy=rows["accuracy"].mask(is_plain, rows["correct"]))
        return split_cohorts(self.score_model(rows, self.model))

    @cached_property
    def tasks(self) -> Cohorts:
        return self.split_tasks(self.cohorts)

    @property
    def sliders(self) -> Cohorts:
        return {name: rows for name, rows in self.tasks.items() if is_slider(rows)}

    def split_tasks(self, cohorts: Cohorts) -> Cohorts:
        """Sliders, plain verdicts and pairs apart."""

        def split(rows: pd.DataFrame) -> Cohorts:
            kinds = rows.groupby("verdict_kind", dropna=False)
            return {TASKS.get(str(kind), "no verdict"): part for kind, part in kinds}

        return self._split(cohorts, split)

    def split_blocks(self, cohorts: Cohorts) -> Cohorts:
        def split(rows: pd.DataFrame) -> Cohorts:
            return {f"block {say_name(name)}": rows[rows["block"] == name] for name in self.list_blocks(rows)}

        return self._split(cohorts, split)

    def _split(self, cohorts: Cohorts, split: Callable[[pd.DataFrame], Cohorts]) -> Cohorts:
        found: Cohorts = {}
        for cohort, rows in cohorts.items():
            if len(parts := split(rows)) > 1:
                prefix = "" if [cohort] == list(self.trials) else f"{cohort}, "
                found |= {prefix + name: part for name, part in parts.items()}
            else:
                found[cohort] = rows
        return found

    def list_blocks(self, rows: pd.DataFrame) -> list[str]:
        """In the order of the design, or else of the trials."""
        if "block" not in rows or rows["block"].nunique() > MAX_LEVELS:
            return []
        met = rows.groupby("block", sort=False)["position"].mean().sort_values(kind="stable").index
        return _order_as(met, self.dataset.study.get("blocks", []))

    def list_treatments(self, rows: pd.DataFrame) -> list[Treatment]:
        """The transform, the arms and the levels within a person, where they vary among these rows."""
        study, treatments = self.dataset.study, []
        for column in (name for name in rows if name == "transform" or FACTOR_PREFIX.match(name)):
            factors = study.get("factors" if column.startswith(ARM_PREFIX) else "within", {})
            levels = order_levels(rows[column].dropna().unique())
            levels = _order_as(levels, factors.get(FACTOR_PREFIX.sub("", column), []))
            if 1 < len(levels) <= MAX_LEVELS:
                levels.sort(key=lambda level: level not in REFERENCE_LEVELS)
                treatments.append(Treatment(column, levels))
        return treatments

    def list_arms(self, rows: pd.DataFrame) -> list[Treatment]:
        return [each for each in self.list_treatments(rows) if each.column.startswith(ARM_PREFIX)]

    @cached_property
    def has_updates(self) -> bool:
        return any(rows["updated_correct"].notna().any() for rows in self.cohorts.values())

    @cached_property
    def advice_varies(self) -> bool:
        """Whether conditions or blocks differ in their advice, or in the chance to answer again."""
        for rows in self.cohorts.values() if self.has_updates else ():
            given = [
                pd.get_dummies(rows[name]) for name in ("advice", "advice_form", "model") if name in rows
            ]
            facts = pd.concat([rows["updated_correct"].notna(), *given], axis=1, ignore_index=True)
            columns = [each.column for each in self.list_treatments(rows)] + (
                ["block"] if "block" in rows else []
            )
            if any(len(facts.groupby(rows[name]).any().drop_duplicates()) > 1 for name in columns):
                return True
        return False

    @cached_property
    def compared(self) -> Cohorts:
        return self.take_compared(self.cohorts)

    def take_compared(self, cohorts: Cohorts) -> Cohorts:
        """The verdicts by which conditions are compared. First ones would miss all that advice does."""
        return {name: take_final(rows) for name, rows in cohorts.items()} if self.advice_varies else cohorts

    @property
    def compared_note(self) -> str:
        if self.advice_varies:
            return " These are each trial’s final verdicts, since advice differs between conditions."
        return " These are first verdicts, given before the chance to update." if self.has_updates else ""

    @cached_property
    def first_verdict_notes(self) -> list[str]:
        """For tables that set people's first verdicts beside the model's."""
        trials = self.sample.select()
        advised = int(trials["advice"].eq("before").sum()) if "advice" in trials else 0
        note = (
            f"On {say_count(advised, 'trial')} advice came before the first verdict, so not all were unaided."
        )
        return [note] if advised else []

    @cached_property
    def populations(self) -> Cohorts:
        """The tasks, and apart from them the organic visitors who stayed for ten or more trials."""
        populations = {}
        for name, rows in self.tasks.items():
            populations[name] = rows
            stayed = rows.groupby("participant")["accuracy"].transform("size") >= MANY_TRIALS
            if rows["cohort"].eq("organic").all() and 0 < stayed.mean() < 1:
                populations[f"{name}, {MANY_TRIALS}+ trials"] = rows[stayed]
        return populations

    @cached_property
    def crowds(self) -> dict[str, Crowd]:
        """Of the populations that met untouched stimuli."""
        met = self.populations.items()
        return {name: Crowd(rows) for name, rows in met if rows["transform"].eq("none").any()}

    @cached_property
    def noun(self) -> Noun:
        trials = self.dataset.trials
        return choose_noun(trials["medium"].dropna().unique() if "medium" in trials else ())

    @cached_property
    def predictions(self) -> pd.DataFrame:
        return gather_predictions(self.dataset)

    @cached_property
    def model(self) -> str:
        """The model whose scores stand beside the cohorts' answers."""
        return choose_model(self.dataset, self.predictions)

    @cached_property
    def has_model(self) -> bool:
        return any(rows["model_accuracy"].notna().any() for rows in self.cohorts.values())

    @cached_property
    def models(self) -> dict[str, pd.DataFrame]:
        return score_renditions(self.predictions, self.sample.select().dropna(subset="accuracy"))

    def score_model(self, rows: pd.DataFrame, model: str) -> pd.DataFrame:
        return add_model(rows, self.predictions, model, as_shown=self.dataset.predictions.empty)


def take_final(rows: pd.DataFrame) -> pd.DataFrame:
    """Put each trial's last verdict in the place of its first."""
    percent = rows["updated_fake_percent"].fillna(rows["fake_percent"])
    return rows.assign(
        fake_percent=percent,
        says_fake=np.sign(percent - 50).replace(0, np.nan) / 2 + 0.5,
        confidence=(percent - 50).abs().where(rows["confidence"].notna()),
        accuracy=rows["final_accuracy"].where(rows["verdict_kind"] == "slider", rows["final_correct"]),
        correct=rows["final_correct"],
    )


def _order_as(values: Iterable[str], listed: Iterable[str]) -> list[str]:
    places = {name: place for place, name in enumerate(listed)}
    return sorted(values, key=lambda value: places.get(show_level(value), len(places)))
