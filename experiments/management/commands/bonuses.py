from typing import Any

from django.core.management.base import CommandParser

from detectfakes.commands import ProductCommand
from detectfakes.errors import InputError
from experiments.fieldwork import ledger
from experiments.models import Bonus, Study


class Command(ProductCommand):
    help = "Write the bonuses that a study still owes to standard output, or record that they were paid."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--fix", action="store_true", help="make these lines the open list")
        action.add_argument("--paid", action="store_true", help="record that the open list was paid")
        action.add_argument("--cancel", action="store_true", help="record that the open list was not paid")

    def handle(self, *, slug: str, fix: bool, paid: bool, cancel: bool, **options: Any) -> None:
        study = Study.named(slug)
        if paid or cancel:
            self.settle(study, Bonus.State.PAID if paid else Bonus.State.UNPAID)
            return
        # An open list would hold back `prolific pay`, so for its studies a look must not make one.
        if fix or (study.state == Study.State.CLOSED and not study.listings.exists()):
            ledger.make_list(study)
        debts, is_fixed = ledger.find_debts(study), bool(ledger.find_open_list(study))
        lines = ledger.read_open_list(study) if is_fixed else debts.owed + debts.unsure
        self.stdout.write(ledger.write_file(study, lines), ending="")
        self.tell(f"Bonuses: {len(lines)}, for {ledger.add_up(lines)} in all.")
        if is_fixed:
            self.tell(f"This list stays as it is until you run `bonuses {study}` with --paid or --cancel.")
        elif debts.owed:
            self.tell("Nothing was recorded. To pay these lines yourself, add --fix first.")
        elif lines:
            self.tell("Nothing was recorded, as none of these lines is sure yet.")
        if is_fixed and debts.owed:
            self.tell(f"Owed since it was made: {len(debts.owed)}. They will be on the next list.")
        for caution in ledger.list_cautions(study, debts):
            self.tell(caution)

    def settle(self, study: Study, outcome: Bonus.State) -> None:
        if not (batch := ledger.find_open_list(study)):
            raise InputError(f'The study "{study}" has no open list. Make one with --fix.')
        count = ledger.settle(study, batch, Bonus.State.LISTED, outcome)
        self.tell(f"Recorded as {outcome.label.lower()}: {count}.")
