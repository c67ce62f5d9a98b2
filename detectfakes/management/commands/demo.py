import shlex
import sys
import threading
from typing import Any

from django.core.management.base import CommandParser
from django.db import connection

from detectfakes import demo
from detectfakes.commands import ProductCommand, make_folders, prepare_data
from detectfakes.processes import require_free_port, supervise, web_command

HOST = "127.0.0.1"


class Command(ProductCommand):
    help = "Draw sample stimuli, open three studies on them and serve the site. Safe to repeat."
    needs_data = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, metavar="N")
        parser.add_argument("--no-serve", action="store_true", help="only set up")

    def handle(self, *, port: int, no_serve: bool, **options: Any) -> None:
        make_folders()
        if no_serve:
            with demo.one_at_a_time():
                self._set_up(f"http://{HOST}:{port}")
            return
        require_free_port(HOST, port)
        self.tell("Each link appears when its study is ready. Ctrl+C stops the demo.")
        if connection.introspection.table_names():
            prepare_data()
        else:
            threading.Thread(target=prepare_data).start()  # Drawing need not wait for the tables.
        # The site is served meanwhile. The workers wait, as they would only take the cores from the drawing.
        program = shlex.join([sys.executable, "-m", "detectfakes"])
        script = f"{program} demo --no-serve --port {port} && exec {program} worker"
        sys.exit(supervise(["sh", "-c", script], web_command(HOST, port, workers=1)))

    def _set_up(self, site: str) -> None:
        """Each link is printed as soon as it works."""
        first, *others = demo.STUDIES
        if not demo.has_studies():
            demo.set_up_set(demo.STUDIES[first].set)
        prepare_data()
        demo.set_up_study(first)
        self.stdout.write("\n")
        self._print(demo.STUDIES[first].title, f"{site}/s/{first}/")
        self._print(" as a recruit", f"{site}/s/{first}/?PROLIFIC_PID=demo")
        password = demo.set_up_login()
        self._print("Admin", f"{site}/admin/")
        self._print("Username", demo.USERNAME)
        self._print("Password", password)
        self.tell("\nYou can begin. Two more studies follow, and then simulated participants.\n\n")
        for slug in others:
            demo.set_up_study(slug)
            self._print(demo.STUDIES[slug].title, f"{site}/s/{slug}/")
        for slug in demo.STUDIES:
            demo.add_simulated_people(slug)
        self.stdout.write(f"\nAll is ready. Each study has {demo.SIMULATED_PEOPLE} simulated participants.")

    def _print(self, name: str, value: str) -> None:
        self.stdout.write(f"{name:16}{value}")
        self.stdout.flush()
