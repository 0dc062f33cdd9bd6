"""A figure that stands alone: the problem, the results, the plots and a caption."""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from mcgui.gui.drawing.cards import card_size, paint_result, place
from mcgui.gui.drawing.header import arrange, row_width, shape_for, side_by_side
from mcgui.gui.drawing.layout import arranged
from mcgui.gui.drawing.plot import PlotPainter
from mcgui.gui.drawing.theme import THEMES, wrapped, write
from mcgui.gui.drawing.typeset import typeset
from mcgui.language.writing import ProblemStatement
from mcgui.plots.cards import compact
from mcgui.plots.charts import tiled
from mcgui.plots.marks import View
from mcgui.study.frame import SIZES, Look

_MARGIN, _NOTE, _CAPTION = 18, 12, 11
_LEAST_PLOT = 190  # height of each plot in a column
_MOST_STACKED = 4  # a narrow figure with more plots sets them two abreast
_TALLEST_HEADER, _TALLEST_NARROW_HEADER = 162, 260  # a column grows to fit, and has its problem above its results
_MOST_NOTES = 2  # more would take their room from the plots


class FigurePainter:
    """Leaves room for the largest of `views`, so that an animation's layout holds still."""

    def __init__(self, statement: ProblemStatement, views: Sequence[View], look: Look, quick: bool = False) -> None:
        self.theme, self.problem, self.narrow = THEMES[look.theme], typeset(statement), look.size == "column"
        self.width, self.height = SIZES[look.size]
        self.inner = self.width - 2 * _MARGIN
        sizes = [list(map(card_size, compact(view.cards))) for view in views]
        shape = shape_for(self.inner, self.problem, sizes, _TALLEST_NARROW_HEADER if self.narrow else _TALLEST_HEADER)
        # The problem gets what the widest results leave it.
        self.header, self._quick = shape.height, quick
        self.problem_room, self.card_rooms = arrange(shape, self.inner, self.problem, max(sizes, key=row_width))
        self.top = _MARGIN + self.header + 8 + 16 * max(len(self._notes(view)) for view in views)
        if self.narrow:
            count = len(views[-1].plots)
            rows = count if count <= _MOST_STACKED else (count + 1) // 2
            self.height = 2 * round((self.top + max(300 * min(rows, 2), _LEAST_PLOT * rows) + 40) / 2)
        self._painters: defaultdict[str, PlotPainter] = defaultdict(lambda: PlotPainter(quick))
        self._blank = QImage()

    def _notes(self, view: View) -> list[str]:
        return [line for note in view.notes[:_MOST_NOTES] for line in wrapped(note, self.inner, _NOTE)]

    def _paint_still(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(QRectF(0, 0, self.width, self.height), QColor(self.theme.paper))
        self.problem.paint(painter, self.problem_room.translated(_MARGIN, _MARGIN), self.theme)

    def _paint_moving(self, painter: QPainter, view: View, caption: str) -> None:
        theme = self.theme
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        cards, rooms = compact(view.cards), self.card_rooms
        if rooms and len(cards) != len(rooms):
            rooms = side_by_side(list(map(card_size, cards)), reduce(QRectF.united, rooms))
        for card, room in zip(cards, rooms, strict=False):
            placed = place(card, room.translated(_MARGIN, _MARGIN))
            paint_result(painter, placed, placed.texts, theme, tabular=self._quick)
        for row, line in enumerate(self._notes(view)):
            write(painter, _MARGIN, _MARGIN + self.header + 14 + 16 * row, line, theme.muted, _NOTE)
        lines = wrapped(caption, self.inner, _CAPTION, most=2)
        bottom = self.height - 12 - 14 * len(lines)
        for row, line in enumerate(lines):
            write(painter, self.width - _MARGIN, bottom + 10 + 14 * row, line, theme.muted, _CAPTION, 1)
        plots = view.plots
        if self.narrow:
            ordered = sorted(
                plots, key=lambda plot: (plot.cell[0], plot.cell[1]) if len(plots) > _MOST_STACKED else plot.cell[1::-1]
            )
            plots = tuple(tiled(ordered, 1 if len(plots) <= _MOST_STACKED else 2))
        whole = QRectF(_MARGIN - 8, self.top, self.inner + 16, bottom - self.top)
        for plot, (cell, layout) in zip(plots, arranged(plots, whole), strict=True):
            painter.save()
            painter.translate(cell.topLeft())
            self._painters[plot.key].show(plot, layout, theme)
            self._painters[plot.key].paint(painter)
            painter.restore()

    def paint(self, painter: QPainter, view: View, caption: str) -> None:
        self._paint_still(painter)
        self._paint_moving(painter, view, caption)

    def image(self, view: View, caption: str, scale: float) -> QImage:
        if self._blank.devicePixelRatio() != scale or self._blank.isNull():
            self._blank = QImage(round(self.width * scale), round(self.height * scale), QImage.Format.Format_RGB32)
            self._blank.setDevicePixelRatio(scale)
            with QPainter(self._blank) as painter:
                self._paint_still(painter)
        image = self._blank.copy()
        with QPainter(image) as painter:
            self._paint_moving(painter, view, caption)
        return image
