"""What every exported column means."""

from collections.abc import Mapping

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from experiments.protocol.ask import Column, Level
from experiments.protocol.design import Design
from experiments.protocol.figures import PLAYBACK_FIGURES, SIGNS
from experiments.vocabulary import IdStatus, Status

STIMULUS_COLUMNS = ("stimulus", "is_fake", "original", "family", "role", "group")
STATUSES = "; ".join(f"{status.value} ({status.label.lower()})" for status in Status)
ID_STATUSES = "; ".join(f"{each.value} ({each.label})" for each in IdStatus if each != IdStatus.PREVIEW)
MEANINGS = {
    "participant": "A random code for one person's run.",
    "cohort": "recruited, organic or simulated. Simulated rows were made up by a program.",
    "passed_check": (
        "1 if the check trial's first verdict and every attention item were right, 0 if any "
        "was wrong or skipped; empty if there was none."
    ),
    "position": "The trial's place in the run, from 1, running on across blocks. The check has one too.",
    "stimulus": "The stimulus's name; in a pair, the fake's.",
    "is_fake": "1 for a fake, 0 for a real stimulus; empty for a pair.",
    "original": "The real stimulus that the fake was made from; in trials.csv, the real half of the pair.",
    "family": (
        "Shared by an original and its fakes. "
        "Nobody meets a family twice, unless a block shows stimuli again."
    ),
    "transform": "none, or what was done to the stimulus, such as inversion, misalignment or occlusion.",
    "role": "trial, practice, check or example. Only trials are in the primary sample.",
    "group": "A group of stimuli that is reported apart; usually empty.",
    "fake_percent": (
        "The first verdict, from 0 (real) to 100 (fake). "
        "Where verdict_kind is real_or_fake it is only a code, with 50 for don't know."
    ),
    "model_fake_percent": "The prediction shown as advice, from 0 to 100.",
    "updated_fake_percent": "The last of several verdicts; empty if there was only one.",
    "correct": "1 if the fake was chosen; empty for a skip.",
    "fake_side": "Where the fake was: left or right.",
    "choice": "The side chosen as the fake.",
    "skipped": "1 if the trial was skipped, as when it would not play. A skip is never scored.",
    "response_s": "Seconds taken to answer, as the browser measured them; empty if it did not say.",
    "update_s": "Seconds taken to update or confirm the answer.",
    "model": "The model's name; in trials.csv, the one that goes with this trial.",
    "model_is_simulated": "1 if the model's predictions were made up by a program and not detected.",
    "saw_truth": "1 if the truth was shown after the trial.",
    "saw_message": "1 if the study's message for a wrong answer was shown with the truth.",
    "crowd_fake_percent": "How others had answered, from 0 to 100, if that was shown with the truth.",
    "answered_at": "When the server stored the answer, in UTC.",
    "status": f"{STATUSES}. Withdrawal erases all but the cohort, arms and last step.",
    "last_step": "The last step reached.",
    "consented_at": "When consent was given, in UTC.",
    "last_seen_at": "When the last answer was stored, in UTC.",
    "score": "The share of first verdicts that were correct, leaving out the check, practice and skips.",
    "recruiter_id": "Personal data: the id given by the recruiter.",
    "question": "The name of the ask in the study's design.",
    "value": (
        "The answer, or a matrix's score; empty for text, and for no answer. "
        "participants.csv has the details."
    ),
    "characters": "The length of the text written.",
    "text": "Personal data: the text written. A leading apostrophe is added if it could pass for a formula.",
    "fake_probability": "The model's probability that this rendition is fake, from 0 to 1.",
    "says_fake": (
        "1 if the first verdict was fake, 0 if real; empty for 50 on the slider, and for don't know."
    ),
    "model_says_fake": "The plain verdict shown as advice: 1 for fake, 0 for real.",
    "model_side": "The half of the pair that the advice called fake.",
    "updated_correct": "1 if the last of several verdicts on a pair chose the fake.",
    "block": "The name of the trial's block.",
    "session": "The part of the study between breaks, from 1.",
    "revision": "The revision of the wording that was shown, from 1. study.json lists the amendments.",
    "medium": "What was shown: video, image, audio or text.",
    "verdict_kind": "The kind of the first verdict: slider, real_or_fake or side; empty if none was asked.",
    "advice": (
        "Whether advice, or another version as an aid, came before or after the first verdict; or none."
    ),
    "advice_form": "How the model's advice was given: percent or verdict.",
    "last_session": "The last session in which the person answered anything.",
    "last_revision": "The last revision of the wording that the person was on.",
    "excluded": "1 if a researcher excluded the person, or the recruiter has no submission for their id.",
    "exclusion_reason": "Why the person is excluded; empty if they are not.",
    "id_status": f"What is known of the recruiter id: {ID_STATUSES}; or empty.",
    **{
        f"sign_{name}": f"1 for this sign, empty if it was not recorded: {sign}."
        for name, sign in SIGNS.items()
    },
    "is_flagged": (
        "1 if the run looks automated: sign_automated, or sign_unseen with another sign. It excludes nobody."
    ),
    "step": "The name of the questionnaire.",
    "place_on_page": "Where the ask stood on a page in random order, from 1.",
    **PLAYBACK_FIGURES,
}
LEVELS: dict[Level, tuple[str, ...]] = {
    "binary": (
        *("passed_check", "is_fake", "correct", "skipped", "model_is_simulated", "saw_truth", "saw_message"),
        *("says_fake", "model_says_fake", "updated_correct", "is_pair", "final_correct"),
        *("excluded", "is_flagged", *(f"sign_{name}" for name in SIGNS)),
    ),
    "ordinal": ("position", "session", "revision", "last_session", "last_revision", "place_on_page"),
    "interval": (
        *("fake_percent", "model_fake_percent", "updated_fake_percent", "crowd_fake_percent", "response_s"),
        *("update_s", "score", "characters", "fake_probability", *PLAYBACK_FIGURES),
        *("accuracy", "confidence", "updated_accuracy", "final_accuracy"),
    ),
    "time": ("answered_at", "consented_at", "last_seen_at"),
    "text": ("text", "value", "recruiter_id"),
}
PREFIXES = {
    "arm": "The arm of the factor {}; empty if the factor does not apply or no arm was given yet.",
    "within": "The level of {} on this trial; empty in a block that does not vary it.",
    "link": "Personal data: {} from the recruiter's link.",
}
DERIVED = {
    "accuracy": "The probability that the first answer put on the truth, from 0 to 1; for a pair, 0 or 1.",
    "correct": "1 if accuracy is above 0.5, so an answer of 50 is never correct.",
    "confidence": "The first answer's distance from 50, from 0 to 50.",
    "updated_accuracy": "The probability that the updated answer put on the truth.",
    "final_accuracy": "As accuracy, for the trial's last verdict, whether or not there was advice.",
    "final_correct": "As correct, for the trial's last verdict.",
    "is_pair": "1 for a choice between a pair, 0 for a single stimulus.",
}
# A questionnaire's ask cannot be exported under these.
TAKEN_NAMES = frozenset([*MEANINGS, *DERIVED, "others_fake_percent"]) - {
    "question",
    "value",
    "text",
    "characters",
    "step",
}


def compile_codebook(
    tables: Mapping[str, pd.DataFrame], declared: Mapping[str, Mapping[str, Column]], design: Design
) -> pd.DataFrame:
    """`declared` has, by file, the columns that the study's asks declare."""
    columns = [
        (file, declared.get(file, {}).get(name) or _explain(file, table[name], design))
        for file, table in tables.items()
        for name in table
    ]
    columns += [
        ("derived when trials.csv is read", Column(name, meaning, _find_level(name)))
        for name, meaning in DERIVED.items()
    ]
    rows = [(file, each.name, each.meaning, each.level, _spell_values(each)) for file, each in columns]
    return pd.DataFrame(rows, columns=["file", "column", "meaning", "level", "values"])


def _explain(file: str, cells: pd.Series, design: Design) -> Column:
    name = str(cells.name)
    if file == "stimuli.csv" and name not in STIMULUS_COLUMNS:
        level: Level = (
            "binary" if is_bool_dtype(cells) else "interval" if is_numeric_dtype(cells) else "nominal"
        )
        return Column(
            name, "A feature of the stimulus, as its manifest gave it when the study opened.", level
        )
    prefix, _, rest = name.partition("_")
    if prefix not in PREFIXES:
        values = [block.name for block in design.blocks] if name == "block" else []
        return Column(name, MEANINGS[name], _find_level(name), [(value, "") for value in values])
    factors = {"arm": {each.name: list(each.weights) for each in design.factors}, "within": design.within}
    levels = factors.get(prefix, {}).get(rest, [])
    return Column(name, PREFIXES[prefix].format(rest), "nominal", [(level, "") for level in levels])


def _find_level(name: str) -> Level:
    return next((level for level, names in LEVELS.items() if name in names), "nominal")


def _spell_values(column: Column) -> str:
    """One a line, as options are written."""
    return "\n".join(
        f"{value} = {label}" if label not in ("", str(value)) else str(value)
        for value, label in column.values
    )


# What is slow to read of a large study, and the columns that come of it. A regression reads those it names.
SLOW_FIELDS = {
    "answered_at": ("answered_at",),
    "response_ms": ("response_s", "update_s"),
    "playback": tuple(PLAYBACK_FIGURES),
    "feedback": ("saw_truth", "saw_message", "crowd_fake_percent"),
    "revision": ("revision",),
    "shown": ("model_fake_percent", "model_says_fake"),
    "signs": ("is_flagged", *(f"sign_{name}" for name in SIGNS)),
}
