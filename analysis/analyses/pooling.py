"""Other rules for pooling answers, and the worth of a larger crowd."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.analyses.evidence import Evidence
from analysis.analyses.outputs import Chart, Outputs, Table, attempt, stack
from analysis.dataset.scores import score_correct
from analysis.figures.curves import draw_crowd_sizes
from analysis.regression.least_squares import NotEstimable
from analysis.statistics.crowds import Crowd
from analysis.statistics.detection import measure_auc
from analysis.statistics.forecasts import score_forecasts
from analysis.statistics.voting import RULES, blend_held_out, score_crowd_sizes

LEAST_FAMILIES = 5
RULES_CAPTION = (
    "Untouched trials; a tie is never correct. Confidence-weighted votes weigh 51 to 100, as the slider read."
)
SURPRISE_CAPTION = " The surprisingly popular answer is the one with more votes than people expected."
BLEND_CAPTION = (
    "The blend is a weighted mean of the crowd and the model. Each stimulus is scored with the weight that "
    "gave the best Brier score on the others, leaving out its own original and fakes where these are known."
)


def analyse(evidence: Evidence) -> Outputs:
    crowds = {name: crowd for name, crowd in evidence.crowds.items() if name in evidence.tasks}
    if sliders := {name: crowd for name, crowd in crowds.items() if name in evidence.sliders}:
        yield from attempt("Voting rules", _compare_rules(sliders))
        if evidence.has_model:
            yield from attempt("Blend of crowd and model", _blend(evidence, sliders))
    if crowds:
        yield from attempt("Accuracy against crowd size", _vary_size(crowds))


def _compare_rules(crowds: dict[str, Crowd]) -> Outputs:
    rows = stack("cohort", crowds, _score_rules)
    caption = RULES_CAPTION + (SURPRISE_CAPTION if "surprisingly popular" in set(rows["rule"]) else "")
    yield Table("voting_rules", "Rules for pooling answers", rows, caption)


def _score_rules(crowd: Crowd) -> pd.DataFrame:
    rows = crowd.rows.assign(others_fake_percent=crowd.rows.get("others_fake_percent", np.nan))
    verdicts = {name: verdict for name, vote in RULES.items() if (verdict := vote(rows)).notna().any()}
    return stack("rule", verdicts, partial(_score_verdicts, is_fake=crowd.videos["is_fake"]))


def _score_verdicts(verdicts: pd.Series, is_fake: pd.Series) -> dict[str, Any]:
    return {
        "videos": verdicts.count(),
        "share_correct": score_correct(0.5 + verdicts * (2 * is_fake - 1)).mean(),
        "auc": measure_auc(verdicts.to_numpy(), is_fake.to_numpy()),
    }


def _blend(evidence: Evidence, crowds: dict[str, Crowd]) -> Outputs:
    stimuli = evidence.dataset.stimuli
    families = dict(zip(stimuli["stimulus"], stimuli["family"], strict=True)) if "family" in stimuli else {}
    rows = stack("cohort", crowds, partial(_score_blend, families=families))
    yield Table("blend", "Crowd and model blended, on held-out stimuli", rows, BLEND_CAPTION)


def _score_blend(crowd: Crowd, families: dict[str, str]) -> pd.DataFrame:
    videos = crowd.videos.dropna(subset="model_accuracy")
    family = pd.Series([str(families.get(name, name)) for name in videos.index], videos.index)
    if family.nunique() < LEAST_FAMILIES:
        raise NotEstimable(f"It needs a model’s predictions for at least {LEAST_FAMILIES} unrelated stimuli.")
    blend = blend_held_out(videos["accuracy"], videos["model_accuracy"], family)
    judges = {"crowd": videos["accuracy"], "model": videos["model_accuracy"], "blend": blend["accuracy"]}
    rows = stack(
        "judge",
        judges,
        lambda scores: {
            "videos": len(scores),
            "share_correct": score_correct(scores).mean(),
            **score_forecasts(scores),
        },
    )
    return rows.assign(model_weight=[0, 1, blend["model_weight"].mean()])


def _vary_size(crowds: dict[str, Crowd]) -> Outputs:
    rows = stack("cohort", crowds, _score_sizes)
    caption = "Each size is drawn 200 times for each stimulus. The 95% interval is Wilson’s, over stimuli."
    yield Chart(
        "crowd_size", "Accuracy against crowd size", caption, {"": partial(draw_crowd_sizes, rows=rows)}
    )
    yield Table("crowd_size", "Accuracy against crowd size", rows, caption)


def _score_sizes(crowd: Crowd) -> pd.DataFrame:
    if len(rows := score_crowd_sizes(crowd.rows)) < 2:
        raise NotEstimable("Too many stimuli have fewer than three answers.")
    return rows
