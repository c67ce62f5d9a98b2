from typing import Any

from django.core.management.base import CommandParser

from detectfakes.commands import ProductCommand
from stimuli.models import StimulusSet
from stimuli.predictions.advisor import simulate_advisor


class Command(ProductCommand):
    help = "Make up a model's predictions for a set, with a chosen accuracy. It is marked as simulated."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("set", help="the set's name")
        parser.add_argument("--model", required=True, metavar="NAME", help="the model to create or replace")
        parser.add_argument(
            "--accuracy", type=float, required=True, help="the share it gets right, such as 0.8"
        )
        parser.add_argument("--seed", type=int, default=0, help="which stimuli it gets wrong (default 0)")

    def handle(self, *args: Any, model: str, accuracy: float, seed: int, **options: Any) -> None:
        advisor = simulate_advisor(StimulusSet.named(options["set"]), model, accuracy, seed)
        self.stdout.write(f'Stored {advisor.predictions.count()} predictions of "{advisor}".')
