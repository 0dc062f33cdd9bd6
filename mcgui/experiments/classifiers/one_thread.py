"""Keeps BLAS and OpenMP to one thread during a fit.

Our fits are far too small to share out, and those libraries' idle threads spin, which takes the cores from our own.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any


@cache
def _libraries(kind: str) -> Any:
    import sklearn.linear_model  # noqa: F401  (it loads the libraries that are to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api=kind)


class _BlasLimit:
    """The limit is one for the whole process, so it lasts from the first thread's entry to the last one's exit."""

    def __init__(self) -> None:
        self._lock, self._inside, self._limit = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._limit.enter_context(_libraries("blas").limit(limits=1))
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._limit.close()


_BLAS_LIMIT = _BlasLimit()


@contextmanager
def one_thread() -> Iterator[None]:
    """Inside, this thread's calls use no others. Afterwards the limits are the caller's again."""
    with _BLAS_LIMIT, _libraries("openmp").limit(limits=1):
        yield
