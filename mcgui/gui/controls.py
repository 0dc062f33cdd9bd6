"""Small widgets with the app's habits: named for screen readers, plain text only, and no theft of the keyboard."""

import html
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QDropEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyle,
    QStyledItemDelegate,
    QVBoxLayout,
    QWidget,
)

W = TypeVar("W", bound=QWidget)
L = TypeVar("L", bound=QBoxLayout)


def tooltip(text: str) -> str:
    return f"<p>{html.escape(text)}</p>" if text else ""


def named(widget: W, name: str, hint: str = "") -> W:
    """Names a widget. A click leaves the focus where it is, so Space and the arrows still work the transport."""
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(hint))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setObjectName(style)
    if wrap:
        result.setMinimumWidth(50)
    return result


def button(text: str, action: Callable[[], object], hint: str = "", style: str = "") -> QPushButton:
    result = named(QPushButton(text), text.rstrip("…"), hint)
    result.setObjectName(style)
    result.clicked.connect(lambda: action())
    return result


def dropped_path(event: QDropEvent) -> Path | None:
    return next((Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()), None)


def _packed(layout: L, widgets: tuple[QWidget, ...], spacing: int, stretch: int) -> L:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for index, widget in enumerate(widgets):
        layout.addWidget(widget, int(index == stretch))
    return layout


def row(*widgets: QWidget, stretch: int = 0) -> QHBoxLayout:
    return _packed(QHBoxLayout(), widgets, 8, stretch)


def column(*widgets: QWidget, stretch: int = 0) -> QVBoxLayout:
    return _packed(QVBoxLayout(), widgets, 0, stretch)


class ElidedLabel(QLabel):
    """One line, cut to fit, with the whole text in its tooltip."""

    def __init__(self, name: str, style: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setAccessibleName(name)
        self.setObjectName(style)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.whole = ""

    def show_text(self, text: str) -> None:
        if text != self.whole:
            self.whole = text
            self.setToolTip(tooltip(text))
            self._elide()

    def _elide(self) -> None:
        line = " ".join(self.whole.split())
        self.setText(self.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, self.contentsRect().width()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._elide()


class Picker(QComboBox):
    def __init__(self, name: str, options: Mapping[str, str], hint: str = "") -> None:
        super().__init__()
        named(self, name, hint)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(10)
        self.setMaxVisibleItems(24)
        self.setItemDelegate(QStyledItemDelegate(self))  # Qt's own paints its rows as the closed box, white on white
        for key, text in options.items():
            self.addItem(text, key)

    def select(self, key: object) -> None:
        self.setCurrentIndex(self.findData(key))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the form past it must not change it


class Scrubber(QSlider):
    """A click jumps straight to the place, and drags from there."""

    def __init__(self, name: str, steps: int, hint: str = "") -> None:
        super().__init__(Qt.Orientation.Horizontal)
        named(self, name, hint)
        self.setRange(0, steps)

    def show_value(self, value: int) -> None:
        """Moves the handle without reporting it, and never from under the mouse."""
        if not self.isSliderDown():
            self.blockSignals(True)
            self.setValue(value)
            self.blockSignals(False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(True)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self.setValue(
                QStyle.sliderValueFromPosition(0, self.maximum(), round(event.position().x()) - 8, self.width() - 16)
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
