from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from shlex import quote
from typing import Any

from analysis.management.sources import add_guide_options, read_guide, read_source
from analysis.publishing import check_folder, publish
from detectfakes.commands import ProductCommand
from detectfakes.errors import InputError
from experiments.drafts.lifecycle import prepare_rehearsal
from experiments.drafts.pool import finish_renditions
from experiments.drafts.protocols import load_design
from experiments.models import Study


class Command(ProductCommand):
    help = "Find, by simulating a study's design, how many participants it needs to detect an effect."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", metavar="SLUG")
        parser.add_argument(
            "--effect",
            required=True,
            metavar="CAUSE[:BLOCK][:LABEL]=SIZE",
            help="a change in accuracy, as in inversion=-0.04, anger:real=-0.05 or feedback:posttest=0.1",
        )
        parser.add_argument(
            "--power", type=float, default=0.8, help="the chance of detecting it (default: 0.8)"
        )
        parser.add_argument(
            "--pilot", metavar="SOURCE", help="a study, dataset folder or trials file to take variances from"
        )
        add_guide_options(parser)
        parser.add_argument(
            "--outcome",
            choices=["accuracy", "correct", "final_accuracy", "final_correct"],
            help="what the effect changes (default: accuracy, or final_accuracy where the advice differs)",
        )
        parser.add_argument(
            "--against", metavar="LEVEL", default="", help="what to compare with (default: the control)"
        )
        parser.add_argument(
            "--baseline",
            metavar="BLOCK",
            default="",
            help="the block from which an arm's change is measured, or none (default: a pre-test, if any)",
        )
        parser.add_argument(
            "--out", type=Path, default=Path(), metavar="DIR", help="for the plot (default: here)"
        )
        parser.add_argument("--seed", type=int, default=0, metavar="N")

    def handle(self, *, slug: str, effect: str, power: float, out: Path, seed: int, **options: Any) -> None:
        from analysis.dataset.cells import write_csv
        from analysis.dataset.sample import Choices, draw_sample
        from analysis.figures.power import draw_power
        from analysis.figures.style import render
        from analysis.power.contrast import Wishes, find_planned_outcome
        from analysis.power.planning import plan_study

        check_folder(out := Path(out))
        if not 0.5 <= power <= 0.999:
            raise InputError("--power is a share from 0.5 to 0.999, such as 0.8.")
        finish_renditions(study := Study.named(slug))
        design, pilot = load_design(prepare_rehearsal(study)), None
        if options["pilot"]:
            dataset = read_source(options["pilot"], read_guide(options))
            pilot = draw_sample(dataset, Choices()).select()
        wishes = Wishes(options["outcome"] or "", options["against"].lower(), options["baseline"].lower())
        plan = plan_study(design, effect, power, abs(seed), wishes, pilot)
        rows, contrast = plan.tabulate(abs(seed)), plan.curve.contrast
        drawing = partial(draw_power, rows=rows, needed=plan.needed, power=power)
        pictures = render({plan.effect: drawing}, stamp="Simulated participants")
        publish({"power.csv": write_csv(rows), **{f"power.{kind}": pictures[kind] for kind in pictures}}, out)
        self.stdout.write(plan.summary)
        test = "whether the interval leaves out 0.5" if contrast.is_against_chance else f"of {contrast.term}"
        self.tell(
            f"The test is {test} in: "
            f"detectfakes regress {slug} {quote(contrast.formula)} --where {quote(contrast.where)}"
        )
        has_slider = any(ask.is_probability for block in design.met_blocks for ask in block.verdicts)
        planned = find_planned_outcome(design, contrast.column)
        if has_slider and planned not in ("", contrast.outcome):
            self.tell(f"The planned analysis is of {planned}. For its power, add --outcome {planned}.")
        self.tell(f"The plot is {out / 'power.png'}, with power.svg and power.csv beside it.")
