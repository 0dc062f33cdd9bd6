"""Pens, polygons and markers, for plots, legends and cards alike."""

import math
from functools import lru_cache

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPixmap, QPolygonF

from mcgui.base.arrays import Array
from mcgui.gui.drawing.scales import DASH, GAP
from mcgui.plots.marks import Mark, Points

_SHAPES = ("dot", "square", "triangle", "diamond", "wedge", "plus", "hexagon")
_CORNERS = {
    "square": (4, 45, 1.2),
    "triangle": (3, -90, 1.3),
    "diamond": (4, 0, 1.25),
    "wedge": (3, 90, 1.3),
    "hexagon": (6, 0, 1.1),
}
_STROKED = ("cross", "plus", "ring")


def polygon(x: Array, y: Array) -> QPolygonF:
    result: QPolygonF = create_qpolygonf(len(x))
    points = ndarray_from_qpolygonf(result)
    points[:, 0], points[:, 1] = x, y
    return result


def pen(colour: QColor, width: float, dashed: bool = False) -> QPen:
    """Returns a pen that is shared, so copy it before changing it."""
    return _pen(colour.rgba(), width, dashed)


@lru_cache(maxsize=256)
def _pen(rgba: int, width: float, dashed: bool) -> QPen:
    colour = QColor.fromRgba(rgba)
    result = QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin)
    if dashed:
        result.setDashPattern([DASH / width, GAP / width])
    return result


def shape_of(mark: Mark) -> str:
    own = mark.shape if isinstance(mark, Points) else "series"
    return own if own != "series" else _SHAPES[max(mark.role, 0) % len(_SHAPES) if isinstance(mark.role, int) else 0]


def paint_markers(
    painter: QPainter, places: list[tuple[float, float]], shape: str, size: float, colour: QColor
) -> None:
    path, radius = QPainterPath(), size / 2
    if shape in _CORNERS:
        count, turn, stretch = _CORNERS[shape]
        angles = np.radians(turn + np.arange(count) * 360 / count)
        path.addPolygon(polygon(radius * stretch * np.cos(angles), radius * stretch * np.sin(angles)))
        path.closeSubpath()
    elif shape in ("cross", "plus"):
        for dx, dy in ((0.8, 0.8), (0.8, -0.8)) if shape == "cross" else ((1.1, 0), (0, 1.1)):
            path.moveTo(-radius * dx, -radius * dy)
            path.lineTo(radius * dx, radius * dy)
    else:
        path.addEllipse(QPointF(0, 0), radius, radius)
    painter.setPen(pen(colour, 1.5 if shape == "plus" else 1.1) if shape in _STROKED else Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush if shape in _STROKED else colour)
    for x, y in places:
        painter.drawPath(path.translated(x, y))


@lru_cache(maxsize=256)
def marker_sprite(shape: str, size: float, rgba: int, scale: float) -> QPixmap:
    side = math.ceil((1.3 * size + 1.5) * scale)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(side / 2, side / 2)
        painter.scale(scale, scale)
        paint_markers(painter, [(0.0, 0.0)], shape, size, QColor.fromRgba(rgba))
    return QPixmap.fromImage(image)
