from typing import Any

from django.core.management.base import CommandParser

from detectfakes.errors import InputError
from experiments.drafts.lifecycle import open_study, stop_admitting
from experiments.drafts.pool import finish_renditions
from experiments.fieldwork.prolific.listings import follow_state
from experiments.fieldwork.prolific.tokens import connect
from experiments.management.study_command import StudyCommand
from experiments.models import Study


class Command(StudyCommand):
    help = "Open, pause or close a study. People already in it may finish."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("state", choices=["open", "paused", "closed"])
        parser.add_argument(
            "--despite-plan",
            action="store_true",
            help="open it even if a planned analysis fails on simulated people",
        )

    def handle(self, *, slug: str, state: str, **options: Any) -> None:
        study = Study.named(slug)
        if state == Study.State.OPEN:
            finish_renditions(study)
            open_study(study, tries_plan=not options["despite_plan"])
            self.print_checklist(study, options["verbosity"])
        else:
            stop_admitting(study, Study.State(state))
        self.stdout.write(f"{study}: {study.state}, protocol {study.protocol_id}")
        if listing := study.listings.filter(session=1).first():
            try:
                follow_state(connect(listing.owner), listing)
                self.tell(f"On Prolific it is {listing.status.lower()}.")
            except InputError as error:
                self.tell(f"Prolific has not been told yet, and will be at the next sync. {error}")
