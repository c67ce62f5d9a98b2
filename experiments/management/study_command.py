"""What the commands that make or open a study tell the researcher."""

from urllib.parse import urljoin

from django.conf import settings

from detectfakes.commands import ProductCommand
from experiments.drafts.checklist import Finding, Level, run_checklist
from experiments.drafts.checklist.stimuli import list_confounds
from experiments.drafts.pool import find_pool
from experiments.models import Study
from experiments.recruiters import find_recruiter


class StudyCommand(ProductCommand):
    def print_checklist(self, study: Study, verbosity: int) -> None:
        if not verbosity:
            return
        pool = find_pool(study)
        findings = run_checklist(study, pool)
        findings += [Finding(Level.WARNING, confound) for confound in list_confounds(study, pool)]
        self.tell("Checklist:" if findings else "Checklist: nothing to put right.")
        self.print_findings(findings)
        if any(finding.page == "recruiting" for finding in findings):
            self.tell(
                f"To set the contact, codes and payment, run `dump_study {study} --with-codes > study.yaml`, "
                "edit that file and run `load_study study.yaml`. That works in an open study too."
            )

    def print_findings(self, findings: list[Finding]) -> None:
        for finding in findings:
            self.tell(f"- {finding.level.capitalize()}: {finding.text}")

    def find_link(self, study: Study) -> str:
        """The link that admits someone: with the recruiter's id, unless anyone may join."""
        recruiter = find_recruiter(study.recruiter, study.id_parameter)
        link = urljoin(settings.SITE_URL, study.get_absolute_url())
        return recruiter.make_link(link) if recruiter and not study.admits_organic else link
