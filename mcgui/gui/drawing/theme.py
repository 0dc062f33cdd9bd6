"""Colours and fonts. The palette starts from Okabe and Ito's, and colour-blind readers can tell all of it apart."""

import sys
from dataclasses import dataclass
from functools import cache, lru_cache

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontInfo, QFontMetricsF, QPainter

from mcgui.plots.marks import Role
from mcgui.plots.roles import HIGHLIGHT, TAIL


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
        if isinstance(role, str):
            colour = QColor(getattr(self, role))
        else:
            reserved = {HIGHLIGHT: self.highlight, TAIL: self.tail}
            colour = QColor(reserved.get(role) or self.series[role % len(self.series)])
        colour.setAlphaF(opacity)
        return colour


THEMES = {
    "light": Theme(
        "#ffffff", "#f4f6f8", "#1c2430", "#5b6878", "#ced5de", "#edf0f4", "#b10045", "#d55e00", "#f07bb5",
        ("#0072b2", "#00a574", "#5416a1", "#d4ac00", "#a672ff", "#6b2f0a", "#12c2dc", "#8a8a8a"),
    ),
    "dark": Theme(
        "#171b21", "#20262e", "#e8ecf1", "#9aa7b6", "#3b4552", "#232932", "#fa4468", "#f0803c", "#da8bbb",
        ("#56b4e9", "#0ca285", "#8a5cff", "#ffcf2a", "#b73ea6", "#94622e", "#85e0c4", "#b5b5b5"),
    ),
}  # fmt: skip


@cache
def family() -> str:
    if sys.platform == "linux" and QFontDatabase.hasFamily("Noto Sans"):
        return "Noto Sans"
    return QFontInfo(QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont)).family()


@cache
def font(pixels: int, bold: bool = False) -> QFont:
    """Returns an unhinted font, so that text takes the same room on screen, at any scale and in vector formats."""
    result = QFont(family())
    result.setPixelSize(pixels)
    result.setBold(bold)
    result.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return result


def fixed_font(pixels: int) -> QFont:
    """Returns a font of even widths, for a model or a table."""
    result = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    result.setStyleHint(QFont.StyleHint.Monospace)
    result.setPixelSize(pixels)
    return result


@lru_cache(maxsize=4096)
def text_width(text: str, pixels: int, bold: bool = False) -> float:
    return QFontMetricsF(font(pixels, bold)).horizontalAdvance(text)


def elided(text: str, width: float, pixels: int, bold: bool = False) -> str:
    if (full := text_width(text, pixels, bold)) <= width:
        return text
    text = text[: max(0, int(len(text) * width / full))]
    while text and text_width(text + "…", pixels, bold) > width:
        text = text[:-1]
    return text + "…"


def wrapped(text: str, width: float, pixels: int, most: int = 99) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}", pixels) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(elided(word, width, pixels))
    return lines if len(lines) <= most else [*lines[: most - 1], elided(" ".join(lines[most - 1 :]), width, pixels)]


def write(
    painter: QPainter,
    x: float,
    y: float,
    text: str,
    colour: str | QColor,
    pixels: int,
    align: float = 0,
    bold: bool = False,
) -> None:
    """Writes plain text, centred on `y`. `align` is 0 to start at `x`, 1/2 to centre on it and 1 to end there."""
    painter.setFont(font(pixels, bold))
    painter.setPen(QColor(colour))
    painter.drawText(QPointF(x - (align and align * text_width(text, pixels, bold)), y + 0.36 * pixels), text)
