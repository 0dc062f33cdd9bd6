"""The problem and the result cards above the plots."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from mcgui.gui.drawing.shapes import paint_markers, pen
from mcgui.gui.drawing.table import is_figure, paint_table, placed_cells, table_size
from mcgui.gui.drawing.theme import Theme, elided, text_width, write
from mcgui.gui.drawing.typeset import Typeset
from mcgui.plots.marks import AnyCard, Card, Role, Table

_GAP, _PAD, _LINE = 8.0, 11.0, 16.0
_SMALL, _VALUE = 12, 19
_TALLEST_PROBLEM = 70.0
_TALLEST_LINES, _TALLEST_LINES_ABOVE = 112.0, 80.0  # of a problem in several lines: beside the cards, and over them
_LEAST_FOR_LINES = 230.0  # width; with less beside the cards, they take a row of their own
_TABLE_SQUEEZE = 0.8  # a wide table is narrowed this far to stay beside the problem
_LABEL_DROP = 0.8  # a label centres its text a little higher than `write` does
_LEAST_BESIDE = 0.66  # of its size; rather than shrink further, the problem takes a row of its own
_MOST_SQUEEZE = 1.08  # cards that overflow a row by no more than this are narrowed, not wrapped


@dataclass(frozen=True)
class Figure:
    """A result's text, which the window makes selectable."""

    room: QRectF
    text: str
    pixels: int
    name: str  # for screen readers


def _is_single(card: Card) -> bool:
    return len(card.entries) == 1 and not card.entries[0].label


def _label_width(card: Card) -> float:
    return min(170, max(text_width(entry.label, _SMALL) for entry in card.entries)) + 24


def card_size(card: AnyCard) -> QSizeF:
    if isinstance(card, Table):
        return table_size(card)
    title = min(text_width(card.title, _SMALL), 230) + 16
    if _is_single(card):
        width = max(title, text_width(card.entries[0].text, _VALUE, True), text_width(card.footer, _SMALL - 1))
        return QSizeF(8 * math.ceil(width / 8) + 2 * _PAD, 70)
    width = _label_width(card) + max(text_width(entry.text, _SMALL + 1, True) for entry in card.entries)
    return QSizeF(8 * math.ceil(max(title, width) / 8) + 2 * _PAD, 28 + _LINE * len(card.entries))


def _formula_room(problem: QSizeF, width: float, beside: float, tallest: float) -> tuple[QRectF, bool]:
    """Returns the room for a problem of one line, and whether it is beside the cards, which leave it that width."""
    scale = min(1.0, _TALLEST_PROBLEM / problem.height())
    if beside >= _LEAST_BESIDE * scale * problem.width():
        scale = min(scale, beside / problem.width())
        return QRectF(0, 0, problem.width() * scale, max(tallest, problem.height() * scale)), True
    scale = min(scale, 0.9, width / problem.width())
    return QRectF(0, 0, problem.width() * scale, max(problem.height() * scale, 22 if scale > 0.4 else 40)), False


def _lines_room(problem: Typeset, width: float, beside: float, tallest: float) -> tuple[QRectF, bool]:
    """Returns the same for a problem of several lines."""
    if beside >= _LEAST_FOR_LINES or (beside > 0 and problem.fitted(beside, _TALLEST_LINES).is_whole):
        height = problem.fitted(beside, max(tallest, _TALLEST_LINES)).size.height()
        return QRectF(0, 0, beside, max(tallest, math.ceil(height))), True
    return QRectF(0, 0, width, math.ceil(problem.fitted(width, _TALLEST_LINES_ABOVE).size.height())), False


def arrange(width: float, problem: Typeset, cards: Sequence[QSizeF]) -> tuple[QRectF, list[QRectF], float]:
    """Returns rooms for the problem and each card, and their height. Cards sit beside the problem if they fit."""
    tallest = max((card.height() for card in cards), default=0)
    needed = sum(card.width() + _GAP for card in cards)
    # A single wide card is a table, which can be set smaller.
    for share in (1.0, _TABLE_SQUEEZE) if len(cards) == 1 and needed > width / 2 else (1.0,):
        beside = width - share * needed - _GAP
        room, is_beside = (
            _lines_room(problem, width, beside - _GAP, tallest)
            if problem.lines
            else _formula_room(problem.size(), width, beside, tallest)
        )
        if is_beside:
            x, y, rows = width - share * needed + _GAP, 0.0, 1
            break
    else:
        x, y, rows = 0.0, room.bottom() + 6, math.ceil((needed - _GAP) / (_MOST_SQUEEZE * width))
    rooms = []
    for start in range(0, len(cards), per_row := math.ceil(len(cards) / max(rows, 1)) or 1):
        row = cards[start : start + per_row]
        squeeze = min(1.0, (width - x - _GAP * (len(row) - 1)) / sum(card.width() for card in row))
        at = x
        for card in row:
            rooms.append(QRectF(round(at), round(y), round(card.width() * squeeze), tallest))
            at += card.width() * squeeze + _GAP
        y += tallest + 6
    return room, rooms, max(room.bottom(), y - 6)


def figures(card: AnyCard, room: QRectF) -> Iterator[Figure]:
    if isinstance(card, Table):
        for each in placed_cells(card, room):
            if is_figure(each.cell):
                yield Figure(
                    each.room.translated(0, _LABEL_DROP), each.text, each.pixels, f"{each.name}: {each.cell.text}"
                )
        return
    single = _is_single(card)
    left = room.left() + _PAD + (0 if single else _label_width(card))
    for row, entry in enumerate(card.entries):
        top, height, pixels = (22, 27, _VALUE) if single else (22 + _LINE * row, _LINE + 1, _SMALL + 1)
        space = QRectF(left, room.top() + top, room.right() - left - 3, height)
        fitted = int(pixels * space.width() / max(text_width(entry.text, pixels, True), 1))
        yield Figure(space, entry.text, max(9, min(pixels, fitted)), f"{card.title}: {entry.text}, {card.footer}")


def _swatch(painter: QPainter, x: float, y: float, role: Role, theme: Theme) -> None:
    if role == "ink":
        painter.setPen(pen(theme.colour(role), 1.4, dashed=True))
        painter.drawLine(round(x - 5), round(y), round(x + 7), round(y))
    elif role != "muted":
        paint_markers(painter, [(x, y)], "dot", 9, theme.colour(role))


def paint_card(painter: QPainter, card: AnyCard, room: QRectF, theme: Theme, with_figures: bool) -> None:
    if isinstance(card, Table):
        paint_table(painter, card, room, theme, with_figures)
        return
    painter.setPen(pen(QColor(theme.border), 1))
    painter.setBrush(QColor(theme.paper))
    painter.drawRoundedRect(room.adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
    left, indent = room.left() + _PAD, 0 if card.role is None else 16
    if card.role is not None:
        _swatch(painter, left + 5, room.top() + 14, card.role, theme)
    write(
        painter,
        left + indent,
        room.top() + 14,
        elided(card.title, room.width() - _PAD - indent - 3, _SMALL),
        theme.ink,
        _SMALL,
    )
    if _is_single(card):
        colour = theme.bad if card.withheld else theme.muted
        write(
            painter, left, room.top() + 57, elided(card.footer, room.width() - _PAD - 3, _SMALL - 1), colour, _SMALL - 1
        )
    for entry, figure in zip(card.entries, figures(card, room), strict=True):
        middle = figure.room.center().y()
        if not _is_single(card):
            _swatch(painter, left + 5, middle, entry.role, theme)
            write(painter, left + 16, middle, elided(entry.label, 170, _SMALL), theme.muted, _SMALL)
        if with_figures:
            write(painter, figure.room.left(), middle, figure.text, theme.ink, figure.pixels, bold=True)
