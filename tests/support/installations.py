"""A whole installation of its own, reached only through its commands and its port."""

import json
import os
import subprocess
from contextlib import contextmanager

from tests.support.services import free_port, wait_until
from tests.support.site import MANAGE, ROOT, is_healthy, running


class Installation:
    def __init__(self, folder, program=MANAGE, **settings):
        self.folder, self.program, self.port = folder, program, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("DJANGO_", "DATABASE_URL", "PYTHONPATH"))
        }
        self.env = {**inherited, "DETECTFAKES_DATA_DIR": str(folder), **settings}
        self.cwd = ROOT if program is MANAGE else folder.parent

    def attempt(self, *arguments):
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(
            command, env=self.env, cwd=self.cwd, capture_output=True, text=True, timeout=600
        )

    def run(self, *arguments):
        result = self.attempt(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def run_all(self, *commands):
        """In one process, as starting one takes longer than most commands do."""
        listed = [list(map(str, command)) for command in commands]
        self.run(
            "shell",
            "-c",
            f"from django.core.management import call_command\nfor each in {listed}: call_command(*each)",
        )

    def evaluate(self, expression):
        """The JSON value of an expression over the models, `make_study`, `Person` and `request_export`."""
        script = (
            "import json; from tests.support.studies import *; from experiments.models import Study;"
            "from analysis.exports import request_export; from detectfakes.jobs import wait_for;"
            "from tests.support.people import Person;"
            "from tests.released.scripted import begin, finish, walk_route;"
            "from detectfakes.commands import prepare_data; prepare_data();"
            f"print(json.dumps({expression}, default=str))"
        )
        return json.loads(self.run("shell", "--command", script).splitlines()[-1])

    @contextmanager
    def start(self, *arguments, **options):
        with running([*self.program, *map(str, arguments)], env=self.env, cwd=self.cwd, **options) as process:
            yield process

    @contextmanager
    def serve(self, *arguments, command="serve", **options):
        with self.start(command, "--port", self.port, *arguments, **options) as process:
            wait_until(lambda: process.poll() is not None or is_healthy(self.url), 600)
            assert process.poll() is None
            yield process
