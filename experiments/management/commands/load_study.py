from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from django.db import transaction
from django.forms import SlugField

from detectfakes.errors import InputError
from detectfakes.jobs import wait_for
from experiments.drafts.amendments import NeedsReason
from experiments.drafts.checklist import check_design
from experiments.drafts.cleaning import clean_value
from experiments.drafts.editing import replace_study, save_study
from experiments.drafts.files import MAX_FILE_BYTES, read_study_file
from experiments.drafts.lifecycle import open_study
from experiments.drafts.pool import gather_pool, request_renditions
from experiments.drafts.protocols import load_design
from experiments.management.study_command import StudyCommand
from experiments.models import Study


class Command(StudyCommand):
    help = "Make a draft from a study file, or replace the study that it names."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--slug", help="use this short name instead of the file's")
        parser.add_argument("--set", metavar="NAME", help="use this set instead of the file's")
        parser.add_argument("--open", action="store_true", help="freeze the study and let people in")
        parser.add_argument(
            "--amend", metavar="REASON", help="change an opened study's wording, on the record"
        )

    def handle(self, *, file: Path, **options: Any) -> None:
        with file.open("rb") as stream:
            values = read_study_file(stream.read(MAX_FILE_BYTES + 1))
        values |= {name: options[name] for name in ("slug", "set") if options[name]}
        slug = clean_value(SlugField(), values.get("slug"), "The study, slug")
        existing = Study.objects.filter(slug=slug).first()
        if options["amend"] is not None and not (existing and existing.is_frozen):
            raise InputError("--amend is for a study that has opened. A draft is simply replaced.")
        with transaction.atomic():
            study = self._save(values, existing, options["amend"] or "")
            jobs = [] if study.is_frozen else request_renditions(study)
            if options["open"] and not jobs:
                open_study(study)
        if options["open"] and jobs:
            wait_for(jobs, "Rendering")
            open_study(study)
        if options["open"]:
            self.print_checklist(study, options["verbosity"])
        elif not study.is_frozen:
            self.print_findings(check_design(study, gather_pool(study, once_rendered=True)))
        done = "updated" if existing else "created"
        if existing and existing.protocol_id and existing.protocol_id != study.protocol_id:
            done = f"amended to revision {load_design(study.protocol_id).revision}"
        elif options["amend"] is not None:
            self.tell("The wording is as it was, so there is no new revision.")
        self.stdout.write(f"{study}: {done}, {study.state}")

    def _save(self, values: dict[str, Any], existing: Study | None, reason: str) -> Study:
        try:
            return replace_study(values, existing, reason) if existing else save_study(values)
        except NeedsReason as error:
            raise InputError(f'{error} Give it with --amend "REASON".') from error
