from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.models import MOST_PLANNED
from analysis.publishing import check_folder, publish
from detectfakes.commands import ProductCommand
from detectfakes.errors import InputError
from experiments.drafts.pool import finish_renditions
from experiments.models import Study


class Command(ProductCommand):
    help = "Try a study's planned analyses on simulated people, and write its design, plan and power."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument(
            "--participants", type=int, required=True, metavar="N", help="how many will finish"
        )
        parser.add_argument("--effect", default="", help="also say how many this needs, as power does")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")

    def handle(self, *, slug: str, participants: int, effect: str, out: Path, **options: Any) -> None:
        from analysis.report.preregistration import DOCUMENT, write_preregistration

        check_folder(out := Path(out))
        if not 1 <= participants <= MOST_PLANNED:
            raise InputError(f"--participants must be between 1 and {MOST_PLANNED:,}.")
        finish_renditions(study := Study.named(slug))
        files, faults = write_preregistration(study, participants, effect)
        publish(files, out)
        self.stdout.write(str(out / DOCUMENT))
        if faults:
            raise InputError("\n".join(faults))
