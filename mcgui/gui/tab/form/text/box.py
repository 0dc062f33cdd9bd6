"""The box in which a number, a formula or a model is typed."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QRect, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QResizeEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QTextEdit

from mcgui.gui.drawing.theme import THEMES, Theme, fixed_font
from mcgui.gui.tab.form.text.completer import Completer
from mcgui.gui.tab.form.text.highlighter import Highlighter, qt_length
from mcgui.gui.tab.form.text.words import declared_names

_PIXELS = 12  # of the text, at which a usual line fits the form's least width
_LEAST_WIDTH, _LEAST_HEIGHT = 60, 28  # one line is as high as a drop-down
_MARK_OPACITY = 0.22


@dataclass(frozen=True)
class Manner:
    most_lines: int  # longer text scrolls, so that the other settings stay in reach
    is_code: bool  # coloured and completed, in letters of even width
    enter_runs: bool


NUMBER = Manner(most_lines=3, is_code=False, enter_runs=True)
FORMULA = Manner(most_lines=6, is_code=True, enter_runs=True)
MODEL = Manner(most_lines=16, is_code=True, enter_runs=False)


class TextBox(QPlainTextEdit):
    typed = Signal()
    finished = Signal()  # by Enter, which in a model needs Ctrl, or by leaving

    def __init__(self, manner: Manner, in_models: bool) -> None:
        super().__init__(tabChangesFocus=True)
        self.manner = manner
        self.setObjectName("line")
        if manner.is_code:
            self.setFont(fixed_font(_PIXELS))
        self.setMinimumWidth(_LEAST_WIDTH)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setAcceptDrops(False)  # a dropped file belongs to the window
        self._theme, self._text, self._known = THEMES["light"], "", frozenset[str]()
        self.highlighter, self.completer = Highlighter(self.document()), Completer(self, in_models)
        if not manner.is_code:
            self.highlighter.setDocument(None)
        self.textChanged.connect(self._changed)

    def restyle(self, theme: Theme) -> None:
        self._theme = theme
        self.highlighter.restyle(theme)
        self.completer.restyle(theme)

    def know(self, names: frozenset[str]) -> None:
        """Takes the names that other settings declare."""
        self._known = names
        if self.manner.is_code:
            self.highlighter.declare(names | declared_names(self._text))

    def show_text(self, text: str) -> None:
        with QSignalBlocker(self):
            self.setPlainText(text)
        self._text = self.toPlainText()
        self._refresh()

    def _changed(self) -> None:
        if (text := self.toPlainText()) != self._text:  # Qt reports new colours as a change too
            self._text = text
            self._refresh()
            self.typed.emit()

    def _refresh(self) -> None:
        self.know(self._known)
        self._grow()

    def _grow(self) -> None:
        document, margins = self.document(), self.contentsMargins()
        line, most = self.fontMetrics().lineSpacing() + 1, self.manner.most_lines
        block, height = document.firstBlock(), 0.0
        while block.isValid() and height < most * line:
            height += self.blockBoundingRect(block).height()
            block = block.next()
        if document.isEmpty():
            room = QRect(0, 0, self.viewport().width() - round(document.documentMargin()), 0)
            hint = self.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, self.placeholderText())
            height = max(height, hint.height() + document.documentMargin())
        # The last block's height includes the margin under it.
        height = min(height + document.documentMargin(), most * line + 2 * document.documentMargin())
        self.setFixedHeight(max(math.ceil(height) + 1 + margins.top() + margins.bottom(), _LEAST_HEIGHT))
        is_full = height >= most * line
        self.setVerticalScrollBarPolicy(
            Qt.ScrollBarPolicy.ScrollBarAsNeeded if is_full else Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        )

    def mark(self, start: int, end: int) -> None:
        """Marks these characters as the place of an error, and scrolls to them."""
        cursor = QTextCursor(self.document())
        cursor.setPosition(qt_length(self._text[:start]))
        if not self.hasFocus():
            self.setTextCursor(cursor)
        cursor.setPosition(qt_length(self._text[:end]), QTextCursor.MoveMode.KeepAnchor)
        look = QTextCharFormat()
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        look.setUnderlineColor(self._theme.colour("bad"))
        look.setBackground(self._theme.colour("bad", _MARK_OPACITY))
        selection = QTextEdit.ExtraSelection()
        selection.cursor, selection.format = cursor, look
        self.setExtraSelections([selection])
        if not self.viewport().rect().contains(self.cursorRect(cursor).center()):
            self.verticalScrollBar().setValue(cursor.block().firstLineNumber())

    def _is_settings_undo(self, event: QKeyEvent) -> bool:
        """Returns whether the key steps through the settings' history, as it does once the text has none left."""
        keys, document = QKeySequence.StandardKey, self.document()
        return (event.matches(keys.Undo) and not document.isUndoAvailable()) or (
            event.matches(keys.Redo) and not document.isRedoAvailable()
        )

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and self._is_settings_undo(event):
            event.ignore()
            return False
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and self.completer.takes(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        turns_page = self.manner.enter_runs and event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
        if event.key() == Qt.Key.Key_Escape or turns_page:
            event.ignore()  # these are the window's
            return
        before, is_enter = self._text, event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and (self.manner.enter_runs or event.modifiers() & Qt.KeyboardModifier.ControlModifier):
            self.finished.emit()
        elif is_enter:
            self.insertPlainText("\n")  # with Shift, Qt would put in a line separator
            self.ensureCursorVisible()
        else:
            super().keyPressEvent(event)
        is_letter = event.text().isalnum() or event.text() == "_"
        if self.manner.is_code and self._text != before and (is_letter or self.completer.list.isVisible()):
            self.completer.offer(self.highlighter.declared)
        elif event.key() != Qt.Key.Key_Shift:
            self.completer.list.hide()
        event.accept()  # an arrow at the end of the text must not step the run

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        if self.manner.enter_runs and event.reason() in (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
        ):
            self.selectAll()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        # A menu or another program has the focus only for a while, as when the next line is being copied.
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.setTextCursor(self._unselected())
            self.finished.emit()

    def _unselected(self) -> QTextCursor:
        cursor = self.textCursor()
        cursor.clearSelection()
        return cursor

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._grow()
