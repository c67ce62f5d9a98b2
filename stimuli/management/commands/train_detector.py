from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from detectfakes.commands import ProductCommand
from stimuli.models import StimulusSet


class Command(ProductCommand):
    help = "Train a detector on a labelled set. Run it again to resume. Needs the train extra."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("set", help="the set's name")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write")
        parser.add_argument(
            "--architecture",
            default="tf_efficientnet_b3.ns_jft_in1k",
            metavar="NAME",
            help="a pretrained timm network (default: %(default)s)",
        )
        parser.add_argument(
            "--size", type=int, default=300, metavar="PX", help="the crop's side (default: 300)"
        )
        parser.add_argument(
            "--i3d", action="store_true", help="inflate the network, and train it on runs of ten frames"
        )
        parser.add_argument("--epochs", type=int, default=10, metavar="N", help="default: %(default)s")
        parser.add_argument("--batch-size", type=int, default=16, metavar="N", help="default: %(default)s")
        parser.add_argument(
            "--learning-rate", type=float, default=5e-4, metavar="X", help="default: %(default)s"
        )
        parser.add_argument("--seed", type=int, default=0, metavar="N", help="for the split and the order")

    def handle(self, *args: Any, out: Path, architecture: str, size: int, **options: Any) -> None:
        from stimuli.detectors.networks import USUAL_RUN_LENGTH
        from stimuli.detectors.training.loop import Schedule
        from stimuli.detectors.training.runs import train_detector

        schedule = Schedule(*(options[name] for name in ("epochs", "batch_size", "learning_rate", "seed")))
        run_length = USUAL_RUN_LENGTH if options["i3d"] else 1
        held_out = train_detector(
            StimulusSet.named(options["set"]), Path(out), architecture, size, schedule, self.tell, run_length
        )
        self.stdout.write(
            f"Wrote the detector {out}. On {held_out.clips} held-out clips: "
            f"log loss {held_out.log_loss:.3f}, AUC {held_out.auc:.3f}."
        )
