"""Colours the words of a formula or a model."""

from PySide6.QtGui import QColor, QSyntaxHighlighter, QTextDocument

from mcgui.gui.drawing.theme import THEMES, Theme
from mcgui.gui.tab.form.text.words import Kind, coloured_spans

_DARKER_ON_WHITE = 135  # per cent; the series' green is too pale for small text
_LIGHTER_ON_BLACK = 130  # and its purple too dim


def qt_length(text: str) -> int:
    """Returns the length as Qt counts it, with two units for a letter such as 𝜇."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def _colours(theme: Theme) -> dict[Kind, QColor]:
    green = theme.colour(1).darker(_DARKER_ON_WHITE) if theme == THEMES["light"] else theme.colour(1)
    purple = theme.colour(2) if theme == THEMES["light"] else theme.colour(2).lighter(_LIGHTER_ON_BLACK)
    return {
        "distribution": theme.colour(0),
        "function": purple,
        "declared": green,
        "comment": theme.colour("muted"),
    }


class Highlighter(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument) -> None:
        super().__init__(document)
        self.declared: frozenset[str] = frozenset()
        self.colours = _colours(THEMES["light"])

    def restyle(self, theme: Theme) -> None:
        self.colours = _colours(theme)
        self.rehighlight()

    def declare(self, names: frozenset[str]) -> None:
        if names != self.declared:
            self.declared = names
            self.rehighlight()

    def highlightBlock(self, text: str) -> None:
        read = place = 0
        for start, end, kind in coloured_spans(text, self.declared):
            place, read = place + qt_length(text[read:start]), start
            self.setFormat(place, qt_length(text[start:end]), self.colours[kind])
