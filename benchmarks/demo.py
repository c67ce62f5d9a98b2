"""Times the demo from an empty data folder, with its packages installed.

    python -m benchmarks.demo [--old DIR]

The first figure is when a participant has enrolled in demo-single and fetched their first clip.
The second is when every study is open, with its simulated people, and the site answers.
DIR is a checkout of 0.1, which runs on this environment's libraries.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import requests

from benchmarks.commands import MANAGE, isolate
from tests.support.services import free_port

PATIENCE_S = 300


def fetch_first_clip(site: str) -> bool:
    """Enrol, and go past the instructions. Returns False while the site does not answer."""
    try:
        reply = requests.post(f"{site}/api/studies/demo-single/participants/", json={"consent": True})
    except requests.ConnectionError:
        return False
    reply.raise_for_status()
    step, token = reply.json()["step"], {"Authorization": f"Bearer {reply.json()['token']}"}
    while step["kind"] != "single":
        answer = {"step": step["id"], "answer": {}}
        step = requests.post(f"{site}/api/answers/", json=answer, headers=token).json()["step"]
    requests.get(site + step["videos"][0]).raise_for_status()
    return True


def time_demo(manage: Path, last_words: str) -> tuple[float, float]:
    port = free_port()
    site = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as output:
        command = [sys.executable, manage, "demo", "--port", str(port)]
        start = time.monotonic()
        demo = subprocess.Popen(
            command, env=isolate(Path(folder)), cwd=manage.parent, stdout=output, stderr=output
        )

        def wait_until(is_done) -> float:
            while not is_done():
                if demo.poll() is not None or time.monotonic() - start > PATIENCE_S:
                    sys.exit(f"The demo did not come up:\n{log.read_text()}")
                time.sleep(0.05)
            return time.monotonic() - start

        try:
            # Asking before the link is printed would only take CPU from the demo.
            first_s = wait_until(lambda: "/s/demo-single/" in log.read_text() and fetch_first_clip(site))
            return first_s, wait_until(lambda: last_words in log.read_text())
        finally:
            demo.terminate()
            demo.wait()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--old", type=Path, metavar="DIR", help="a checkout of 0.1 to time as well")
    old = parser.parse_args().old
    trees = {"this tree": (Path(MANAGE[1]), "All is ready")}
    if old:
        trees["0.1"] = old.resolve() / "manage.py", "Password"
    print(f"On {os.cpu_count()} cores   first clip   all ready")
    for name, (manage, last_words) in trees.items():
        first_s, all_s = time_demo(manage, last_words)
        print(f"{name:12} {first_s:8.1f} s {all_s:9.1f} s", flush=True)


if __name__ == "__main__":
    main()
