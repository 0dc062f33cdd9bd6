"""Measures, wraps and writes text in which `$…$` is typeset. Whatever cannot be typeset stays as it was typed."""

import re
from collections.abc import Iterable
from functools import lru_cache

from PySide6.QtCore import QByteArray, QRectF
from PySide6.QtGui import QColor, QPainter
from PySide6.QtSvg import QSvgRenderer

from mcgui.base.threads import raise_if_cancelled
from mcgui.gui.drawing.header.statement import INK
from mcgui.gui.drawing.theme import BASELINE, broken, text_width, write
from mcgui.gui.drawing.words.tex import Formula, formula

# Pandoc's rule, which leaves "$5 and $6" alone. So is R's d$x + d$y, but not m$^2$.
_MATH = re.compile(r"((?:(?<![A-Za-z0-9\\])\$|(?<!\\)\$(?=[\\^_]))(?!\s)(?:\\.|[^$\\])+(?<!\s)\$(?!\d))")
_ENLARGED = 1.12  # the mathematical typeface has smaller letters than the text's
_FIRST_STAND_IN = 0xF0000  # private characters, each of which keeps a formula whole while lines are broken


@lru_cache(maxsize=1024)
def _parts(text: str) -> tuple[tuple[str, Formula | None], ...]:
    """Returns each stretch as it was typed, with its formula if it is one."""
    return tuple((part, formula(part[1:-1]) if index % 2 else None) for index, part in enumerate(_MATH.split(text)))


def typeset_ahead(texts: Iterable[str]) -> None:
    """Typesets the formulas of these texts, so that the window's thread finds them ready."""
    for text in texts:
        for tex in _MATH.findall(text):
            raise_if_cancelled()
            formula(tex[1:-1])


def _part_width(typed: str, math: Formula | None, pixels: int, bold: bool) -> float:
    return math.width * _ENLARGED * pixels if math else text_width(typed.replace(r"\$", "$"), pixels, bold)


def rich_width(text: str, pixels: int, bold: bool = False) -> float:
    if "$" not in text:
        return text_width(text, pixels, bold)
    return sum(_part_width(*part, pixels, bold) for part in _parts(text))


@lru_cache(maxsize=1024)
def rich_lines(text: str, width: float, pixels: int, most: int, bold: bool = False) -> tuple[str, ...]:
    """Returns at most `most` lines, the last cut short if the text needs more. A formula is never divided."""
    if rich_width(text, pixels, bold) <= width:
        return (text,)
    formulas = {_FIRST_STAND_IN + index: typed for index, (typed, math) in enumerate(_parts(text)) if math}
    masked = "".join(chr(code) if math else typed for code, (typed, math) in enumerate(_parts(text), _FIRST_STAND_IN))

    def fits(line: str) -> bool:
        return rich_width(line.translate(formulas), pixels, bold) <= width

    def cut(line: str) -> str:
        return (
            line
            if fits(line)
            else next((part for end in range(len(line), 0, -1) if fits(part := line[:end] + "…")), "…")
        )

    return tuple(cut(line).translate(formulas) for line in broken(masked, fits, most)) or ("",)


def rich_elided(text: str, width: float, pixels: int) -> str:
    return rich_lines(text, width, pixels, 1)[0]


def write_rich(
    painter: QPainter, x: float, y: float, text: str, colour: str, pixels: int, align: float = 0, bold: bool = False
) -> None:
    """Writes one line, placed as `write` places it."""
    if "$" not in text:
        write(painter, x, y, text, colour, pixels, align, bold)
        return
    x -= align * rich_width(text, pixels, bold)
    for typed, math in _parts(text):
        if math:
            em = _ENLARGED * pixels
            room = QRectF(x, y + BASELINE * pixels + math.top * em, math.width * em, math.height * em)
            QSvgRenderer(QByteArray(math.svg.replace(INK, QColor(colour).name()).encode())).render(painter, room)
        elif typed:
            write(painter, x, y, typed.replace(r"\$", "$"), colour, pixels, 0, bold)
        x += _part_width(typed, math, pixels, bold)
