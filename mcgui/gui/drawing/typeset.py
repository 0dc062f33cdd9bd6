"""The problem, typeset. ziamath is slow to load and to run, so this is called off the GUI thread."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from PySide6.QtCore import QByteArray, QRectF, QSizeF
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgRenderer

from mcgui.gui.drawing.theme import Theme, text_width, wrapped, write
from mcgui.language.writing import ProblemStatement

_LONGEST = 900  # characters of LaTeX; a longer formula could not be read in the room it has
_DEEPEST = 8  # ziamath takes twice as long for each level of nesting, and cannot be interrupted
_INK = "#010203"
_PLAIN = 13
_lock = threading.Lock()
_MOST_MEASURED, _MOST_WRAPPED = 300, 1000  # characters of plain text, of which only two lines are ever shown
_LEAST_SCALE = 0.4  # a formula shrunk further could not be read, so plain text takes its place


@dataclass(frozen=True)
class Typeset:
    text: str
    svg: str = ""
    width: float = 0.0
    height: float = 0.0

    def size(self) -> QSizeF:
        return (
            QSizeF(self.width, self.height)
            if self.svg
            else QSizeF(text_width(self.text[:_MOST_MEASURED], _PLAIN) + 2, 40)
        )

    def paint(self, painter: QPainter, room: QRectF, theme: Theme) -> None:
        scale = min(room.width() / self.width, room.height() / self.height) if self.svg else 0
        if scale < _LEAST_SCALE:
            lines = wrapped(self.text[:_MOST_WRAPPED], room.width(), _PLAIN, most=2)
            for index, line in enumerate(lines):
                write(
                    painter,
                    room.left(),
                    room.center().y() + 18 * (index - (len(lines) - 1) / 2),
                    line,
                    theme.ink,
                    _PLAIN,
                )
            return
        target = QRectF(
            room.left(), room.center().y() - self.height * scale / 2, self.width * scale, self.height * scale
        )
        QSvgRenderer(QByteArray(self.svg.replace(_INK, theme.ink).encode())).render(painter, target)


@lru_cache(maxsize=64)
def typeset(statement: ProblemStatement) -> Typeset:
    depth = max(accumulate((mark == "{") - (mark == "}") for mark in statement.latex), default=0)
    if len(statement.latex) > _LONGEST or depth > _DEEPEST:
        return Typeset(statement.text)
    with _lock:
        from ziamath.config import config
        from ziamath.zmath import Latex

        config.svg2 = False  # Qt cannot draw SVG 2 symbols
        try:
            drawing = Latex(statement.latex.replace(r"\sim", r"\;\sim\;"), size=20, color=_INK)
            root, svg = drawing.svgxml(), drawing.svg()
        except (RecursionError, ValueError, KeyError, IndexError):
            return Typeset(statement.text)
    # Without this, Qt outlines each glyph in SVG and PDF.
    svg = svg.replace("<svg ", '<svg stroke-width="0" ', 1)
    return Typeset(statement.text, svg, float(root.attrib["width"]), float(root.attrib["height"]))
