"""Threads for Qt, and one for a job that can be cancelled."""

from collections.abc import Callable

from PySide6.QtCore import QThread

from mcgui.base.threads import stopped_by

_STACK_BYTES = 16 << 20  # macOS gives a thread 512 kB, which deep formulas and BLAS can overflow


class DeepStackThread(QThread):
    def __init__(self) -> None:
        super().__init__()
        self.setStackSize(_STACK_BYTES)


class Errand(DeepStackThread):
    """One job that can be cancelled, such as an export. The job reports its progress from 0 to 1."""

    def __init__(self, job: Callable[[Callable[[float], None]], object]) -> None:
        super().__init__()
        self._job = job
        self.progress = 0.0
        self.cancelled = False
        self.result: object = None
        self.error: Exception | None = None

    def cancel(self) -> None:
        self.cancelled = True

    def run(self) -> None:
        try:
            with stopped_by(lambda: self.cancelled):
                self.result = self._job(lambda share: setattr(self, "progress", share))
        except Exception as error:
            self.error = error
