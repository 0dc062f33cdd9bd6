"""Paints each kind of mark, in page coordinates and with real pens, so every output device shows the same."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF

from mcgui.base.arrays import Array, Indices
from mcgui.gui.drawing.batches import LINES, RECTANGLES, SPRITES
from mcgui.gui.drawing.scales import DASH, GAP, Scale, clipped, dashes, runs
from mcgui.gui.drawing.shapes import marker_sprite, paint_markers, pen, polygon, shape_of
from mcgui.gui.drawing.theme import Theme, write
from mcgui.gui.drawing.words.notes import paint_note
from mcgui.plots.marks import Area, Band, Bars, Line, Mark, Note, Points, Regions, Remark, Rule

_HATCH, _HATCH_STRENGTH = 8.0, 2.0  # pixels between its lines, and their opacity over that of a solid band
_WASH = 0.06  # the opacity inside an outline
# Pixels. The middle of an axis often falls on half a pixel, where an edge that is not smoothed would go either way
# with the plot's place on the device.
_OFF_TIE = 0.03
_OFF_PAGE = 2000.0
_ARROW_LENGTH, _ARROW_WIDTH = 8.0, 0.42  # of its head: in pixels, and to each side as a share of that
_ARROW_GAP = 5.0  # leaves room for a marker at the point
_FEW_POINTS = 8  # are painted sooner than those in view could be picked out
_RESAMPLED_POINTS = 600  # across a band that runs far off the page, enough for its edges to look smooth
_MOST_IMAGE_SIDE = 400  # samples; it bounds the cost of an image in a large plot
_SMOOTH, _NO_PEN = QPainter.RenderHint.Antialiasing, Qt.PenStyle.NoPen  # PySide is slow to look these up


@dataclass
class Brush:
    """Paints marks inside one plot. `quick` trades vector shapes for speed, on pixels only."""

    painter: QPainter
    x: Scale
    y: Scale
    theme: Theme
    quick: bool
    enlarge: float
    wanted: tuple[float, float]  # the stretch of the page, left to right, that needs painting

    @property
    def box(self) -> tuple[float, float, float, float]:
        return self.x.start - 8, self.y.end - 8, self.x.end + 8, self.y.start + 8

    def paint(self, mark: Mark) -> None:
        colour = self.theme.colour(mark.role, mark.opacity)
        match mark:
            case Line():
                # Cutting a line would shift its dashes.
                part = slice(None) if mark.dashed or mark.markers else self._needed(mark.x)
                x, y = self.x(mark.x[part]), self.y(mark.y[part])
                self._stroke(*clipped(x, y, self.box), colour, mark.width * self.enlarge, mark.dashed)
                if mark.arrow:
                    self._head(self.x(mark.x[-2:]), self.y(mark.y[-2:]), colour)
                if mark.markers or mark.shaped:
                    if not mark.markers:
                        stagger = 23 * mark.role if isinstance(mark.role, int) else 0
                        rows = np.flatnonzero(np.diff((x / self.enlarge + stagger) // 70))
                        x, y = x[rows], y[rows]
                    self._scatter(x, y, shape_of(mark), 5.5, colour)
            case Points():
                self._scatter(self.x(mark.x), self.y(mark.y), shape_of(mark), mark.size, colour)
            case Area():
                self._area(mark, colour)
            case Band():
                self._band(mark, colour)
            case Bars():
                self._bars(mark, colour)
            case Rule():
                self._rule(mark, colour)
            case Remark():
                size = round(11 * self.enlarge)
                write(self.painter, self.x.end, self.y.end + 0.6 * size, mark.text, self.theme.muted, size, 1)
            case Note():
                paint_note(self.painter, mark, self.x, self.y, self.theme, self.enlarge)
            case Regions():
                self._image(mark)

    def _needed(self, x: Array) -> slice:
        """Returns the points from the first segment that crosses the wanted stretch to the last."""
        if len(x) < _FEW_POINTS:
            return slice(None)
        after, before = x >= self.x.value(self.wanted[0]), x <= self.x.value(self.wanted[1])
        (crossing,) = ((after[:-1] | after[1:]) & (before[:-1] | before[1:])).nonzero()
        return slice(crossing[0], crossing[-1] + 2) if len(crossing) else slice(0)

    def _rule(self, rule: Rule, colour: QColor) -> None:
        across, along = (self.x, self.y) if rule.vertical else (self.y, self.x)
        place, (start, end) = across.place(rule.value), sorted((along.start, along.end))
        if not min(across.start, across.end) - 2 <= place <= max(across.start, across.end) + 2:
            return
        start += (1 - rule.height) * (end - start)
        # Explicit dashes are several times quicker than a dashed pen, and can be painted in part.
        starts = np.arange(start, end, (DASH + GAP) * self.enlarge) if rule.dashed else np.array([start])
        if rule.dashed and not rule.vertical:
            starts = starts[(starts >= self.wanted[0]) & (starts <= self.wanted[1])]
        ends = np.full((len(starts), 4), place)
        ends[:, int(rule.vertical)], ends[:, 2 + rule.vertical] = (
            starts,
            starts + DASH * self.enlarge if rule.dashed else end,
        )
        self.painter.setPen(pen(colour, (1.6 if rule.vertical else 1.0) * self.enlarge))
        self.painter.setRenderHint(_SMOOTH, not self.quick)
        self._segments(ends + _OFF_TIE * self.quick)
        self.painter.setRenderHint(_SMOOTH)

    def _stroke(self, x: Array, y: Array, colour: QColor, width: float, dashed: bool) -> None:
        painter, finite = self.painter, np.isfinite(x + y)
        if dashed and self.quick:
            painter.setPen(pen(colour, width))
            self._segments(dashes(x, y, self.enlarge))
            return
        pieces = [polygon(x[part], y[part]) for part in runs(finite)]
        if not self.quick:
            painter.setPen(pen(colour, width, dashed))
            for piece in pieces:
                painter.drawPolyline(piece)
            return
        # Qt takes 100 times longer over a jagged line that is wider than a pixel, so hairlines are laid side by side.
        scale = painter.deviceTransform().m11()
        reach = (width * scale - 1) / 2 / scale
        count = 1 if reach < 0.1 else 3 if reach * scale < 0.7 else 6
        if count > 1:
            colour = QColor(colour)
            colour.setAlphaF(1 - (1 - colour.alphaF()) ** (2 / count))
        painter.setPen(QPen(colour, 0))
        for angle in (0.3 + math.tau * turn / count for turn in range(count)):
            offset = QPointF(math.cos(angle), math.sin(angle)) * reach * (count > 1)
            for piece in pieces:
                painter.drawPolyline(piece.translated(offset))

    def _head(self, x: Array, y: Array, colour: QColor) -> None:
        """Paints an arrow's head on a segment, if that is long enough to hold it and ends in view."""
        left, top, right, bottom = self.box
        if len(x) < 2 or not (left < x[1] < right and top < y[1] < bottom):
            return
        start, end = x + 1j * y
        if (length := abs(end - start) / self.enlarge) > _ARROW_GAP + _ARROW_LENGTH:
            behind = _ARROW_GAP + _ARROW_LENGTH * np.array([0, 1 + 1j * _ARROW_WIDTH, 1 - 1j * _ARROW_WIDTH])
            corners = end - (end - start) / length * behind
            self._fill(polygon(corners.real, corners.imag), colour, smooth=True)

    def _area(self, area: Area, colour: QColor) -> None:
        left, top, right, bottom = self.box
        x = np.clip(self.x(area.x), left - _OFF_PAGE, right + _OFF_PAGE)
        y = np.clip(self.y(area.y), top - _OFF_PAGE, bottom + _OFF_PAGE)
        path = QPainterPath()
        for ring in runs(np.isfinite(x + y)):
            path.addPolygon(polygon(x[ring], y[ring]))
        self.painter.fillPath(path, colour)

    def _segments(self, ends: Array) -> None:
        if not len(ends):
            return
        LINES.rows(len(ends))[:] = ends
        self.painter.drawLines(LINES.first, len(ends))

    def _scatter(self, x: Array, y: Array, shape: str, size: float, colour: QColor) -> None:
        (left, right), (_, top, _, bottom) = self.wanted, self.box
        inside = (x > left) & (x < right) & (y > top) & (y < bottom)
        x, y, size = x[inside], y[inside], size * self.enlarge
        if not len(x):
            return
        if not self.quick:
            paint_markers(self.painter, list(zip(x.tolist(), y.tolist(), strict=True)), shape, size, colour)
            return
        scale = self.painter.deviceTransform().m11()
        sprite = marker_sprite(shape, size, colour.rgba(), scale)
        table, side = SPRITES.rows(len(x)), sprite.width()
        table[:] = 0, 0, 0, 0, side, side, 1 / scale, 1 / scale, 0, 1
        # On whole pixels, or Qt would round a tie one way on screen and the other in a kept picture.
        table[:, :2].T[:] = (np.rint(np.array((x, y)) * scale - side / 2) + side / 2) / scale
        self.painter.drawPixmapFragments(SPRITES.first, len(x), sprite)

    def _band(self, band: Band, colour: QColor) -> None:
        left, top, right, bottom = self.box
        needed = self._needed(band.x)
        if not np.isfinite(band.low[needed]).any():
            return
        x, upper, lower = self.x(band.x[needed]), self.y(band.high[needed]), self.y(band.low[needed])
        for part in runs(np.isfinite(x + upper + lower)):
            along, edges = x[part], (upper[part], lower[part])
            if along[-1] <= left or along[0] >= right:
                continue
            if band.hatched:
                self._hatch(along, edges, band)
                continue
            outline = np.concatenate((edges[0], edges[1][::-1]))
            if along[0] < left - _OFF_PAGE or along[-1] > right + _OFF_PAGE or np.abs(outline).max() > 2 * _OFF_PAGE:
                # Resample, because pulling far corners in to the page would bend what is in view.
                inside = np.linspace(max(left, along[0]), min(right, along[-1]), _RESAMPLED_POINTS)
                inside = np.union1d(inside, along[(along > left) & (along < right)])
                outline = np.append(np.interp(inside, along, edges[0]), np.interp(inside, along, edges[1])[::-1])
                along, outline = inside, np.clip(outline, top - _OFF_PAGE, bottom + _OFF_PAGE)
            self._fill(polygon(np.concatenate((along, along[::-1])), outline), colour, smooth=not self.quick)

    def _fill(self, shape: QPolygonF, colour: QColor, smooth: bool) -> None:
        self.painter.setPen(_NO_PEN)
        self.painter.setBrush(colour)
        self.painter.setRenderHint(_SMOOTH, smooth)
        self.painter.drawPolygon(shape if smooth else shape.translated(_OFF_TIE, _OFF_TIE))
        self.painter.setRenderHint(_SMOOTH)

    def _hatch(self, x: Array, edges: tuple[Array, Array], band: Band) -> None:
        """Paints diagonal lines, as real segments: pattern brushes differ from one renderer to the next.

        Every band uses the same lines, so two never make a mesh.
        """
        _, top, _, bottom = self.box
        along = np.arange(math.ceil(max(self.wanted[0], x[0])), min(self.wanted[1], x[-1]))
        if len(along) < 2:
            return
        upper, lower = (np.clip(np.interp(along, x, edge), top, bottom) + along for edge in edges)
        levels = _HATCH * np.arange(math.ceil(upper.min() / _HATCH), lower.max() / _HATCH)
        inside = np.zeros((len(levels), len(along) + 2), dtype=bool)
        inside[:, 1:-1] = (levels[:, None] >= upper) & (levels[:, None] <= lower)
        rows, columns = np.divmod(np.flatnonzero(inside[:, 1:] != inside[:, :-1]), len(along) + 1)
        if len(rows):
            level, start, stop = levels[rows[::2]], along[columns[::2]] - 0.5, along[columns[1::2] - 1] + 0.5
            self.painter.setPen(pen(self.theme.colour(band.role, min(1.0, _HATCH_STRENGTH * band.opacity)), 0.9))
            self._segments(np.column_stack([start, level - start, stop, level - stop]))

    def _bars(self, bars: Bars, colour: QColor) -> None:
        left, top, right, bottom = self.box
        edges = np.minimum(np.maximum(self.x(bars.edges), left), right)
        base = min(max(self.y.place(0.0), top), bottom)
        tops = np.maximum(np.minimum(self.y(bars.heights), bottom), top)
        tops[np.isnan(tops)] = base
        gap = 0.5 if edges[-1] - edges[0] > 6 * len(tops) and not bars.outline else 0.0
        if self.quick and not bars.outline:
            self._rectangles(edges[:-1] + gap, edges[1:] - gap, tops, base, colour)
            return
        if gap:
            x = (edges.repeat(4)[2:-2].reshape(-1, 4) + np.array([gap, gap, -gap, -gap])).ravel()
            y = tops.repeat(4)
            y[::4] = y[3::4] = base
        else:
            x, y = edges.repeat(2), np.concatenate([[base], tops.repeat(2), [base]])
        if bars.outline:
            self._fill(polygon(x, y), self.theme.colour(bars.role, _WASH), not self.quick)
            self._stroke(x, y, colour, 1.4 * self.enlarge, dashed=False)
        else:
            self._fill(polygon(x, y), colour, smooth=True)

    def _rectangles(self, lefts: Array, rights: Array, tops: Array, base: float, colour: QColor) -> None:
        """Paints rectangles on whole pixels, which is several times quicker than one polygon around them."""
        if not len(tops):
            return
        table = RECTANGLES.rows(len(tops))
        table[:, 0], table[:, 1], table[:, 2], table[:, 3] = (
            lefts + _OFF_TIE,
            tops + _OFF_TIE,
            rights - lefts,
            base - tops,
        )
        self.painter.setPen(_NO_PEN)
        self.painter.setBrush(colour)
        self.painter.setRenderHint(_SMOOTH, False)
        self.painter.drawRects(RECTANGLES.first, len(tops))
        self.painter.setRenderHint(_SMOOTH)

    def _image(self, mark: Regions) -> None:
        """Paints an image resampled to the plot, which also serves log axes and any zoom."""
        left, top, right, bottom = self.x.start, self.y.end, self.x.end, self.y.start
        indices: list[Indices] = []
        for scale, ends, span, count in (
            (self.y, (top, bottom), mark.y, len(mark.cells)),
            (self.x, (left, right), mark.x, mark.cells.shape[1]),
        ):
            pixels = np.linspace(*ends, 2 * max(2, min(int(ends[1] - ends[0]), _MOST_IMAGE_SIDE)) + 1)[1::2]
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
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not self.quick)
        self.painter.drawImage(
            QRectF(left, top, right - left, bottom - top),
            image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied),
        )
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
