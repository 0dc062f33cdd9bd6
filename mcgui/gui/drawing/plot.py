"""One plot: its title, legend and axes around its marks. The legend has its own line, so it never hides data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from mcgui.core.plots import Axis, Band, Bars, Line, Mark, Plot, Points, Regions, Role, Rule
from mcgui.gui.drawing.damage import damage
from mcgui.gui.drawing.marks import Brush, paint_markers, pen, shape_of
from mcgui.gui.drawing.scales import Scale, Ticks, ticks
from mcgui.gui.drawing.theme import Theme, elided, text_width, write

_TITLE, _LABEL, _TICK = 14, 12, 11
_SAMPLE = 18.0  # width of a legend's sample
_MOST_LEGEND_ROWS = 3
_REACH = 10.0  # how far ink can lie from the point that it marks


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
            style = "fill" if isinstance(mark, Band | Bars | Regions) else ""
            if isinstance(mark, Line | Rule):
                style = "dashes" if mark.dashed else "line"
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
    """In a row of like plots, the first says what they show, and the others share out the legend."""
    keys = _keys(plot.marks)
    if plot.column is None:
        return plot.title, keys
    index, count = plot.column
    each = math.ceil(len(keys) / (count - 1))
    return (plot.title.partition(":")[0], keys[(index - 1) * each : index * each]) if index else (plot.title, ())


def arranged(plots: Sequence[Plot], whole: QRectF, text: float = 1.0) -> list[tuple[QRectF, Layout]]:
    """The room and the layout of each plot. Neighbours keep equal space for their legends, so their axes line up."""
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
    """Beside the title, which ends at `start`, if it fits there; otherwise on rows below."""
    keys = tuple(replace(key, label=elided(key.label, right - left - 40 * text, round(_TICK * text))) for key in keys)
    widths = [(_SAMPLE + 15) * text + text_width(key.label, round(_TICK * text)) for key in keys]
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
    title = elided(title, right - start, round(_TITLE * text))
    start = min(left, right - text_width(title, round(_TITLE * text)))
    legend = _place_legend(
        keys,
        start + text_width(title, round(_TITLE * text)),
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
        y_ticks = Ticks((), ()) if y_axis.hidden else ticks(y, max(3, min(8, int((bottom - top) / (34 * text)))))
        widest = max((text_width(label, round(_TICK * text)) for label in y_ticks.labels), default=0)
        left = max(left, 8 * math.ceil((widest + 27 * text) / 8))
    x_ticks = Ticks((), ()) if x_axis.hidden else ticks(x, max(3, min(12, int((right - left) / (62 * text)))))
    labels = (
        elided(x_axis.label + x_ticks.suffix, right - 10, round(_LABEL * text)),
        elided(y_axis.label + y_ticks.suffix, height - 6, round(_LABEL * text)),
    )
    placed = tuple((at, (13 + 16 * row) * text, key) for at, row, key in legend)
    return Layout(title, labels, x, y, x_ticks, y_ticks, placed, rows, start, text, width, height)


def _widened(scale: Scale, unit: float) -> Scale:
    middle, half = (scale.low + scale.high) / 2, unit * abs(scale.end - scale.start) / 2
    return replace(scale, low=middle - half, high=middle + half)


def _paint_frame(painter: QPainter, layout: Layout, theme: Theme) -> None:
    area, text = layout.area, layout.text
    label, small = round(_LABEL * text), round(_TICK * text)
    write(painter, layout.left, 13 * text, layout.title, theme.ink, round(_TITLE * text))
    for place, name in zip(map(layout.x.place, layout.x_ticks.values), layout.x_ticks.labels, strict=True):
        painter.setPen(pen(QColor(theme.border), 1))
        painter.drawLine(QLineF(place, area.bottom(), place, area.bottom() + 4))
        write(
            painter,
            min(place, area.right() + 12 - text_width(name, small) / 2),
            area.bottom() + 12 * text,
            name,
            theme.muted,
            small,
            0.5,
        )
    for place, name in zip(map(layout.y.place, layout.y_ticks.values), layout.y_ticks.labels, strict=True):
        painter.setPen(pen(QColor(theme.grid), 1))
        painter.drawLine(QLineF(area.left(), round(place) + 0.5, area.right(), round(place) + 0.5))
        write(painter, area.left() - 6, place, name, theme.muted, small, 1)
    painter.setPen(pen(QColor(theme.border), 1))
    left, bottom = round(area.left()) - 0.5, round(area.bottom()) + 0.5
    if layout.x_ticks.values:
        painter.drawLine(QLineF(left, area.top(), left, bottom))
        painter.drawLine(QLineF(left, bottom, area.right(), bottom))
    half = text_width(layout.labels[0], label) / 2
    write(
        painter,
        min(area.center().x(), area.right() + 8 - half),
        area.bottom() + 26 * text,
        layout.labels[0],
        theme.muted,
        label,
        0.5,
    )
    half = text_width(layout.labels[1], label) / 2
    painter.save()
    painter.translate(12 * text, max(half + 2, min(area.center().y(), area.bottom() + 32 * text - half)))
    painter.rotate(-90)
    write(painter, 0, 0, layout.labels[1], theme.muted, label, 0.5)
    painter.restore()
    for x, y, key in layout.legend:
        colour, width = theme.colour(key.role, max(key.opacity, 0.3 if key.style == "fill" else 0.8)), _SAMPLE * text
        if key.style == "fill":
            painter.fillRect(QRectF(x + 3, y - 4 * text, width - 4, 9 * text), colour)
        elif key.style:
            painter.setPen(pen(colour, 1.6 * text, key.style == "dashes"))
            painter.drawLine(QLineF(x, y, x + width, y))
        if key.shape:
            paint_markers(
                painter,
                [(x + width * (0.5 if key.style else 0.75), y)],
                key.shape,
                (8 if key.shape == "ring" else 6) * text,
                colour,
            )
        write(painter, x + width + 5 * text, y, key.label, theme.ink, small)


def _marks_area(layout: Layout) -> QRectF:
    return QRectF(layout.area.toAlignedRect().adjusted(0, -3, 3, 0))


def _paint_marks(
    painter: QPainter, layout: Layout, marks: tuple[Mark, ...], theme: Theme, quick: bool, exposed: QRectF
) -> None:
    if not (area := _marks_area(layout) & exposed).isEmpty():
        painter.save()
        painter.setClipRect(area.toAlignedRect(), Qt.ClipOperation.IntersectClip)
        brush = Brush(
            painter, layout.x, layout.y, theme, quick, layout.text, (area.left() - _REACH, area.right() + _REACH)
        )
        with np.errstate(all="ignore"):
            for mark in marks:
                brush.paint(mark)
        painter.restore()


class PlotPainter:
    """Paints one plot over and over. With `quick`, its frame and its unchanging marks are kept as pixels."""

    def __init__(self, quick: bool) -> None:
        self._quick = quick
        self._shown: tuple[Layout, Theme] | None = None
        self._marks: tuple[Mark, ...] = ()
        self._still: tuple[Mark, ...] = ()
        self._key: object = None
        self._backdrop = QImage()

    def show(self, plot: Plot, layout: Layout, theme: Theme) -> QRectF:
        """Takes the next frame, and returns the part that must be painted again."""
        old, self._marks = self._marks, plot.marks
        same = [after == before for before, after in zip(old, plot.marks, strict=False)]
        self._still = plot.marks[: same.index(False) if False in same else len(same)]
        if (layout, theme) != self._shown:
            self._shown = layout, theme
            return QRectF(0, 0, layout.width, layout.height)
        if (span := damage(old, plot.marks)) is None:
            return QRectF()
        area = _marks_area(layout)
        left, right = (min(max(layout.x.place(end), area.left()), area.right()) for end in span)
        return area & QRectF(left - _REACH, area.top(), right - left + 2 * _REACH, area.height())

    def paint(self, painter: QPainter, exposed: QRectF | None = None) -> None:
        assert self._shown
        layout, theme = self._shown
        whole = QRectF(0, 0, layout.width, layout.height)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if not self._quick:
            _paint_frame(painter, layout, theme)
            _paint_marks(painter, layout, self._marks, theme, False, whole)
            return
        scale = painter.deviceTransform().m11()
        if (key := (layout, self._still, theme, scale)) != self._key:
            self._key, self._backdrop = key, QImage((whole.size() * scale).toSize(), QImage.Format.Format_RGB32)
            self._backdrop.setDevicePixelRatio(scale)
            self._backdrop.fill(QColor(theme.paper))
            with QPainter(self._backdrop) as behind:
                behind.setRenderHint(QPainter.RenderHint.Antialiasing)
                _paint_frame(behind, layout, theme)
                _paint_marks(behind, layout, self._still, theme, True, whole)
        painter.drawImage(0, 0, self._backdrop)
        _paint_marks(painter, layout, self._marks[len(self._still) :], theme, True, exposed or whole)


def _cell(plot: Plot, whole: QRectF) -> QRectF:
    """On whole pixels, so that neighbours meet exactly."""
    left, top, width, height = plot.cell
    xs = [round(whole.left() + share * whole.width()) for share in (left, left + width)]
    ys = [round(whole.top() + share * whole.height()) for share in (top, top + height)]
    return QRectF(xs[0], ys[0], xs[1] - xs[0], ys[1] - ys[0])
