"""Shares out plain Python work among the machine's cores."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from typing import TypeVar

import django

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_PROCESSES = 8


def map_in_processes(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Results in order. Only a few wait in memory, however slowly they are taken."""
    size = min(os.cpu_count() or 1, len(items), MOST_PROCESSES)
    # A forked process would share this one's connection to the database.
    with ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _start) as pool:
        waiting: deque[Future[Result]] = deque()
        for item in items:
            waiting.append(pool.submit(function, item))
            if len(waiting) > size:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which then ends the pool.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.set_threshold(100_000)
    django.setup()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
