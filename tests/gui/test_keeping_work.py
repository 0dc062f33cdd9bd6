"""What is on screen is what is saved, copied and remembered, and the window never waits for a run."""

import shutil
import threading

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication

from mcgui import Bayes, Classifiers, Integration, load
from mcgui.base import threads as work
from mcgui.experiments.bayes.likelihood import Likelihood
from mcgui.experiments.classifiers import learners
from mcgui.files.experiment import Saved
from mcgui.gui.shell.preferences import Preferences
from mcgui.settings.tables.table import read_table


def type_without_enter(qtbot, tab, name, text):
    line = tab.form.fields[name].box
    line.setFocus()
    line.selectAll()
    qtbot.keyClicks(line, text)


def test_saving_and_copying_take_what_is_still_being_typed(window, qtbot, settle, tmp_path):
    settle(window.tab)
    window.preferences.folder = str(tmp_path)
    type_without_enter(qtbot, window.tab, "formula", "3x^2")
    window.menus.actions["Save figure to the last folder"].trigger()
    qtbot.waitUntil((tmp_path / "integration.png").exists, timeout=30_000)
    saved = load(tmp_path / "integration.png")
    assert (saved.settings.formula, saved.at, saved.estimates[0].exact) == ("3x^2", None, 1)
    type_without_enter(qtbot, window.tab, "formula", "4x^3")
    window.menus.actions["Copy as Python"].trigger()
    qtbot.waitUntil(lambda: "4x^3" in QApplication.clipboard().text(), timeout=30_000)
    QApplication.clipboard().clear()


def test_nothing_is_saved_under_a_formula_that_is_refused(window, qtbot, settle, tmp_path):
    settle(window.tab)
    window.preferences.folder = str(tmp_path)
    type_without_enter(qtbot, window.tab, "formula", "x +")
    for _ in range(2):
        window.banner.message.clear()
        window.sharing.quick_save()
        qtbot.waitUntil(lambda: "Nothing was saved" in window.banner.message.text(), timeout=30_000)
    assert not list(tmp_path.glob("*.png"))


@pytest.mark.parametrize("typed", ["3x^2", "3x^"])
def test_a_crash_loses_nothing(typed, open_window, qtbot, settle, own_preferences, tmp_path):
    first = open_window(Saved(Integration(draws=777)))
    type_without_enter(qtbot, first.tab, "formula", typed)
    qtbot.waitUntil(lambda: Preferences.load().draft_in("integration") == {"formula": typed})
    shutil.copy(own_preferences, as_at_the_crash := tmp_path / "kept.json")
    first.close()
    shutil.copy(as_at_the_crash, own_preferences)
    tab = open_window().tab
    settle(tab)
    assert (tab.editor.settings.draws, tab.form.fields["formula"].value()) == (777, typed)
    assert (tab.editor.settings.formula == typed) != tab.form.fields["formula"].error.isVisible()


def test_a_file_opened_at_launch_can_be_undone(open_window, settle):
    Preferences(tabs={"integration": Saved(Integration(draws=777)).text()}).save()
    tab = open_window(Saved(Integration(draws=5))).tab
    tab.editor.undo()
    assert settle(tab).snapshot.study.settings.draws == 777


def test_a_problem_that_stopped_the_last_launch_is_not_restarted(open_window, settle):
    Preferences(tabs={"integration": Saved(Integration(draws=777)).text()}, resuming="integration").save()
    window = open_window()
    assert window.tab.editor.settings == Integration()
    assert "Undo" in window.banner.message.text()
    window.tab.editor.undo()
    assert settle(window.tab).snapshot.study.settings.draws == 777


def test_a_file_that_cannot_be_run_is_put_in_the_form(window, qtbot, tmp_path):
    (path := tmp_path / "odd.json").write_text(Saved(Integration(formula="1/2x", draws=777)).text())
    window.open_path(path)
    qtbot.waitUntil(window.tab.form.fields["formula"].error.isVisible, timeout=30_000)
    assert window.tab.form.changes() == {"formula": "1/2x", "draws": "777"}


def test_any_folder_is_remembered():
    Preferences(folder="講義\u3000ノート", recent=["a\u3000b.json", "bad\0"]).save()
    assert (Preferences.load().folder, Preferences.load().recent) == ("講義\u3000ノート", ["a\u3000b.json"])


def test_quick_clicks_all_count(open_window, qtbot):
    rows = [f"{x:.3f},{y:.3f},{'ab'[x > 0]}" for x, y in np.random.default_rng(1).normal(size=(2000, 2)).tolist()]
    tab = open_window(Saved(Classifiers(data="\n".join([*rows, "9,9,b"]), model="svm"))).tab
    panel = tab.canvas.panels["svm"]
    for step in range(10):
        place = panel.pos() + QPointF(panel.drawn.x.place(step - 2), panel.drawn.y.place(7))
        qtbot.mouseClick(tab.canvas.viewport(), Qt.MouseButton.LeftButton, pos=place.toPoint())
    qtbot.waitUntil(lambda: not tab.editor.is_waiting, timeout=30_000)
    assert len(read_table(tab.editor.settings.data).lines) == 2011


def test_columns_are_picked(open_window, qtbot):
    tab = open_window(Saved(Classifiers(data="a,b,c,kind\n1,2,5,x\n2,3,1,y\n7,5,2,x\n4,1,8,y", splits=2))).tab
    across = tab.form.fields["columns"].pickers[0]
    across.select("c")
    across.activated.emit(0)
    qtbot.waitUntil(lambda: tab.canvas.plots[0].x.label == "c", timeout=30_000)
    assert tab.editor.settings.columns == "c, b, kind"
    across.select("b")
    across.activated.emit(0)
    qtbot.waitUntil(lambda: tab.editor.settings.columns == "b, c, kind", timeout=30_000)


def test_the_windows_thread_never_evaluates_a_likelihood(open_window, qtbot, monkeypatch):
    threads, total = set(), Likelihood._sum
    monkeypatch.setattr(Likelihood, "_sum", lambda *args: threads.add(threading.current_thread()) or total(*args))
    tab = open_window(Saved(Bayes(x=np.random.default_rng(5).normal(size=300), likelihood="Cauchy(θ, 1)"))).tab
    for _ in range(3):
        tab.next_page()
    assert threads
    assert threading.main_thread() not in threads


def test_a_stopped_run_does_not_wait_for_its_fit(monkeypatch):
    began, released = threading.Event(), threading.Event()
    monkeypatch.setattr(learners._quiet_svm(), "fit", lambda *_: began.set() or released.wait(60), raising=False)
    with work.stopped_by(began.is_set), pytest.raises(work.Cancelled):
        learners.fitted("svm", 1, 1, 0, np.eye(2), np.arange(2))
    released.set()
