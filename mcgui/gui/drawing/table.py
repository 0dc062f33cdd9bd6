"""The compact table of results."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QLineF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from mcgui.gui.drawing.shapes import paint_markers, pen
from mcgui.gui.drawing.theme import Theme, elided, text_width, write
from mcgui.plots.marks import MOST_TABLE_ROWS, Cell, Table, TableRow

_HEADING, _BODY = 12, 14  # pixels of text
_HEADING_HEIGHT, _ROOMY_ROW, _TIGHT_ROW = 23, 24, 18
_MOST_ROOMY_ROWS = 4  # more are set closer, to leave the plots their room
_GAP, _EDGE, _SWATCH = 20, 4, 15
_WIDEST_LABEL, _WIDEST_CELL = 190, 260  # a typed formula may be of any length
_WIDTH_STEP = 8  # columns grow in steps, so that changing digits do not shake them
_LEAST_SCALE = 0.72  # smaller text cannot be read, so the last columns go instead


@dataclass(frozen=True)
class PlacedCell:
    cell: Cell
    text: str  # as much as fits
    room: QRectF
    pixels: int
    name: str  # its row and column, for screen readers


def _shown(table: Table) -> tuple[TableRow, ...]:
    return table.rows if len(table.rows) <= MOST_TABLE_ROWS else table.rows[: MOST_TABLE_ROWS - 1]


def _row_height(table: Table) -> int:
    return _ROOMY_ROW if len(table.rows) <= _MOST_ROOMY_ROWS else _TIGHT_ROW


def _indent(table: Table) -> int:
    return _EDGE + _SWATCH * any(isinstance(row.role, int) for row in table.rows)


@lru_cache(maxsize=8)
def _widths(table: Table) -> tuple[float, ...]:
    """Returns the width of the labels, and then of each column with the gap before it."""
    rows = _shown(table)
    widths = [_indent(table) + min(_WIDEST_LABEL, max((text_width(row.label, _BODY) for row in rows), default=0) + 1)]
    for index, heading in enumerate(table.headings):
        cells = [cell for row in rows for cell in row.cells[index : index + 1]]
        texts = [text_width(re.sub("[0-9]", "0", cell.text), _BODY, cell.strong) for cell in cells]
        widest = min(_WIDEST_CELL, max([text_width(heading, _HEADING), *texts]))
        widths.append(_GAP + _WIDTH_STEP * math.ceil(widest / _WIDTH_STEP))
    return tuple(widths)


def table_size(table: Table) -> QSizeF:
    lines = min(len(table.rows), MOST_TABLE_ROWS)
    return QSizeF(sum(_widths(table)) + _EDGE, _HEADING_HEIGHT + 2 + _row_height(table) * lines)


def _fitted(table: Table, room: QRectF) -> tuple[float, list[float]]:
    """Returns the scale of the text, and the right edge of the labels and of each column that fits."""
    widths, space = list(_widths(table)), room.width() - _EDGE
    while len(widths) > 2 and _LEAST_SCALE * sum(widths) > space:
        widths.pop()
    scale = min(1.0, (space + 1) / sum(widths))  # rooms are rounded to whole pixels
    spare = (space - scale * sum(widths)) / max(len(widths) - 1, 1)
    return scale, [room.left() + scale * sum(widths[: index + 1]) + spare * index for index in range(len(widths))]


def _middle(table: Table, room: QRectF, row: int) -> float:
    return room.top() + _HEADING_HEIGHT + 2 + _row_height(table) * (row + 0.5)


def placed_cells(table: Table, room: QRectF) -> Iterator[PlacedCell]:
    scale, edges = _fitted(table, room)
    pixels, height = int(_BODY * scale), _row_height(table)
    for index, row in enumerate(_shown(table)):
        for cell, heading, left, right in zip(row.cells, table.headings, edges, edges[1:], strict=False):
            text = elided(cell.text, right - left - _EDGE, pixels, cell.strong)
            width = text_width(text, pixels, cell.strong)
            space = QRectF(right - width, _middle(table, room, index) - height / 2, width + _EDGE, height)
            yield PlacedCell(cell, text, space, pixels, f"{row.label}, {heading}")


def is_figure(cell: Cell) -> bool:
    """Returns whether it is a main result, which the window makes selectable."""
    return cell.strong and not cell.withheld


def paint_table(painter: QPainter, table: Table, room: QRectF, theme: Theme, with_figures: bool) -> None:
    scale, edges = _fitted(table, room)
    pixels, small, rule = int(_BODY * scale), int(_HEADING * scale), room.top() + _HEADING_HEIGHT - 0.5
    for heading, left, right in zip(table.headings, edges, edges[1:], strict=False):
        write(painter, right, room.top() + 10, elided(heading, right - left - _EDGE, small), theme.muted, small, 1)
    painter.setPen(pen(QColor(theme.border), 1))
    painter.drawLine(QLineF(room.left(), rule, room.right(), rule))
    rows, left = _shown(table), room.left() + scale * _indent(table)
    for index, row in enumerate(rows):
        middle = _middle(table, room, index)
        if isinstance(row.role, int):
            paint_markers(painter, [(room.left() + scale * (_EDGE + 4), middle)], "dot", 9, theme.colour(row.role))
        write(painter, left, middle, elided(row.label, edges[0] - left, pixels), theme.ink, pixels)
    if hidden := len(table.rows) - len(rows):
        write(painter, left, _middle(table, room, len(rows)), f"and {hidden:,} more rows", theme.muted, small)
    for placed in placed_cells(table, room):
        cell = placed.cell
        if cell.text and (with_figures or not is_figure(cell)):
            colour = theme.bad if cell.withheld else theme.ink
            write(painter, placed.room.left(), placed.room.center().y(), placed.text, colour, pixels, bold=cell.strong)
