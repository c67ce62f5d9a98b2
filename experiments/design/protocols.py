"""Storing a design under its hash, and reading it back."""

import hashlib
import json
from dataclasses import asdict
from functools import lru_cache

from experiments.design.frozen import Design
from experiments.design.pool import Pool, list_models
from experiments.models import Protocol, Study


def store_protocol(study: Study, pool: Pool) -> Protocol:
    simulated = study.set.detection_models.filter(name__in=list_models(study), is_simulated=True)
    content = {
        **{name: getattr(study, name) for name in Study.DESIGN_FIELDS},
        "slug": study.slug,
        "set": study.set.name,
        "clips": [asdict(clip) for clip in pool.clips],
        "left_out": pool.left_out,
        "simulated_models": sorted(simulated.values_list("name", flat=True)),
    }
    sha256 = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
    return Protocol.objects.get_or_create(sha256=sha256, defaults={"content": content})[0]


@lru_cache(maxsize=64)
def load_design(sha256: str) -> Design:
    """Read once by each process: what a hash names can never change."""
    return Design.from_content(Protocol.objects.get(pk=sha256).content)
