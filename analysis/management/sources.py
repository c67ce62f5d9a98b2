"""What `analyze` and `regress` share: a SOURCE, and the options that choose its sample."""

import re
from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.core.validators import slug_re
from django.db import connection

from detectfakes.commands import ProductCommand, prepare_data
from detectfakes.errors import InputError
from detectfakes.headers import normalise_header

if TYPE_CHECKING:
    from analysis.dataset.platforms import Guide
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
        add_guide_options(parser)

    def read_sample(self, options: dict[str, Any], request: str | None = None) -> tuple["Dataset", "Sample"]:
        """Advice on options is added here, since the admin shows the same errors and has no options."""
        from analysis.dataset.sample import Choices, EmptySample, draw_sample
        from detectfakes.tables import ColumnsMissing

        try:
            dataset = read_source(options["source"], read_guide(options), request)
        except ColumnsMissing as error:
            raise InputError(f"{error} To read one of them as ours, add --column OURS=THEIRS.") from error
        except InputError as error:
            if options["column"] and not options["rows"] and re.search(r"\bRow \d+:", str(error)):
                raise InputError(f"{error} If only some rows are trials, add --rows THEIRS=VALUE.") from error
            raise
        if Path(options["source"]).is_dir() and "exported_at" in dataset.study:
            self.tell(f"The data are as exported at {dataset.study['exported_at']}.")
        choices = Choices(options["all_rows"], options["simulated"], options["where"])
        try:
            sample = draw_sample(dataset, choices)
        except EmptySample as error:
            raise InputError(f"{error} See --where, --all-rows and --simulated.") from error
        for line in sample.describe():
            self.tell(line)
        return dataset, sample


def add_guide_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        metavar="OURS=THEIRS",
        action="append",
        default=[],
        help="read a column with another header as one of ours, e.g. participant=ResponseId, "
        "or with a * one for each stimulus, e.g. says_fake=*_Q7; repeatable",
    )
    parser.add_argument(
        "--rows",
        metavar="THEIRS=VALUE",
        action="append",
        default=[],
        help="read only the file's rows that have this value, e.g. task=judge; repeatable",
    )


def read_guide(options: dict[str, Any]) -> "Guide":
    from analysis.dataset.platforms import Guide

    columns = _read_pairs(options["column"], "--column", "OURS=THEIRS, such as participant=ResponseId")
    return Guide(columns, _read_pairs(options["rows"], "--rows", "THEIRS=VALUE, such as task=judge"))


def _read_pairs(pairs: list[str], option: str, form: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for pair in pairs:
        name, _, value = (part.strip() for part in pair.partition("="))
        if not (name and value):
            raise InputError(f'{option} takes {form}, not "{pair}".')
        if found.setdefault(normalise_header(name), value) != value:
            raise InputError(f"{option} is given twice for {name}. Choose one.")
    return found


def read_source(source: str, guide: "Guide | None" = None, request: str | None = None) -> "Dataset":
    """A file, a folder that holds trials.csv, or else a study: a report's folder may be named after it.

    A `request` is text that names every column wanted. With one, slow columns that it lacks are left out.
    """
    from analysis.dataset.platforms import AS_IT_IS
    from analysis.dataset.psych_ds import find_file
    from analysis.dataset.reading import read_folder, read_trials_file

    path, guide = Path(source), guide or AS_IT_IS
    unread = _find_unread(request) if request is not None and guide == AS_IT_IS else frozenset()
    if path.is_file():
        return read_trials_file(path, guide, unread)
    could_be_study = slug_re.match(source) and (
        connection.vendor != "sqlite" or Path(connection.settings_dict["NAME"]).exists()
    )
    if find_file(path, "trials.csv").exists() or (path.is_dir() and not could_be_study):
        return read_folder(path, guide, unread)
    if not could_be_study:
        raise InputError(f'There is no file, folder or study called "{source}".')
    from analysis.dataset.export import read_study

    prepare_data()
    return read_study(source, guide, unread)


def _find_unread(request: str) -> frozenset[str]:
    from analysis.dataset.codebook import SLOW_FIELDS

    slow = (name for columns in SLOW_FIELDS.values() for name in columns)
    return frozenset(
        ["answers", "predictions", *(name for name in slow if _squash(name) not in _squash(request))]
    )


def _squash(text: str) -> str:
    """A column may be named in any case, and with or without anything between its words."""
    return "".join(filter(str.isalnum, text.lower()))
