import pytest
import shiboken6
from PySide6.QtCore import QThread

from mcgui.gui.shell.preferences import Preferences
from mcgui.gui.shell.window import Window


@pytest.fixture
def open_window(qtbot):
    windows = []

    def make(saved=None):
        window = Window(Preferences.load(), saved)
        window.resize(1366, 768)
        window.show()
        window.activateWindow()
        windows.append(window)
        qtbot.waitUntil(lambda: window.tab.frame is not None and not window.tab.player.awaited, timeout=30_000)
        return window

    yield make
    for window in filter(shiboken6.isValid, windows):
        window.close()
        window.deleteLater()
        workers = [tab.player._worker for tab in window.tabs.values()]
        assert not any(map(QThread.isRunning, workers))


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def settle(qtbot):
    """Waits for a tab's new run, and finishes it."""

    def wait(tab, finish=True):
        qtbot.waitUntil(lambda: not tab.player.awaited, timeout=30_000)
        if finish:
            tab.player.finish()
        qtbot.waitUntil(lambda: tab.player.is_settled, timeout=60_000)
        tab.redraw()
        return tab.frame

    return wait
