"""The problem and the result cards above the plots."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from mcgui.gui.drawing.shapes import paint_markers, pen
from mcgui.gui.drawing.theme import Theme, elided, text_width, write
from mcgui.plots.marks import Card, Role

_GAP, _PAD, _LINE = 8.0, 11.0, 16.0
_SMALL, _VALUE = 12, 19
_TALLEST_PROBLEM = 70.0
_LEAST_BESIDE = 0.66  # of its size; rather than shrink further, the problem takes a row of its own
_MOST_SQUEEZE = 1.08  # cards that overflow a row by no more than this are narrowed, not wrapped


@dataclass(frozen=True)
class Figure:
    """A result's text, which the window makes selectable."""

    room: QRectF
    text: str
    pixels: int


def _is_single(card: Card) -> bool:
    return len(card.entries) == 1 and not card.entries[0].label


def _label_width(card: Card) -> float:
    return min(170, max(text_width(entry.label, _SMALL) for entry in card.entries)) + 24


def card_size(card: Card) -> QSizeF:
    title = min(text_width(card.title, _SMALL), 230) + 16
    if _is_single(card):
        width = max(title, text_width(card.entries[0].text, _VALUE, True), text_width(card.footer, _SMALL - 1))
        return QSizeF(8 * math.ceil(width / 8) + 2 * _PAD, 70)
    width = _label_width(card) + max(text_width(entry.text, _SMALL + 1, True) for entry in card.entries)
    return QSizeF(8 * math.ceil(max(title, width) / 8) + 2 * _PAD, 28 + _LINE * len(card.entries))


def arrange(width: float, problem: QSizeF, cards: Sequence[QSizeF]) -> tuple[QRectF, list[QRectF], float]:
    """Returns rooms for the problem and each card, and their height. Cards sit beside the problem if they fit."""
    tallest = max((card.height() for card in cards), default=0)
    needed = sum(card.width() + _GAP for card in cards)
    scale = min(1.0, _TALLEST_PROBLEM / problem.height())
    if width - needed - _GAP >= _LEAST_BESIDE * scale * problem.width():
        scale = min(scale, (width - needed - _GAP) / problem.width())
        room = QRectF(0, 0, problem.width() * scale, max(tallest, problem.height() * scale))
        x, y, rows = width - needed + _GAP, 0.0, 1
    else:
        scale = min(scale, 0.9, width / problem.width())
        room = QRectF(0, 0, problem.width() * scale, max(problem.height() * scale, 22 if scale > 0.4 else 40))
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


def figures(card: Card, room: QRectF) -> Iterator[Figure]:
    single = _is_single(card)
    left = room.left() + _PAD + (0 if single else _label_width(card))
    for row, entry in enumerate(card.entries):
        top, height, pixels = (22, 27, _VALUE) if single else (22 + _LINE * row, _LINE + 1, _SMALL + 1)
        space = QRectF(left, room.top() + top, room.right() - left - 3, height)
        fitted = int(pixels * space.width() / max(text_width(entry.text, pixels, True), 1))
        yield Figure(space, entry.text, max(9, min(pixels, fitted)))


def _swatch(painter: QPainter, x: float, y: float, role: Role, theme: Theme) -> None:
    if role == "ink":
        painter.setPen(pen(theme.colour(role), 1.4, dashed=True))
        painter.drawLine(round(x - 5), round(y), round(x + 7), round(y))
    elif role != "muted":
        paint_markers(painter, [(x, y)], "dot", 9, theme.colour(role))


def paint_card(painter: QPainter, card: Card, room: QRectF, theme: Theme, with_figures: bool) -> None:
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
