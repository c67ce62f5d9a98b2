"""The product as real processes, sharing the tests' database and data folder."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

from django.db import connection

from tests.support.services import free_port, wait_until

ROOT = Path(__file__).parents[2]
MANAGE = [sys.executable, str(ROOT / "manage.py")]


def product_environment(**overrides):
    database = connection.settings_dict
    url = f"sqlite:///{database['NAME']}"
    if connection.vendor == "postgresql":
        url = f"postgresql://postgres@127.0.0.1:{database['PORT']}/{database['NAME']}"
    shared = {"DATABASE_URL": url, "DJANGO_SETTINGS_MODULE": "detectfakes.settings", "PYTHONPATH": str(ROOT)}
    return {**os.environ, **shared, **overrides}


def is_healthy(url):
    with suppress(OSError), urlopen(f"{url}/healthz", timeout=5):
        return True
    return False


@contextmanager
def running(command, **options):
    """Run a command in its own process group, and end the whole group afterwards."""
    process = subprocess.Popen(command, start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def run_site(*arguments, **environment):
    """Run `serve` and yield its address."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with running([*MANAGE, "serve", "--port", str(port), *arguments], env=product_environment(**environment)):
        wait_until(lambda: is_healthy(url))
        yield url
