import gc
import signal
import sys
from types import SimpleNamespace

import pytest

from mcgui import Integration, cli
from mcgui.files.experiment import Saved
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
