"""Turns the public files of Groh, Epstein, Firestone and Picard (PNAS 2022) into two datasets.

    python examples/convert_paper_data.py AUTHORS_DATA_FOLDER OUT

The files are in the GitHub repository mattgroh/cognitive-science-detecting-deepfakes.
docs/replication.md gives the commands that reproduce the paper's figures from the result.
"""

import argparse
from pathlib import Path

import pandas as pd

MODEL = "dfdc-winner"
SCORES = {
    "control_score": "none",
    "inversion_score": "inversion",
    "misalignment_score": "misalignment",
    "eye_occlusion_score": "occlusion",
}
CROWDS = {"Crowd Mean (Recruited)": "recruited", "Crowd Mean (Non-recruited)": "organic"}
FLAWS = ["grainy", "blurry", "dark"]
FEATURES = [*FLAWS, "flickering face", "two people", "floating distraction", "dark skin individual"]
TRIAL_9 = 8


def convert_pairs(folder):
    """Experiment 1. Every answer is kept; `in_paper` marks the ones that the paper analyses."""
    arms = pd.read_csv(folder / "pilot_treat.csv")
    rows = pd.read_csv(folder / "pilot.csv", parse_dates=["time_created"])
    rows = rows.merge(arms.drop(columns="time_created"), on="user_id", how="left")
    gap_s = rows.groupby("user_id")["time_created"].diff().dt.total_seconds()
    is_timely = rows["treatment_one"].notna() & (gap_s.isna() | gap_s.between(10, 300, "neither"))
    fake_is_first = rows["imageone"].str.startswith("fake/")
    is_inverted = (rows["seen"] == TRIAL_9) | (rows["seen"] == rows["treatment_two"])
    trials = {
        "participant": rows["user_id"],
        "position": rows["seen"] + 1,
        "stimulus": name_videos(rows["imageone"].where(fake_is_first, rows["imagetwo"])),
        "original": name_videos(rows["imagetwo"].where(fake_is_first, rows["imageone"])),
        "correct": rows["correct"],
        "transform": is_inverted.map({True: "inversion", False: "none"}),
        "response_s": gap_s,
        "is_trial_9": rows["seen"] == TRIAL_9,
        "in_paper": is_timely & (is_timely.groupby(rows["user_id"]).transform("sum") >= 10),
    }
    ratings = pd.read_csv(folder / "pilot_emo.csv").dropna(subset="user_id")
    question = ratings["question"].str.split().str[1] + " after trial " + ratings["seen"].astype(str)
    return {
        "trials": pd.DataFrame(trials | name_arms(rows)),
        "participants": pd.DataFrame({"participant": arms["user_id"]} | name_arms(arms)),
        "answers": pd.DataFrame(
            {"participant": ratings["user_id"], "question": question, "value": ratings["guess"]}
        ),
    }


def name_arms(rows):
    slow_down = rows["treatment_three"].map({0: "control", 1: "slow_down"})
    return {"cohort": "organic", "arm_emotion": rows["treatment_one"], "arm_reflection": slow_down}


def convert_single(folder):
    """Experiment 2. Its participants' rows are not public, so each cohort's crowd mean is one participant."""
    videos = pd.read_csv(folder / "computer_vision_human_comparison_with_annotations.csv")
    name = name_videos(videos["video"])
    stimuli = videos[FEATURES].fillna(0).assign(poor_quality=videos[FLAWS].any(axis=1))
    stimuli = stimuli.assign(
        stimulus=name,
        is_fake=videos["fake"],
        role=name.str.contains("attentioncheck").map({True: "check", False: "trial"}),
        group=name.str.match("Kim|Putin").map({True: "political"}),
    )
    scores = pd.read_csv(folder / "computer_vision_output_treatments.csv").rename(columns=SCORES)
    scores = scores.melt(["video", "fake"], list(SCORES.values()), "transform")
    predictions = scores[["transform"]].assign(
        model=MODEL, stimulus=name_videos(scores["video"]), fake_probability=to_fake_probability(scores)
    )
    crowds = pd.read_csv(folder / "Table3.csv").rename(columns=CROWDS | {"Fake": "fake"})
    crowds = crowds.melt(["Video", "fake"], list(CROWDS.values()), "cohort")
    trials = crowds[["cohort"]].assign(
        participant=crowds["cohort"] + " crowd mean",
        position=crowds.groupby("cohort").cumcount() + 1,
        stimulus=name_videos(crowds["Video"]),
        fake_percent=(100 * to_fake_probability(crowds)).round(),
    )
    trials = trials.merge(stimuli[["stimulus", "is_fake", "role", "group"]])
    return {"trials": trials, "stimuli": stimuli, "predictions": predictions}


def to_fake_probability(rows):
    """The authors' columns are accuracy scores: the probability of the true label."""
    return rows["value"].where(rows["fake"] == 1, 1 - rows["value"])


def name_videos(paths):
    return paths.map(lambda path: Path(path).stem)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    for name, convert in {"experiment-1": convert_pairs, "experiment-2": convert_single}.items():
        (options.out / name).mkdir(parents=True, exist_ok=True)
        for table, rows in convert(options.folder).items():
            rows.to_csv(options.out / name / f"{table}.csv", index=False)


if __name__ == "__main__":
    main()
