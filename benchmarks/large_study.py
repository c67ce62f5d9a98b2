"""`simulate`, `backup` and the live page at 740,000 trials: `python -m benchmarks.large_study [--old DIR]`.

Figures are seconds on the clock, on SQLite. Before each later load of the page, someone new takes part.
"""

import argparse
import statistics
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.request import Request, urlopen

from benchmarks.checkouts import Site, list_checkouts

TRIALS_EACH, LOADS = 21, 5


def time_action(action, *arguments):
    began = time.monotonic()
    action(*arguments)
    return time.monotonic() - began


def load_page(request):
    with urlopen(request) as reply:
        assert b"Share correct" in reply.read()


def measure(checkout, trials):
    with ExitStack() as stack:
        site = Site(stack, checkout)
        simulate = ("simulate", "study", "--participants")
        seconds = {
            "simulate": time_action(site.run, *simulate, trials // TRIALS_EACH),
            "backup": time_action(site.run, "backup", site.folder / "backup.zip"),
        }
        address = f"http://127.0.0.1:{site.serve('--no-worker')}/admin/experiments/study/1/live/"
        request = Request(f"{address}?people=simulated", headers=site.log_in())
        seconds["live page, first load"] = time_action(load_page, request)
        later = []
        for _ in range(LOADS):
            site.run(*simulate, 1)
            later.append(time_action(load_page, request))
        return seconds | {"live page, later loads": statistics.median(later)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--old", type=Path, metavar="DIR", help="a checkout of 0.1")
    parser.add_argument("--trials", type=int, default=740_000, help="at most 2,000,000")
    options = parser.parse_args()
    for name, checkout in list_checkouts(options.old).items():
        for work, seconds in measure(checkout, min(options.trials, 2_000_000)).items():
            print(f"{name:6} {work:23} {seconds:6.2f} s", flush=True)


if __name__ == "__main__":
    main()
