"""Where a plot's title, legend and axes go. The legend has its own line, so it never hides data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from PySide6.QtCore import QRectF

from mcgui.base.numbers import to_place
from mcgui.gui.drawing.scales import Scale, Ticks, ticks
from mcgui.gui.drawing.shapes import shape_of
from mcgui.gui.drawing.theme import elided, text_width
from mcgui.plots.marks import Area, Axis, Band, Bars, Line, Mark, Plot, Points, Regions, Role, Rule

TITLE, LABEL, TICK = 14, 12, 11
SAMPLE = 18.0  # width of a legend's sample
_MOST_LEGEND_ROWS = 3


@dataclass(frozen=True)
class Key:
    """One entry of a legend."""

    label: str
    role: Role
    style: str  # line, dashes, fill, or nothing
    shape: str
    opacity: float


def _keys(marks: tuple[Mark, ...]) -> tuple[Key, ...]:
    keys: dict[str, Key] = {}
    for mark in marks:
        if mark.label and mark.legend and mark.label not in keys:
            style = "fill" if isinstance(mark, Area | Band | Bars | Regions) else ""
            if isinstance(mark, Line | Rule):
                style = "dashes" if mark.dashed else "line"
            elif isinstance(mark, Bars) and mark.outline:
                style = "line"
            shaped = isinstance(mark, Points) or (isinstance(mark, Line) and (mark.markers or mark.shaped))
            keys[mark.label] = Key(mark.label, mark.role, style, shape_of(mark) if shaped else "", mark.opacity)
    return tuple(keys.values())


@dataclass(frozen=True)
class Layout:
    """Where everything goes, measured from the plot's top left corner."""

    title: str
    labels: tuple[str, str]
    x: Scale
    y: Scale
    x_ticks: Ticks
    y_ticks: Ticks
    legend: tuple[tuple[float, float, Key], ...]
    legend_rows: int
    left: float  # of the title
    text: float  # enlargement
    width: float
    height: float

    @property
    def area(self) -> QRectF:
        return QRectF(self.x.start, self.y.end, self.x.end - self.x.start, self.y.start - self.y.end)


def _heading(plot: Plot) -> tuple[str, tuple[Key, ...]]:
    """Returns a plot's title and legend. In a row of like plots, all but the first share out the legend."""
    keys = _keys(plot.marks)
    if plot.column is None:
        return plot.title, keys
    index, count = plot.column
    each = math.ceil(len(keys) / (count - 1))
    return (plot.case, keys[(index - 1) * each : index * each]) if index else (plot.title, ())


def arranged(plots: Sequence[Plot], whole: QRectF, text: float = 1.0) -> list[tuple[QRectF, Layout]]:
    """Returns the room and layout of each plot. Neighbours keep equal space for legends, so their axes line up."""
    cells = [_cell(plot, whole) for plot in plots]
    inputs = [
        (*_heading(plot), plot.x, plot.y, plot.equal_aspect, cell.width(), cell.height(), text)
        for plot, cell in zip(plots, cells, strict=True)
    ]
    rows: dict[float, int] = {}
    for cell, each in zip(cells, inputs, strict=True):
        rows[cell.top()] = max(rows.get(cell.top(), 0), _layout(*each, 0).legend_rows)
    return [(cell, _layout(*each, rows[cell.top()])) for cell, each in zip(cells, inputs, strict=True)]


def _place_legend(
    keys: tuple[Key, ...], start: float, left: float, right: float, text: float
) -> list[tuple[float, int, Key]]:
    """Places the legend beside the title, which ends at `start`, if it fits there; otherwise on rows below."""
    keys = tuple(replace(key, label=elided(key.label, right - left - 40 * text, round(TICK * text))) for key in keys)
    widths = [(SAMPLE + 15) * text + text_width(key.label, round(TICK * text)) for key in keys]
    x, row = (right - sum(widths) + 10, 0) if start + 14 + sum(widths) - 10 <= right else (left, 1)
    placed = []
    for key, width in zip(keys, widths, strict=True):
        if row and x + width - 10 > right and x > left:
            x, row = left, row + 1
        placed.append((x, row, key))
        x += width
    return [each for each in placed if each[1] <= _MOST_LEGEND_ROWS]


@lru_cache(maxsize=256)
def _layout(
    title: str,
    keys: tuple[Key, ...],
    x_axis: Axis,
    y_axis: Axis,
    equal: bool,
    width: float,
    height: float,
    text: float,
    rows: int,
) -> Layout:
    right, bottom = max(width - 14, 90), max(height - (40 if height > 220 else 35) * text, 50)
    left, start = 54 * text, 22 * text
    title = elided(title, right - start, round(TITLE * text))
    start = min(left, right - text_width(title, round(TITLE * text)))
    legend = _place_legend(
        keys,
        start + text_width(title, round(TITLE * text)),
        min(left, 30 * text) if len(keys) > 3 and width < 420 else left,
        right,
        text,
    )
    rows = max([rows, *(row for _, row, _ in legend)])
    top = min((28 + 16 * rows) * text, bottom - 20)
    x, y = Scale.of(x_axis), Scale.of(y_axis)
    for _ in range(2):  # the tick labels set the margin, which at equal aspect sets the ticks
        x, y = (
            replace(Scale.of(x_axis), start=min(left, right - 20), end=right),
            replace(Scale.of(y_axis), start=bottom, end=top),
        )
        if equal:
            unit = max((x.high - x.low) / (x.end - x.start), (y.high - y.low) / (bottom - top))
            x, y = (_widened(scale, unit) for scale in (x, y))
        y_ticks = _ticks(y_axis, y, max(3, min(8, int((bottom - top) / (34 * text)))))
        widest = max((text_width(label, round(TICK * text)) for label in y_ticks.labels), default=0)
        left = max(left, 8 * math.ceil((widest + 27 * text) / 8))
    x_ticks = _ticks(x_axis, x, max(3, min(12, int((right - left) / (62 * text)))))
    labels = (
        elided(x_axis.label + x_ticks.suffix, right - 10, round(LABEL * text)),
        elided(y_axis.label + y_ticks.suffix, height - 6, round(LABEL * text)),
    )
    placed = tuple((at, (13 + 16 * row) * text, key) for at, row, key in legend)
    return Layout(title, labels, x, y, x_ticks, y_ticks, placed, rows, start, text, width, height)


def _ticks(axis: Axis, scale: Scale, most: int) -> Ticks:
    if axis.hidden:
        return Ticks((), ())
    found = ticks(scale, most)
    if not axis.whole or found.suffix:
        return found
    values = tuple(value for value in found.values if math.isclose(value, round(value)))
    return Ticks(values, tuple(to_place(value, 0) for value in values))


def _widened(scale: Scale, unit: float) -> Scale:
    middle, half = (scale.low + scale.high) / 2, unit * abs(scale.end - scale.start) / 2
    return replace(scale, low=middle - half, high=middle + half)


def _cell(plot: Plot, whole: QRectF) -> QRectF:
    """Returns a plot's room on whole pixels, so that neighbours meet exactly."""
    left, top, width, height = plot.cell
    xs = [round(whole.left() + share * whole.width()) for share in (left, left + width)]
    ys = [round(whole.top() + share * whole.height()) for share in (top, top + height)]
    return QRectF(xs[0], ys[0], xs[1] - xs[0], ys[1] - ys[0])
