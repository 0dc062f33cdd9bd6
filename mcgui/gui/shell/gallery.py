"""Help: the examples, with a thumbnail of each."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QListView, QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from mcgui.files.examples import examples
from mcgui.gui.controls import label, named, tooltip
from mcgui.gui.shell.style import resource

THUMBNAIL = QSize(240, 135)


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
