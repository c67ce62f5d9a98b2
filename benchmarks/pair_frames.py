"""Frames shown on each side of a pair, idle and under load: `python -m benchmarks.pair_frames`.

Both halves are the same 960x540 clip at 30 frames a second. Every other trial has its sound moved to the
right, which tells a worse side from a worse role. The load is two busy processes. The frames are those that
each trial itself recorded, and a difference is its mean over the trials, with its standard error.
"""

import argparse
import json
import statistics
import sys
from contextlib import ExitStack

from playwright.sync_api import sync_playwright

from benchmarks.first_frame import make_played_set
from benchmarks.installation import install

WATCH_S = 4
BUSY_PROCESSES = {"idle": 0, "under load": 2}
SPIN = "import time\nend = time.monotonic() + 60\nwhile time.monotonic() < end: pass"
FIND_OUTCOME = """() => document.querySelector('[data-state=failed]') ? 'failed'
    : document.querySelector('button[name=choice]:enabled') && 'watched'"""
FIND_LEAD = """() => {
    const [left, right] = document.querySelectorAll('video');
    return 1000 * (left.currentTime - right.currentTime);
}"""


def watch_pair(visitor, busy_processes, moves_sound):
    """Answer the next pair. Returns its figures, with how far the left half was ahead at the end."""
    from experiments.models import Answer
    from tests.support.site import running

    page = visitor.page
    with ExitStack() as stack:
        for _ in range(busy_processes):
            stack.enter_context(running([sys.executable, "-c", SPIN]))
        visitor.answer()
        if moves_sound:
            page.wait_for_function("() => document.querySelector('[data-part=sound]:not([hidden])')")
            page.locator("[data-part=sound]").click()
        while page.wait_for_function(FIND_OUTCOME).json_value() == "failed":
            page.locator("[data-part=retry]").click()
        lead_ms = page.evaluate(FIND_LEAD)
        visitor.answer()
    return Answer.objects.latest("pk").playback | {"lead_ms": lead_ms}


def describe(differences):
    error = statistics.stdev(differences) / len(differences) ** 0.5
    return f"{statistics.mean(differences):+.1f} ({error:.1f})"


def summarise(trials):
    """The sound was on the left in the first trial, on the right in the second, and so on."""
    frames = [trial["frames_left"] - trial["frames_right"] for trial in trials]
    leads = [trial["lead_ms"] for trial in trials]
    signs = [-1 if number % 2 else 1 for number in range(len(trials))]
    totals = ("watched_ms", "frames_left", "frames_right", "stalls", "retries")
    return {name: sum(trial[name] for trial in trials) for name in totals} | {
        "frames_left_less_right": describe(frames),
        "frames_audible_less_silent": describe([s * each for s, each in zip(signs, frames, strict=True)]),
        "audible_ahead_ms": describe([s * each for s, each in zip(signs, leads, strict=True)]),
    }


def measure(engines, loads, trials):
    from tests.site.engines import ENGINES, open_engine, run_speakers
    from tests.support.browsing import Visitor
    from tests.support.site import run_site
    from tests.support.studies import make_design

    block = f"{{name: pairs, kind: block, layout: pair, count: {trials}, min_view_s: {WATCH_S}}}"
    study = make_design(f"steps: [{{name: ready, kind: page, text: Go}}, {block}]", make_played_set(trials))
    with run_site("--no-worker") as site, sync_playwright() as playwright, run_speakers() as speakers:
        for name in engines or ENGINES:
            with open_engine(name, speakers, playwright.chromium) as page:
                for load in loads or BUSY_PROCESSES:
                    count = BUSY_PROCESSES[load]
                    page.goto(f"{site}{study.get_absolute_url()}?PROLIFIC_PID={name}{count}")
                    visitor = Visitor(page)
                    visitor.walk(until="page")
                    watched = [watch_pair(visitor, count, number % 2) for number in range(trials)]
                    yield f"{name}, {load}", summarise(watched)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engines", nargs="*", help="chromium, firefox or webkit; by default all three")
    parser.add_argument("--load", action="append", choices=BUSY_PROCESSES, help="by default both")
    parser.add_argument("--trials", type=int, default=12)
    options = parser.parse_args()
    with ExitStack() as stack:
        install(stack)
        for name, figures in measure(options.engines, options.load, options.trials):
            print(f"{name}: {json.dumps(figures)}", flush=True)


if __name__ == "__main__":
    main()
