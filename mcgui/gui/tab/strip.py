"""The words round the plots: above them the page buttons and what the last step did, and under them any notes."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QTabBar, QWidget

from mcgui.gui.controls import named, row, tooltip
from mcgui.gui.drawing.theme import font, text_width, wrapped
from mcgui.study.model import Page

_MARGIN, _HEIGHT = 18, 36
_NOTE_LINE, _MOST_LINES = 17.5, 2  # a line of Japanese is this tall
WORDS_HEIGHT = _HEIGHT + _MOST_LINES * _NOTE_LINE  # the most that the strip and the notes take


class _Lines(QLabel):
    """Text on one line or two, cut to fit, with the whole of it in its tooltip."""

    def __init__(self, name: str, style: str, pixels: int) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setAccessibleName(name)
        self.setObjectName(style)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.whole, self._pixels, self._zoom = "", pixels, 1.0

    def enlarge(self, zoom: float) -> None:
        self._zoom, pixels = zoom, round(self._pixels * zoom)
        self.setFont(font(pixels, tabular=True))
        self.setStyleSheet(f"#{self.objectName()} {{ font-size: {pixels}px; }}")
        self._fit()

    def show_text(self, text: str) -> None:
        if text != self.whole:
            self.whole = text
            self.setToolTip(tooltip(text))
            self._fit()

    def _fit(self) -> None:
        width, pixels = self.contentsRect().width() - 1, round(self._pixels * self._zoom)
        lines = wrapped(self.whole, width, pixels, _MOST_LINES, tabular=True)
        # Two sentences read best on a line each.
        sentences = re.split(r"(?<=\.) ", self.whole, maxsplit=1)
        if len(lines) == len(sentences) and all(text_width(each, pixels, False, True) <= width for each in sentences):
            lines = sentences
        self.setText("\n".join(lines))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()


class _Notes(_Lines):
    """Keeps a line free, and a second once it has needed it, or a note that comes and goes would shake the plots."""

    def __init__(self) -> None:
        super().__init__("Notes", "caption", 12)
        self.held_lines = 1
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setContentsMargins(_MARGIN, 0, _MARGIN, 0)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def _fit(self) -> None:
        super()._fit()
        if self.isVisible():
            self.held_lines = max(self.held_lines, self.text().count("\n") + 1)
        self.setFixedHeight(round(_NOTE_LINE * self.held_lines * self._zoom))


class Strip(QWidget):
    """Holds the page buttons and the narration. The tab puts `notes` under the plots."""

    def __init__(self) -> None:
        super().__init__()
        self.pages = named(QTabBar(drawBase=False, expanding=False, usesScrollButtons=False), "Plots to show")
        self.pages.setObjectName("pages")
        self.narration = _Lines("What the last step did", "narration", 13)
        self.narration.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.notes = _Notes()
        self.setLayout(layout := row(self.pages, self.narration, stretch=1))
        layout.setContentsMargins(_MARGIN, 0, _MARGIN, 0)
        layout.setAlignment(self.pages, Qt.AlignmentFlag.AlignVCenter)

    def enlarge(self, zoom: float) -> None:
        self.setStyleSheet(f"#pages::tab {{ font-size: {round(12 * zoom)}px; }}")
        self.setFixedHeight(round(_HEIGHT * zoom))
        self.narration.enlarge(zoom)
        self.notes.enlarge(zoom)

    def show_pages(self, pages: tuple[Page, ...], shown: Page) -> None:
        """Starts on a new run."""
        self.pages.blockSignals(True)
        if pages != tuple(Page(self.pages.tabData(tab), self.pages.tabText(tab)) for tab in range(self.pages.count())):
            while self.pages.count():
                self.pages.removeTab(0)
            for page in pages:
                self.pages.setTabData(self.pages.addTab(page.label), page.key)
        self.pages.setCurrentIndex(pages.index(shown))
        self.pages.blockSignals(False)
        self.pages.setVisible(len(pages) > 1)
        self.notes.held_lines = 1

    def show_words(self, notes: str, narration: str = "") -> None:
        self.notes.show_text(notes)
        self.narration.show_text(narration)
