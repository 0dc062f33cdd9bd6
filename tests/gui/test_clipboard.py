import io
import sys

import pytest
from PySide6.QtWidgets import QApplication

from mcgui import Integration
from mcgui.files.embedding import from_png
from mcgui.files.experiment import Saved, from_text
from mcgui.files.report.note import as_markdown
from mcgui.gui.tab.form.data.dialog import DataDialog


@pytest.fixture
def clipboard():
    yield QApplication.clipboard()
    QApplication.clipboard().clear()


def test_a_copied_picture_holds_its_experiment_and_copied_text_its_symbols(open_window, settle, clipboard):
    window = open_window(Saved(settings := Integration(formula="-x", draws=300)))
    frame = settle(window.tab)
    window.sharing.copy_picture()
    name = 'application/x-qt-windows-mime;value="PNG"' if sys.platform == "win32" else "image/png"
    png = io.BytesIO(clipboard.mimeData().data(name).data())
    assert from_text(from_png(png)).settings == settings
    window.sharing.copy_text(as_markdown)
    assert clipboard.text() == as_markdown(frame)
    assert "−0." in clipboard.text()


def test_cells_from_excel_are_pasted_as_a_table(qtbot, clipboard):
    dialog = DataDialog(None, "Data", "")
    clipboard.setText("身長\t体重\r\n170\t60\r\n160\t50\r\n")
    dialog.box.paste()
    qtbot.waitUntil(dialog.use.isEnabled, timeout=10_000)
    with qtbot.waitSignal(dialog.chosen) as chosen:
        dialog.use.click()
    assert chosen.args == ['"身長","体重"\n170,60\n160,50']
