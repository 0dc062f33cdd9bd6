import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QApplication, QComboBox, QLineEdit, QScrollBar

from mcgui import Classifiers, Integration, Walk, example, load, run
from mcgui.experiments import EXPERIMENTS
from mcgui.experiments.integration.model import IntegrationModel
from mcgui.files.experiment import Saved
from mcgui.gui.shell.export_dialog import ExportDialog
from mcgui.gui.shell.preferences import Preferences
from mcgui.study.planning import plan

Key, LEFT, CONTROL = Qt.Key, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier


def type_into(qtbot, tab, name, text):
    line = tab.form.fields[name].line
    line.setFocus()
    line.selectAll()
    qtbot.keyClicks(line, text)
    qtbot.keyClick(line, Key.Key_Return)


def place_of(tab, key, x, y):
    panel = tab.canvas.panels[key]
    return (panel.pos() + QPointF(panel.drawn.x.place(x), panel.drawn.y.place(y))).toPoint()


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_tab_plays_and_ends_on_the_numbers_of_python(name, window, qtbot, settle):
    window.show_tab(name)
    tab, player = window.tab, window.tab.player
    qtbot.waitUntil(lambda: player.frame > 3, timeout=30_000)
    for key in (Key.Key_Space, Key.Key_Right, Key.Key_Left):
        qtbot.keyClick(window, key)
    tab.transport.timeline.setValue(player.last // (8 if name == "classifiers" else 2))
    halfway = settle(tab, finish=False)
    assert halfway.estimates == run(tab.editor.settings, at=halfway.at).estimates
    if name != "classifiers":
        tab.transport.speed.setValue(9)
        player.restart()
        assert settle(tab).estimates == run(tab.editor.settings).estimates
    assert window.minimumSizeHint().width() <= 1366
    assert window.minimumSizeHint().height() <= 700
    kinds = (QAbstractButton, QAbstractSlider, QComboBox, QLineEdit)
    controls = [each for kind in kinds for each in tab.findChildren(kind) if each.isVisible()]
    assert all(each.accessibleName() for each in controls if not isinstance(each, QScrollBar))


def test_bad_input_gets_a_sentence_and_the_picture_stays(window, qtbot, settle):
    tab = window.tab
    before = settle(tab).estimates
    type_into(qtbot, tab, "formula", "a x^2")
    qtbot.waitUntil(lambda: "“a” is unknown" in tab.form.fields["formula"].error.text())
    assert tab.frame.estimates == before
    type_into(qtbot, tab, "parameters", "a = 3")
    assert settle(tab).estimates[0].exact == 1
    assert not tab.form.fields["formula"].error.isVisible()


def test_keys_do_not_work_the_transport_while_typing(window, qtbot, settle):
    settle(window.tab)
    line = window.tab.form.fields["formula"].line
    line.setFocus()
    for key in (Key.Key_Left, Key.Key_Space):
        qtbot.keyClick(line, key)
    assert settle(window.tab, finish=False).is_end


def test_a_slider_reruns_in_place_and_undoes_as_one(open_window, qtbot, settle):
    tab = open_window(Saved(Walk(steps=100))).tab
    settle(tab)
    for step in (20, 40, 60):
        tab.form.fields["kappa"].slider.setValue(step)
    qtbot.waitUntil(lambda: tab.editor.settings.kappa == 3, timeout=10_000)
    assert settle(tab, finish=False).estimates == run(Walk(steps=100, kappa=3)).estimates
    tab.editor.undo()
    assert settle(tab).snapshot.study.settings.kappa == 0
    tab.editor.undo(+1)
    settle(tab)
    assert tab.form.fields["kappa"].line.text() == "3"


def test_choosing_a_method_asks_for_what_it_needs(window, qtbot, settle):
    form = window.tab.form
    form.fields["method"].boxes["importance"].click()
    qtbot.waitUntil(form.fields["proposal"].error.isVisible)
    type_into(qtbot, window.tab, "proposal", "Beta(1, 1)")
    assert [each.case for each in settle(window.tab).estimates[:2]] == ["plain", "importance"]
    form.fields["method"].boxes["importance"].click()
    settle(window.tab)
    assert window.tab.editor.settings.proposal is None


def test_repeat_and_new_seed(window, qtbot, settle):
    type_into(qtbot, window.tab, "draws", "2k")
    first = settle(window.tab).estimates[0]
    window.tab.transport.repeat.click()
    assert settle(window.tab).estimates[1].n == 200
    assert window.tab.results.cards[0].entries[0].text.startswith("held in")
    window.tab.form.new_seed()
    assert settle(window.tab).estimates[0] != first


def test_a_hidden_tab_does_no_work(open_window, qtbot):
    window = open_window(Saved(Integration(draws=10**12), at=10**12))
    worker = window.tab.player._worker
    window.show_tab("walk")
    qtbot.wait(300)
    done = worker.latest[1].done
    qtbot.wait(300)
    assert worker.latest[1].done == done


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


def test_clicks_add_and_remove_points(open_window, qtbot):
    tab = open_window(example("margin")).tab
    for rows in (101, 100):
        qtbot.wait(500)  # or the second click would be a double one
        qtbot.mouseClick(tab.canvas.viewport(), LEFT, pos=place_of(tab, "svm", 6.5, 1.2))
        qtbot.waitUntil(lambda rows=rows: tab.editor.settings.data.count("\n") == rows, timeout=20_000)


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


def test_a_fault_in_the_worker_leaves_the_app_usable(window, qtbot, settle, monkeypatch):
    settle(window.tab)
    with monkeypatch.context() as patch:
        patch.setattr(IntegrationModel, "simulate", lambda *_: 1 / 0)
        type_into(qtbot, window.tab, "formula", "x")
        qtbot.waitUntil(lambda: "ZeroDivisionError" in window.banner.message.text())
    type_into(qtbot, window.tab, "formula", "2x")
    assert settle(window.tab).estimates[0].exact == 1


def test_it_reopens_as_it_was_left(open_window, qtbot, settle):
    first = open_window()
    first.tab.form_resized.emit(420)
    qtbot.keyClick(first, Key.Key_4, CONTROL)
    settle(first.tab)
    type_into(qtbot, first.tab, "steps", "77")
    settle(first.tab)
    first.set_theme("dark")
    first.close()
    second = open_window()
    assert second.tab.form.width() == 420
    assert (second.tab.editor.settings, second.preferences.theme) == (Walk(steps=77), "dark")


UNRUNNABLE = json.dumps({"tabs": {"integration": Saved(Integration(formula="sqrt(-x)")).text()}})


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "\0\xff{",
        '{"tab": 3, "theme": "plaid", "geometry": "é", "recent": [1]}',
        '{"look": {"scale": "x"}, "tabs": {"integration": 5}}',
        UNRUNNABLE,
    ],
)
def test_damaged_preferences_do_not_stop_it(text, open_window, own_preferences):
    own_preferences.parent.mkdir(parents=True)
    own_preferences.write_text(text, encoding="utf-8")
    window = open_window()
    assert window.tab.editor.settings == Integration()
    assert window.preferences.export_look().scale == 2
    window.close()
    assert Preferences.load().tab == "integration"


def test_two_copies_never_leave_half_a_preferences_file():
    def save_and_load(theme):
        Preferences(theme=theme, tabs={"walk": theme * 50_000}).save()
        found = Preferences.load()
        return found.tabs == {"walk": found.theme * 50_000}

    Preferences(theme="dark", tabs={"walk": "dark" * 50_000}).save()
    with ThreadPoolExecutor(2) as copies:
        assert all(copies.map(save_and_load, ["light", "dark"] * 10))


def test_presentation_mode_and_the_gallery(window, qtbot, settle):
    window.toggle_presentation()
    assert not window.tab.form.isVisible()
    qtbot.keyClick(window, Key.Key_PageDown)
    assert settle(window.tab).snapshot.study.settings == example("quarter-circle").settings
    qtbot.keyClick(window, Key.Key_Escape)
    gallery = window.show_gallery()
    assert not any(gallery.list.item(row).icon().pixmap(40).isNull() for row in range(gallery.list.count()))
    gallery.list.itemClicked.emit(gallery.list.item(27))
    assert window.tab.kind is Walk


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


def test_a_folder_of_saved_runs_is_a_lecture(open_window, qtbot, settle, tmp_path):
    for name, kappa in (("walk.png", 1), ("walk-2.json", 2), ("walk-10.svg", 3)):
        run(Walk(steps=20, kappa=kappa)).save(tmp_path / name)
    (tmp_path / "walk-3.png").write_text("a holiday photo")
    window = open_window(load(tmp_path / "walk.png"))
    window.toggle_presentation()
    for key, kappa in ((Key.Key_PageDown, 2), (Key.Key_PageDown, 3), (Key.Key_PageDown, 3), (Key.Key_PageUp, 2)):
        qtbot.keyClick(window, key)
        assert settle(window.tab).snapshot.study.settings.kappa == kappa
    assert window.tab.notes.text().startswith("walk-2 · Concentration κ: 2")


def test_a_whole_integral_is_split_between_the_fields(window, qtbot, settle):
    type_into(qtbot, window.tab, "formula", "\\int_1^3 2t dt")
    assert settle(window.tab).estimates[0].exact == 8
    assert [window.tab.form.fields[name].value() for name in ("formula", "over")] == ["2t", "t from 1 to 3"]


def test_the_slider_of_a_count_takes_whole_steps(open_window, qtbot, settle):
    tab = open_window(Saved(Integration(formula="x", over="x ~ Binomial(n, 0.5)", parameters="n = 10"))).tab
    (slider,) = tab.form.fields["parameters"].findChildren(QAbstractSlider)
    slider.setValue(137)
    assert settle(tab).estimates[0].exact == 7


def test_the_points_show_before_scikit_learn_has_loaded(monkeypatch):
    monkeypatch.setattr("mcgui.experiments.classifiers.model.is_loaded", lambda: False)
    study = plan(Classifiers(lift="x1 x2", model="perceptron, svm", splits=2))
    first = next(study.snapshots())
    assert all(first.view(0, page.key).plots for page in study.pages)
    assert first.estimates()[0].value is None
    assert study.run_to(1).estimates(0)[0].value > 0.3
