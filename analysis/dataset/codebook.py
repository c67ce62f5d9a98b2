"""What every exported column means."""

from collections.abc import Mapping

import pandas as pd

from experiments.vocabulary import Status

STIMULUS_COLUMNS = ("stimulus", "is_fake", "original", "family", "role", "group")
STATUSES = "; ".join(f"{status.value} ({status.label.lower()})" for status in Status)
MEANINGS = {
    "participant": "A random code for one person's run.",
    "cohort": "recruited, organic or simulated. Simulated rows were made up by a program.",
    "passed_check": "1 if the first answer to the check video was on its true side of 50; empty if none.",
    "position": "The trial's place in the run, from 1. The check video, if there is one, is 1.",
    "stimulus": "The video's name; in a pair, the fake's.",
    "is_fake": "1 for a fake, 0 for a real video.",
    "original": "The real video that the fake was made from.",
    "family": "Shared by an original and its fakes. Nobody meets a family twice.",
    "transform": "none, or what was done to the picture, such as inversion, misalignment or occlusion.",
    "role": "trial, check or example. Only trials are in the primary sample.",
    "group": "A group of stimuli that is reported apart; usually empty.",
    "fake_percent": "The first answer, from 0 (certainly real) to 100 (certainly fake); empty for a skip.",
    "model_fake_percent": "The prediction revealed after the first answer, from 0 to 100.",
    "updated_fake_percent": "The answer after seeing the prediction; empty if the person stopped before it.",
    "others_fake_percent": "The share of people, in percent, that the person expected to say fake.",
    "correct": "1 if the fake was chosen; empty for a skip.",
    "fake_side": "Where the fake was: left or right.",
    "choice": "The side chosen as the fake.",
    "skipped": "1 if the trial was skipped, as when a video would not play. A skip is never scored.",
    "response_s": "Seconds taken to answer, as the browser measured them; empty if it did not say.",
    "update_s": "Seconds taken to update or confirm the answer.",
    "model": "The model's name; in trials.csv, the one that goes with this person's arms.",
    "model_is_simulated": "1 if the model's predictions were made up by a program and not detected.",
    "saw_truth": "1 if the truth was shown after the trial.",
    "saw_message": "1 if the study's message for a wrong answer was shown with the truth.",
    "crowd_fake_percent": "How others had answered, from 0 to 100, if that was shown with the truth.",
    "watched_ms": "Milliseconds of video played before the first answer.",
    "hidden_ms": "Milliseconds for which the page was hidden.",
    "replays": "Times that the video was played again.",
    "stalls": "Times that playback stopped to wait for data.",
    "dropped_frames": "Frames that the browser failed to show.",
    "reloads": "Times that the page was reloaded during the trial.",
    "retries": "Times that the browser had to try again.",
    "width_px": "The video's width on screen, in CSS pixels.",
    "height_px": "The video's height on screen, in CSS pixels.",
    "answered_at": "When the server stored the answer, in UTC.",
    "status": f"{STATUSES}. Withdrawal erases all but the cohort, arms and last step.",
    "last_step": "The last step reached.",
    "consented_at": "When consent was given, in UTC.",
    "last_seen_at": "When the last answer was stored, in UTC.",
    "score": "The share of first answers that were correct, leaving out the check and skips.",
    "recruiter_id": "Personal data: the id given by the recruiter.",
    "question": "The name of the step in the study's design.",
    "value": "The value of the option chosen; empty for a writing task.",
    "characters": "The length of the text written.",
    "text": "Personal data: the text written. A leading apostrophe is added if it could pass for a formula.",
    "fake_probability": "The model's probability that this rendition is fake, from 0 to 1.",
}
PREFIXES = {
    "arm": "The arm of the factor {}; empty if the factor does not apply or no arm was given yet.",
    "link": "Personal data: {} from the recruiter's link.",
}
DERIVED = {
    "accuracy": "The probability that the first answer put on the truth, from 0 to 1; for a pair, 0 or 1.",
    "correct": "1 if accuracy is above 0.5, so an answer of 50 is never correct.",
    "confidence": "The first answer's distance from 50, from 0 to 50.",
    "updated_accuracy": "The probability that the updated answer put on the truth.",
    "is_pair": "1 for a choice between a pair, 0 for a single video.",
}


def compile_codebook(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    rows = [(file, column, _explain(file, column)) for file, table in tables.items() for column in table]
    rows += [("derived when trials.csv is read", *entry) for entry in DERIVED.items()]
    return pd.DataFrame(rows, columns=["file", "column", "meaning"])


def _explain(file: str, column: str) -> str:
    if file == "stimuli.csv" and column not in STIMULUS_COLUMNS:
        return "A video feature, as the set's manifest gives it."
    prefix, _, rest = column.partition("_")
    return PREFIXES[prefix].format(rest) if prefix in PREFIXES else MEANINGS[column]
