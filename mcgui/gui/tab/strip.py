"""The strip between the results and the plots: the page buttons, what the last step did, and any notes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QTabBar, QWidget

from mcgui.gui.controls import ElidedLabel, column, label, named, row, tooltip
from mcgui.study.model import Page

_HEIGHT, _HEIGHT_FOR_BOTH = 38, 54  # a note may take two lines, and the narration one more
_LINE, _USUAL_LINES = 15, 2  # a longer note gets one line more


class Strip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._zoom, self._holds_both, self._holds_long = 1.0, False, False
        self.pages = named(QTabBar(drawBase=False, expanding=False, usesScrollButtons=False), "Plots to show")
        self.pages.setObjectName("pages")
        self.narration = ElidedLabel("What the last step did", "narration")
        self.narration.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.narration.hide()
        self.notes = label(style="caption", wrap=True)
        self.notes.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.notes.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._words = QWidget()
        self._words.setLayout(column(self.narration, self.notes, stretch=1))
        self.setLayout(layout := row(self.pages, self._words, stretch=1))
        layout.setContentsMargins(18, 0, 18, 0)
        layout.setAlignment(self.pages, Qt.AlignmentFlag.AlignVCenter)

    def enlarge(self, zoom: float) -> None:
        self._zoom = zoom
        self.setStyleSheet(
            f"#caption, #pages::tab {{ font-size: {round(12 * zoom)}px; }} "
            f"#narration {{ font-size: {round(13 * zoom)}px; }}"
        )
        self._fit()

    def _fit(self) -> None:
        height = (_HEIGHT_FOR_BOTH if self._holds_both else _HEIGHT) + _LINE * self._holds_long
        self.setFixedHeight(round(height * self._zoom))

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
        self._holds_both = self._holds_long = False

    def show_words(self, notes: str, narration: str = "") -> None:
        if notes != self.notes.text():
            self.notes.setText(notes)
            self.notes.setToolTip(tooltip(notes))
        self.narration.show_text(narration)
        self.narration.setVisible(bool(narration))
        self.notes.setVisible(bool(notes) or not narration)
        # Once it has grown it stays so for the run, or a note that comes and goes would shake the plots.
        self._holds_both |= bool(notes and narration)
        lines = self.notes.heightForWidth(self._words.width()) / self.notes.fontMetrics().lineSpacing()
        self._holds_long |= self.isVisible() and round(lines) > _USUAL_LINES
        self._fit()
