from typing import Any

from django.core.management.base import CommandParser
from tqdm import tqdm

from detectfakes.commands import ProductCommand
from detectfakes.errors import InputError
from experiments.drafts.lifecycle import prepare_rehearsal
from experiments.drafts.pool import finish_renditions
from experiments.drafts.protocols import load_design
from experiments.models import Study
from experiments.simulation.cohorts import simulate
from experiments.simulation.effects import PAPER_EFFECTS, parse_effect

MAX_PARTICIPANTS = 1_000_000


class Command(ProductCommand):
    help = "Add simulated participants to a study. They are marked as such, and count nowhere."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--participants", type=int, required=True, metavar="N")
        parser.add_argument("--seed", type=int, default=0, metavar="N")
        planted = parser.add_mutually_exclusive_group()
        planted.add_argument(
            "--effect",
            action="append",
            metavar="CAUSE[:BLOCK][:LABEL]=SIZE",
            help="plant this on accuracy instead of the paper's effects, as in anger:real=-0.05; repeatable",
        )
        planted.add_argument("--no-effects", action="store_true", help="plant nothing")

    def handle(self, *, slug: str, participants: int, seed: int, **options: Any) -> None:
        if not 1 <= participants <= MAX_PARTICIPANTS:
            raise InputError(f"--participants must be between 1 and {MAX_PARTICIPANTS:,}.")
        study = Study.named(slug)
        finish_renditions(study)
        design = load_design(prepare_rehearsal(study))
        effects = [parse_effect(text, design) for text in options["effect"] or ()]
        if not effects and not options["no_effects"]:
            effects = [effect for effect in PAPER_EFFECTS if effect.applies_to(design)]
        with tqdm(desc="Simulating", total=participants, unit=" people") as progress:
            for added in simulate(study, participants, seed, effects):
                progress.update(added)
        planted = ", ".join(map(str, effects)) or "none"
        self.stdout.write(
            f"Added {participants} simulated participants to {study}. Planted effects: {planted}."
        )
