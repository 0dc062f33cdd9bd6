import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from mcgui.files.experiment import Saved
from tests.gui.gestures import CONTROL, LEFT, Key


@pytest.fixture
def tab(sums, open_window):
    return open_window(Saved(sums(data="z\n1\n2"))).tab


def paste(qtbot, dialog, text):
    QApplication.clipboard().setText(text)
    qtbot.keyClick(dialog.box, Key.Key_V, CONTROL)
    qtbot.waitUntil(lambda: dialog.status.text() != "Reading…", timeout=60_000)


def drop(window, path):
    (content := QMimeData()).setUrls([QUrl.fromLocalFile(str(path))])
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, content, LEFT, Qt.KeyboardModifier.NoModifier))


def test_a_paste_shows_how_each_column_was_read(tab, qtbot, settle):
    dialog = (field := tab.form.fields["data"]).edit()
    paste(qtbot, dialog, "my y\tg\tok\n1.5\tb\tTRUE\n2\ta\t\n")
    items = map(dialog.columns.topLevelItem, range(3))
    assert [list(map(item.text, range(3))) for item in items] == [
        ["my_y", "Numbers from 1.5 to 2", ""],
        ["g", "A factor: 1 = a, 2 = b", ""],
        ["ok", "TRUE is 1, FALSE is 0", "1"],
    ]
    dialog.use.click()
    assert settle(tab).estimates[0].value == pytest.approx(2.25, abs=0.05)
    assert field.summary.whole == "my_y, g, ok: 2 rows"
    assert "my_y" in tab.form.fields["model"].box.highlighter.declared


def test_a_bad_table_cannot_be_used_and_cancel_changes_nothing(tab, qtbot):
    dialog = tab.form.fields["data"].edit()
    paste(qtbot, dialog, "y\n1\n2\n3 kg\n4")
    assert dialog.error.text().startswith("Line 4")
    assert not dialog.use.isEnabled()
    dialog.reject()
    assert not tab.form.changes()


def test_clearing_can_be_undone(tab, qtbot, settle):
    dialog = tab.form.fields["data"].edit()
    dialog.clear.click()
    qtbot.waitUntil(dialog.use.isEnabled)
    dialog.use.click()
    assert settle(tab).snapshot.study.settings.data is None
    tab.editor.undo()
    settle(tab)
    assert tab.form.fields["data"].summary.whole == "z: 2 rows"


def test_a_long_table_is_kept_whole_and_replaced_by_a_paste(tab, qtbot):
    dialog = tab.form.fields["data"].edit()
    paste(qtbot, dialog, "y\n" + "0.123456789012\n" * 30_000)
    assert (dialog.status.text(), dialog.box.isReadOnly()) == ("y: 30,000 rows", True)
    paste(qtbot, dialog, "w\n1")
    assert (dialog.status.text(), dialog.box.isReadOnly()) == ("w: 1 row", False)
    dialog.reject()


def test_a_dropped_file_is_loaded_or_its_fault_is_named(tab, qtbot, settle, tmp_path):
    (path := tmp_path / "d.csv").write_text("y\n1\n2\n3 kg\n4")
    drop(tab.window(), path)
    qtbot.waitUntil(lambda: tab.form.fields["data"].error.text().startswith("Line 4"))
    path.write_text("y\n1\n2\n3\n4")
    drop(tab.window(), path)
    assert settle(tab).snapshot.study.settings.data == '"y"\n1\n2\n3\n4'
