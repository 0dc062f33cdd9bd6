"""Where the text of the compact table goes."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF

from mcgui.gui.drawing.theme import elided, font, text_width
from mcgui.plots.glossary import meaning
from mcgui.plots.marks import MOST_TABLE_ROWS, Cell, Role, Table, TableRow

_SMALL, _BODY = 12, 14  # pixels of text
_HEADING_HEIGHT, _ROOMY_ROW, _USUAL_ROW, _TIGHTEST_ROW = 22, 24, 20, 17
_MOST_ROOMY_ROWS = 3  # more are set closer, to leave the plots their room
_GAP, _EDGE, _SWATCH = 18, 4, 15
_WIDEST_LABEL, _WIDEST_CELL = 400, 290  # a typed formula may be of any length
_NARROW_LABEL = 150  # labels are cut as far as this before a main column goes; lesser ones go first
_WIDTH_STEP = 8  # columns grow in steps, so that changing digits do not shake them
LEAST_SCALE = 0.72  # smaller text cannot be read, so the last columns go instead


@dataclass(frozen=True)
class Text:
    """A piece of text in its room, with what its tooltip says."""

    text: str  # as much as fits
    room: QRectF
    pixels: int
    whole: str  # uncut, and with its row and column
    explanation: str = ""
    role: Role = "ink"
    bold: bool = False  # a main result, which the window makes selectable
    align: int = 0  # 1 is to the right


@dataclass(frozen=True)
class Placed:
    """A card or a table, ready to paint."""

    texts: list[Text]
    swatches: list[tuple[QPointF, Role]]
    outline: QRectF | QLineF  # round a card, or under a table's headings
    is_whole: bool = True


def number_width(text: str, pixels: int, bold: bool = False) -> float:
    """Returns a text's width with tabular digits. It is measured once, whichever digits it has."""
    return text_width(re.sub("[0-9]", "0", text), pixels, bold, True)


def fitting(text: str, width: float, pixels: int, bold: bool = False) -> str:
    return text if number_width(text, pixels, bold) <= width else elided(text, width, pixels, bold, True)


def _fitting_label(label: str, width: float, pixels: int) -> str:
    """Returns a label cut in the middle, since rows often differ only in how they end."""
    if number_width(label, pixels) <= width:
        return label
    return QFontMetricsF(font(pixels, tabular=True)).elidedText(label, Qt.TextElideMode.ElideMiddle, width)


def _pixels(cell: Cell) -> int:
    return _SMALL if cell.remark else _BODY


def _indent(table: Table) -> int:
    return _EDGE + _SWATCH * any(isinstance(row.role, int) for row in table.rows)


@lru_cache(maxsize=8)
def _widths(table: Table) -> tuple[float, ...]:
    """Returns the width of the labels, and then of each column with the gap before it."""
    rows = table.rows[:MOST_TABLE_ROWS]
    widths = [_indent(table) + min(_WIDEST_LABEL, max((number_width(row.label, _BODY) for row in rows), default=0) + 2)]
    for index, heading in enumerate(table.headings):
        cells = [cell for row in rows for cell in row.cells[index : index + 1]]
        texts = [number_width(cell.text, _pixels(cell), cell.strong) for cell in cells]
        widest = min(_WIDEST_CELL, max([number_width(heading, _SMALL), *texts]))
        widths.append(_GAP + _WIDTH_STEP * math.ceil(widest / _WIDTH_STEP))
    return tuple(widths)


def table_size(table: Table) -> QSizeF:
    lines = min(len(table.rows), MOST_TABLE_ROWS + 1)
    pitch = _ROOMY_ROW if lines <= _MOST_ROOMY_ROWS else _USUAL_ROW
    return QSizeF(sum(_widths(table)) + _EDGE, _HEADING_HEIGHT + pitch * lines)


def _columns(table: Table, room: QRectF) -> tuple[float, list[float]]:
    """Returns the scale of the text, and the right edge of the labels and of each column that fits."""
    widths, space = list(_widths(table)), room.width() - _EDGE
    most = (space + 1) / LEAST_SCALE  # rooms are rounded to whole pixels
    main = max((place for row in table.rows for place, cell in enumerate(row.cells, 1) if cell.strong), default=0)
    while len(widths) > 2:
        is_lesser = main and len(widths) - 1 > main + 1  # the column after a main result may be its exact value
        if (widths[0] if is_lesser else min(widths[0], _NARROW_LABEL)) + sum(widths[1:]) <= most:
            break
        widths.pop()
    widths[0] = min(widths[0], max(_NARROW_LABEL, most - sum(widths[1:])))
    scale = min(1.0, (space + 1) / sum(widths))
    spare = (space - scale * sum(widths)) / max(len(widths) - 1, 1)
    return scale, [room.left() + scale * sum(widths[: index + 1]) + spare * index for index in range(len(widths))]


def _row_text(table: Table, row: TableRow) -> str:
    cells = zip(table.headings, row.cells, strict=False)
    return "; ".join(f"{heading}: {cell.text}" for heading, cell in cells if cell.text)


def place_table(table: Table, room: QRectF, invitation: str = "") -> Placed:
    """Returns the rows and columns that fit. Rows left out are counted, and the `invitation` follows the count."""
    scale, edges = _columns(table, room)
    small, body, left = int(_SMALL * scale), int(_BODY * scale), room.left() + scale * _indent(table)
    space = room.height() - _HEADING_HEIGHT
    lines = max(1, min(len(table.rows), MOST_TABLE_ROWS + 1, int(space / _TIGHTEST_ROW)))
    rows = table.rows if len(table.rows) <= min(lines, MOST_TABLE_ROWS) else table.rows[: lines - 1]
    pitch, top = min(_ROOMY_ROW, space // lines), room.top() + _HEADING_HEIGHT
    columns = [
        (heading, start + _EDGE, stop - start - _EDGE)
        for heading, start, stop in zip(table.headings, edges, edges[1:], strict=False)
    ]
    texts, swatches = list[Text](), list[tuple[QPointF, Role]]()
    for heading, start, width in columns:
        cell_room = QRectF(start, room.top(), width, _HEADING_HEIGHT - 4)
        texts.append(
            Text(fitting(heading, width, small), cell_room, small, heading, meaning(heading), "muted", align=1)
        )
    for row in rows:
        if isinstance(row.role, int):
            swatches.append((QPointF(room.left() + scale * (_EDGE + 4), top + pitch / 2), row.role))
        label_room = QRectF(left, top, edges[0] - left, pitch)
        label = _fitting_label(row.label, label_room.width(), body)
        texts.append(Text(label, label_room, body, row.label, _row_text(table, row)))
        for cell, (heading, start, width) in zip(row.cells, columns, strict=False):
            pixels = small if cell.remark else body
            role: Role = "bad" if cell.withheld else "muted" if cell.remark else "ink"
            whole, words = f"{row.label}, {heading}: {cell.text}", cell.explanation or meaning(heading)
            text = fitting(cell.text, width, pixels, cell.strong)
            texts.append(Text(text, QRectF(start, top, width, pitch), pixels, whole, words, role, cell.strong, 1))
        top += pitch
    if hidden := len(table.rows) - len(rows):
        count = f"and {hidden:,} more row{'s' * (hidden > 1)}{invitation}"
        rest = QRectF(left, top, room.right() - left, pitch)
        texts.append(
            Text(fitting(count, rest.width(), small), rest, small, count, "Copy results has every row.", "muted")
        )
    rule = room.top() + _HEADING_HEIGHT - 1.5
    outline = QLineF(room.left(), rule, room.right(), rule)
    return Placed(
        [each for each in texts if each.text], swatches, outline, not hidden and len(columns) == len(table.headings)
    )
