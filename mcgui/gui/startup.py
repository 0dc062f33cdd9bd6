"""Starting Qt, and saying what to do when it cannot start. Left to itself, Qt aborts and blames the wrong library."""

from __future__ import annotations

import ctypes
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from mcgui.base.errors import SettingsError

if TYPE_CHECKING:
    from mcgui.gui.application import Application

_PACKAGES = (
    "libegl1 libgl1 libfontconfig1 libdbus-1-3 libglib2.0-0 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0"
)
_NO_DISPLAY = (
    "There is no display to open the window on. Start mcgui from a desktop session, or use ssh -X. "
    "“mcgui run” needs no display, and can save figures with --out."
)


def _library_advice(message: str) -> str | None:
    if not (missing := re.search(r"(lib[\w.+-]+): cannot open shared object", message)):
        return None
    return f"The system library {missing[1]} is missing. On Debian or Ubuntu, run: sudo apt install {_PACKAGES}"


@contextmanager
def explaining_missing_libraries() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        if advice := _library_advice(str(error)):
            raise SettingsError(advice) from None
        raise


def _why_no_window() -> str:
    from PySide6.QtCore import QLibraryInfo

    plugin = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms", "libqxcb.so")
    try:
        ctypes.CDLL(str(plugin))
    except OSError as error:
        if plugin.exists() and (advice := _library_advice(str(error))):
            return advice
    return _NO_DISPLAY


def application(headless: bool) -> Application:
    """Returns the running application, or a new one."""
    from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler

    from mcgui.gui.application import Application, qt_arguments

    if existing := Application.instance():
        return existing  # type: ignore[return-value]
    if sys.platform != "linux":
        return Application(qt_arguments())  # there is always a desktop, and its fonts cover Japanese
    if headless:
        return Application([*qt_arguments(), "-platform", "offscreen"])
    if not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise SettingsError(_NO_DISPLAY)

    def on_message(kind: QtMsgType, _context: QMessageLogContext, _text: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            print(f"mcgui: {_why_no_window()}", file=sys.stderr, flush=True)
            os._exit(2)  # Qt aborts as soon as this returns

    qInstallMessageHandler(on_message)
    created = Application(qt_arguments())
    qInstallMessageHandler(None)
    return created
