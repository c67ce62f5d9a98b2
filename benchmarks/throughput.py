"""The participant API beside hand-tuned oTree: `python -m benchmarks.throughput --help`.

Both run on PostgreSQL with synced commits, for 32 clients with no thinking time, enrolment counted in.
A trial is two saved answers and the next step. CPU is that of the server, its worker and the database.
"""

import argparse
import gc
import json
import os
import statistics
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.request import urlopen

import psutil

from benchmarks.installation import install, serve

CLIENTS, SECONDS, CLIP_BYTES, CLIP_FETCHES = 32, 12, 1_250_000, 400
HUMAN_TRIAL_S, HUMAN_SECONDS = 25, 110


def measure_cpu_s(pids):
    roots = map(psutil.Process, pids)
    return sum(sum(each.cpu_times()[:4]) for root in roots for each in [root, *root.children(recursive=True)])


def measure_otree():
    peer = Path(os.environ["DETECTFAKES_REFERENCE_DIR"], "peers/otree/measure.py")
    return json.loads(subprocess.check_output(["uv", "run", "--quiet", "--no-project", peer]))


def measure_clip(port, pids):
    from django.conf import settings

    name = f"{'0' * 32}.mp4"
    (settings.VIDEO_DIR / name).write_bytes(os.urandom(CLIP_BYTES))
    before = measure_cpu_s(pids)
    for _ in range(CLIP_FETCHES):
        with urlopen(f"http://127.0.0.1:{port}/videos/{name}") as reply:
            assert len(reply.read()) == CLIP_BYTES
    return {"cpu_ms_per_clip": round(1000 * (measure_cpu_s(pids) - before) / CLIP_FETCHES, 2)}


def measure_load(load, pids, counts_trials=True):
    from experiments.models import Answer

    stored, before, began = Answer.objects.count(), measure_cpu_s(pids), time.monotonic()
    load.run()
    wall_s, cpu_s = time.monotonic() - began, measure_cpu_s(pids) - before
    assert Answer.objects.count() - stored >= len(load.acknowledged)
    centiles = statistics.quantiles(load.latencies_s, n=100)
    by_trial = {
        "trials_per_s": round(load.trials / wall_s, 1),
        "cpu_ms_per_trial": round(1000 * cpu_s / max(load.trials, 1), 2),
    }
    return (by_trial if counts_trials else {}) | {
        "cpu_ms_per_answer": round(1000 * cpu_s / len(load.acknowledged), 2),
        "request_p50_ms": round(1000 * centiles[49], 1),
        "request_p99_ms": round(1000 * centiles[98], 1),
        "requests_repeated": load.failures,
    }


def store_trials(study, count):
    """Fill the study with simulated trials, then pass them off as organic so that the crowd counts them."""
    from django.db import connection

    from experiments.simulation.cohorts import simulate

    gc.enable()
    list(simulate(study, count // 21, 0, []))
    gc.disable()
    study.participants.filter(cohort="simulated").update(cohort="organic")
    if connection.vendor == "postgresql":
        # Over a real study this housekeeping is spread out; after a bulk load it would all land in the run.
        for statement in ("VACUUM ANALYZE", "CHECKPOINT"):
            connection.cursor().execute(statement)


def measure_product(options, stack):
    pids = install(stack, on_postgres=not options.sqlite)
    from benchmarks.load import Load
    from tests.support.studies import make_set, make_study

    study = make_study(stimulus_set=make_set(pairs=0, reals=25, fakes=25))
    port, server_pid = serve(stack, "--workers", str(options.workers))
    pids.append(server_pid)
    Load(port, study.slug, CLIENTS, 4).run()  # Lets every process finish starting.
    results = {
        "detectfakes": measure_load(Load(port, study.slug, CLIENTS, SECONDS), pids) | measure_clip(port, pids)
    }
    for preset in ("survey", "training"):
        other = make_study(preset, slug=preset)
        Load(port, other.slug, CLIENTS, 2).run()
        results[f"the {preset} preset"] = measure_load(Load(port, other.slug, CLIENTS, SECONDS), pids, False)
    if options.people:
        paced = Load(port, study.slug, options.people, HUMAN_SECONDS, HUMAN_TRIAL_S)
        results[f"{options.people} people at a human pace"] = measure_load(paced, pids)
    if options.stored:
        store_trials(study, options.stored)
        Load(port, study.slug, CLIENTS, 4).run()
        results[f"with {options.stored} trials stored"] = measure_load(
            Load(port, study.slug, CLIENTS, SECONDS), pids
        )
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--otree", action="store_true", help="needs uv and DETECTFAKES_REFERENCE_DIR")
    parser.add_argument("--sqlite", action="store_true", help="run Detect Fakes on SQLite")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--people", type=int, default=0, help=f"also this many, at {HUMAN_TRIAL_S} s a trial")
    parser.add_argument("--stored", type=int, default=0, help="measure again with this many trials stored")
    options = parser.parse_args()
    # With thousands of clients, this process's own pauses would be counted as the server's.
    gc.disable()
    results = {"otree": measure_otree()} if options.otree else {}
    with ExitStack() as stack:
        results |= measure_product(options, stack)
    for name, figures in results.items():
        print(name, json.dumps(figures))


if __name__ == "__main__":
    main()
