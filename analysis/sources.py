"""What `analyze` and `regress` share: a SOURCE, and the options that choose its sample."""

from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stimuli.commands import ProductCommand

if TYPE_CHECKING:
    from analysis.dataset.reading import Dataset
    from analysis.dataset.sample import Sample


class SampleCommand(ProductCommand):
    needs_data = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "source", metavar="SOURCE", help="a study's slug, a dataset folder or a trials file"
        )
        parser.add_argument(
            "--where",
            metavar="EXPR",
            default="",
            help='keep only some trials, e.g. "is_fake == 0 and position > 5"',
        )
        parser.add_argument(
            "--all-rows",
            action="store_true",
            help="keep check trials, groups and people who failed the check",
        )
        parser.add_argument(
            "--simulated", action="store_true", help="read simulated participants as well as real ones"
        )

    def read_sample(self, options: dict[str, Any]) -> tuple["Dataset", "Sample"]:
        from analysis.dataset.sample import Choices, draw_sample

        dataset = self.read_source(options["source"])
        sample = draw_sample(dataset, Choices(options["all_rows"], options["simulated"], options["where"]))
        for line in sample.describe():
            self.tell(line)
        return dataset, sample

    def read_source(self, source: str) -> "Dataset":
        from analysis.dataset.reading import read_folder, read_trials_file

        path = Path(source)
        return read_trials_file(path) if path.is_file() else read_folder(path)
