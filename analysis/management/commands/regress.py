import json
from argparse import ArgumentParser
from typing import TYPE_CHECKING, Any

from analysis.sources import SampleCommand

if TYPE_CHECKING:
    from analysis.regression.estimator import Fit


class Command(SampleCommand):
    help = 'Fit one regression, e.g. "accuracy ~ transform + arm_emotion | stimulus".'

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("formula", metavar="FORMULA", help="outcome ~ terms | fixed effects")
        parser.add_argument(
            "--cluster",
            metavar="COL[,COL]",
            default="participant",
            help="what to cluster errors on (default: participant), or none for ordinary errors",
        )
        parser.add_argument("--json", action="store_true", help="print the result as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        from analysis.regression.estimator import regress

        _, sample = self.read_sample(options)
        names = [name.strip() for name in options["cluster"].split(",")]
        fit = regress(
            sample.select(), options["formula"], [] if options["cluster"].lower() == "none" else names
        )
        for note in fit.notes:
            self.tell(note)
        if options["json"]:
            self.tell(describe_errors(fit))
        self.stdout.write(write_json(fit) if options["json"] else write_table(fit))


def write_json(fit: "Fit") -> str:
    terms = fit.terms.astype(object).where(fit.terms.notna(), None).reset_index().to_dict("records")
    return json.dumps({"n": fit.n, "clusters": fit.clusters, "terms": terms}, indent=2)


def write_table(fit: "Fit") -> str:
    formats = dict.fromkeys(fit.terms, "{:.5f}".format) | {"p": "{:.3g}".format}
    table = fit.terms.rename_axis(None).to_string(formatters=formats, na_rep="none", col_space=9)
    summary = f"n = {fit.n:,}; R-squared = {fit.r_squared:.3f}; low to high is the 95% interval."
    return f"{table}\n\n{summary}\n{describe_errors(fit)}"


def describe_errors(fit: "Fit") -> str:
    clusters = " and ".join(f"{name} ({count:,})" for name, count in fit.clusters.items())
    errors = f"CR1 errors clustered on {clusters}" if clusters else "Ordinary errors"
    return f"{errors}; t with {fit.degrees_of_freedom:,} degrees of freedom."
