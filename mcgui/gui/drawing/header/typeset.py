"""The problem, typeset. ziamath is slow to load and to run, so this is called off the GUI thread."""

import re
import threading
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from xml.etree import ElementTree

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from mcgui.gui.drawing.header.statement import INK, MOST_LINES, Line, Setting, fitted, line_size, paint_lines
from mcgui.gui.drawing.theme import Theme, text_width, wrapped, write
from mcgui.language.model_writing import clauses_of
from mcgui.language.writing import ProblemStatement

SIZE = 20  # pixels to an em of a formula
_LONGEST = 900  # characters of LaTeX; a longer formula could not be read in the room it has
_DEEPEST = 8  # ziamath takes twice as long for each level of nesting, and cannot be interrupted
_PLAIN, _PLAIN_PITCH = 13, 18
_lock = threading.Lock()
_MOST_MEASURED, _MOST_WRAPPED = 300, 1000  # characters of plain text, of which only a few lines are ever shown
_LEAST_SCALE = 0.4  # a formula shrunk further could not be read, so plain text takes its place
_WIDEST_UNBROKEN = 450.0  # a wider statement is broken between its clauses, to leave the results room beside it


@dataclass(frozen=True)
class Typeset(Line):
    """A whole problem. One of several lines has no picture of its own."""

    lines: tuple[Line, ...] = ()  # the first of a problem that has several
    line_count: int = 1

    @staticmethod
    def plain(text: str) -> "Typeset":
        """Returns a problem as text, which needs no typesetting."""
        lines = text.split("\n")
        if len(lines) == 1:
            return Typeset(text)
        return Typeset(text, lines=tuple(map(Line, lines[:MOST_LINES])), line_count=len(lines))

    def fitted(self, width: float, height: float) -> Setting:
        return fitted(self.lines, self.line_count, width, height)

    def widest(self) -> float:
        """Returns the width of its widest line, at full size."""
        if self.lines:
            return max(line_size(line).width() for line in self.lines)
        return self.width if self.svg else text_width(self.text[:_MOST_MEASURED], _PLAIN) + 2

    def _scale(self, width: float, height: float) -> float:
        return min(1.0, width / self.width, height / self.height) if self.svg else 0.0

    def height_in(self, width: float, height: float) -> float:
        """Returns how much of a room's height it takes."""
        if self.lines:
            return self.fitted(width, height).size.height()
        scale = self._scale(width, height)
        return self.height * scale if scale >= _LEAST_SCALE else _PLAIN_PITCH * len(self._plain_lines(width, height))

    def _plain_lines(self, width: float, height: float) -> list[str]:
        return wrapped(self.text[:_MOST_WRAPPED], width, _PLAIN, most=max(1, int(height / _PLAIN_PITCH)))

    def is_whole(self, width: float, height: float) -> bool:
        """Returns whether a room has space for every line."""
        return not self.lines or self.fitted(width, height).is_whole

    def paint(self, painter: QPainter, room: QRectF, theme: Theme) -> None:
        if self.lines:
            paint_lines(painter, self.fitted(room.width(), room.height()), room, theme)
            return
        scale = self._scale(room.width(), room.height())
        if scale < _LEAST_SCALE:
            lines = self._plain_lines(room.width(), room.height())
            for index, line in enumerate(lines):
                write(
                    painter,
                    room.left(),
                    room.center().y() + _PLAIN_PITCH * (index - (len(lines) - 1) / 2),
                    line,
                    theme.ink,
                    _PLAIN,
                )
            return
        target = QRectF(
            room.left(), room.center().y() - self.height * scale / 2, self.width * scale, self.height * scale
        )
        self.render(painter, target, theme)


def typeset(statement: ProblemStatement) -> Typeset:
    texts, formulas = statement.text.split("\n"), statement.latex.split("\n")
    if len(formulas) == 1:
        single = _typeset_line(statement)
        if single.width <= _WIDEST_UNBROKEN or len(formulas := clauses_of(statement.latex)) == 1:
            return single if single.svg else Typeset.plain(statement.text)
    is_paired = len(texts) == len(formulas)
    pairs = zip(texts if is_paired else [""] * len(formulas), formulas[:MOST_LINES], strict=False)
    lines = tuple(_typeset_line(ProblemStatement(text, latex)) for text, latex in pairs)
    if not is_paired and not all(line.svg for line in lines):
        return Typeset.plain(statement.text)
    return Typeset(statement.text, lines=lines, line_count=len(formulas))


@lru_cache(maxsize=128)  # an edit leaves most of a model's lines as they were
def _typeset_line(statement: ProblemStatement) -> Typeset:
    depth = max(accumulate((mark == "{") - (mark == "}") for mark in statement.latex), default=0)
    if not statement.latex.strip() or len(statement.latex) > _LONGEST or depth > _DEEPEST:
        return Typeset(statement.text)
    try:
        svg, (_, _, width, height) = svg_of(statement.latex)
    except (RecursionError, ValueError, KeyError, IndexError):
        return Typeset(statement.text)
    return Typeset(statement.text, svg, width, height)


def svg_of(latex: str, inline: bool = False) -> tuple[str, tuple[float, ...]]:
    """Returns an SVG, and its left, top, width and height from the start of its baseline."""
    with _lock:
        from ziamath.config import config
        from ziamath.zmath import Latex

        config.svg2 = False  # Qt cannot draw SVG 2 symbols
        drawing = Latex(re.sub(r"\\sim(?![A-Za-z])", r"\\;\\sim\\;", latex), size=SIZE, color=INK, inline=inline)
        root = drawing.svgxml()
    # Without this, Qt outlines each glyph in SVG and PDF.
    svg = ElementTree.tostring(root, encoding="unicode").replace("<svg ", '<svg stroke-width="0" ', 1)
    return svg, tuple(map(float, root.attrib["viewBox"].split()))
