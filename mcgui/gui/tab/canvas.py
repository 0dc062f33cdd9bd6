"""The live plots, in a pyqtgraph view: its view boxes take the mouse, and the shared painter draws."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from pyqtgraph.GraphicsScene.mouseEvents import HoverEvent, MouseClickEvent, MouseDragEvent
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QRegion, QResizeEvent
from PySide6.QtWidgets import QGraphicsSceneWheelEvent

from mcgui.base.numbers import magnitude, to_place
from mcgui.gui.drawing.hover import paint_reading, reading_at
from mcgui.gui.drawing.layout import Layout, arranged
from mcgui.gui.drawing.plot import PlotPainter
from mcgui.gui.drawing.scales import Scale
from mcgui.gui.drawing.theme import THEMES, text_width, write
from mcgui.gui.tab.targets import grip_at
from mcgui.plots.marks import Changes, Line, Plot, Rule
from mcgui.plots.readings import Reading
from mcgui.study.frame import Zoom

_GRIP = 9.0  # pixels within which a draggable line can be picked up
_LEFT = Qt.MouseButton.LeftButton
# Zooming stops while floats can still tell pixels apart: at this share of the values, or at this width near zero.
_DEEPEST_ZOOM, _LEAST_SPAN = 1e-13, 1e-300


def _value_text(scale: Scale, place: float) -> str:
    """Returns the value at a pixel, to the digits that a pixel can tell."""
    return to_place(scale.value(place), magnitude(abs(scale.value(place + 1) - scale.value(place)) or 1.0))


class _Box(pg.ViewBox):  # type: ignore[misc]
    """Covers the data area. Its coordinates are logarithms on a log axis."""

    def __init__(self, panel: "Panel") -> None:
        super().__init__(panel, enableMenu=False, defaultPadding=0)
        self.disableAutoRange()
        self.setFlag(self.GraphicsItemFlag.ItemClipsChildrenToShape, False)
        self.setFlag(self.GraphicsItemFlag.ItemHasNoContents)
        self._dragged: Line | Rule | None = None
        self.sigRangeChangedManually.connect(self._zoomed)

    @property
    def panel(self) -> "Panel":
        panel: Panel = self.parentItem()
        return panel

    def _follow(self) -> None:
        """Takes up the ranges on show. It is done only when the mouse needs them, which keeps it out of every frame."""
        x, y = self.panel.drawn.x, self.panel.drawn.y
        self.setRange(xRange=(x.low, x.high), yRange=(y.low, y.high), padding=0)
        self.updateMatrix()

    def _zoomed(self) -> None:
        layout, ((left, right), (bottom, top)) = self.panel.drawn, self.viewRange()
        self.panel.zoom_to(replace(layout.x, low=left, high=right), replace(layout.y, low=bottom, high=top))

    def wheelEvent(self, event: QGraphicsSceneWheelEvent, axis: int | None = None) -> None:
        self._follow()
        super().wheelEvent(event, axis)

    def mouseDragEvent(self, event: MouseDragEvent, axis: int | None = None) -> None:
        panel = self.panel
        if event.isStart():
            self._dragged = panel.line_at(self.mapToParent(event.buttonDownPos())) if event.button() == _LEFT else None
        if self._dragged and self._dragged.drag:
            event.accept()
            changes = self._dragged.drag(*panel.value_at(self.mapToParent(event.pos())))
            panel.canvas.hold_axes(None if event.isFinish() else panel.plot)
            if changes:
                panel.canvas.edited.emit(dict(changes))
        else:
            self._follow()
            super().mouseDragEvent(event, axis)

    def mouseClickEvent(self, event: MouseClickEvent) -> None:
        panel, place = self.panel, self.mapToParent(event.pos())
        event.accept()
        panel.canvas.current = panel.plot.key
        if event.button() == Qt.MouseButton.RightButton:
            panel.canvas.menu_wanted.emit(event.screenPos().toPoint())
        elif event.button() == _LEFT and (changes := panel.changes_at(place)):
            panel.canvas.edited.emit(dict(changes))
        elif event.double():
            panel.canvas.maximise_wanted.emit()

    def hoverEvent(self, event: HoverEvent) -> None:
        panel = self.panel
        panel.pointer = None if event.isExit() else self.mapToParent(event.pos())
        if panel.pointer is not None:
            panel.canvas.current = panel.plot.key
        gripped = None if panel.pointer is None else panel.line_at(panel.pointer)
        if panel.is_on_note:
            self.setCursor(Qt.CursorShape.SizeAllCursor)
        elif isinstance(gripped, Rule):
            self.setCursor(Qt.CursorShape.SizeHorCursor)
        else:
            self.setCursor(Qt.CursorShape.SizeVerCursor if gripped else Qt.CursorShape.CrossCursor)
        panel.canvas.viewport().update(panel.cell)


class Panel(pg.GraphicsWidget):  # type: ignore[misc]
    plot: Plot
    drawn: Layout

    def __init__(self, canvas: "Canvas") -> None:
        super().__init__()
        self.canvas = canvas
        self.cell = QRect()
        self.pointer: QPointF | None = None
        self.setFlag(self.GraphicsItemFlag.ItemHasNoContents)  # the canvas draws it
        self._painter = PlotPainter(quick=True)
        self._box = _Box(self)

    def show_plot(self, plot: Plot, cell: QRectF, layout: Layout) -> None:
        if (room := cell.toRect()) != self.cell or layout is not self.drawn:
            if room != self.cell:
                self.canvas.viewport().update()
            self.setGeometry(cell)
            self._box.setGeometry(layout.area)
        self.plot, self.drawn, self.cell = plot, layout, room
        if not (changed := self._painter.show(plot, layout, self.canvas.theme)).isEmpty():
            part = changed.toAlignedRect().translated(room.topLeft())
            self.canvas.viewport().update(part if self.pointer is None else room)  # its reading may change too

    @property
    def reading(self) -> Reading | None:
        reading = None if self.pointer is None else reading_at(self.plot, self.drawn, self.pointer)
        return reading and replace(reading, name=self.plot.renamed.get(reading.name, reading.name))

    @property
    def is_on_note(self) -> bool:
        return self.pointer is not None and grip_at(self.plot, self.drawn, self.pointer) is not None

    def zoom_to(self, x: Scale, y: Scale) -> None:
        if all(_DEEPEST_ZOOM * abs(high) + _LEAST_SPAN < high - low for low, high in (x.range, y.range)):
            self.canvas.zoomed.emit(self.plot.key, Zoom(x.range, y.range, x.log, y.log))

    def value_at(self, place: QPointF) -> tuple[float, float]:
        return self.drawn.x.value(place.x()), self.drawn.y.value(place.y())

    def changes_at(self, place: QPointF) -> Changes:
        """Returns the settings that a click here would change."""
        (x, y), (beside, above) = self.value_at(place), self.value_at(place + QPointF(1, -1))
        return self.plot.click(x, y, beside - x, above - y) if self.plot.click else {}

    def line_at(self, place: QPointF) -> Line | Rule | None:
        layout = self.drawn
        for mark in reversed(self.plot.marks):
            if isinstance(mark, Rule) and mark.drag and abs(layout.x.place(mark.value) - place.x()) < _GRIP:
                return mark
            if isinstance(mark, Line) and mark.drag:
                with np.errstate(all="ignore"):
                    if not layout.x.place(mark.x[0]) - _GRIP < place.x() < layout.x.place(mark.x[-1]) + _GRIP:
                        continue
                    heights = np.interp(place.x() + np.arange(-_GRIP, _GRIP) / 2, layout.x(mark.x), layout.y(mark.y))
                if heights.min() - _GRIP < place.y() < heights.max() + _GRIP:
                    return mark
        return None

    def draw(self, painter: QPainter, exposed: QRectF) -> None:
        theme = self.canvas.theme
        self._painter.paint(painter, exposed)
        if self.pointer is None or self.is_on_note:
            return
        if reading := self.reading:
            painter.save()
            painter.setClipRect(self.rect(), Qt.ClipOperation.IntersectClip)
            paint_reading(painter, reading, self.drawn, self.pointer, theme)
            painter.restore()
        elif not self.plot.x.hidden:
            layout = self.drawn
            text = f"{_value_text(layout.x, self.pointer.x())}, {_value_text(layout.y, self.pointer.y())}"
            room = QRectF(0, 0, text_width(text, 12) + 10, 18)
            room.moveBottomRight(layout.area.bottomRight() - QPointF(2, 2))
            painter.fillRect(room, QColor(theme.side))
            write(painter, room.center().x(), room.center().y(), text, theme.ink, 12, 0.5)


class Canvas(pg.GraphicsView):  # type: ignore[misc]
    zoomed = Signal(str, object)
    edited = Signal(object)
    menu_wanted = Signal(object)
    maximise_wanted = Signal()

    def __init__(self) -> None:
        self.panels: dict[str, Panel] = {}
        self.theme, self.text = THEMES["light"], 1.0
        self._held: Plot | None = None
        self._wanted: Sequence[Plot] = ()
        super().__init__(background=None)  # which already resizes
        self.exposed = QRegion()
        self.current = ""  # the plot that the View menu acts on
        self.setAccessibleName("Plots")
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.setMinimumSize(360, 240)
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)  # the panels say what has changed
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setAutoFillBackground(False)

    @property
    def plots(self) -> list[Plot]:
        return [panel.plot for panel in self.panels.values()]

    def restyle(self, theme_name: str, text: float) -> None:
        self.theme, self.text = THEMES[theme_name], text
        self.viewport().update()
        self.show_plots(self.plots)

    def hold_axes(self, plot: Plot | None) -> None:
        """Keeps a plot's axes still while a line is dragged: if they followed it, it would slide from the pointer."""
        self._held = plot
        if plot is None:
            self.show_plots(self._wanted)

    def show_plots(self, plots: Sequence[Plot]) -> None:
        self._wanted = plots
        if held := self._held:
            plots = [replace(plot, x=held.x, y=held.y) if plot.key == held.key else plot for plot in plots]
        keys = [plot.key for plot in plots]
        if keys != list(self.panels):
            self._held = None
            self.viewport().update()
            if (dragged := self.scene().dragItem) and dragged.panel.plot.key not in keys:
                self.scene().dragItem = None  # or the rest of the drag would go to a plot that has been deleted
            for key in set(self.panels) - set(keys):
                self.scene().removeItem(gone := self.panels[key])
                gone.deleteLater()
            self.panels = {plot.key: self.panels.get(plot.key) or self._added() for plot in plots}
            self.current = self.current if self.current in keys else keys[0]
        whole = QRectF(8, 0, self.width() - 12, self.height() - 2)
        for plot, place in zip(plots, arranged(plots, whole, self.text), strict=True):
            self.panels[plot.key].show_plot(plot, *place)

    def nudge(self, factor: float = 1.0, right: float = 0.0, up: float = 0.0) -> None:
        """Zooms and pans from the keyboard."""
        if panel := self.panels.get(self.current):
            panel.zoom_to(panel.drawn.x.moved(factor, right), panel.drawn.y.moved(factor, up))

    def _added(self) -> Panel:
        self.addItem(panel := Panel(self))
        return panel

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.show_plots(self.plots)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paints each panel's own part. The scene would take longer, and tell them only the box around all parts."""
        self.exposed = between = event.region()
        for panel in self.panels.values():
            between = between.subtracted(panel.cell)
        with QPainter(self.viewport()) as painter:
            if not between.isEmpty():
                painter.fillRect(between.boundingRect(), QColor(self.theme.paper))
            for panel in self.panels.values():
                if not (part := self.exposed.intersected(panel.cell).boundingRect()).isEmpty():
                    painter.translate(corner := panel.cell.topLeft())
                    panel.draw(painter, QRectF(part.translated(-corner)))
                    painter.resetTransform()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # the window's keys work while the plots have the focus
