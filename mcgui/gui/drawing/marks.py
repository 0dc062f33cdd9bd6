"""Paints each kind of mark, in page coordinates and with real pens, so every output device shows the same."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPixmap, QPolygonF

from mcgui.core.plots import Band, Bars, Line, Mark, Points, Regions, Rule
from mcgui.formula.tree import Array
from mcgui.gui.drawing.scales import Scale, clipped, runs
from mcgui.gui.drawing.theme import Theme

_SHAPES = ("dot", "square", "triangle", "diamond", "wedge", "plus", "hexagon")
_CORNERS = {
    "square": (4, 45, 1.2),
    "triangle": (3, -90, 1.3),
    "diamond": (4, 0, 1.25),
    "wedge": (3, 90, 1.3),
    "hexagon": (6, 0, 1.1),
}
_STROKED = ("cross", "plus", "ring")
_HATCH = 7.0
_HINT = QPainter.RenderHint


def polygon(x: Array, y: Array) -> QPolygonF:
    result: QPolygonF = create_qpolygonf(len(x))
    points = ndarray_from_qpolygonf(result)
    points[:, 0], points[:, 1] = x, y
    return result


def pen(colour: QColor, width: float, dashed: bool = False) -> QPen:
    result = QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin)
    if dashed:
        result.setDashPattern([5 / width, 3.5 / width])
    return result


def shape_of(mark: Mark) -> str:
    own = mark.shape if isinstance(mark, Points) else "series"
    return own if own != "series" else _SHAPES[mark.role % len(_SHAPES) if isinstance(mark.role, int) else 0]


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
def _sprite(shape: str, size: float, rgba: int, scale: float) -> QPixmap:
    side = math.ceil((1.3 * size + 1.5) * scale)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(_HINT.Antialiasing)
        painter.translate(side / 2, side / 2)
        painter.scale(scale, scale)
        paint_markers(painter, [(0.0, 0.0)], shape, size, QColor.fromRgba(rgba))
    return QPixmap.fromImage(image)


@dataclass(frozen=True)
class Brush:
    """Paints marks inside one plot. `quick` trades vector shapes for speed, on pixels only."""

    painter: QPainter
    x: Scale
    y: Scale
    theme: Theme
    quick: bool
    enlarge: float = 1.0

    @property
    def box(self) -> tuple[float, float, float, float]:
        return self.x.start - 8, self.y.end - 8, self.x.end + 8, self.y.start + 8

    def paint(self, mark: Mark) -> None:
        colour = self.theme.colour(mark.role, mark.opacity)
        match mark:
            case Line():
                x, y = self.x(mark.x), self.y(mark.y)
                self._stroke(*clipped(x, y, self.box), colour, mark.width * self.enlarge, mark.dashed)
                if mark.markers:
                    if len(x) > 80:  # a long line needs only enough markers to be told from its neighbours
                        stagger = 23 * mark.role if isinstance(mark.role, int) else 0
                        rows = np.flatnonzero(np.diff((x + stagger) // 70))
                        x, y = x[rows], y[rows]
                    self._scatter(x, y, shape_of(mark), 5.5, colour)
            case Points():
                self._scatter(self.x(mark.x), self.y(mark.y), shape_of(mark), mark.size, colour)
            case Band():
                self._band(mark, colour)
            case Bars():
                self._bars(mark, colour)
            case Rule():
                across, along = (self.x, self.y) if mark.vertical else (self.y, self.x)
                ends = np.full(2, across(mark.value)), np.array([along.start, along.end])
                x, y = ends if mark.vertical else ends[::-1]
                self._stroke(
                    *clipped(x, y, self.box), colour, (1.5 if mark.vertical else 1.0) * self.enlarge, mark.dashed
                )
            case Regions():
                self._image(mark)

    def _stroke(self, x: Array, y: Array, colour: QColor, width: float, dashed: bool) -> None:
        painter, finite = self.painter, np.isfinite(x + y)
        pieces = [polygon(x[part], y[part]) for part in runs(finite)]
        if not self.quick or dashed or len(x) < 30:
            painter.setPen(pen(colour, width, dashed))
            for piece in pieces:
                painter.drawPolyline(piece)
            return
        # Qt takes 100 times longer over a jagged line that is wider than a pixel, so hairlines are laid side by side.
        scale = painter.deviceTransform().m11()
        reach = (width * scale - 1) / 2 / scale
        count = 1 if reach < 0.1 else 3 if reach * scale < 0.7 else 6
        if count > 1:
            colour.setAlphaF(1 - (1 - colour.alphaF()) ** (2 / count))
        painter.setPen(QPen(colour, 0))
        for angle in np.linspace(0.3, 0.3 + math.tau, count, endpoint=False).tolist():
            offset = QPointF(math.cos(angle), math.sin(angle)) * reach * (count > 1)
            for piece in pieces:
                painter.drawPolyline(piece.translated(offset))

    def _segments(self, ends: Array) -> None:
        lines = PrimitiveArray(QLineF, 4)
        lines.resize(len(ends))
        lines.ndarray()[:] = ends
        self.painter.drawLines(*lines.drawargs())

    def _scatter(self, x: Array, y: Array, shape: str, size: float, colour: QColor) -> None:
        left, top, right, bottom = self.box
        inside = (x > left) & (x < right) & (y > top) & (y < bottom)
        x, y, size = x[inside], y[inside], size * self.enlarge
        if not self.quick or len(x) < 20:
            paint_markers(self.painter, list(zip(x.tolist(), y.tolist(), strict=True)), shape, size, colour)
            return
        scale = self.painter.deviceTransform().m11()
        sprite = _sprite(shape, size, colour.rgba(), scale)
        fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
        fragments.resize(len(x))
        table = fragments.ndarray()
        table[:] = 0, 0, 0, 0, sprite.width(), sprite.height(), 1 / scale, 1 / scale, 0, 1
        table[:, 0], table[:, 1] = x, y
        self.painter.drawPixmapFragments(*fragments.drawargs(), sprite)

    def _band(self, band: Band, colour: QColor) -> None:
        left, top, right, bottom = self.box
        x, upper, lower = self.x(band.x), self.y(band.high), self.y(band.low)
        for part in runs(np.isfinite(x + upper + lower)):
            along, edges = x[part], (upper[part], lower[part])
            if along[-1] <= left or along[0] >= right:
                continue
            if band.hatched:
                self._hatch(along, edges, band)
            if (
                along[0] < left
                or along[-1] > right
                or min(map(np.min, edges)) < top - 2000
                or max(map(np.max, edges)) > bottom + 2000
            ):
                # Far off the page, resample: holding the far corners at the edge would bend what is in view.
                inside = np.linspace(
                    max(left, along[0]),
                    min(right, along[-1]),
                    2 if self.quick and along[0] < left and len(along) > 99 else 600,
                )
                inside = np.union1d(inside, along[(along > left) & (along < right)])
                along, edges = inside, (np.interp(inside, along, edges[0]), np.interp(inside, along, edges[1]))
            outline = np.clip(np.append(edges[0], edges[1][::-1]), top - 2000, bottom + 2000)
            fill = self.theme.colour(band.role, 0.06) if band.hatched else colour
            self._fill(polygon(np.append(along, along[::-1]), outline), fill, smooth=not self.quick)

    def _fill(self, shape: QPolygonF, colour: QColor, smooth: bool) -> None:
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(colour)
        self.painter.setRenderHint(_HINT.Antialiasing, smooth)
        self.painter.drawPolygon(shape)
        self.painter.setRenderHint(_HINT.Antialiasing)

    def _hatch(self, x: Array, edges: tuple[Array, Array], band: Band) -> None:
        """Diagonal lines, as real segments: pattern brushes differ from one renderer to the next."""
        left, top, right, bottom = self.box
        along = np.arange(max(left, x[0]), min(right, x[-1]), 2.0)
        if len(along) < 2:
            return
        slope = 1 if not isinstance(band.role, int) or band.role % 2 == 0 else -1
        upper, lower = (np.clip(np.interp(along, x, edge), top, bottom) + slope * along for edge in edges)
        levels = _HATCH * np.arange(math.ceil(upper.min() / _HATCH), lower.max() / _HATCH)
        inside = np.zeros((len(levels), len(along) + 2), dtype=bool)
        inside[:, 1:-1] = (levels[:, None] >= upper) & (levels[:, None] <= lower)
        rows, columns = np.divmod(np.flatnonzero(inside[:, 1:] != inside[:, :-1]), len(along) + 1)
        if len(rows):
            level, start, stop = levels[rows[::2]], along[columns[::2]] - 1, along[columns[1::2] - 1] + 1
            self.painter.setPen(pen(self.theme.colour(band.role, 0.4), 0.9))
            self._segments(np.column_stack([start, level - slope * start, stop, level - slope * stop]))

    def _bars(self, bars: Bars, colour: QColor) -> None:
        left, top, right, bottom = self.box
        edges, tops = (
            np.clip(self.x(bars.edges), left, right),
            np.clip(np.nan_to_num(self.y(bars.heights), nan=bottom), top, bottom),
        )
        base = float(np.clip(self.y(0.0), top, bottom))
        gap = 0.5 if np.diff(edges).max() > 6 else 0.0
        starts, stops = np.minimum(edges[:-1] + gap, edges[1:]), np.maximum(edges[1:] - gap, edges[:-1])
        x = np.column_stack([starts, starts, stops, stops] if gap else [starts, stops]).ravel()
        y = np.column_stack([0 * tops + base, tops, tops, 0 * tops + base] if gap else [tops, tops]).ravel()
        self._fill(
            polygon(np.concatenate([x[:1], x, x[-1:]]), np.concatenate([[base], y, [base]])), colour, not self.quick
        )

    def _image(self, mark: Regions) -> None:
        """Resampled to the plot, which also serves log axes and any zoom."""
        left, top, right, bottom = self.x.start, self.y.end, self.x.end, self.y.start
        indices: list[Any] = []
        for scale, ends, span, count in (
            (self.y, (top, bottom), mark.y, len(mark.cells)),
            (self.x, (left, right), mark.x, mark.cells.shape[1]),
        ):
            pixels = np.linspace(*ends, 2 * max(2, min(int(ends[1] - ends[0]), 400)) + 1)[1::2]
            edges = scale(np.linspace(*span, count + 1))
            flipped = edges[0] > edges[-1]
            found = np.searchsorted(edges[::-1] if flipped else edges, pixels)
            indices.append(count + 1 - found if flipped else found)
        if mark.cells.dtype.kind == "f":
            cells = (mark.cells * 254 + 1).astype(np.uint8)
            table = [self.theme.colour(mark.role, mark.opacity * shade / 254).rgba() for shade in range(255)]
        else:
            cells = mark.cells + np.uint8(1)
            table = [self.theme.colour(role, mark.opacity).rgba() for role in range(len(self.theme.series))]
        cells = np.ascontiguousarray(np.pad(cells, 1).take(indices[0], axis=0).take(indices[1], axis=1))
        image = QImage(cells.data, cells.shape[1], cells.shape[0], cells.shape[1], QImage.Format.Format_Indexed8)
        image.setColorTable([0, *table])
        self.painter.setRenderHint(_HINT.SmoothPixmapTransform, not self.quick)
        self.painter.drawImage(
            QRectF(left, top, right - left, bottom - top),
            image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied),
        )
        self.painter.setRenderHint(_HINT.SmoothPixmapTransform, False)
