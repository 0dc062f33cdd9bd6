import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication

from mcgui import example, load
from tests.gui.gestures import CONTROL, LEFT, Key, place_of


def test_a_zoom_is_left_alone_and_saved(window, qtbot, settle, tmp_path):
    tab = window.tab
    settle(tab)
    place = QPointF(place_of(tab, "running", 1000, 1.0))
    wheel = QWheelEvent(
        place,
        QPointF(tab.canvas.mapToGlobal(place)),
        QPoint(),
        QPoint(0, 480),
        Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(tab.canvas.viewport(), wheel)
    low, high = zoomed = tab.canvas.panels["running"].plot.x.range
    assert 10 < low < 1000 < high < 1e5
    tab.player.seek(100)
    window.sharing.save_to(path := tmp_path / "zoomed.svg", settle(tab, finish=False), window.preferences.export_look())
    qtbot.waitUntil(lambda: window.banner.errand is None, timeout=30_000)
    assert tab.canvas.panels["running"].plot.x.range == zoomed == load(path).framing.zooms["running"].x


def test_the_keyboard_zooms_and_pans(window, qtbot, settle):
    settle(window.tab)
    panel = window.tab.canvas.panels[window.tab.canvas.current]
    qtbot.keyClick(window, Key.Key_Equal, CONTROL)
    qtbot.keyClick(window, Key.Key_Right, Qt.KeyboardModifier.AltModifier)
    assert panel.plot.x.range == pytest.approx((0.1672, 0.9992))


def test_dragging_the_envelope_edits_the_bound(open_window, qtbot, settle):
    tab = open_window(example("drag-the-envelope")).tab
    settle(tab)
    view = tab.canvas.viewport()
    qtbot.mousePress(view, LEFT, pos=place_of(tab, "envelope", 0.7, 1.6))
    for height in (1.8, 2.3, 2.8):
        qtbot.wait(40)
        qtbot.mouseMove(view, end := place_of(tab, "envelope", 0.7, height))
    qtbot.mouseRelease(view, LEFT, pos=end)
    qtbot.waitUntil(lambda: tab.editor.settings.bound > 2.7, timeout=10_000)
    assert settle(tab).estimates[0].low is not None


def test_dragging_the_central_range_reads_off_a_tail(open_window, qtbot, settle):
    tab = open_window(example("inverse-transform")).tab
    tab.player.finish()
    upper = settle(tab).estimates[4].value
    view = tab.canvas.viewport()
    qtbot.mousePress(view, LEFT, pos=place_of(tab, "histogram 1", upper, 0.5))
    for x in (3.2, 2.6, 2.0):
        qtbot.wait(40)
        qtbot.mouseMove(view, end := place_of(tab, "histogram 1", x, 0.5))
    qtbot.mouseRelease(view, LEFT, pos=end)
    qtbot.waitUntil(lambda: float((tab.editor.settings.tail or "> 9")[1:]) < 2.1, timeout=10_000)
    assert 0.125 < settle(tab).estimates[-1].value < 0.145


def test_clicks_add_and_remove_points(open_window, qtbot):
    tab = open_window(example("margin")).tab
    for rows in (101, 100):
        qtbot.wait(500)  # or the second click would be a double one
        qtbot.mouseClick(tab.canvas.viewport(), LEFT, pos=place_of(tab, "svm", 6.5, 1.2))
        qtbot.waitUntil(lambda rows=rows: tab.editor.settings.data.count("\n") == rows, timeout=20_000)


def test_thousands_of_frames_paint(window, settle):
    """PySide6 6.12.0 aborted after about 250."""
    tab, painted = window.tab, 0
    snapshot = settle(tab).snapshot
    tab.reframe(plot="errors")
    views = [tab.framing.applied(snapshot.view(frame)) for frame in range(300, 320)]
    for view in views * 100:
        tab.canvas.show_plots(view.plots)
        tab.canvas.viewport().repaint()
        painted += not tab.canvas.exposed.isEmpty()
    assert painted == 2000
