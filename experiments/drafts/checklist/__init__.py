"""What a researcher should know before opening a study."""

from experiments.drafts.checklist import advice, analyses, conditions, recruiting, shares, stimuli
from experiments.drafts.checklist.findings import Finding, Level
from experiments.drafts.completeness import find_gaps
from experiments.drafts.pool import Pool
from experiments.models import Study

# Each takes the study and its pool, and yields findings.
CHECKS = (
    recruiting.check_contact,
    recruiting.check_admission,
    recruiting.check_exits,
    recruiting.check_session_exits,
    recruiting.check_bonuses,
    recruiting.check_audiences,
    conditions.check_differences,
    conditions.check_headings,
    shares.check_wording,
    shares.check_supply,
    stimuli.check_uploads,
    stimuli.check_left_out,
    stimuli.check_public_studies,
    advice.check_models,
    advice.check_unused,
    analyses.check_plans,
)


def run_checklist(study: Study, pool: Pool) -> list[Finding]:
    """The gravest findings first."""
    findings = [Finding(Level.BLOCKING, gap) for gap in find_gaps(study, pool)]
    # Only a complete design can be dealt.
    if not findings:
        findings += shares.check_guessing(study, pool.design)
    findings += [finding for check in CHECKS for finding in check(study, pool)]
    return sorted(dict.fromkeys(findings), key=lambda finding: list(Level).index(finding.level))


def check_design(study: Study, pool: Pool) -> list[Finding]:
    """The part of the checklist that is quick, and that an edit to the design has most likely caused."""
    checks = (conditions.check_differences, conditions.check_headings, advice.check_unused)
    findings = [Finding(Level.BLOCKING, gap) for gap in find_gaps(study, pool)]
    findings += [finding for check in checks for finding in check(study, pool)]
    return [finding._replace(page="") for finding in dict.fromkeys(findings)]
