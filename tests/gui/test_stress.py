"""Random, seeded use of the whole window. MCGUI_STRESS sets the number of actions."""

import os
import random
import threading

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from mcgui import run
from mcgui.experiments import EXPERIMENTS
from mcgui.files.examples import examples
from mcgui.gui.tab.form.fields import ChoiceField, ChoicesField
from mcgui.gui.tab.form.text.field import TextField
from mcgui.study.frame import Look, Zoom

ACTIONS = int(os.environ.get("MCGUI_STRESS", "250"))
NUMBERS = ["0", "1", "2", "0.5", "30", "1000", "1e300", "1e-300", "-1", "0, 1", "0..1 step 0.5", "", "?"]
TEXTS = {
    "formula": ["x^2", "1/x", "x y", "a x", "sqrt(-x)", "1e300 x", "1e-300 x", "x > 9", "3", "(", "e^(9x)"],
    "over": [
        "x in [0, 1]",
        "x, y in [-1, 1]",
        "x ~ Cauchy",
        "x > 0",
        "x in [1, 1]",
        "x ~ Poisson(2)",
        "x, y, z, w ~ N(0, 1)",
        "",
    ],
    "parameters": ["a = 1", "a = 1, 2, 3", "a = 1..2 step 0.5", "a = 1, 2, 3, 4, 5", "kappa = 1", ""],
    "draws": ["1", "2", "50", "10k", "10^7", "10^12"],
    "repeats": ["1", "3", "20"],
    "x": ["[1, 2, 3]", "1e6", *NUMBERS],
    "target": ["N(0, 1)", "exp(-a x^2)", "x", "Poisson(2)"],
    "lift": ["x1 x2", "log x1", ""],
    "transform": ["log", "1/y", ""],
    "compare": ["a", ""],
}
LAWS = ["N(0, 1)", "Beta(0.5, 0.5)", "Cauchy(0, 3)", "Gamma(2, 1)", "Poisson(theta)", "fitted", "N(theta, 1)", ""]
TEXTS |= dict.fromkeys(["prior", "likelihood", "proposal", "candidate", "distributions"], LAWS)
BLOCKING = ("Open…", "Save experiment…", "Export…", "Quit", "Example gallery…", "Functions, typing and keys…")
BLOCKING += ("Save draws…", "Minimise")
BLOCKING += ("Full screen",) * (os.environ["QT_QPA_PLATFORM"] == "offscreen")  # which has no real screen to fill


def edit(window, rng):
    name, field = rng.choice(
        [each for each in window.tab.form.fields.items() if each[1].isVisible() or rng.random() < 0.2]
        or [("seed", window.tab.form.fields["seed"])]
    )
    if field.sliders() and rng.random() < 0.5:
        rng.choice(field.sliders()).setValue(rng.randrange(200))
    elif isinstance(field, TextField):
        field.box.setPlainText(rng.choice(TEXTS.get(name, NUMBERS)))
        field.box.finished.emit()
    elif isinstance(field, ChoicesField):
        rng.choice(list(field.boxes.values())).click()
    elif isinstance(field, ChoiceField):
        field.picker.setCurrentIndex(rng.randrange(field.picker.count()))
        field.picker.activated.emit(0)


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., :3].astype(int)


def assert_not_stale(window, qtbot):
    """What is on screen, after any number of partial repaints, is what a fresh run and a whole repaint give."""
    tab = window.tab
    qtbot.waitUntil(lambda: not tab.player.awaited and tab.frame is not None, timeout=60_000)
    tab.player.seek(min(tab.player.frame, 150))
    qtbot.waitUntil(lambda: tab.player.is_settled, timeout=60_000)
    window.banner.finish()
    window.banner.hide()
    qtbot.wait(40)

    def is_current():
        corner, size = tab.canvas.mapTo(window, QPoint()), tab.canvas.size()
        shown = window.screen().grabWindow(window.winId(), corner.x(), corner.y(), size.width(), size.height())
        stale = int((np.abs(pixels(shown.toImage()) - pixels(tab.canvas.grab().toImage())).max(axis=2) > 100).sum())
        assert stale < 25, (tab.editor.settings, tab.framing)

    qtbot.waitUntil(is_current, timeout=3000)  # a repaint may still be on its way; looking does not cause one
    assert tab.frame.estimates == run(tab.editor.settings, at=tab.frame.at).estimates
    assert tab.transport.progress.text() == tab.frame.view().progress


def test_random_use(open_window, qtbot, tmp_path, request):
    rng, faults = random.Random(int(os.environ.get("MCGUI_STRESS_SEED", "1"))), []

    def opened():
        window = open_window()
        window.preferences.folder = str(tmp_path)
        window.report_failure = faults.append
        return window

    def export():
        if frame := window.tab.frame:
            suffix = rng.choice([".png", ".svg", ".pdf", ".json", ".csv", ".md", ".gif"])
            look = Look(rng.choice(["slide", "page", "column"]), scale=1, seconds=0.2)
            window.sharing.save_to(tmp_path / f"export{suffix}", frame, look)

    def zoom():
        x, y = (
            sorted(rng.choice([-1, 1]) * 10 ** rng.uniform(-reach, reach) for _ in range(2))
            for reach in (rng.choice([1, 300]), 2)
        )
        window.tab.zoom(window.tab.canvas.current, Zoom(tuple(x), tuple(y)))

    def click():
        canvas = window.tab.canvas
        qtbot.mouseClick(
            canvas.viewport(),
            Qt.MouseButton.LeftButton,
            pos=QPoint(rng.randrange(canvas.width()), rng.randrange(canvas.height())),
        )

    window = opened()
    request.addfinalizer(QApplication.clipboard().clear)  # the offscreen platform crashes at exit if it is not empty
    actions = {
        lambda: edit(window, rng): 30,
        lambda: rng.choice([each for name, each in window.menus.actions.items() if name not in BLOCKING]).trigger(): 25,
        lambda: window.tab.transport.timeline.setValue(rng.randrange(window.tab.player.last + 1)): 10,
        lambda: window.show_tab(rng.choice(list(EXPERIMENTS))): 4,
        lambda: window.open(rng.choice(list(examples().values()))): 8,
        lambda: window.open_path(tmp_path / rng.choice(["export.png", "export.svg", "export.json", "export.csv"])): 2,
        lambda: window.resize(rng.randrange(900, 1500), rng.randrange(500, 900)): 1,
        lambda: assert_not_stale(window, qtbot): 2,
        export: 3,
        zoom: 3,
        click: 3,
    }
    for step in range(1, ACTIONS + 1):
        rng.choices(list(actions), list(actions.values()))[0]()
        qtbot.wait(rng.choice([1, 1, 10, 40]))
        assert not faults
        if step % 100 == 0:
            window.close()
            assert not any(tab.player._worker.isRunning() for tab in window.tabs.values())
            window.deleteLater()
            window = opened()
    assert not list(tmp_path.glob(".mcgui-*")) or window.banner.errand
    assert sum(thread.name.startswith("mcgui-pool") for thread in threading.enumerate()) <= 3 + (os.cpu_count() or 1)
