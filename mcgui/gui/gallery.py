"""Help: the examples, with a thumbnail of each, and a short guide to typing."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QListView, QListWidget, QListWidgetItem, QTextBrowser, QVBoxLayout, QWidget

from mcgui.files.examples import examples
from mcgui.gui.controls import label, named, tooltip
from mcgui.gui.style import resource

THUMBNAIL = QSize(240, 135)

_GUIDE = """
| To type | Write |
|---|---|
| A formula | `(cos 50x + sin 20x)^2`, `2πx`, `√x`, `e^(-x)`, `abs(x)`, `4(x² + y² ≤ 1)`, `dnorm(x, mean=4)` |
| A domain | `x in [0, 1]`, `x from 0 to inf`, `x in [0, 1]; y in [0, x]`, `x ~ Normal(0, 1)`, `x1..x10 in [0, 1]` |
| A distribution | `N(4, 1)`, `4.5 + Exponential(rate=1)`, `0.9 Normal(0, 1) + 0.1 Cauchy(0, 1)` |
| Parameters | `a = 2` for a slider, `a = 0, 2, 4` for panels, `a = 0.5..10` for a curve |
| A sample | `[8, 3, 4]`, or paste a column |
| A count | `10,000`, `1e4`, `10k` |

| To do | Press |
|---|---|
| Play or pause, step, restart, finish | Space, ← and →, Home, End |
| Leave a text field | Esc |
| Zoom, pan, maximise a plot | Wheel, drag, double-click |
| Log axes, reset, copy one plot | Right-click, or the View menu |
"""


class Gallery(QDialog):
    chosen = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Examples")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.list = named(QListWidget(), "Examples")
        self.list.setViewMode(QListView.ViewMode.IconMode)
        self.list.setIconSize(THUMBNAIL)
        self.list.setWordWrap(True)
        self.list.setGridSize(THUMBNAIL + QSize(20, 50))
        self.list.setMovement(QListView.Movement.Static)
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        for name, saved in examples().items():
            item = QListWidgetItem(QIcon(resource(f"examples/{name}.png")), saved.title, self.list)
            item.setData(Qt.ItemDataRole.UserRole, name)
            item.setToolTip(tooltip(saved.note))
        self.list.itemClicked.connect(self._choose)
        self.list.itemActivated.connect(self._choose)
        layout = QVBoxLayout(self)
        layout.addWidget(label("In teaching order. Click one to run it.", "caption"))
        layout.addWidget(self.list)
        self.resize(1090, 660)

    def _choose(self, item: QListWidgetItem) -> None:
        self.chosen.emit(item.data(Qt.ItemDataRole.UserRole))
        self.accept()


class Guide(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Typing and keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        QVBoxLayout(self).addWidget(text := named(QTextBrowser(), "Guide"))
        text.setMarkdown(_GUIDE)
        self.resize(820, 440)
