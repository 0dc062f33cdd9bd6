"""Help: the examples by chapter, with a thumbnail of each."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QDialog, QGridLayout, QListView, QListWidget, QListWidgetItem, QWidget

from mcgui.files.examples import chapters, examples
from mcgui.gui.controls import label, named, tooltip
from mcgui.gui.drawing.theme import font
from mcgui.gui.shell.search import SearchBox
from mcgui.gui.shell.style import resource

THUMBNAIL = QSize(240, 135)
_TILE = THUMBNAIL + QSize(8, 40)  # with two lines of title
_HEADING_HEIGHT, _SPACING = 30, 3
_CONTENTS_WIDTH = 215
_SIZE = QSize(1290, 680)  # four tiles abreast
_NAME = Qt.ItemDataRole.UserRole


class _Tiles(QListWidget):
    """A heading is a tile as wide as the list, so one list scrolls through every chapter."""

    def __init__(self) -> None:
        super().__init__()
        named(self, "Examples")
        self.headings: dict[str, QListWidgetItem] = {}
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setIconSize(THUMBNAIL)
        self.setWordWrap(True)
        self.setSpacing(_SPACING)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.verticalScrollBar().setSingleStep(_HEADING_HEIGHT)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def add_heading(self, chapter: str) -> None:
        item = self.headings[chapter] = QListWidgetItem(chapter, self)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setForeground(self.palette().windowText().color())
        item.setFont(font(15, bold=True))
        item.setTextAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom)

    def add_example(self, name: str) -> QListWidgetItem:
        saved = examples()[name]
        item = QListWidgetItem(QIcon(resource(f"examples/{name}.png")), saved.title, self)
        item.setData(_NAME, name)
        item.setToolTip(tooltip(f"{saved.settings.title}. {saved.note}"))
        item.setSizeHint(_TILE)
        return item

    def resizeEvent(self, event: QResizeEvent) -> None:
        for heading in self.headings.values():
            heading.setSizeHint(QSize(self.viewport().width() - 4 * _SPACING, _HEADING_HEIGHT))
        super().resizeEvent(event)


class Gallery(QDialog):
    chosen = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Examples")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.search, self.count = SearchBox("Search the examples", self._filter), label(style="caption")
        self.contents, self.list = named(QListWidget(), "Chapters"), _Tiles()
        self.contents.setObjectName("contents")
        self.contents.setFixedWidth(_CONTENTS_WIDTH)
        self.tiles: dict[str, QListWidgetItem] = {}
        for chapter, names in chapters().items():
            self.contents.addItem(chapter)
            self.list.add_heading(chapter)
            self.tiles |= {name: self.list.add_example(name) for name in names}
        self.contents.currentItemChanged.connect(self._turn_to)
        self.contents.itemClicked.connect(self._turn_to)
        self.list.itemClicked.connect(self._choose)
        self.list.itemActivated.connect(self._choose)
        self.search.returnPressed.connect(self._choose_first)
        layout = QGridLayout(self)
        for place, widget in enumerate((self.search, self.count, self.contents, self.list)):
            layout.addWidget(widget, *divmod(place, 2))
        layout.setColumnStretch(1, 1)
        self._filter()
        self.resize(_SIZE.boundedTo(parent.size()))

    def found(self) -> list[str]:
        return [name for name, tile in self.tiles.items() if not tile.isHidden()]

    def _filter(self) -> None:
        for place, (chapter, names) in enumerate(chapters().items()):
            for name in names:
                saved = examples()[name]
                typed = (value for value in saved.settings.values().values() if isinstance(value, str))
                is_found = self.search.finds(name, chapter, saved.title, saved.note, saved.settings.title, *typed)
                self.tiles[name].setHidden(not is_found)
            is_empty = all(self.tiles[name].isHidden() for name in names)
            self.list.headings[chapter].setHidden(is_empty)
            self.contents.setRowHidden(place, is_empty)
        count = len(self.found())
        self.count.setText(
            f"{count} of {len(self.tiles)} examples. Click one to run it." if count else "No example has these words."
        )

    def _turn_to(self, chapter: QListWidgetItem | None) -> None:
        if chapter:
            self.list.scrollToItem(self.list.headings[chapter.text()], QListView.ScrollHint.PositionAtTop)

    def _choose_first(self) -> None:
        if found := self.found():
            self._choose(self.tiles[found[0]])

    def _choose(self, item: QListWidgetItem) -> None:
        if name := item.data(_NAME):
            self.chosen.emit(name)
            self.accept()
