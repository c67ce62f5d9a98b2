"""An installation of any version of the product, reached only through its commands and its port."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.commands import isolate
from tests.support.services import free_port, run_postgres, wait_until
from tests.support.site import is_healthy, running

TODAY = Path(__file__).resolve().parents[1]
MAKE_STUDY = (
    "from tests.support.studies import make_set, make_study;"
    "make_study(stimulus_set=make_set(pairs=0, reals=25, fakes=25))"
)
LOG_IN = "from benchmarks.installation import log_in; print(log_in()['Cookie'])"


def list_checkouts(old):
    return {"0.1": old.resolve(), "today": TODAY} if old else {"today": TODAY}


class Site:
    """It holds the paper's single-video study, called "study", and ends with the stack."""

    def __init__(self, stack, checkout, on_postgres=False):
        self.stack, self.checkout = stack, checkout
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        # Every client has the same address here.
        settings = {"PYTHONPATH": str(checkout), "DETECTFAKES_ENROLMENTS_PER_MINUTE": "99999"}
        if on_postgres:
            settings["DATABASE_URL"] = stack.enter_context(run_postgres()).url
        self.options = {"cwd": checkout, "env": isolate(self.folder) | settings}
        self.run("migrate")
        self.run("shell", "-c", MAKE_STUDY)

    def run(self, *arguments):
        command = [sys.executable, "manage.py", *map(str, arguments)]
        return subprocess.run(command, check=True, capture_output=True, text=True, **self.options).stdout

    def serve(self, *arguments):
        port = free_port()
        command = [sys.executable, "manage.py", "serve", "--port", str(port), *arguments]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.stack.enter_context(running(command, **quiet, **self.options))
        wait_until(lambda: is_healthy(f"http://127.0.0.1:{port}"))
        return port

    def log_in(self):
        return {"Cookie": self.run("shell", "-c", LOG_IN).splitlines()[-1]}
