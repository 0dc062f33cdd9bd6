"""Shares the room above the plots between the problem and the results."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSizeF

from mcgui.gui.drawing.header.cards import CARD_HEIGHT
from mcgui.gui.drawing.header.table import LEAST_SCALE
from mcgui.gui.drawing.header.typeset import Typeset

_GAP, _BESIDE, _UNDER = 8.0, 24.0, 4.0  # between cards, and between the problem and the results
_EASY_SCALE, _SMALL_SCALE = 0.8, 0.56  # of the problem: the size that it is given if it can be, and the least
_MOST_EASY, _MOST_SMALL = 0.6, 0.4  # of the width, which the problem may claim for those sizes
_EASY_SQUEEZE = 0.93  # of the results; their text is then one pixel smaller
_MOST_ABOVE = 0.36  # of the height, for a problem that is above results which need the rest


@dataclass(frozen=True)
class Shape:
    """What stays the same on every page of a run, and all through it."""

    height: float = CARD_HEIGHT
    above: float = 0.0  # height of the problem's own row, if it is not beside the results


def row_width(sizes: Sequence[QSizeF]) -> float:
    return max(0.0, sum(size.width() + _GAP for size in sizes) - _GAP)


def _least_width(problem: Typeset, width: float) -> float:
    return min(_SMALL_SCALE * problem.widest(), _MOST_SMALL * width)


def _width_beside(problem: Typeset, width: float, results: float) -> float:
    """Returns the problem's width. It shrinks a little, then the results do, then it does again, and then they do."""
    free, easy = width - _BESIDE, min(_EASY_SCALE * problem.widest(), _MOST_EASY * width)
    return math.floor(max(free - results, min(easy, free - _EASY_SQUEEZE * results), _least_width(problem, width), 1))


def shape_for(width: float, problem: Typeset, pages: Sequence[Sequence[QSizeF]], tallest: float) -> Shape:
    """Returns a shape, no taller than `tallest`, for the problem and the results of any of the pages."""
    across = max(map(row_width, pages), default=0.0)
    down = max([CARD_HEIGHT, *(size.height() for sizes in pages for size in sizes)])
    if _least_width(problem, width) + _BESIDE + LEAST_SCALE * across <= width:
        needed = problem.height_in(_width_beside(problem, width, across), tallest)
        return Shape(min(tallest, math.ceil(max(down, needed))))
    room = min(max(_MOST_ABOVE * tallest, tallest - down - _UNDER), tallest - CARD_HEIGHT - _UNDER)
    above = math.ceil(problem.height_in(width, math.floor(room)))
    return Shape(min(tallest, above + _UNDER + down), above)


def side_by_side(sizes: Sequence[QSizeF], room: QRectF) -> list[QRectF]:
    """Returns a room for each result, narrowed if they must be. Those that are not as tall as `room` are centred."""
    squeeze = min(1.0, room.width() / max(row_width(sizes), 1))
    rooms, left = [], room.right() - squeeze * row_width(sizes)
    for size in sizes:
        height = min(size.height(), room.height())
        rooms.append(
            QRectF(round(left), room.top() + (room.height() - height) // 2, round(size.width() * squeeze), height)
        )
        left += (size.width() + _GAP) * squeeze
    return rooms


def arrange(shape: Shape, width: float, problem: Typeset, sizes: Sequence[QSizeF]) -> tuple[QRectF, list[QRectF]]:
    """Returns the rooms of the problem and of each result."""
    if shape.above:
        top = shape.above + _UNDER
        under = QRectF(0, top, min(width, row_width(sizes)), shape.height - top)
        return QRectF(0, 0, width, shape.above), side_by_side(sizes, under)
    taken = _width_beside(problem, width, row_width(sizes))
    beside = QRectF(taken + _BESIDE, 0, width - taken - _BESIDE, shape.height)
    return QRectF(0, 0, taken, shape.height), side_by_side(sizes, beside)
