"""The dataset that a study would have, from a rehearsal."""

import numpy as np
import pandas as pd

from analysis.dataset import database
from analysis.dataset.columns import join_columns
from analysis.dataset.export import read_dataset
from analysis.dataset.reading import Dataset
from analysis.rehearsal import Rehearsal
from experiments.asks import ASKS
from experiments.drafts.protocols import read_content
from experiments.models import Answer
from experiments.protocol.design import read_design
from experiments.protocol.figures import PLAYBACK_FIGURES

SHARE_WITH_A_SIGN = 0.2


def read_rehearsal(rehearsal: Rehearsal) -> Dataset:
    """Simulated people have no browser, so what one measures is drawn at random: a plan may use it."""
    design, rng = read_design(read_content(rehearsal.protocol), ASKS), np.random.default_rng(0)
    people = pd.DataFrame([vars(person) for person in rehearsal.people], columns=database.PERSON_FIELDS)
    answers = database.unpack_answers([join_columns(Answer, rehearsal.answers, database.ANSWER_FIELDS)])
    figures = {f"playback.{name}": _draw_figure(name, len(answers), rng) for name in PLAYBACK_FIGURES}
    signs = rng.random((len(people), len(database.SIGN_COLUMNS))) < SHARE_WITH_A_SIGN
    records = database.Records(
        rehearsal.study,
        rehearsal.protocol,
        design,
        people.assign(revision=design.revision),
        answers.assign(**figures),
        pd.DataFrame(columns=database.PREDICTION_COLUMNS),
        pd.DataFrame(signs, people["id"], database.SIGN_COLUMNS, "boolean"),
        previews=0,
    )
    return read_dataset(records)


def _draw_figure(name: str, count: int, rng: np.random.Generator) -> np.ndarray:
    if name == "hidden_ms":
        return rng.choice([0, 0, 0, 5000], count)
    if name.endswith(("_ms", "_px")) or name.startswith("frames_"):
        return rng.lognormal(8 if name.endswith("_ms") else 6, 1, count).astype(int) + 1
    return rng.integers(2 if name.startswith(("is_", "was_")) else 4, size=count)
