"""Finds the mark under the pointer, and paints what it says."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from mcgui.base.arrays import Array
from mcgui.gui.drawing.layout import LABEL, Layout
from mcgui.gui.drawing.shapes import paint_markers, pen
from mcgui.gui.drawing.theme import Theme
from mcgui.gui.drawing.words.rich import rich_lines, rich_width, write_rich
from mcgui.plots.marks import Band, Bars, Line, Mark, Plot, Points, Rule
from mcgui.plots.readings import Reading, of_band, of_bar, of_point, of_rule

_NEAR = 7.0  # pixels within which a line or a point answers
_MOST_LINES = 20  # of one sentence in the box; none needs as many
_RULE_YIELDS = 3.0  # pixels; an estimate that has settled on the exact value must still answer
_WIDEST, _PAD, _AWAY, _LINE, _SWATCH = 300.0, 7.0, 14.0, 16.0, 14.0  # of the box, in pixels


def _nearest(mark: Line | Points, x: Array, y: Array) -> tuple[float, int]:
    """Returns the distance to a mark whose points are (x, y) from the pointer, and its nearest row."""
    points, shares = x + 1j * y, np.zeros(len(x))
    if isinstance(mark, Line):
        steps = np.append(np.diff(points), 0)
        shares = np.nan_to_num(-(points / steps).real, posinf=0).clip(0, 1)
        points = points + np.where(shares > 0, shares * steps, 0)
    distances = np.nan_to_num(np.abs(points), nan=math.inf)
    row = int(distances.argmin())
    return float(distances[row]), row + int(shares[row] > 0.5)


def _stroke_at(plot: Plot, layout: Layout, place: QPointF) -> Reading | None:
    least, found = _NEAR * layout.text, None
    for mark in plot.marks:
        if isinstance(mark, Rule) and mark.label:
            gap = layout.x.place(mark.value) - place.x() if mark.vertical else layout.y.place(mark.value) - place.y()
            if (distance := abs(gap) + _RULE_YIELDS) <= least:
                least, found = distance, of_rule(mark)
        elif isinstance(mark, Line | Points) and mark.label and len(mark.x):
            distance, row = _nearest(mark, layout.x(mark.x) - place.x(), layout.y(mark.y) - place.y())
            if distance <= least:
                least, found = distance, of_point(plot, mark, row)
    return found


def _fill_at(plot: Plot, mark: Mark, x: float, y: float) -> tuple[float, Reading] | None:
    """Returns the height of a bar or a band that holds the point, and what it says there."""
    if isinstance(mark, Bars):
        index = int(mark.edges.searchsorted(x, "right")) - 1
        if 0 <= index < len(mark.heights) and 0 <= y <= mark.heights[index]:
            return float(mark.heights[index]), of_bar(plot, mark, index)
    elif isinstance(mark, Band) and mark.label and len(mark.x) and mark.x[0] <= x <= mark.x[-1]:
        low, high = (float(np.interp(x, mark.x, edge)) for edge in (mark.low, mark.high))
        if low <= y <= high:
            return high - low, of_band(plot, mark, int(np.abs(mark.x - x).argmin()))
    return None


def reading_at(plot: Plot, layout: Layout, place: QPointF) -> Reading | None:
    """Returns what the nearest line or point says, or else the smallest fill under the pointer."""
    x, y = layout.x.value(place.x()), layout.y.value(place.y())
    with np.errstate(all="ignore"):
        if stroke := _stroke_at(plot, layout, place):
            return stroke
        fills = [found for mark in reversed(plot.marks) if (found := _fill_at(plot, mark, x, y))]
    return min(fills, key=lambda found: found[0])[1] if fills else None


def _beside(place: float, size: float, room: float) -> float:
    """Returns where a box starts: after the pointer if it fits, or else before it, and never outside the room."""
    return place + _AWAY if place + _AWAY + size < room else max(1.0, place - _AWAY - size)


def paint_reading(painter: QPainter, reading: Reading, layout: Layout, place: QPointF, theme: Theme) -> None:
    text, size = layout.text, round(LABEL * layout.text)
    pad, line, swatch = _PAD * text, _LINE * text, _SWATCH * text
    widest = min(_WIDEST * text, layout.width - 2 * pad - 4)
    name = reading.name and rich_lines(reading.name, widest - swatch, size, 1, bold=True)[0]
    lines = [part for each in reading.lines if each for part in rich_lines(each, widest, size, _MOST_LINES)]
    width = max([swatch + rich_width(name, size, True), *(rich_width(each, size) for each in lines)]) + 2 * pad
    height = line * (len(lines) + bool(name)) + pad
    box = QRectF(_beside(place.x(), width, layout.width), _beside(place.y(), height, layout.height), width, height)
    if reading.point:
        point = layout.x.place(reading.point[0]), layout.y.place(reading.point[1])
        if layout.area.contains(*point):
            paint_markers(painter, [point], "ring", 10 * text, QColor(theme.ink))
    painter.setPen(pen(QColor(theme.border), 1))
    painter.setBrush(QColor(theme.side))
    painter.drawRoundedRect(box, 5, 5)
    x, y = box.left() + pad, box.top() + (pad + line) / 2
    if name:
        paint_markers(painter, [(x + 4 * text, y)], "dot", 8 * text, theme.colour(reading.role))
        write_rich(painter, x + swatch, y, name, theme.ink, size, bold=True)
    for row, each in enumerate(lines, bool(name)):
        write_rich(painter, x, y + row * line, each, theme.ink, size)
