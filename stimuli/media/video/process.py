"""Running FFmpeg, and telling why it failed."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

import imageio_ffmpeg
from django.conf import settings

from detectfakes.errors import InputError

PIPE_BYTES = 2**20


@contextmanager
def running_ffmpeg(graph: Any, failure: str, stdout: Any = None) -> Iterator[subprocess.Popen[bytes]]:
    """Run an ffmpeg-python graph for the length of the block, and wait for it to succeed."""
    binary = settings.FFMPEG_BINARY or imageio_ffmpeg.get_ffmpeg_exe()
    command = graph.compile([binary, "-nostdin", "-y", "-loglevel", "error", "-filter_threads", "1"])
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stderr=log, stdin=subprocess.DEVNULL, stdout=stdout)
        try:
            _widen(process.stdout)
            yield process
            process.communicate()
        finally:
            if process.returncode is None:
                process.kill()
                process.communicate()
        if process.returncode:
            raise InputError(f"{failure}: {_first_line(log) or f'FFmpeg ended with {process.returncode}'}.")


def run_ffmpeg(graph: Any, failure: str, stdout: Any = None) -> None:
    with running_ffmpeg(graph, failure, stdout):
        pass


def _widen(pipe: IO[bytes] | None) -> None:
    """A pipe's usual 64 kB costs twenty context switches a frame."""
    if pipe and sys.platform == "linux":
        import fcntl

        with suppress(PermissionError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)


def _first_line(log: IO[bytes]) -> str:
    log.seek(0)
    return re.sub(r"\[.*? @ \w+\] ", "", log.readline(300).decode(errors="replace")).strip(" .\r\n")
