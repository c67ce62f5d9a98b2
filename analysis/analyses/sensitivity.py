"""Signal detection: sensitivity and bias by condition and for each person, and the counts behind them."""

from functools import cached_property, partial
from typing import Any

import pandas as pd

from analysis.analyses.change import stack_changes
from analysis.analyses.evidence import THE_MODEL, Cohorts, Evidence
from analysis.analyses.outputs import Finding, Outputs, Table, attempt, stack
from analysis.dataset.parsing import ARM_PREFIX
from analysis.regression.least_squares import NotEstimable
from analysis.statistics.conditions import EVERYONE, Cells, Treatment, compare_changes, compare_levels
from analysis.statistics.detection import Detection, fit_detection, measure_people
from analysis.wording import quote_level, say_estimate, say_factor, say_list, say_name

NAMES = {"d_prime": "d′", "criterion": "criterion"}
MODEL_CAPTION = (
    "From a probit mixed model for each factor, in which people differ in sensitivity and bias and stimuli "
    "in how fake they seem. Differences between stimuli are thus not counted as noise, so d′ is above what a "
    "person’s counts give. Each error is the larger of the model’s own and one clustered on both "
    "participant and stimulus, which allows a condition’s effect to differ between them. Answers that are "
    "neither real nor fake are left out."
)
PAIRS_CAPTION = " For a choice between two, d′ is √2 times the probit of being correct."
BIAS_CAPTION = "From the same models. A positive criterion is a lean toward “real”."
PEOPLE_CAPTION = (
    "From each person’s own counts, with half a count added so that a perfect rate stays finite. An answer "
    "that is neither real nor fake counts half to each side. With few trials these are rough, and too near 0."
)
CONFUSION_CAPTION = "Each truth’s three counts are its row of the confusion matrix."


class Models:
    """The models of one kind of trial in one cohort: one for each factor, crossed with any blocks."""

    def __init__(self, evidence: Evidence, rows: pd.DataFrame) -> None:
        self.evidence, self.rows = evidence, rows
        self.blocks = blocks if len(blocks := evidence.list_blocks(rows)) > 1 else []
        self.treatments = evidence.list_treatments(rows) or [EVERYONE]
        if self.blocks and not evidence.list_arms(rows) and EVERYONE not in self.treatments:
            self.treatments.insert(0, EVERYONE)

    @cached_property
    def fits(self) -> dict[str, Detection | NotEstimable]:
        fits: dict[str, Detection | NotEstimable] = {}
        for column in (treatment.column for treatment in self.treatments):
            try:
                fits[column] = fit_detection(self.rows, [column, "block"] if self.blocks else [column])
            except NotEstimable as reason:
                fits[column] = reason
        return fits

    def compare(self, measure: str) -> pd.DataFrame:
        def compare_treatment(treatment: Treatment) -> pd.DataFrame:
            cells, notes = self._find(measure, treatment)
            compare = partial(compare_levels, cells, treatment)
            met = {
                say_name(name): name for name in self.blocks if any(name == cell[1] for cell in cells.sizes)
            }
            return (stack("block", met, compare) if self.blocks else compare()).assign(notes=notes)

        table = stack(
            "factor", {say_factor(each.column): each for each in self.treatments}, compare_treatment
        )
        return table.rename(columns=lambda name: name.replace("mean", measure))

    def compare_blocks(self, measure: str) -> pd.DataFrame:
        def compare(treatment: Treatment, before: str, after: str) -> pd.DataFrame:
            cells, notes = self._find(measure, treatment)
            return compare_changes(cells, treatment, before, after).assign(notes=notes)

        return stack_changes(self.evidence, self.rows, compare)

    def _find(self, measure: str, treatment: Treatment) -> tuple[Cells, str]:
        if isinstance(fit := self.fits[treatment.column], NotEstimable):
            raise fit
        return fit.measures[measure], fit.singularity


def analyse(evidence: Evidence) -> Outputs:
    if not (tasks := evidence.split_tasks(evidence.compared)):
        return
    singles = {name: rows for name, rows in tasks.items() if not rows["is_pair"].any()}
    yield from attempt("Sensitivity and bias by condition", _compare_conditions(evidence, tasks, singles))
    people = stack("cohort", tasks, partial(_measure_people, evidence))
    yield Table(
        "people", "Each person", people, PEOPLE_CAPTION + evidence.compared_note, digits=2, most_rows=10
    )
    if singles:
        judges = singles | _answer_as_model(pd.concat(singles.values()))
        counts = stack("cohort", judges, partial(_count_by_condition, evidence))
        caption = CONFUSION_CAPTION + evidence.compared_note
        yield Table("confusion", "Confusion matrices by condition", counts, caption, _group_by_truth)


def _compare_conditions(evidence: Evidence, tasks: Cohorts, singles: Cohorts) -> Outputs:
    models = {name: Models(evidence, rows) for name, rows in tasks.items()}
    table = stack("cohort", models, lambda each: each.compare("d_prime"))
    yield from _summarise(table, "d_prime")
    caption = MODEL_CAPTION + (PAIRS_CAPTION if len(singles) < len(tasks) else "") + evidence.compared_note
    yield Table("sensitivity", "Sensitivity (d′) by condition", table, caption, digits=2)
    if biased := {name: models[name] for name in singles if name in set(table["cohort"])}:
        table = stack("cohort", biased, lambda each: each.compare("criterion"))
        yield from _summarise(table, "criterion")
        yield Table("bias", "Bias (criterion) by condition", table, BIAS_CAPTION, digits=2)
    for measure, fitted in {"d_prime": models, "criterion": biased}.items():
        if blocked := {name: each for name, each in fitted.items() if each.blocks}:
            table = stack("cohort", blocked, partial(Models.compare_blocks, measure=measure))
            caption = "From the same models. The difference is between an arm’s change and its control’s."
            yield Table(f"{measure}_change", f"Change in {NAMES[measure]} by arm", table, caption, digits=2)


def _summarise(table: pd.DataFrame, measure: str) -> Outputs:
    """In a sentence, where there are few enough figures for one."""
    for cohort, rows in table.groupby("cohort", sort=False):
        if ("block" in rows and rows["block"].notna().any()) or rows["factor"].nunique() > 1:
            continue
        figures = rows[["condition", measure, f"{measure}_low", f"{measure}_high"]].to_numpy()
        said = [
            say_estimate(value, low, high, 2)
            + (f" for {quote_level(name)}" if name != EVERYONE.column else "")
            for name, value, low, high in figures
        ]
        title = "Sensitivity (d′)" if measure == "d_prime" else "The criterion, or lean toward “real”,"
        yield Finding(f"{title} was {say_list(said)}.", str(cohort), is_headline=True)


def _measure_people(evidence: Evidence, rows: pd.DataFrame) -> pd.DataFrame:
    arms = [name for name in rows if name.startswith(ARM_PREFIX) and rows[name].notna().any()]
    return measure_people(
        rows, ["participant", *arms, *(["block"] if len(evidence.list_blocks(rows)) > 1 else [])]
    )


def _answer_as_model(rows: pd.DataFrame) -> Cohorts:
    """Each rendition that was shown, once, with the model's prediction as its answer."""
    columns = ["stimulus", "transform", "is_fake", "model_percent"]
    shown = rows[columns].dropna().drop_duplicates().rename(columns={"model_percent": "fake_percent"})
    return {THE_MODEL: shown} if len(shown) else {}


def _count_by_condition(evidence: Evidence, rows: pd.DataFrame) -> pd.DataFrame:
    conditions = {"all": rows}
    for each in evidence.list_treatments(rows):
        conditions |= {each.say(level): rows[rows[each.column] == level] for level in each.levels}
    return stack("condition", conditions, _count)


def _count(rows: pd.DataFrame) -> dict[str, Any]:
    counts: dict[str, Any] = {}
    for truth, label in (("fake", 1), ("real", 0)):
        answers = rows["fake_percent"][rows["is_fake"] == label]
        said = {"fake": answers > 50, "50": answers == 50, "real": answers < 50}
        counts |= {f"{truth}_called_{answer}": chosen.sum() for answer, chosen in said.items()}
    return counts


def _group_by_truth(rows: pd.DataFrame) -> pd.DataFrame:
    spans = {"fake": "Fakes called", "real": "Real ones called"}
    parts = [name.replace("_50", "_neither").rpartition("_called_") for name in rows]
    return rows.set_axis(
        pd.MultiIndex.from_tuples([(spans.get(truth, ""), name) for truth, _, name in parts]), axis=1
    )
