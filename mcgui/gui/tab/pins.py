"""The Pin button, and the replay of the pins that a file brings."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QMenu, QWidget

from mcgui.base.errors import SettingsError
from mcgui.gui.controls import button, row
from mcgui.gui.playback.threads import Errand
from mcgui.study.frame import Frame
from mcgui.study.pins.pin import MOST_PINS, TOO_MANY, Pin

_POLL_MS = 30


class Pins(QWidget):
    """It holds no pins itself. They are in the tab's framing, which it asks to change."""

    pin_wanted = Signal()
    changed = Signal(object)  # the pins that the user now wants
    replayed = Signal()
    resized = Signal()
    failed = Signal(object, str)  # a pin that cannot be replayed, and why
    told = Signal(str)

    def __init__(self, frame: Callable[[], Frame | None]) -> None:
        super().__init__()
        self._frame = frame
        self._pins: tuple[Pin, ...] = ()
        self._replaying: tuple[Pin, Errand] | None = None
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        self.pin = button("Pin", self.pin_wanted.emit, "Keep this run on the plots while you change the settings")
        self.unpin = button("Unpin", self.offer_removal, "Remove a pinned run")
        self.unpin.hide()
        self.menu = QMenu(self)
        self.setLayout(layout := row(self.pin, self.unpin))
        layout.setSpacing(6)

    @property
    def is_waiting(self) -> bool:
        return self._replaying is not None

    def add(self, frame: Frame) -> None:
        pins, pin = frame.framing.pins, Pin.of(frame.snapshot, frame.index)
        if pin in pins:
            self.told.emit("This run is pinned already. Change a setting to compare with it.")
        elif len(pins) >= MOST_PINS:
            self.told.emit(TOO_MANY)
        else:
            self.changed.emit((*pins, pin))

    def remove(self, pin: Pin) -> None:
        self.changed.emit(tuple(each for each in self._pins if each != pin))

    def offer_removal(self) -> None:
        """Removes a lone pin, or asks which one."""
        if len(self._pins) == 1:
            self.remove(self._pins[0])
        elif self._pins and (frame := self._frame()):
            self.menu.clear()
            for number, pin in enumerate(self._pins, 1):
                label = pin.label(number, frame.snapshot.study.settings)
                self.menu.addAction(label.replace("&", "&&"), partial(self.remove, pin))
            self.menu.addSeparator()
            self.menu.addAction("Unpin all", lambda: self.changed.emit(()))
            self.menu.popup(self.unpin.mapToGlobal(self.unpin.rect().topLeft()))

    def show_pins(self, pins: tuple[Pin, ...]) -> None:
        """Follows the framing, and replays one pin at a time off the window's thread."""
        self._pins = pins
        if self.unpin.isHidden() == bool(pins):
            self.unpin.setVisible(bool(pins))
            self.resized.emit()
        if self._replaying:
            if not any(pin is self._replaying[0] for pin in pins):
                self._replaying[1].cancel()
        elif waiting := next((pin for pin in pins if not pin.replay), None):
            self._replaying = waiting, Errand(lambda _: waiting.run())
            self._replaying[1].start()
            self._timer.start()

    def _poll(self) -> None:
        if not self._replaying or not self._replaying[1].isFinished():
            return
        (pin, errand), self._replaying = self._replaying, None
        errand.wait()
        self._timer.stop()
        if (error := errand.error) and not errand.cancelled:
            is_explained = isinstance(error, SettingsError)
            self.failed.emit(pin, str(error) if is_explained else f"A pinned run cannot be replayed: {error!r}")
        self.replayed.emit()

    def stop(self) -> None:
        self._timer.stop()
        if self._replaying:
            self._replaying[1].cancel()
            self._replaying[1].wait()
