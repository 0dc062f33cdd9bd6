"""Spreading blocks over threads without changing their order, and stopping long work early."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import numpy as np

T = TypeVar("T")
R = TypeVar("R")

_POLL_SECONDS = 0.02
_MOST_THREADS = 256  # a mistyped MCGUI_THREADS must not exhaust the machine
_TASKS_AHEAD = 2  # for each thread: one running and one waiting, so that few results are held
_local = threading.local()


class Cancelled(Exception):
    """The work is no longer wanted."""


@contextmanager
def stopped_by(is_stopped: Callable[[], bool] | None) -> Iterator[None]:
    """Inside, `raise_if_cancelled` raises once `is_stopped` says so, on this thread and on its helpers."""
    outer, _local.is_stopped = getattr(_local, "is_stopped", None), is_stopped
    try:
        yield
    finally:
        _local.is_stopped = outer


def raise_if_cancelled() -> None:
    if (is_stopped := getattr(_local, "is_stopped", None)) and is_stopped():
        raise Cancelled


def abandoned_if_stopped(call: Callable[[], R]) -> R:
    """Returns the result of a call that cannot be interrupted. If the work is stopped, it is left to end alone."""
    raise_if_cancelled()
    if getattr(_local, "is_stopped", None) is None:
        return call()
    future: Future[R] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="mcgui-call", daemon=True).start()
    while not wait([future], _POLL_SECONDS).done:
        raise_if_cancelled()
    return future.result()


def keep_off_the_pool() -> None:
    """Makes this thread do its own mapping. The window's thread must never queue behind a run's blocks."""
    _local.pooled = True


def thread_count() -> int:
    """Returns the number of cores, unless MCGUI_THREADS asks for another number."""
    if (wanted := os.environ.get("MCGUI_THREADS", "")).isdecimal():
        return max(1, min(int(wanted), _MOST_THREADS))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(size: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(size, "mcgui-pool", initializer=keep_off_the_pool)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a forked child has the pool, but not its threads

# glibc page-faults on every large temporary until it has once freed a larger block; this makes it keep them.
np.empty(30 << 20, dtype=np.uint8)


def ordered_map(function: Callable[[T], R], items: Iterable[T], parallel: bool = True) -> Generator[R, None, None]:
    """Yields what `map` would, with a few items computed ahead on other threads."""
    size = thread_count()
    if size == 1 or not parallel or getattr(_local, "pooled", False):
        for item in items:
            raise_if_cancelled()
            yield function(item)
        return
    is_stopped = getattr(_local, "is_stopped", None)

    def task(item: T) -> R:
        with stopped_by(is_stopped):
            raise_if_cancelled()
            return function(item)

    def collect(item: T, future: Future[R]) -> R:
        # A generator may be resumed on a pool thread, which must never wait for a task that is queued behind it.
        return function(item) if getattr(_local, "pooled", False) and future.cancel() else future.result()

    pending: deque[tuple[T, Future[R]]] = deque()
    try:
        for item in items:
            pending.append((item, _pool(size).submit(task, item)))
            if len(pending) > _TASKS_AHEAD * size:
                yield collect(*pending.popleft())
        while pending:
            yield collect(*pending.popleft())
    finally:
        for _, future in pending:
            future.cancel()
