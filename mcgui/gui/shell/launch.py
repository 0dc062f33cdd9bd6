"""Opens the window and runs until it closes."""

import gc
import signal
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType

from mcgui.base.threads import keep_off_the_pool
from mcgui.files.experiment import Saved
from mcgui.gui.startup import application, explaining_missing_libraries

# The GUI thread should not wait the default 5 ms for a busy worker after every call into Qt.
SWITCH_INTERVAL = 0.002
_ENDINGS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


def launch(saved: Saved | None, files: Sequence[Path] = ()) -> int:
    """Starts on `saved`, or else where the user left off, and then takes `files` as if they were dropped."""
    with explaining_missing_libraries():
        app = application(headless=False)
        from pyqtgraph.util.garbage_collector import GarbageCollector
        from PySide6.QtCore import QTimer
        from PySide6.QtGui import QIcon

        from mcgui.gui.shell.preferences import Preferences
        from mcgui.gui.shell.style import resource
        from mcgui.gui.shell.window import Window

    app.setApplicationName("mcgui")
    app.setDesktopFileName("mcgui")  # by which Linux desktops match the window to mcgui.desktop
    app.setWindowIcon(QIcon(resource("icon.svg")))  # for every window, and for the Dock
    # A collection on a worker thread can destroy Qt objects there, which crashes.
    collector = GarbageCollector(interval=1.0)
    sys.setswitchinterval(SWITCH_INTERVAL)
    keep_off_the_pool()
    window = Window(Preferences.load(), saved)

    def on_exception(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        traceback.print_exception(kind, error, trace)
        window.report_failure(error)

    sys.excepthook = on_exception
    for number in (getattr(signal, name) for name in _ENDINGS if hasattr(signal, name)):
        # A handler can run while this thread holds a worker's lock, so it leaves the closing to the event loop.
        signal.signal(number, lambda *_: QTimer.singleShot(0, app.closeAllWindows))
    window.show()
    for file in files:
        window.receive(file)
    app.send_files_to(window.receive)
    gc.freeze()  # what is loaded so far lives for ever, and scanning it would cost frames
    code = app.exec()
    app.send_files_to(None)
    collector.timer.stop()
    window.close()
    return code
