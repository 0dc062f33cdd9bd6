import csv

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from mcgui import Integration, Walk, run
from mcgui.files.experiment import Saved
from mcgui.gui.shell.export_dialog import ExportDialog
from tests.gui.gestures import LEFT


def test_a_dropped_picture_reopens_at_its_moment(window, qtbot, settle, tmp_path):
    result = run(Walk(p=0.6, steps=50), at=20)
    result.save(path := tmp_path / "walk.png")
    (broken := tmp_path / "broken.png").write_bytes(path.read_bytes()[:100])
    for each in (path, broken):
        content = QMimeData()
        content.setUrls([QUrl.fromLocalFile(str(each))])
        window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, content, LEFT, Qt.KeyboardModifier.NoModifier))
        assert settle(window.tab, finish=False).estimates == result.estimates
    assert "damaged" in window.banner.message.text()
    assert window.preferences.recent == [str(path)]


def test_copying_and_quick_saving(window, qtbot, settle, tmp_path):
    settle(window.tab)
    window.preferences.folder = str(tmp_path)
    for what, width in (("figure", 2560), ("window", 2732)):
        window.sharing.copy_picture(what)
        assert QApplication.clipboard().image().width() == width
    QApplication.clipboard().clear()
    for _ in range(2):
        window.menus.actions["Save figure to the last folder"].trigger()
        qtbot.waitUntil(lambda: window.banner.errand is None, timeout=30_000)
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["integration-2.png", "integration.png"]


def test_cancelling_an_animation_keeps_the_old_file(window, qtbot, tmp_path):
    (path := tmp_path / "old.gif").write_text("precious")
    window.sharing.export()
    dialog = window.findChild(ExportDialog)
    dialog.format.select(".gif")
    dialog.seconds.setValue(120)
    assert not dialog.preview.pixmap().isNull()
    window.sharing.save_to(path, dialog.frame, dialog.look)
    dialog.reject()
    qtbot.wait(300)
    window.banner.dismiss.click()
    qtbot.waitUntil(lambda: window.banner.errand is None, timeout=30_000)
    assert "Cancelled" in window.banner.message.text()
    assert [each.read_text() for each in tmp_path.iterdir() if each.is_file()] == ["precious"]


def test_the_menu_saves_the_draws(open_window, qtbot, settle, tmp_path, monkeypatch):
    window, path = open_window(Saved(Integration(formula="x^2", draws=300))), tmp_path / "draws.csv"
    (estimate,) = settle(window.tab).estimates
    monkeypatch.setattr(window.sharing, "_ask_path", lambda *_: path)
    next(action for name, action in window.menus.actions.items() if "draws" in name).trigger()
    qtbot.waitUntil(lambda: "Saved the draws" in window.banner.message.text(), timeout=10_000)
    terms = [float(row["term"]) for row in csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())]
    assert (len(terms), sum(terms) / 300) == (300, pytest.approx(estimate.value))


def test_each_alternative_has_its_draws():
    result = run(Integration(formula="x; x^2", draws=300))
    terms = [values.mean() for name, values in result.draws().items() if name.startswith("term")]
    assert terms == pytest.approx([estimate.value for estimate in result.estimates])
