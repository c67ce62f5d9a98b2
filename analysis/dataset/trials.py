"""trials.csv: the screens of each trial, folded into one row."""

import pandas as pd

from analysis.dataset.database import Records
from experiments.api.serializers import FIGURES
from experiments.design.frozen import Design
from experiments.design.structure import list_trial_variants

KEY = ["participant_id", "position"]
PLAYBACK_FIGURES = [name for name in FIGURES if name != "response_ms"]


def tabulate_trials(records: Records, design: Design, people: pd.DataFrame) -> pd.DataFrame:
    """`people` holds the columns that every trial repeats from its participant."""
    screens = records.screens.set_index(KEY)
    first = screens[screens["kind"].isin(["pair", "single"])]
    own = people.loc[first.index.get_level_values("participant_id")].set_axis(first.index)
    columns = {
        "participant": own["participant"],
        "position": first.index.get_level_values("position"),
        "stimulus": first["stimulus"],
        **(
            _list_pair_columns(first)
            if design.trial_step["kind"] == "pair"
            else _list_slider_columns(screens, first, design)
        ),
        "transform": first["transform"],
        "role": first["role"],
        "group": first["stimulus"].map({name: clip.group for name, clip in design.clips.items()}),
        "skipped": first["skipped"],
        "response_s": _to_seconds(first),
        **own.drop(columns="participant"),
        **_list_feedback_columns(screens),
        **first.reindex(columns=[f"playback.{name}" for name in PLAYBACK_FIGURES]).set_axis(
            PLAYBACK_FIGURES, axis=1
        ),
        "answered_at": first["answered_at"],
    }
    return pd.DataFrame(columns, first.index)


def _list_pair_columns(first: pd.DataFrame) -> dict[str, pd.Series]:
    return {
        "original": first["shown.original"],
        "correct": first["correct"].astype("boolean"),
        "fake_side": first["shown.fake_side"],
        "choice": first["given.choice"],
    }


def _list_slider_columns(screens: pd.DataFrame, first: pd.DataFrame, design: Design) -> dict[str, pd.Series]:
    is_fake = first["stimulus"].map({name: clip.is_fake for name, clip in design.clips.items()})
    columns = {"is_fake": is_fake.astype(bool), "fake_percent": first["fake_percent"]}
    if any(options["reveal"] != "none" for options in list_trial_variants(design.factors, design.steps)):
        updates = screens[screens["kind"] == "update"]
        columns |= {
            "model_fake_percent": updates["shown.model_fake_percent"],
            "updated_fake_percent": updates["fake_percent"],
            "update_s": _to_seconds(updates),
        }
    if design.trial_step["asks_crowd_guess"]:
        columns["others_fake_percent"] = screens["given.value"].dropna().astype(int)
    return columns


def _list_feedback_columns(screens: pd.DataFrame) -> dict[str, pd.Series]:
    """Feedback is stored with a trial's last screen."""
    last = screens[~screens.index.duplicated(keep="last")]
    return {
        "saw_truth": last["feedback.correct"].notna(),
        "saw_message": last["feedback.message"].notna(),
        "crowd_fake_percent": last["feedback.crowd_fake_percent"],
    }


def _to_seconds(screens: pd.DataFrame) -> pd.Series:
    return screens["response_ms"].astype(float) / 1000
