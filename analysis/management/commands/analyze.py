from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.management.sources import SampleCommand
from analysis.publishing import check_folder
from detectfakes.errors import InputError


class Command(SampleCommand):
    help = "Write report.html, results.json, tables and figures, starting with the planned analyses."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")
        parser.add_argument(
            "--model-accuracy",
            type=float,
            metavar="SHARE",
            help="compare individuals with a model's published share correct, such as 0.65",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        from analysis.report.building import build_report, publish_report

        check_folder(out := Path(options["out"]))
        if not 0 <= (options["model_accuracy"] or 0) <= 1:
            raise InputError("--model-accuracy is a share from 0 to 1, such as 0.65.")
        dataset, sample = self.read_sample(options)
        publish_report(build_report(dataset, sample, options["model_accuracy"]), out)
        self.stdout.write(str(out / "report.html"))
