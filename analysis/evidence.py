"""What every analysis is given: the sample by cohort, with the model's score beside each answer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.dataset.reading import Dataset
from analysis.dataset.sample import Sample
from analysis.dataset.scores import score_accuracy, score_correct
from analysis.regression.least_squares import NotEstimable
from analysis.statistics.crowds import Crowd
from stimuli.errors import InputError

Cohorts = dict[str, pd.DataFrame]

COHORT_ORDER = {"recruited": 0, "organic": 1, "simulated": 3}
# Its name where a table lists it among the cohorts.
THE_MODEL = "the model"
MAX_COHORTS = 12
MANY_TRIALS = 10


def order_cohorts(cohorts: Cohorts) -> Cohorts:
    return dict(sorted(cohorts.items(), key=lambda item: COHORT_ORDER.get(item[0].split(",")[0], 2)))


@dataclass(frozen=True)
class Evidence:
    dataset: Dataset
    sample: Sample
    # A model's published share correct, for a dataset that has none of its predictions.
    model_accuracy: float | None = None

    @cached_property
    def cohorts(self) -> Cohorts:
        if not (cohorts := self.select()):
            raise InputError("No trial in the sample has a participant, a stimulus and an answer.")
        return cohorts

    def select(self, *despite: str) -> Cohorts:
        """Scored trials by cohort. Pairs and single videos are never pooled."""
        rows = self.sample.select(*despite).dropna(subset=["accuracy", "participant", "stimulus"])
        if rows["cohort"].nunique() > MAX_COHORTS:
            raise InputError(f"There are over {MAX_COHORTS} cohorts. Choose some with --where.")
        is_mixed, cohorts = rows["is_pair"].nunique() > 1, {}
        for (cohort, is_pair), part in rows.groupby(["cohort", "is_pair"], dropna=False):
            task = (", pairs" if is_pair else ", single videos") if is_mixed else ""
            cohorts[f"{'no cohort' if pd.isna(cohort) else cohort}{task}"] = self._add_model(part)
        return order_cohorts(cohorts)

    @cached_property
    def populations(self) -> Cohorts:
        """The cohorts, and the organic visitors who answered ten or more trials, as in the paper."""
        populations = {}
        for cohort, rows in self.cohorts.items():
            populations[cohort] = rows
            stayed = rows.groupby("participant")["accuracy"].transform("size") >= MANY_TRIALS
            if cohort.startswith("organic") and 0 < stayed.mean() < 1:
                populations[f"{cohort}, {MANY_TRIALS}+ trials"] = rows[stayed]
        return populations

    @cached_property
    def crowds(self) -> dict[str, Crowd]:
        return {name: Crowd(rows) for name, rows in self.populations.items()}

    @property
    def sliders(self) -> Cohorts:
        """The cohorts who rated single videos."""
        return self.having("fake_percent", "It needs answers on the slider, and these are pairs.")

    def having(self, column: str, otherwise: str) -> Cohorts:
        """Each cohort's trials that have a value in `column`."""
        found = {name: rows.dropna(subset=column) for name, rows in self.cohorts.items() if column in rows}
        if not (found := {name: rows for name, rows in found.items() if len(rows)}):
            raise NotEstimable(otherwise)
        return found

    @cached_property
    def model(self) -> str:
        """The one model that people are compared with: the study's, else the most shown, else a real one."""
        shown = self.dataset.trials.get("model", pd.Series()).mode()
        known = self.dataset.predictions.reindex(columns=["model_is_simulated", "model"]).drop_duplicates()
        names = [self.dataset.study.get("model"), *shown, *known.sort_values(list(known))["model"].dropna()]
        return next(filter(None, names), "the model shown")

    def _add_model(self, rows: pd.DataFrame) -> pd.DataFrame:
        if rows["is_pair"].iloc[0]:
            ranking = self._predict(rows, "stimulus") - self._predict(rows, "original")
            rows = rows.assign(
                is_fake=np.nan, model_percent=np.nan, model_accuracy=(np.sign(ranking) + 1) / 2
            )
        else:
            percent = (
                self._predict(rows, "stimulus")
                if len(self.dataset.predictions)
                else rows["model_fake_percent"]
            )
            rows = rows.assign(model_percent=percent, model_accuracy=score_accuracy(percent, rows["is_fake"]))
        return rows.assign(model_correct=score_correct(rows["model_accuracy"]))

    def _predict(self, rows: pd.DataFrame, video: str) -> pd.Series:
        """The model's percentage on the very rendition that each trial showed."""
        predictions = self.dataset.predictions
        if predictions.empty or video not in rows:
            return pd.Series(np.nan, rows.index)
        known = predictions[predictions["model"] == self.model].groupby(["stimulus", "transform"])
        shown = pd.MultiIndex.from_arrays([rows[video], rows["transform"]])
        return pd.Series(known["fake_probability"].mean().reindex(shown).to_numpy() * 100, rows.index)
