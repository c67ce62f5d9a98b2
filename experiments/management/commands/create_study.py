from typing import Any

from django.core.management.base import CommandParser

from detectfakes.errors import InputError
from experiments.drafts.completeness import find_gaps
from experiments.drafts.editing import save_study
from experiments.drafts.lifecycle import delete_study, open_study, prepare_rehearsal, try_plan
from experiments.drafts.pool import find_pool, finish_renditions, gather_pool, list_models
from experiments.drafts.presets import PRESETS, create_study, explain_shortening, fit_study
from experiments.drafts.protocols import load_structure
from experiments.management.study_command import StudyCommand
from experiments.models import Study
from stimuli.models import StimulusSet

# With so many trials in each block, every preset's planned analyses can be fitted.
ENOUGH_TRIALS = 4


class Command(StudyCommand):
    help = "Make a study from one of the ready designs, fitted to a set."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the study's short name, as it appears in its link")
        parser.add_argument("--preset", required=True, choices=list(PRESETS))
        parser.add_argument("--set", required=True, dest="set_name", metavar="NAME")
        parser.add_argument(
            "--model", default="", metavar="NAME", help="advise with this model's predictions"
        )
        parser.add_argument(
            "--reveal",
            choices=["shown", "untouched"],
            default="shown",
            help="the prediction for the rendition shown (default), or for the untouched stimulus",
        )
        parser.add_argument("--trials", type=int, metavar="N", help="exactly this many in each block")
        parser.add_argument(
            "--admit-anyone",
            action="store_true",
            help="admit anyone with the link, besides Prolific's recruits",
        )
        parser.add_argument("--open", action="store_true", help="freeze the study and let people in")

    def handle(self, *, slug: str, preset: str, set_name: str, trials: int | None, **options: Any) -> None:
        stimulus_set = StimulusSet.named(set_name)
        study = create_study(slug, preset, stimulus_set, options["model"], options["reveal"], trials)
        try:
            study = self._complete(study, options["open"], is_fitted=trials is None)
            study = save_study({"admits_organic": options["admit_anyone"]}, study)
            study = self._fit_plan(study)
            if options["open"]:
                open_study(study)
        except InputError:
            delete_study(study)
            raise
        if trials is None and (shortening := explain_shortening(preset, study)):
            self.tell(shortening)
        self.print_checklist(study, options["verbosity"])
        pool = find_pool(study)
        if options["model"] and not list_models(pool.design):
            self.tell(f'The model "{options["model"]}" is not used: this design gives no advice.')
        count = max(sum(block.count for block in path.blocks) for path in pool.design.paths)
        self.stdout.write(f"{study}: {study.state}, {count} trials, at {self.find_link(study)}")

    def _complete(self, study: Study, must_open: bool, is_fitted: bool) -> Study:
        if must_open and finish_renditions(study):
            # Some stimuli may turn out not to take a transform.
            study = fit_study(study) if is_fitted else study
        pool = gather_pool(study)
        # While stimuli are being rendered, a draft may still become complete by itself.
        if gaps := find_gaps(study, gather_pool(study, once_rendered=True) if pool.waiting else pool):
            raise InputError("\n".join(gaps))
        return study

    def _fit_plan(self, study: Study) -> Study:
        """Without the preset's analyses that its shortened blocks cannot support."""
        is_long = all(block.count >= ENOUGH_TRIALS for block in load_structure(study).blocks)
        if is_long or find_gaps(study, gather_pool(study)):
            return study
        faults = try_plan(study, prepare_rehearsal(study))
        for fault in faults.values():
            self.tell(f"{fault} It is left out of the plan.")
        return save_study(
            {"analyses": [each for each in study.analyses if each["name"] not in faults]}, study
        )
