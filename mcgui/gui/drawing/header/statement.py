"""A problem of several lines, set flush left, in as many columns as make it largest."""

import math
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QByteArray, QRectF, QSizeF
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgRenderer

from mcgui.gui.drawing.theme import Theme, elided, text_width, write

INK = "#010203"  # stands for the theme's ink in a typeset formula
MOST_LINES = 24  # are typeset; no more could be read above the plots
_LARGEST_SCALE, _LEAST_SCALE = 0.9, 0.55  # of the 20 pixels at which formulas are set
_MOST_COLUMNS = 3
_COLUMN_COST = 0.12  # another column must enlarge the text by this share, since one reads more easily
_PITCH, _LEADING, _GUTTER = 28.0, 4.0, 36.0
_PLAIN = 17  # pixels of a line that is not typeset, before it is scaled
_WIDEST_PLAIN = 600.0  # a longer line is cut short
_LONGEST_PLAIN = 300  # characters, which is more than that width holds


@dataclass(frozen=True)
class Line:
    """Text, with its picture and the size of that if it could be typeset."""

    text: str
    svg: str = ""
    width: float = 0.0
    height: float = 0.0

    def render(self, painter: QPainter, target: QRectF, theme: Theme) -> None:
        QSvgRenderer(QByteArray(self.svg.replace(INK, theme.ink).encode())).render(painter, target)


def line_size(line: Line) -> QSizeF:
    if line.svg:
        return QSizeF(line.width, max(_PITCH, line.height + _LEADING))
    return QSizeF(min(_WIDEST_PLAIN, text_width(line.text[:_LONGEST_PLAIN], _PLAIN) + 2), _PITCH)


@dataclass(frozen=True)
class Setting:
    """Lines in columns, at a scale."""

    columns: tuple[tuple[Line, ...], ...]
    scale: float
    size: QSizeF
    is_whole: bool


def _column_size(column: tuple[Line, ...]) -> QSizeF:
    return QSizeF(max(line_size(line).width() for line in column), sum(line_size(line).height() for line in column))


def _in_columns(lines: tuple[Line, ...], count: int, width: float, height: float, is_whole: bool) -> Setting:
    depth = math.ceil(len(lines) / count)
    columns = tuple(lines[start : start + depth] for start in range(0, len(lines), depth))
    sizes = list(map(_column_size, columns))
    size = QSizeF(sum(each.width() + _GUTTER for each in sizes) - _GUTTER, max(each.height() for each in sizes))
    scale = min(_LARGEST_SCALE, width / max(size.width(), 1), height / size.height())
    return Setting(columns, scale, size * scale, is_whole)


@lru_cache(maxsize=16)
def fitted(lines: tuple[Line, ...], total: int, width: float, height: float) -> Setting:
    """Returns the best setting of the first of `total` lines. Those that would be too small to read are counted."""
    # A formula too wide for the room is given as text, which can be cut short.
    lines = tuple(line if line.width * _LEAST_SCALE <= width or not line.text else Line(line.text) for line in lines)
    for kept in range(len(lines), 0, -1):
        rest = total - kept
        shown = lines[:kept] + (Line(f"and {rest} more line{'s' * (rest > 1)}"),) * bool(rest)
        settings = [_in_columns(shown, count, width, height, not rest) for count in range(1, _MOST_COLUMNS + 1)]
        best = max(settings, key=lambda each: each.scale * (1 - _COLUMN_COST) ** len(each.columns))
        if best.scale >= _LEAST_SCALE or (best := max(settings, key=lambda each: each.scale)).scale >= _LEAST_SCALE:
            break
    return best


def paint_lines(painter: QPainter, setting: Setting, room: QRectF, theme: Theme) -> None:
    painter.save()
    painter.translate(room.left(), room.center().y() - setting.size.height() / 2)
    painter.scale(setting.scale, setting.scale)
    left = 0.0
    for column in setting.columns:
        top = 0.0
        for line in column:
            middle = top + line_size(line).height() / 2
            if line.svg:
                target = QRectF(left, middle - line.height / 2, line.width, line.height)
                line.render(painter, target, theme)
            else:
                is_count = not setting.is_whole and line is setting.columns[-1][-1]
                text = elided(line.text[:_LONGEST_PLAIN], _WIDEST_PLAIN, _PLAIN)
                write(painter, left, middle, text, theme.muted if is_count else theme.ink, _PLAIN)
            top += line_size(line).height()
        left += _column_size(column).width() + _GUTTER
    painter.restore()
