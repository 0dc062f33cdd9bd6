"""The app's threads. They never signal: they fill slots, which the GUI reads on a timer at its own pace."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mcgui.base.threads import Cancelled, stopped_by
from mcgui.gui.drawing.header.typeset import Typeset, typeset
from mcgui.gui.playback.threads import DeepStackThread
from mcgui.language.writing import ProblemStatement
from mcgui.study.study import AnySnapshot, AnyStudy

_PATIENCE = 0.03  # seconds that a new request waits for a block to end, before it interrupts


@dataclass(frozen=True, eq=False)
class Request:
    plan: Callable[[], AnyStudy]


class Worker(DeepStackThread):
    """Runs one study, only as far ahead as it is asked to."""

    def __init__(self) -> None:
        super().__init__()
        self.latest: tuple[Request, AnySnapshot] | None = None
        self.failure: tuple[Request, Exception] | None = None
        self.problem: tuple[ProblemStatement, Typeset] | None = None
        self._changed = threading.Condition()
        self._pending: Request | None = None
        self._interrupt_at = float("inf")
        self._share = 0.0
        self._closing = False
        self._snapshots: Iterator[AnySnapshot] | None = None

    def submit(self, request: Request) -> None:
        """Asks for a new study. The old one stays in place until the new one has given its first snapshot."""
        with self._changed:
            self._pending, self._interrupt_at = request, time.perf_counter() + _PATIENCE
            self._changed.notify()

    def want(self, share: float) -> None:
        """Asks for this share of the frames. A negative one stops the work."""
        if share != self._share:
            with self._changed:
                self._share = share
                self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closing, self._interrupt_at = True, 0.0
            self._changed.notify()
        self.wait()

    def _is_behind(self) -> bool:
        if self.latest is None or self._snapshots is None or self._share < 0:
            return False
        snapshot = self.latest[1]
        return not snapshot.examined or snapshot.frames <= min(
            self._share * len(snapshot.checkpoints), len(snapshot.checkpoints) - 1
        )

    def _lacks_problem(self) -> bool:
        return bool(
            self.latest
            and self.latest[1].examined
            and (self.problem is None or self.problem[0] != self.latest[1].study.reading)
        )

    def run(self) -> None:
        with stopped_by(lambda: time.perf_counter() > self._interrupt_at):
            while True:
                with self._changed:
                    self._changed.wait_for(
                        lambda: self._closing or self._pending or self._is_behind() or self._lacks_problem()
                    )
                    if self._closing:
                        self._snapshots = None
                        return
                    request, self._pending, self._interrupt_at = self._pending, None, float("inf")
                self._step(request)

    def _step(self, request: Request | None) -> None:
        try:
            if request:
                snapshots = request.plan().snapshots()
                first = next(snapshots)
                # What a page's plots keep is costly only the first time, and that must not be on the window's thread.
                for page in first.study.pages if first.frames else ():
                    first.view(0, page.key)
                self.latest, self._snapshots = (request, first), snapshots
            elif self.latest and self._lacks_problem():
                statement = self.latest[1].study.reading
                try:
                    self.problem = statement, typeset(statement)
                except Exception:
                    self.problem = statement, Typeset.plain(statement.text)  # the run matters more than its heading
            else:
                self._advance()
        except Cancelled:
            if not request and self.latest:
                self._snapshots = _caught_up(self.latest[1])
        except Exception as error:
            if not request:
                self._snapshots = None
            if owner := request or (self.latest and self.latest[0]):
                self.failure = (owner, error)

    def _advance(self) -> None:
        if self.latest and self._snapshots:
            if snapshot := next(self._snapshots, None):
                self.latest = (self.latest[0], snapshot)
            else:
                self._snapshots = None


def _caught_up(last: AnySnapshot) -> Iterator[AnySnapshot]:
    """Replays an interrupted run, and yields its last snapshot until the replay is back where it was."""
    for snapshot in last.study.snapshots():
        yield snapshot if snapshot.examined and snapshot.done >= last.done else last
