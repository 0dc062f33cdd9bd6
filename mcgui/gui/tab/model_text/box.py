"""The box in which a model is typed."""

import math

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QResizeEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QTextEdit

from mcgui.gui.drawing.theme import THEMES, Theme, fixed_font
from mcgui.gui.tab.model_text.completer import Completer
from mcgui.gui.tab.model_text.highlighter import Highlighter, qt_length
from mcgui.gui.tab.model_text.words import declared_names

_LEAST_LINES, _MOST_LINES = 2, 16  # a longer model scrolls, so that the other settings stay in reach
_PIXELS = 12  # of the text, at which a usual line fits the form's least width
_MARK_OPACITY = 0.22


class ModelBox(QPlainTextEdit):
    typed = Signal()
    finished = Signal()  # by Ctrl+Enter, or by leaving

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.setFont(fixed_font(_PIXELS))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setAcceptDrops(False)  # a dropped file belongs to the window
        self._theme, self._text, self._known = THEMES["light"], "", frozenset[str]()
        self.highlighter, self.completer = Highlighter(self.document()), Completer(self)
        self.textChanged.connect(self._changed)

    def restyle(self, theme: Theme) -> None:
        self._theme = theme
        self.highlighter.restyle(theme)
        self.completer.restyle(theme)

    def know(self, names: frozenset[str]) -> None:
        """Takes the names that other settings declare."""
        self._known = names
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
        line, document, height = self.fontMetrics().lineSpacing() + 1, self.document(), 0.0
        block = document.firstBlock()
        while block.isValid() and height < _MOST_LINES * line:
            height += self.blockBoundingRect(block).height()
            block = block.next()
        height = min(max(height, _LEAST_LINES * line), _MOST_LINES * line) + 2 * document.documentMargin()
        margins = self.contentsMargins()
        self.setFixedHeight(math.ceil(height) + margins.top() + margins.bottom())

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
        if event.key() == Qt.Key.Key_Escape:
            event.ignore()  # the window takes the focus away
            return
        before, is_enter = self._text, event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.finished.emit()
        elif is_enter:
            self.insertPlainText("\n")  # with Shift, Qt would put in a line separator
            self.ensureCursorVisible()
        else:
            super().keyPressEvent(event)
        is_letter = event.text().isalnum() or event.text() == "_"
        if self._text != before and (is_letter or self.completer.list.isVisible()):
            self.completer.offer(self.highlighter.declared)
        elif event.key() != Qt.Key.Key_Shift:
            self.completer.list.hide()
        event.accept()  # an arrow at the end of the text must not step the run

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        # A menu or another program has the focus only for a while, as when the next line is being copied.
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.finished.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._grow()
