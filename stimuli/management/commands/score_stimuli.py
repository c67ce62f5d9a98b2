import csv
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from detectfakes.commands import ProductCommand
from detectfakes.errors import InputError
from detectfakes.jobs import wait_for
from detectfakes.spreadsheets import escape
from stimuli.detectors.sources import choose_source
from stimuli.detectors.tasks import queue_scoring
from stimuli.models import DetectionModel, StimulusSet


class Command(ProductCommand):
    help = "Run a detector over every rendition of a set, and store its predictions."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("set", help="the set's name")
        parser.add_argument(
            "--detector",
            required=True,
            metavar="DIR",
            help="a folder, or a Hugging Face repository (owner/name)",
        )
        parser.add_argument("--model", required=True, metavar="NAME", help="the model to create or add to")
        parser.add_argument("--out", type=Path, metavar="FILE", help="also write the predictions as CSV")

    def handle(self, *args: Any, detector: str, out: Path | None, **options: Any) -> None:
        stimulus_set = StimulusSet.named(options["set"])
        model, jobs = queue_scoring(stimulus_set, choose_source(str(detector)), options["model"])
        if failed := wait_for(jobs, "Scoring"):
            raise InputError(f"Stimuli that could not be scored: {len(failed)}. The first: {failed[0].error}")
        self.tell(f'"{model}" has {model.predictions.count()} predictions.')
        if faceless := model.predictions.filter(face_scores=[]).count():
            self.tell(f"Renditions given 0.5, as no face was found in them: {faceless}.")
        if model.trained_on:
            self.tell(f"Stimuli of this set that the detector was trained on: {len(model.trained_on)}.")
        if unready := stimulus_set.stimuli.filter(renditions=None).count():
            self.tell(f"Stimuli not scored, as they have no renditions: {unready}.")
        if out:
            write_predictions(model, Path(out))


def write_predictions(model: DetectionModel, path: Path) -> None:
    rows = model.predictions.order_by("stimulus__name", "transform")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["stimulus", "transform", "fake_probability"])
        for name, *rest in rows.values_list("stimulus__name", "transform", "fake_probability"):
            writer.writerow([escape(name), *rest])
