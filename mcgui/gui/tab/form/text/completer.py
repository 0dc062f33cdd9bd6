"""The list of names that opens under a word as it is typed."""

import re

from PySide6.QtCore import QModelIndex, QStringListModel, Qt
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QPlainTextEdit

from mcgui.gui.drawing.theme import Theme
from mcgui.gui.tab.form.text.highlighter import qt_length
from mcgui.gui.tab.form.text.words import NAME, completions

_LONGEST_NAME = 40  # characters before the cursor that are searched for the word
_MOST_VISIBLE = 8
_MARGIN = 28  # pixels for the padding and a scroll bar


class Completer(QCompleter):
    def __init__(self, box: QPlainTextEdit, in_models: bool) -> None:
        super().__init__(box)
        self._in_models = in_models
        self._box, self._offered, self._typed = box, QStringListModel(self), ""
        self.setModel(self._offered)
        self.setWidget(box)
        self.setMaxVisibleItems(_MOST_VISIBLE)
        self.activated[str].connect(self._insert)  # type: ignore[index]
        self.list.setAccessibleName("Completions")
        self.list.setFont(box.font())

    @property
    def list(self) -> QAbstractItemView:
        popup = self.popup()
        assert popup
        return popup

    def restyle(self, theme: Theme) -> None:
        self.list.setStyleSheet(
            f"QListView {{ background: {theme.paper}; color: {theme.ink}; border: 1px solid {theme.border}; }}"
            "QListView::item { padding: 2px 5px; }"
            f"QListView::item:selected {{ background: {theme.series[0]}; color: {theme.paper}; }}"
        )

    def offer(self, declared: frozenset[str]) -> None:
        """Lists the names that the word before the cursor could become."""
        cursor = self._box.textCursor()
        is_inside = self._box.document().characterAt(cursor.position()).isalnum()
        cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, QTextCursor.MoveMode.KeepAnchor)
        before = cursor.selectedText()
        word = None if is_inside or "#" in before else re.search(f"{NAME}$", before[-_LONGEST_NAME:])
        self._typed = word[0] if word else ""
        self._offered.setStringList(names := completions(self._typed, declared, self._in_models))
        if not names:
            self.list.hide()
            return
        room = self._box.cursorRect().translated(self._box.viewport().pos())
        room.translate(-self._box.fontMetrics().horizontalAdvance(self._typed), 0)
        room.setWidth(self.list.sizeHintForColumn(0) + _MARGIN)
        self.complete(room)
        self.list.setCurrentIndex(QModelIndex())

    def takes(self, event: QKeyEvent) -> bool:
        """Acts on a key that is the open list's. Enter is the box's, unless the arrows have chosen a name."""
        if not self.list.isVisible():
            return False
        chosen, is_enter = self.list.currentIndex().data(), event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if event.key() == Qt.Key.Key_Tab or (is_enter and chosen):
            self._insert(chosen or self._offered.stringList()[0])
        elif event.key() != Qt.Key.Key_Escape:
            return False
        self.list.hide()
        return True

    def _insert(self, completion: str) -> None:
        name, bracket, _ = completion.partition("(")
        cursor = self._box.textCursor()
        has_bracket = self._box.document().characterAt(cursor.position()) == "("
        cursor.setPosition(cursor.position() - qt_length(self._typed), QTextCursor.MoveMode.KeepAnchor)
        cursor.insertText(name if has_bracket else name + bracket)
        self._box.setTextCursor(cursor)
