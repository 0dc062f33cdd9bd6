"""A message over the foot of the plots, with progress and Cancel for long jobs. It never blocks the window."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from mcgui.base.errors import SettingsError
from mcgui.base.threads import Cancelled
from mcgui.gui.controls import button, label, named, row
from mcgui.gui.playback.threads import Errand

_PROGRESS_STEPS = 1000  # finer than the bar's pixels
_POLL_MS = 30  # a job never signals, so its progress is read this often
_BRIEF_MS = 3500  # long enough to read one sentence


class Banner(QFrame):
    crashed = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("banner")
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._bar = named(QProgressBar(maximum=_PROGRESS_STEPS, textVisible=False), "Progress")
        self._bar.setFixedSize(180, 10)
        self.dismiss = button("Close", self._dismissed)
        self.setLayout(layout := row(self.message, self._bar, self.dismiss))
        layout.setContentsMargins(14, 8, 8, 8)
        self.errand: Errand | None = None
        self._done: Callable[[object], None] = lambda _: None
        self._fade, self._poll = QTimer(self, singleShot=True), QTimer(self, interval=_POLL_MS)
        self._fade.timeout.connect(self.hide)
        self._poll.timeout.connect(self._check)
        self.hide()

    def tell(self, text: str, briefly: bool = False) -> None:
        self.message.setText(text)
        self._bar.setVisible(self.errand is not None)
        self.dismiss.setText("Cancel" if self.errand else "Close")
        self._fade.stop()
        if briefly and not self.errand:
            self._fade.start(_BRIEF_MS)
        self.show()
        self.place()

    def place(self) -> None:
        if (parent := self.parentWidget()) and (layout := self.layout()):
            width = min(760, parent.width() - 40)
            height = max(layout.heightForWidth(width), 46)
            self.setGeometry((parent.width() - width) // 2, parent.height() - height - 58, width, height)
            self.raise_()

    def run(self, text: str, job: Callable[[Callable[[float], None]], object], done: Callable[[object], None]) -> None:
        if self.errand:
            self.tell("Another export is still running. Wait for it, or cancel it.")
            return
        self.errand, self._done = Errand(job), done
        self._bar.setValue(0)
        self.tell(text)
        self.errand.start()
        self._poll.start()

    def finish(self) -> None:
        """Cancels any job, and waits until it has cleaned up."""
        self._poll.stop()
        if self.errand:
            self.errand.cancel()
            self.errand.wait()
            self.errand = None

    def _dismissed(self) -> None:
        if self.errand:
            self.errand.cancel()
        else:
            self.hide()

    def _check(self) -> None:
        if not (errand := self.errand):
            return
        self._bar.setValue(round(_PROGRESS_STEPS * errand.progress))
        if errand.isFinished():
            self.finish()
            if isinstance(errand.error, Cancelled):
                self.tell("Cancelled. Nothing was changed.", briefly=True)
            elif isinstance(errand.error, SettingsError | OSError):
                self.tell(str(errand.error))
            elif errand.error:
                self.crashed.emit(errand.error)
            else:
                self._done(errand.result)
