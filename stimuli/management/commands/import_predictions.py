from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from detectfakes.commands import ProductCommand
from stimuli.models import StimulusSet


class Command(ProductCommand):
    help = "Attach a model's probabilities that each stimulus is fake to a set."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", type=Path, help="a table of filename,label or of stimulus,transform,fake_probability"
        )
        parser.add_argument("--set", required=True, metavar="NAME", help="the set that it is about")
        parser.add_argument("--model", required=True, metavar="NAME", help="the model to create or add to")

    def handle(self, *args: Any, file: Path, model: str, **options: Any) -> None:
        from stimuli.predictions.files import import_predictions

        import_predictions(file, StimulusSet.named(options["set"]), model, self.tell)
