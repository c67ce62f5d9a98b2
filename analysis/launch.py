"""Tries a study's planned analyses on simulated people, as opening it does first.

Run as a program, it reads a rehearsal from its standard input and prints the faults as JSON.
"""

import json
import pickle
import subprocess
import sys
from typing import TYPE_CHECKING

import django
from django.conf import settings
from django.core.cache import cache

if TYPE_CHECKING:
    from analysis.rehearsal import Rehearsal
    from experiments.models import Study

LONGEST_TRIAL_S = 50
REMEMBERED_S = 3600
TOO_SLOW = (
    f"The planned analyses took over {LONGEST_TRIAL_S} s on simulated people, and were stopped. "
    "Preregistering tries them with no limit."
)


def try_plans(study: "Study", protocol_id: str, in_own_process: bool = False) -> dict[str, str]:
    """Why each that failed did, by its name. A web process, which loads no statistics, has another fit."""
    from analysis.rehearsal import rehearse

    key = f"plan-faults:{protocol_id}:{'+'.join(study.admitted_cohorts)}"
    if (faults := cache.get(key)) is None:
        rehearsal = rehearse(study, protocol_id)
        faults = _fit_in_own_process(rehearsal) if in_own_process else _fit(rehearsal)
        cache.set(key, faults, REMEMBERED_S)
    return faults


def _fit(rehearsal: "Rehearsal") -> dict[str, str]:
    from analysis.dataset.rehearsal import read_rehearsal
    from analysis.statistics.plans import find_faults

    return find_faults(read_rehearsal(rehearsal))


def _fit_in_own_process(rehearsal: "Rehearsal") -> dict[str, str]:
    try:
        finished = subprocess.run(
            [sys.executable, "-m", __name__],
            input=pickle.dumps(rehearsal),
            stdout=subprocess.PIPE,
            cwd=settings.PACKAGE_DIR.parent,
            timeout=LONGEST_TRIAL_S,
            check=True,
        )
    except subprocess.TimeoutExpired:
        return {"": TOO_SLOW}
    return json.loads(finished.stdout)


if __name__ == "__main__":
    django.setup()
    json.dump(_fit(pickle.load(sys.stdin.buffer)), sys.stdout)
