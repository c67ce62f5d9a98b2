"""Times each command, admin page and API call at one size: `python -m benchmarks.sizes --times 1`.

The paper's size is 74,000 trials of 110 stimuli. The stimuli have no files: `rendering` times those.
"""

import argparse
import json
import re
import subprocess
import time
from contextlib import ExitStack
from urllib.request import Request, urlopen

from benchmarks.installation import install, log_in, serve

PEOPLE, PAIRS = 3525, 55
FORMULA = "accuracy ~ transform + arm_emotion | stimulus"


def report(name, action):
    began = time.monotonic()
    result = action()
    print(f"{time.monotonic() - began:8.3f} s  {name}", flush=True)
    return result


def time_command(*arguments):
    from tests.support.site import MANAGE

    command = [*MANAGE, *map(str, arguments)]
    return report(arguments[0], lambda: subprocess.run(command, check=True, capture_output=True).stdout)


def time_commands(folder):
    time_command("--help")
    time_command("create_study", "other", "--preset", "paper-single", "--set", "clips", "--open")
    (folder / "study.yaml").write_bytes(time_command("dump_study", "study"))
    time_command("load_study", folder / "study.yaml", "--slug", "loaded")
    time_command("simulate_advisor", "clips", "--model", "advisor", "--accuracy", 0.8)
    time_command("export_data", "study", "--out", folder / "dataset")
    time_command("regress", "study", FORMULA)
    time_command("analyze", "study", "--out", folder / "report")
    time_command("power", "study", "--effect", "inversion=-0.04", "--out", folder / "power")
    time_command("bonuses", "study")
    time_command("backup", folder / "backup.zip")


def time_pages(site):
    """Follow the admin's own links, visiting the first page of each kind."""
    headers, waiting, seen = log_in(), ["/admin/", "/admin/experiments/study/1/change/"], set()
    for path in waiting:
        if (kind := re.sub(r"\d+|\?.*|(?<=/steps/).+", "*", path)) not in seen:
            seen.add(kind)
            page = report(path, lambda path=path: urlopen(Request(site + path, headers=headers)).read())
            links = re.findall(r'href="(/admin/[^"#?]*)"', page.decode())
            waiting += [link for link in links if not re.search(r"/study/(?!1/)\d|logout", link)]


def time_api(site):
    def call(path, body=None, token=""):
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
        request = Request(f"{site}/api/{path}/", body and json.dumps(body).encode(), headers)
        return report(f"/api/{path}/", lambda: json.load(urlopen(request)))

    for path in ("/", "/s/study/"):
        report(path, lambda path=path: urlopen(site + path).read())
    # The first enrolment also loads the protocol, and deals a block of plans.
    for _ in range(2):
        token = call("studies/study/participants", {"consent": True})["token"]
    call("step", token=token)
    call("answers", {"step": 0, "answer": {}}, token)
    call("exit", {"reason": "withdraw"}, token)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--times", type=float, default=1, help="the paper's size times this; the demo is 0.085"
    )
    parser.add_argument("--postgresql", action="store_true", help="instead of SQLite")
    options = parser.parse_args()
    with ExitStack() as stack:
        install(stack, options.postgresql)
        from django.conf import settings

        from tests.support.studies import make_set, make_study

        study = make_study(stimulus_set=make_set(pairs=max(20, round(PAIRS * options.times))), payment=2)
        time_command("simulate", "study", "--participants", round(PEOPLE * options.times))
        # Only real people are shown by default, and paid.
        study.participants.update(cohort="recruited", recruiter_id="a" * 24)
        time_commands(settings.DATA_DIR)
        port, _ = serve(stack, "--no-worker")
        time_pages(f"http://127.0.0.1:{port}")
        time_api(f"http://127.0.0.1:{port}")


if __name__ == "__main__":
    main()
