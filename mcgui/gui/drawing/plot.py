"""Paints one plot: its frame, then its marks."""

import operator

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from mcgui.gui.drawing.damage import EVERYWHERE, damage
from mcgui.gui.drawing.layout import LABEL, SUBTITLE_PITCH, TICK, TITLE, TITLE_PITCH, Layout
from mcgui.gui.drawing.legend import paint_key
from mcgui.gui.drawing.marks import Brush
from mcgui.gui.drawing.shapes import pen
from mcgui.gui.drawing.theme import Theme, text_width, write
from mcgui.gui.drawing.words.rich import rich_width, write_rich
from mcgui.plots.marks import Mark, Plot

_REACH = 10.0  # how far ink can lie from the point that it marks
_INTERSECT = Qt.ClipOperation.IntersectClip  # PySide is slow to look it up


def _paint_frame(painter: QPainter, layout: Layout, theme: Theme) -> None:
    area, text = layout.area, layout.text
    label, small = round(LABEL * text), round(TICK * text)
    for row, line in enumerate(reversed(layout.subtitle.splitlines())):
        start = min(area.left(), layout.width - rich_width(line, label, bold=True))
        write_rich(painter, start, area.top() - (12 + SUBTITLE_PITCH * row) * text, line, theme.ink, label, bold=True)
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
    half = rich_width(layout.labels[0], label) / 2
    write_rich(
        painter,
        min(area.center().x(), area.right() + 8 - half),
        area.bottom() + 26 * text,
        layout.labels[0],
        theme.muted,
        label,
        0.5,
    )
    half = rich_width(layout.labels[1], label) / 2
    painter.save()
    painter.translate(12 * text, max(half + 2, min(area.center().y(), area.bottom() + 32 * text - half)))
    painter.rotate(-90)
    write_rich(painter, 0, 0, layout.labels[1], theme.muted, label, 0.5)
    painter.restore()


def _paint_heading(painter: QPainter, layout: Layout, theme: Theme, is_cut: bool) -> None:
    """Paints the plot's part of a heading: all that reaches its room if painting is cut there, or what starts in it."""
    heading, text = layout.heading, layout.text
    first, last = 0.0 if is_cut else heading.offset, heading.offset + layout.width
    for row, line in enumerate([] if first else heading.title.splitlines()):
        write_rich(
            painter,
            heading.left - heading.offset,
            (13 + TITLE_PITCH * row) * text,
            line,
            theme.ink,
            round(TITLE * text),
        )
    for x, y, key in heading.legend:
        if first <= x < last:
            paint_key(painter, x - heading.offset, y, key, theme, text)


def _paint_marks(
    painter: QPainter, layout: Layout, marks: tuple[Mark, ...], theme: Theme, quick: bool, exposed: QRectF
) -> None:
    if not (area := layout.marks_area & exposed).isEmpty():
        painter.save()
        painter.setClipRect(area.toAlignedRect(), _INTERSECT)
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
        same = list(map(operator.eq, old, plot.marks))
        self._still = plot.marks[: same.index(False) if False in same else len(same)]
        if (layout, theme) != self._shown:
            self._shown = layout, theme
            return QRectF(0, 0, layout.width, layout.height)
        if (span := damage(old, plot.marks)) is None:
            return QRectF()
        area = layout.marks_area
        if span is EVERYWHERE:
            return area
        left, right = (min(max(layout.x.place(end), area.left()), area.right()) for end in span)
        return area & QRectF(left - _REACH, area.top(), right - left + 2 * _REACH, area.height())

    def paint(self, painter: QPainter, exposed: QRectF | None = None) -> None:
        assert self._shown
        layout, theme = self._shown
        whole = QRectF(0, 0, layout.width, layout.height)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if not self._quick:
            _paint_heading(painter, layout, theme, is_cut=False)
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
                _paint_heading(behind, layout, theme, is_cut=True)
                _paint_frame(behind, layout, theme)
                _paint_marks(behind, layout, self._still, theme, True, whole)
        painter.drawImage(0, 0, self._backdrop)
        _paint_marks(painter, layout, self._marks[len(self._still) :], theme, True, exposed or whole)
