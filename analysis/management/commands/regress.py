from argparse import ArgumentParser
from typing import Any

from analysis.management.sources import SampleCommand


class Command(SampleCommand):
    help = (
        'Fit one regression, e.g. "accuracy ~ transform + arm_emotion | stimulus", '
        'or a mixed model, e.g. "correct ~ transform + (1 | participant) + (1 | stimulus)".'
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "formula",
            metavar="FORMULA",
            help="outcome ~ terms | fixed effects, or outcome ~ terms + (terms | grouping)",
        )
        parser.add_argument(
            "--family",
            type=str.lower,
            choices=["linear", "logit", "probit"],
            default="linear",
            help="logit and probit take an outcome of 0 or 1 (default: linear)",
        )
        parser.add_argument(
            "--cluster",
            metavar="COL[,COL]",
            help="what to cluster errors on (default: participant), or none for ordinary errors; "
            "COL^COL crosses two columns",
        )
        parser.add_argument(
            "--equivalence",
            type=float,
            metavar="BOUND",
            help="also test that each term is nearer 0 than this, in the term's own units",
        )
        parser.add_argument(
            "--ml", action="store_true", help="fit a linear mixed model by maximum likelihood, not REML"
        )
        parser.add_argument("--json", action="store_true", help="print the result as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        from analysis.regression.fitting import fit_formula, read_clusters
        from analysis.regression.formula import parse_formula
        from analysis.regression.mixed.estimator import MixedFit
        from analysis.regression.printing import describe_errors, write_json, write_text

        request = " ".join([options["formula"], options["where"], options["cluster"] or ""])
        dataset, sample = self.read_sample(options, request)
        rows, clusters = sample.select(), read_clusters(options["cluster"])
        if not {*parse_formula(options["formula"]).columns, *(clusters or ())} <= set(rows):
            rows = dataset.add_facts(rows)
        fit = fit_formula(rows, options["formula"], options["family"], clusters, not options["ml"])
        for note in fit.notes:
            self.tell(note)
        if not options["json"]:
            self.stdout.write(write_text(fit, options["equivalence"]))
            return
        if isinstance(fit, MixedFit) and fit.singularity:
            self.tell(fit.singularity)
        self.tell(describe_errors(fit))
        self.stdout.write(write_json(fit, options["equivalence"]))
