"""Standard output and the progress line."""

import errno
import io
import os
import sys
import time
from pathlib import Path

from mcgui.files.atomic import SaveError
from mcgui.study.study import AnyStudy

_QUIET_SECONDS = 0.3  # a run that ends sooner shows no progress line
_REFRESH_SECONDS = 0.1  # digits that change faster cannot be read
_LINE_WIDTH = 70  # characters, which is more than any progress line has


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # there is no console, and libraries write without asking
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows, redirected output would be in a legacy code page, which has no θ and no minus sign.
            keeps_encoding = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if keeps_encoding else "utf-8", errors="backslashreplace")


def show(text: object) -> None:
    """Prints to standard output. A reader that has had enough, as `head` has, is no failure."""
    try:
        print(text, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again as it exits
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe as the second
            raise SaveError(f"The output could not be written: {error.strerror}.") from None


class ProgressLine:
    def __init__(self, study: AnyStudy) -> None:
        self.study, self.next = study, time.monotonic() + _QUIET_SECONDS

    def __call__(self, done: int, total: int) -> None:
        self.show(done / total, self.study.progress(done, total))

    def show(self, share: float, words: str = "of the draws written") -> None:
        if time.monotonic() > self.next:
            self.next = time.monotonic() + _REFRESH_SECONDS
            print(f"\r{share:4.0%}  {words}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        print("\r" + " " * _LINE_WIDTH, end="\r", file=sys.stderr, flush=True)
