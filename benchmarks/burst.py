"""3,000 people arrive within 25 s: `python -m benchmarks.burst [--old DIR]`.

They pass the opening steps without a thought, and then take about 25 s over each trial.
"""

import argparse
import gc
import os
import statistics
from contextlib import ExitStack
from pathlib import Path

import django

from benchmarks.checkouts import Site, list_checkouts

TRIAL_S, SECONDS = 25, 30


def measure(checkout, people, on_postgres):
    from benchmarks.load import Load

    with ExitStack() as stack:
        port = Site(stack, checkout, on_postgres).serve("--workers", "2")
        Load(port, "study", 32, 4).run()  # Lets every process finish starting.
        load = Load(port, "study", people, SECONDS, TRIAL_S, hurries=True).run()
    centiles = statistics.quantiles(load.latencies_s, n=100)
    return (
        f"{len(load.latencies_s):,} requests, median {1000 * centiles[49]:.1f} ms, "
        f"99th percentile {1000 * centiles[98]:.0f} ms, {load.failures} repeated"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--old", type=Path, metavar="DIR", help="a checkout of 0.1")
    parser.add_argument("--people", type=int, default=3000, help="at most 10,000")
    parser.add_argument("--sqlite", action="store_true", help="instead of PostgreSQL")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "detectfakes.settings"
    django.setup()
    # With thousands of clients, this process's own pauses would be counted as the server's.
    gc.disable()
    for name, checkout in list_checkouts(options.old).items():
        print(f"{name}: {measure(checkout, min(options.people, 10_000), not options.sqlite)}", flush=True)


if __name__ == "__main__":
    main()
