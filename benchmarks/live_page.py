"""The live page with 100,000 trials, over HTTP: `python -m benchmarks.live_page [--postgresql]`.

It also times a participant's answers alone, and while the page is fetched again without a pause.
"""

import argparse
import json
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from unittest.mock import patch
from urllib.request import Request, urlopen

from benchmarks.installation import install, log_in, serve

LOADS, ANSWERING_S = 7, 4
PLAYBACK = {"watched_ms": 8000, "hidden_ms": 0, "replays": 1, "stalls": 0, "retries": 0, "width_px": 640}


def fill_study(trials):
    """Simulated people, with the playback figures that a browser would have sent."""
    from django.db import connection

    from experiments.simulation import cohorts
    from tests.support.studies import make_set, make_study

    def walk_with_playback(*arguments, walk=cohorts.walk):
        for answer in walk(*arguments):
            answer.playback = PLAYBACK
            yield answer

    study = make_study(stimulus_set=make_set(pairs=0, reals=25, fakes=25))
    # In this process alone, as only here is the walk replaced.
    with patch.multiple(cohorts, walk=walk_with_playback, map_in_processes=map):
        list(cohorts.simulate(study, trials // 20, 0, []))
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # As autovacuum would have, during a real study.
    return study


def time_page(request):
    began = time.monotonic()
    with urlopen(request) as reply:
        assert b"Share correct" in reply.read()
    return time.monotonic() - began


def time_answers(port, study):
    from benchmarks.load import Load

    load = Load(port, study.slug, 2, ANSWERING_S)
    load.run()
    centiles = statistics.quantiles(load.latencies_s, n=100)
    return {"p50_ms": round(1000 * centiles[49], 1), "p99_ms": round(1000 * centiles[98], 1)}


def time_answers_beside(request, port, study):
    with ThreadPoolExecutor(1) as pool:
        answers = pool.submit(time_answers, port, study)
        while not answers.done():
            time_page(request)
    return answers.result()


def measure(options, stack):
    install(stack, options.postgresql)
    study = fill_study(options.trials)
    port, _ = serve(stack, "--no-worker")
    site = f"http://127.0.0.1:{port}"
    request = Request(f"{site}/admin/experiments/study/{study.pk}/live/?people=simulated", headers=log_in())
    first, *later = (time_page(request) for _ in range(LOADS))
    return {
        "page": {"first_s": round(first, 3), "median_s": round(statistics.median(later), 3)},
        "answers alone": time_answers(port, study),
        "answers beside the page": time_answers_beside(request, port, study),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", action="store_true", help="instead of SQLite")
    parser.add_argument("--trials", type=int, default=100_000, help="besides the checks")
    with ExitStack() as stack:
        for name, figures in measure(parser.parse_args(), stack).items():
            print(name, json.dumps(figures))


if __name__ == "__main__":
    main()
