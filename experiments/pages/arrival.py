"""What a study's page can tell from the link alone."""

from collections.abc import Mapping
from dataclasses import dataclass

from experiments.models import Study
from experiments.runs import previews
from experiments.runs.admission import Refused, admit, find_earlier_run, hash_identity, recognise
from experiments.vocabulary import Cohort


@dataclass
class Arrival:
    # Empty where the link itself is at fault.
    cohort: str = ""
    # Keeps apart the runs that share a browser: one for each recruiter id and each preview link.
    run_name: str = ""
    # The recruiter id has a run already, perhaps from another device.
    has_run: bool = False
    # Why no new run may start. One that the browser holds goes on regardless.
    refusal: Refused | None = None

    @property
    def is_preview(self) -> bool:
        return self.cohort == Cohort.PREVIEW


def read_link(study: Study, params: Mapping[str, str]) -> Arrival:
    arrival = Arrival()
    try:
        visitor = recognise(study, params)
        arrival.cohort = visitor.cohort
        if arrival.is_preview:
            arrival.run_name = hash_identity(study, "preview", params[previews.PARAMETER])
        elif visitor.cohort == Cohort.RECRUITED:
            arrival.run_name = visitor.identity
            arrival.has_run = find_earlier_run(study, visitor) is not None
        admit(study, visitor)
    except Refused as refusal:
        arrival.refusal = refusal
    return arrival
