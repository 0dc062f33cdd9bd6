"""The dialog that takes a pasted table or a file, and shows how each column was read."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QFileDialog,
    QHeaderView,
    QPlainTextEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from mcgui.base.errors import SettingsError
from mcgui.gui.controls import button, dropped_path, label, row, tooltip
from mcgui.gui.drawing.theme import fixed_font
from mcgui.gui.tab.form.data.report import Report, report_on
from mcgui.gui.tab.form.fields import TABLE_FILES
from mcgui.settings.tables.columns import summary
from mcgui.settings.tables.files import table_text

_LONGEST_EDITED = 300_000  # characters; Qt takes seconds to lay out much more
_PREVIEW = 10_000  # characters shown of a longer table
_PAUSE_MS, _POLL_MS = 200, 20
_TAB_STOP = 12  # characters, so that most pasted columns line up
_HINT = "Paste columns from a spreadsheet, with their names in the first row, or open a file."
_LONG_HINT = "This is the start of a table that is too long to edit here. A paste or a file replaces it."


class _TableBox(QPlainTextEdit):
    """Holds a table of any length, but shows only the start of a long one."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__(lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap, tabChangesFocus=True)
        self.setAccessibleName("The table")
        self.setPlaceholderText("y, group\n4.2, control\n5.1, treated")
        self.setFont(fixed_font(12))
        self.setTabStopDistance(_TAB_STOP * self.fontMetrics().horizontalAdvance("0"))
        self.setAcceptDrops(False)  # a dropped file belongs to the dialog
        self.long_text = ""
        self.textChanged.connect(self.changed)

    def table(self) -> str:
        return self.long_text or self.toPlainText()

    def show_table(self, text: str) -> None:
        self.long_text = text if len(text) > _LONGEST_EDITED else ""
        self.setReadOnly(bool(self.long_text))
        self.setPlainText(text[:_PREVIEW].rsplit("\n", 1)[0] + "\n…" if self.long_text else text)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if self.long_text or len(source.text()) > _LONGEST_EDITED:
            self.show_table(source.text())
        else:
            super().insertFromMimeData(source)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.long_text and event.matches(QKeySequence.StandardKey.Paste):  # which a read-only box would ignore
            self.insertFromMimeData(QApplication.clipboard().mimeData())
        else:
            super().keyPressEvent(event)


class DataDialog(QDialog):
    chosen = Signal(str)  # the table as it is stored

    def __init__(self, parent: QWidget, title: str, text: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAcceptDrops(True)
        self.resize(680, 540)
        self._stored = ""
        self._reader = ThreadPoolExecutor(1)  # the longest tables take seconds
        self._reading: Future[Report] | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._read)
        self.box, self.hint, self.status = _TableBox(), label(style="caption", wrap=True), label(wrap=True)
        self.error = label(style="error", wrap=True)
        self.columns = QTreeWidget()
        self.columns.setRootIsDecorated(False)
        self.columns.setAccessibleName("How each column was read")
        self.columns.setHeaderLabels(["Name in the model", "Read as", "Missing"])
        self.columns.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.columns.header().setStretchLastSection(False)
        self.columns.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.columns.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.use = button("Use this table", self._use, style="primary")
        self.clear = button("Clear", lambda: self.box.show_table(""))
        self._lay_out()
        self.box.changed.connect(self._changed)
        self.box.show_table(text)
        self._changed()
        self.box.selectAll()  # so that a paste replaces it
        self.box.setFocus()

    def _lay_out(self) -> None:
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 14, 16, 14)
        layout.setSpacing(8)
        for widget, stretch in ((self.hint, 0), (self.box, 3), (self.status, 0), (self.error, 0), (self.columns, 2)):
            layout.addWidget(widget, stretch)
        buttons = button("Open a file…", self._browse), self.clear, QWidget(), button("Cancel", self.reject), self.use
        layout.addLayout(row(*buttons, stretch=2))
        self.use.setDefault(True)

    def _changed(self) -> None:
        if self._reading:
            self._reading.cancel()
        self._reading = None
        self.hint.setText(_LONG_HINT if self.box.long_text else _HINT)
        self.use.setEnabled(False)
        self._show_status("Reading…")
        self._timer.start(_PAUSE_MS)

    def _show_status(self, status: str = "", error: str = "") -> None:
        for line, text in ((self.status, status), (self.error, error)):
            line.setText(text)
            line.setVisible(bool(text))

    def _read(self) -> None:
        self._reading = self._reading or self._reader.submit(report_on, self.box.table())
        if not self._reading.done():
            self._timer.start(_POLL_MS)
            return
        self.columns.clear()
        try:
            report = self._reading.result()
        except SettingsError as error:
            self._show_status(error=error.sentence)
            return
        self._stored = report.stored
        for cells in report.rows:
            QTreeWidgetItem(self.columns, list(cells)).setToolTip(1, tooltip(cells[1]))
        self._show_status(summary(report.stored) or "No data")
        self.use.setText("Use this table" if report.stored else "Use no data")
        self.use.setEnabled(True)

    def _use(self) -> None:
        self.chosen.emit(self._stored)
        self.accept()

    def _browse(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Open a table", "", TABLE_FILES)[0]:
            self.load(Path(path))

    def load(self, path: Path) -> None:
        try:
            self.box.show_table(table_text(path))
        except SettingsError as error:
            self._show_status(self.status.text(), error.sentence)

    def done(self, result: int) -> None:
        self._timer.stop()
        self._reader.shutdown(wait=False, cancel_futures=True)
        super().done(result)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_path(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := dropped_path(event):
            self.load(path)
