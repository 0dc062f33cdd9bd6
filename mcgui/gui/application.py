"""The application, to which macOS sends the files that are opened from the Finder or dropped on the Dock."""

import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


def qt_arguments() -> list[str]:
    """Returns Qt's command line. macOS sends each argument as a file, even the script, unless Qt finds it here."""
    given = [*sys.orig_argv, *sys.argv] if sys.platform == "darwin" else []
    return ["mcgui", *(argument for argument in given if not argument.startswith("-"))]


class Application(QApplication):
    def __init__(self, arguments: list[str]) -> None:
        self._waiting: list[Path] = []
        self._receive: Callable[[Path], None] = self._waiting.append
        super().__init__(arguments)

    def send_files_to(self, receive: Callable[[Path], None] | None) -> None:
        """Passes on the files that have come so far, and any later ones. With None, they wait again."""
        self._receive = receive or self._waiting.append
        while receive and self._waiting:
            receive(self._waiting.pop(0))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self._receive(Path(event.file()))
            return True
        return super().event(event)
