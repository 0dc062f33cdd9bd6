"""The same plots as pyqtgraph's stock items, which are made once and given new data in each frame."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush

from mcgui.gui.drawing.theme import THEMES
from mcgui.plots.marks import Area, Band, Bars, Line, Points, Regions, Remark, Rule

THEME = THEMES["light"]
KEPT_AS_PIXELS = pg.GraphicsObject.CacheMode.DeviceCoordinateCache


def pen_for(mark, width):
    style = Qt.PenStyle.DashLine if mark.dashed else Qt.PenStyle.SolidLine
    return pg.mkPen(THEME.colour(mark.role, mark.opacity), width=width, style=style)


def scaled(axis, values):
    return np.log10(np.maximum(values, 1e-300)) if axis.log else np.asarray(values)


def item_for(mark):
    """Returns an empty item in the mark's style. A PlotDataItem wraps the first two, which are quicker bare."""
    colour = THEME.colour(mark.role, mark.opacity)
    match mark:
        case Line():
            item = pg.PlotCurveItem(pen=pen_for(mark, mark.width), connect="finite", antialias=True)
            item.setSegmentedLineMode("off" if mark.dashed else "on")  # far quicker for a wide pen
            return item
        case Points():
            symbol = "x" if mark.shape == "cross" else "o"
            return pg.ScatterPlotItem(pen=None, brush=colour, size=mark.size, symbol=symbol, antialias=True)
        case Bars():
            return pg.BarGraphItem(x0=[0], x1=[0], height=[0], pen=pg.mkPen(None), brush=colour)
        case Band():
            brush = QBrush(colour, Qt.BrushStyle.BDiagPattern if mark.hatched else Qt.BrushStyle.SolidPattern)
            return pg.FillBetweenItem(pg.PlotCurveItem(), pg.PlotCurveItem(), brush=brush)
        case Area():
            return pg.PlotCurveItem(pen=None, brush=colour, fillLevel="enclosed", connect="finite")
        case Rule():
            return pg.InfiniteLine(angle=90 * mark.vertical, pen=pen_for(mark, 1))
        case Remark():
            return pg.TextItem(color=THEME.muted, anchor=(1, 0))
        case Regions():
            if mark.cells.dtype.kind == "f":
                colours = [THEME.colour(mark.role, mark.opacity * shade / 255) for shade in range(256)]
            else:
                colours = [THEME.colour(role, mark.opacity) for role in range(256)]
            return pg.ImageItem(axisOrder="row-major", lut=np.array([each.getRgb() for each in colours], np.uint8))


def fill(item, mark, plot):
    match mark:
        case Line() | Points() | Area():
            item.setData(x=scaled(plot.x, mark.x), y=scaled(plot.y, mark.y))
        case Bars():
            edges = scaled(plot.x, mark.edges)
            item.setOpts(x0=edges[:-1], x1=edges[1:], height=np.nan_to_num(mark.heights))
        case Band():
            keep = np.isfinite(mark.low + mark.high)
            for curve, edge in zip(item.curves, (mark.low, mark.high), strict=True):
                curve.blockSignals(True)  # or the fill would be made again for each edge
                curve.setData(x=scaled(plot.x, mark.x[keep]), y=scaled(plot.y, edge[keep]))
            item.updatePath()
        case Rule():
            item.setValue(float(scaled(plot.x if mark.vertical else plot.y, mark.value)))
        case Remark():
            item.setText(mark.text)
            item.setPos(*(float(scaled(axis, axis.range[1])) for axis in (plot.x, plot.y)))
        case Regions():
            item.setImage(mark.cells, levels=(0, 1 if mark.cells.dtype.kind == "f" else 255))
            item.setRect(QRectF(mark.x[0], mark.y[0], mark.x[1] - mark.x[0], mark.y[1] - mark.y[0]))


class StockItems:
    """Only marks that change get new data. Axes, and marks that `first` and `second` share, are kept as pixels."""

    def __init__(self, first, second, size):
        self.canvas = pg.GraphicsView(background=THEME.paper)
        self.canvas.resize(size)
        self.canvas.show()
        self.items, self.shown = {}, {}
        for index, (plot, later) in enumerate(zip(first.plots, second.plots, strict=True)):
            axes = pg.PlotItem(title=plot.title, labels={"bottom": plot.x.label, "left": plot.y.label})
            self.canvas.addItem(axes)
            axes.setGeometry(*(np.array(plot.cell) * ([size.width(), size.height()] * 2)))
            axes.hideButtons()
            axes.setRange(xRange=scaled(plot.x, plot.x.range), yRange=scaled(plot.y, plot.y.range), padding=0)
            for side, axis in (("bottom", plot.x), ("left", plot.y)):
                axes.getAxis(side).setLogMode(axis.log)
                axes.getAxis(side).setCacheMode(KEPT_AS_PIXELS)
            for place, mark in enumerate(plot.marks):
                axes.vb.addItem(item := item_for(mark), ignoreBounds=True)
                item.setZValue(place)
                fill(item, mark, plot)
                if any(mark == other for other in later.marks):
                    item.setCacheMode(KEPT_AS_PIXELS)
                self.items[index, place], self.shown[index, place] = item, mark

    def show(self, view):
        for index, plot in enumerate(view.plots):
            for place, mark in enumerate(plot.marks):
                if type(mark) is type(before := self.shown.get((index, place))) and mark != before:
                    fill(self.items[index, place], mark, plot)
                    self.shown[index, place] = mark
