"""Where on the picture people put the points that they were asked to mark."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import pandas as pd
from django.core.files.storage import storages
from PIL import Image, ImageOps

from analysis.analyses.evidence import Cohorts, Evidence, having
from analysis.analyses.outputs import Chart, Outputs, Table, stack
from analysis.dataset.scores import RESPONSE
from analysis.figures.marks import draw_marks, draw_marks_on
from analysis.figures.style import Panel

CAPTION = (
    "Places are shares of the picture’s width and height as it was shown, from its top left. Pictures are "
    "not aligned on the face."
)
PICTURES_CAPTION = "Each picture is as people saw it, and each dot is one person’s mark on it."
MOST_PICTURES, PICTURE_PX = 6, 720
LABELS = {0: "real", 1: "fake"}


def analyse(evidence: Evidence) -> Outputs:
    columns = evidence.dataset.trials.select_dtypes("number").columns
    stems = [name.removesuffix("_x") for name in columns if RESPONSE.fullmatch(name) and name.endswith("_x")]
    for stem in (stem for stem in stems if f"{stem}_y" in columns):
        if not (cohorts := having(evidence.trials, f"{stem}_x")):
            continue
        marks = {
            name: rows.assign(x=rows[f"{stem}_x"], y=rows[f"{stem}_y"]) for name, rows in cohorts.items()
        }
        panels = {
            _name_panel(name if len(marks) > 1 else "", is_fake, transform): partial(draw_marks, rows=part)
            for name, rows in marks.items()
            for (transform, is_fake), part in rows.groupby(["transform", "is_fake"], dropna=False)
        }
        ask = stem.removeprefix("response_")
        yield Chart(f"marks_{ask}", f"Points marked for “{ask}”", CAPTION, panels)
        if pictured := dict(islice(_lay_over_pictures(evidence, marks), MOST_PICTURES)):
            yield Chart(
                f"marks_{ask}_on_pictures",
                f"“{ask}” on the most marked pictures",
                PICTURES_CAPTION,
                pictured,
                columns=3,
            )
        table = stack("cohort", marks, partial(_describe_stimuli, time=f"{stem}_time_s"))
        title = f"Points marked for “{ask}” on each {evidence.noun.one}"
        yield Table(f"marks_{ask}", title, table, CAPTION, digits=2)


def _lay_over_pictures(evidence: Evidence, marks: Cohorts) -> Iterator[tuple[str, Panel]]:
    """Only stills: a video's marks were made at different moments, so no one frame lies under them all."""
    groups = [
        (cohort if len(marks) > 1 else "", shown, part)
        for cohort, rows in marks.items()
        for shown, part in rows[["stimulus", "transform", "is_fake", "x", "y"]].groupby(
            ["stimulus", "transform"]
        )
        if shown in evidence.dataset.pictures
    ]
    for cohort, (stimulus, transform), part in sorted(groups, key=lambda group: -len(group[2])):
        with (
            suppress(FileNotFoundError),
            storages["videos"].open(evidence.dataset.pictures[stimulus, transform]) as file,
        ):
            picture = ImageOps.contain(Image.open(file).convert("RGB"), (PICTURE_PX, PICTURE_PX))
            title = f"{_name_panel(cohort, part['is_fake'].iloc[0], transform)}: {stimulus}"
            yield title, partial(draw_marks_on, rows=part, picture=picture)


def _name_panel(cohort: str, is_fake: float, transform: str) -> str:
    parts = [cohort, LABELS.get(is_fake, "pairs"), "" if transform == "none" else transform]  # type: ignore[call-overload]
    return ", ".join(filter(None, map(str, parts)))


def _describe_stimuli(rows: pd.DataFrame, time: str) -> pd.DataFrame:
    figures = {"marks": ("x", "size"), "median_x": ("x", "median"), "median_y": ("y", "median")}
    figures |= {"sd_x": ("x", "std"), "sd_y": ("y", "std")}
    if time in rows:
        figures["median_time_s"] = (time, "median")
    return rows.groupby(["stimulus", "is_fake", "transform"], dropna=False).agg(**figures).reset_index()
