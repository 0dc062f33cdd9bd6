"""Colours and fonts. The palette starts from Okabe and Ito's, and colour-blind readers can tell all of it apart."""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from PySide6.QtCore import QPointF, QTextBoundaryFinder
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontMetricsF, QPainter

from mcgui.base.assets import RESOURCES
from mcgui.plots.marks import Role
from mcgui.plots.roles import HIGHLIGHT, TAIL

BASELINE = 0.36  # ems below the middle of a line
_UTF16 = "utf-16-le"


@dataclass(frozen=True)
class Theme:
    paper: str
    side: str
    ink: str
    muted: str
    border: str
    grid: str
    bad: str
    highlight: str
    tail: str
    series: tuple[str, ...]

    def colour(self, role: Role, opacity: float = 1.0) -> QColor:
        """Returns a colour that is shared, so copy it before changing it."""
        if isinstance(role, str):
            return _colour(getattr(self, role), opacity)
        reserved = {HIGHLIGHT: self.highlight, TAIL: self.tail}
        return _colour(reserved.get(role) or self.series[role % len(self.series)], opacity)


@lru_cache(maxsize=1024)
def _colour(name: str, opacity: float) -> QColor:
    colour = QColor(name)
    colour.setAlphaF(opacity)
    return colour


THEMES = {
    "light": Theme(
        "#ffffff", "#f4f6f8", "#1c2430", "#5b6878", "#ced5de", "#edf0f4", "#b10045", "#d55e00", "#f07bb5",
        ("#0072b2", "#00a574", "#5416a1", "#d3a000", "#00c4e0", "#6b2f0a", "#a672ff", "#8a8a8a"),
    ),
    "dark": Theme(
        "#171b21", "#20262e", "#e8ecf1", "#9aa7b6", "#3b4552", "#232932", "#fa4468", "#f0803c", "#da8bbb",
        ("#56b4e9", "#0ca285", "#8a5cff", "#ffcc80", "#85e0c4", "#94622e", "#b73ea6", "#b5b5b5"),
    ),
}  # fmt: skip


@cache
def _families() -> list[str]:
    """Loads the bundled typefaces, and returns their names. The second has the few symbols that the first lacks."""
    for path in sorted((RESOURCES / "fonts").glob("*.[ot]tf")):
        QFontDatabase.addApplicationFontFromData(path.read_bytes())
    return ["Inter", "DejaVu Sans Mono"]


@cache
def font(pixels: int, bold: bool = False, tabular: bool = False) -> QFont:
    """Returns an unhinted font, so that text takes the same room on screen, at any scale and in vector formats.

    Tabular digits have one width, so a number that changes holds still. Stills do without them, as SVG cannot ask
    for them and they would be copied out of a PDF as other characters.
    """
    result = QFont(_families())
    result.setPixelSize(pixels)
    result.setBold(bold)
    result.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    result.setFeature(QFont.Tag("tnum"), tabular)
    result.setFeature(QFont.Tag("calt"), False)  # or a typed 2*3 or x<-1 would be drawn as other symbols
    return result


def fixed_font(pixels: int) -> QFont:
    """Returns a font of even widths, for a model or a table."""
    result = QFont(_families()[::-1])
    result.setPixelSize(pixels)
    return result


@lru_cache(maxsize=4096)
def text_width(text: str, pixels: int, bold: bool = False, tabular: bool = False) -> float:
    return QFontMetricsF(font(pixels, bold, tabular)).horizontalAdvance(text)


def elided(text: str, width: float, pixels: int, bold: bool = False, tabular: bool = False) -> str:
    if (full := text_width(text, pixels, bold, tabular)) <= width:
        return text
    text = text[: max(0, int(len(text) * width / full))]
    while text and text_width(text + "…", pixels, bold, tabular) > width:
        text = text[:-1]
    return text + "…"


def _pieces(text: str) -> Iterator[str]:
    """Yields the parts between which a line may break: words, or single characters in Japanese and Chinese."""
    for word in text.split():
        if all(unicodedata.east_asian_width(character) not in "WF" for character in word):
            yield f" {word}"
            continue
        # Qt knows which characters may not start or end a line, and counts in UTF-16.
        finder, units, start = QTextBoundaryFinder(QTextBoundaryFinder.BoundaryType.Line, word), word.encode(_UTF16), 0
        while (stop := finder.toNextBoundary()) > 0:
            yield " " * (not start) + units[2 * start : 2 * stop].decode(_UTF16)
            start = stop


def wrapped(text: str, width: float, pixels: int, most: int = 99, tabular: bool = False) -> list[str]:
    """Returns at most `most` lines, the last cut short if the text needs more."""
    if text and text_width(line := " ".join(text.split()), pixels, False, tabular) <= width:
        return [line]
    lines = broken(text, lambda line: text_width(line, pixels, False, tabular) <= width, most)
    return [elided(line, width, pixels, False, tabular) for line in lines]


def broken(text: str, fits: Callable[[str], bool], most: int) -> list[str]:
    """Returns at most `most` lines. The last does not fit if the text needs more."""
    lines: list[str] = []
    for piece in _pieces(text):
        if lines and fits(lines[-1] + piece):
            lines[-1] += piece
        elif len(lines) < most:
            lines.append(piece.lstrip())
        else:
            lines[-1] += piece
            break
    return lines


def write(
    painter: QPainter,
    x: float,
    y: float,
    text: str,
    colour: str | QColor,
    pixels: int,
    align: float = 0,
    bold: bool = False,
    tabular: bool = False,
) -> None:
    """Writes plain text, centred on `y`. `align` is 0 to start at `x`, 1/2 to centre on it and 1 to end there."""
    painter.setFont(font(pixels, bold, tabular))
    painter.setPen(QColor(colour))
    painter.drawText(
        QPointF(x - (align and align * text_width(text, pixels, bold, tabular)), y + BASELINE * pixels), text
    )
