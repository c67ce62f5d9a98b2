from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import transaction

from detectfakes.commands import ProductCommand, make_folders, prepare_data
from detectfakes.errors import InputError
from detectfakes.storage import scratch_folder
from stimuli.management.commands.import_stimuli import finish_import, names
from stimuli.models import StimulusSet
from stimuli.models.stimuli import list_default_transforms
from stimuli.rendering.queueing import queue_missing

MAX_PAIRS = 500


class Command(ProductCommand):
    help = "Draw illustrated people and their face swaps, and import them as a set to try things out on."
    # Drawing needs no database, so in the demo it goes on while the tables are being made.
    needs_data = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--set", required=True, metavar="NAME", help="the set to create")
        parser.add_argument("--images", action="store_true", help="draw stills in place of videos")
        parser.add_argument("--pairs", type=int, default=20, metavar="N", help="how many pairs (default 20)")
        parser.add_argument("--transforms", type=names, metavar="A,B", help="as for import_stimuli")

    def handle(self, *args: Any, images: bool, pairs: int, transforms: list[str], **options: Any) -> None:
        from stimuli.importing.imports import check_transforms, import_stimuli
        from stimuli.samples import write_samples
        from stimuli.samples.renditions import SampleRenderer

        if not 0 < pairs <= MAX_PAIRS:
            raise InputError(f"--pairs should be from 1 to {MAX_PAIRS}.")
        name, recipe = options["set"], {"transforms": transforms} if transforms else {}
        make_folders()
        if transforms:
            prepare_data()
            check_transforms(transforms, [], name)
        folder = settings.DATA_DIR / ("sample-images" if images else "samples")
        with scratch_folder() as scratch:
            renderer = SampleRenderer(scratch, transforms or list_default_transforms())
            write = None if images else renderer.write_clips
            manifest = write_samples(folder, pairs, as_stills=images, write=write)
            prepare_data()
            with transaction.atomic():
                # A set that exists may trim or shrink its clips, so it renders them like any others.
                is_new = not StimulusSet.objects.filter(name=name).exists()
                import_stimuli(manifest, name, recipe=recipe, tell=self.tell)
                stimulus_set = StimulusSet.named(name)
                done = renderer.publish(stimulus_set) if is_new else 0
                jobs = queue_missing(stimulus_set)
        finish_import(self, stimulus_set, jobs, done)
