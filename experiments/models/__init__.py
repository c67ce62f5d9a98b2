from experiments.models.answers import Answer
from experiments.models.participants import Participant, Tally
from experiments.models.studies import CrowdSummary, Protocol, Study

__all__ = ["Answer", "CrowdSummary", "Participant", "Protocol", "Study", "Tally"]
