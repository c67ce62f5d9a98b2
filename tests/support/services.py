"""Throwaway PostgreSQL and Redis servers on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(0.05)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def find_postgres_programs():
    # Debian keeps them off the PATH.
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True), shutil.which("initdb")]
    return found[0] and Path(found[0]).parent


@dataclass
class Postgres:
    folder: str
    port: int
    user: str | None

    @property
    def url(self):
        return f"postgresql://postgres@127.0.0.1:{self.port}/postgres"

    def run(self, program, *arguments):
        command = [find_postgres_programs() / program, "-D", f"{self.folder}/db", *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder, check=True, **QUIET)

    def start(self):
        self.run("pg_ctl", "-w", "-o", f"-p {self.port} -k {self.folder} -h 127.0.0.1", "start")

    def stop(self):
        self.run("pg_ctl", "-m", "immediate", "stop")


@contextmanager
def run_postgres(is_durable=True):
    # PostgreSQL refuses to run as root.
    server = Postgres(tempfile.mkdtemp(), free_port(), "postgres" if os.geteuid() == 0 else None)
    if server.user:
        shutil.chown(server.folder, server.user)
    server.run("initdb", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-sync")
    if not is_durable:
        with Path(server.folder, "db/postgresql.conf").open("a") as settings:
            settings.write("fsync = off\n")
    server.start()
    try:
        yield server
    finally:
        server.stop()
        shutil.rmtree(server.folder)


@dataclass
class Redis:
    port: int
    process: subprocess.Popen | None = None

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, **QUIET)
        wait_until(lambda: is_listening(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def run_redis():
    server = Redis(free_port())
    server.start()
    try:
        yield server
    finally:
        server.stop()
