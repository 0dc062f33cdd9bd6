"""Random, seeded use of the whole window. MCGUI_STRESS sets the number of actions."""

import os
import random
import threading

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from mcgui import run
from mcgui.files.experiment import Saved, from_text
from tests.gui.random_user import User

ACTIONS = int(os.environ.get("MCGUI_STRESS", "120"))


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., :3].astype(int)


def assert_not_stale(window, qtbot):
    """What is on screen, after any partial repaints, is what a fresh run and a whole repaint give, and it reopens."""
    tab = window.tab
    tab.annotator.box.finish()
    tab.canvas.setFocus()
    tab.form.commit()
    qtbot.waitUntil(lambda: not tab.player.awaited and tab.frame is not None, timeout=60_000)
    tab.player.seek(min(tab.player.frame, 150))
    qtbot.waitUntil(lambda: tab.player.is_settled and not tab.pins.is_waiting, timeout=60_000)
    window.banner.finish()
    window.banner.hide()
    qtbot.wait(40)

    def is_current():
        corner, size = tab.canvas.mapTo(window, QPoint()), tab.canvas.size()
        shown = window.screen().grabWindow(window.winId(), corner.x(), corner.y(), size.width(), size.height())
        stale = int((np.abs(pixels(shown.toImage()) - pixels(tab.canvas.grab().toImage())).max(axis=2) > 100).sum())
        assert stale < 25, (tab.editor.settings, tab.framing)

    qtbot.waitUntil(is_current, timeout=3000)  # a repaint may still be on its way; looking does not cause one
    reopened = from_text(Saved.of(tab.frame).text())
    assert (reopened.settings, reopened.framing) == (tab.editor.settings, tab.framing)
    assert tab.frame.estimates == run(reopened, at=tab.frame.at).estimates
    assert tab.transport.progress.text() == tab.frame.view().progress


def test_random_use(open_window, qtbot, tmp_path, request):
    rng, faults = random.Random(int(os.environ.get("MCGUI_STRESS_SEED", "1"))), []

    def arrive():
        window = open_window()
        window.preferences.folder = str(tmp_path)
        window.report_failure = faults.append
        return User(window, rng, tmp_path, qtbot.wait)

    user = arrive()
    request.addfinalizer(QApplication.clipboard().clear)  # the offscreen platform crashes at exit if it is not empty
    for step in range(1, ACTIONS + 1):
        window = user.window
        print(step, window.tab.kind.experiment, user.act())  # shown if the test fails
        if rng.random() < 0.025:
            assert_not_stale(window, qtbot)
        assert not faults
        if step % 100 == 0:
            window.close()
            assert not any(tab.player._worker.isRunning() for tab in window.tabs.values())
            window.deleteLater()
            user = arrive()
    assert not list(tmp_path.glob(".mcgui-*")) or user.window.banner.errand
    assert sum(thread.name.startswith("mcgui-pool") for thread in threading.enumerate()) <= 3 + (os.cpu_count() or 1)
