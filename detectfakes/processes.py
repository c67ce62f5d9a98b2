"""The processes that make up a running site, and keeping them alive."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

from django.conf import settings

STOP_GRACE_S = 10


def web_command(host: str, port: int, workers: int) -> list[str]:
    options = f"--interface wsgi --no-ws --host {host} --port {port} --workers {workers} --blocking-threads 4"
    options += " --respawn-failed-workers --workers-kill-timeout 5 --log-level warning"
    return [sys.executable, "-m", "granian", *options.split(), "detectfakes.wsgi:application"]


def worker_command() -> list[str]:
    options = "--concurrency 2 --without-gossip --without-mingle --without-heartbeat --loglevel warning"
    return [sys.executable, "-m", "celery", "--quiet", "--app", "detectfakes", "worker", *options.split()]


def supervise(web: Sequence[str], worker: Sequence[str] | None) -> int:
    """Run the web server until it ends or a signal arrives, restarting the worker whenever it dies."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    running = [_start(command) for command in (web, worker) if command]
    try:
        while not stopping.wait(0.5) and running[0].poll() is None:
            if worker and running[1].poll() is not None:
                running[1] = _start(worker)
    finally:
        _stop(running)
    return 0 if stopping.is_set() else running[0].returncode


def _start(command: Sequence[str]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(command, env={**os.environ, "DETECTFAKES_DATA_DIR": str(settings.DATA_DIR)})


def _stop(processes: Sequence[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(STOP_GRACE_S)
        process.kill()
