"""The box that opens over a label or a note."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from mcgui.gui.controls import tooltip
from mcgui.gui.keys import shown
from mcgui.study.annotations import LONGEST_TEXT

_LEAST_WIDTH, _SPARE = 260, 60  # pixels: of the box, and beyond the text that it starts with


class TextBox(QLineEdit):
    """Enter, or a click elsewhere, keeps the text. Escape drops it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, maxLength=LONGEST_TEXT, placeholderText="Text, with $TeX$ if you like")
        self._keep: Callable[[str], None] | None = None
        self.setAccessibleName("Label or note")
        self.setToolTip(tooltip(shown("Enter keeps this, and Escape drops it. Mathematics goes between dollar signs.")))
        self.hide()

    def open(self, text: str, centre: QPointF, keep: Callable[[str], None]) -> None:
        self.finish()
        self._keep, parent = keep, self.parentWidget()
        assert parent
        width = min(max(_LEAST_WIDTH, self.fontMetrics().horizontalAdvance(text) + _SPARE), parent.width())
        height = self.sizeHint().height()
        left = max(0, min(round(centre.x() - width / 2), parent.width() - width))
        self.setGeometry(left, max(0, min(round(centre.y() - height / 2), parent.height() - height)), width, height)
        self.setText(text)
        self.selectAll()
        self.show()
        self.setFocus()

    def finish(self, keeping: bool = True) -> None:
        keep, self._keep = self._keep, None
        if keep is None:
            return
        if self.hasFocus() and (parent := self.parentWidget()):
            parent.setFocus()
        self.hide()
        if keeping:
            keep(" ".join(self.text().split()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.finish(keeping=event.key() != Qt.Key.Key_Escape)
        else:
            super().keyPressEvent(event)
        event.accept()  # the window's plain keys are not meant

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        # Its own menu, or the window of an input method, takes the focus only for a moment.
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.finish()
