"""What a researcher should know before opening a study."""

from experiments.checklist import clips, models, recruiting, shares
from experiments.checklist.findings import Finding, Level
from experiments.design.completeness import find_gaps
from experiments.design.pool import Pool, gather_pool
from experiments.design.protocols import load_design
from experiments.models import Study

# Each takes the study and its pool, and yields findings.
CHECKS = (
    recruiting.check_contact,
    recruiting.check_admission,
    recruiting.check_exits,
    recruiting.check_audiences,
    shares.check_wording,
    shares.check_telling,
    shares.check_supply,
    clips.check_uploads,
    clips.check_left_out,
    clips.check_public_studies,
    models.check_models,
)


def find_pool(study: Study) -> Pool:
    """What the study shows: as it was frozen, or as its set now stands."""
    if not study.protocol:
        return gather_pool(study)
    return Pool(list(load_design(study.protocol.pk).clips.values()), study.protocol.content["left_out"])


def run_checklist(study: Study, pool: Pool) -> list[Finding]:
    """The gravest findings first."""
    findings = [Finding(Level.BLOCKING, gap) for gap in find_gaps(study, pool)]
    findings += [finding for check in CHECKS for finding in check(study, pool)]
    return sorted(dict.fromkeys(findings), key=lambda finding: list(Level).index(finding.level))
