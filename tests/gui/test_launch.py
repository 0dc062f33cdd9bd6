import gc
import signal
import sys
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QFileOpenEvent

from mcgui import Integration, cli
from mcgui.files.experiment import Saved
from mcgui.gui.application import qt_arguments
from mcgui.gui.shell.window import Window


@pytest.fixture
def start(qapp, monkeypatch):
    """Runs the launcher with no console. `meanwhile` stands for the event loop; returns what the window then shows."""
    for owner, name in ((gc, "freeze"), (signal, "signal"), (sys, "setswitchinterval")):
        monkeypatch.setattr(owner, name, lambda *_: None)
    monkeypatch.setattr("mcgui.gui.shell.launch.keep_off_the_pool", lambda: None)
    windows = []

    def run(*files, meanwhile=lambda window: None):
        seen = SimpleNamespace()

        def loop():
            (window,) = (each for each in qapp.topLevelWidgets() if isinstance(each, Window) and each.isVisible())
            windows.append(window)
            meanwhile(window)
            seen.settings, seen.icon = window.tab.editor.wanted.settings, window.windowIcon()
            seen.minimised = window.isMinimized()
            seen.message = window.banner.message.text() if window.banner.isVisible() else ""
            return 0

        with monkeypatch.context() as patch:
            patch.setattr(qapp, "exec", loop)
            patch.setattr(sys, "argv", ["mcgui-window", *map(str, files)])
            for name in ("stdout", "stderr", "excepthook"):
                patch.setattr(sys, name, None)
            assert cli.window() == 0
        return seen

    yield run
    for window in windows:
        window.close()
        window.deleteLater()


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "講義 1.json").write_text(Saved(Integration(draws=777)).text(), encoding="utf-8")
    return path


def test_the_launcher_opens_a_file_in_a_window_that_the_desktop_knows(start, file, qapp):
    seen = start(file)
    assert (seen.settings.draws, seen.message) == (777, "")
    assert seen.icon.pixmap(32).toImage().pixelColor(16, 16).alpha() == 255
    assert qapp.desktopFileName() == "mcgui"


def test_with_no_console_the_window_tells_of_a_bad_file(start, tmp_path):
    assert "gone.json: It cannot be read" in start(tmp_path / "gone.json").message


def test_with_no_console_nothing_fails_on_writing(start):
    def write(window):
        for stream in (sys.stdout, sys.stderr):
            stream.write("θ\udcff")
        sys.excepthook(ValueError, ValueError("odd"), None)

    assert "ValueError: odd" in start(meanwhile=write).message


@pytest.fixture
def from_the_finder(qapp):
    def send(url):
        qapp.postEvent(qapp, QFileOpenEvent(url))
        qapp.sendPostedEvents(qapp)

    return send


def test_a_file_from_the_finder_waits_for_the_window(start, file, from_the_finder):
    from_the_finder(QUrl.fromLocalFile(file))
    assert start().settings.draws == 777


def test_a_file_from_the_finder_brings_the_window_back(start, file, from_the_finder):
    def later(window):
        window.showMinimized()
        from_the_finder(QUrl.fromLocalFile(file))
        from_the_finder(QUrl("mcgui:not-a-file"))

    seen = start(meanwhile=later)
    assert (seen.settings.draws, seen.message, seen.minimised) == (777, "", False)


def test_macos_is_kept_from_opening_the_script_as_an_experiment(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(sys, "orig_argv", ["python", "main.py", "-style", "a.json"])
        arguments = qt_arguments()
    assert {"main.py", "a.json"} <= set(arguments)
    assert "-style" not in arguments
