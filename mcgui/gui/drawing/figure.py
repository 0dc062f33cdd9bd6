"""A figure that stands alone: the problem, the results, the plots and a caption."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPainter

from mcgui.base.errors import SettingsError
from mcgui.gui.drawing.header.cards import card_size, paint_result, place
from mcgui.gui.drawing.header.room import arrange, row_width, shape_for, side_by_side
from mcgui.gui.drawing.header.typeset import Typeset, typeset
from mcgui.gui.drawing.layout import arranged
from mcgui.gui.drawing.plot import PlotPainter
from mcgui.gui.drawing.theme import THEMES, wrapped, write
from mcgui.gui.drawing.words.rich import rich_lines, write_rich
from mcgui.language.textbook import textbook
from mcgui.language.writing import ProblemStatement
from mcgui.plots.cards import compact
from mcgui.plots.charts import tiled
from mcgui.plots.marks import Plot, View
from mcgui.study.figure.composition import Composition
from mcgui.study.figure.sizes import read_size
from mcgui.study.frame import Look

_MARGIN, _NOTE, _CAPTION = 18, 12, 11
_LEAST_PLOT = 190  # height of each plot in a column
_MOST_STACKED = 4  # a narrow figure with more plots sets them two abreast
_TALLEST_HEADER, _TALLEST_NARROW_HEADER = 162, 260  # a column grows to fit, and has its problem above its results
_MOST_NOTES = 2  # more would take their room from the plots
_MOST_HEADER, _LEAST_HEADER = 0.3, 100  # of a size that was typed: a share of its height, and room for a line and cards
_LEAST_ROOM, _LEAST_CELL = 90, 110  # heights: less cannot hold a plot at all, or not with its title and ticks
_PLOT_ASPECT = 1.3
_TITLE_SIZES, _TITLE_PITCH, _EASY_TITLE_LINES = (20, 16, 14), 1.4, 2
_NARROWEST_LARGE_TITLE = 700  # in a narrower figure, the largest size would dwarf the plots


def _best_columns(count: int, room: QRectF) -> int:
    """Returns the number of columns that gives the largest plots of a good shape."""
    return max(
        range(1, count + 1),
        key=lambda columns: min(room.width() / columns / _PLOT_ASPECT, room.height() / math.ceil(count / columns)),
    )


class FigurePainter:
    """Leaves room for the largest of `views`, so that an animation's layout holds still."""

    def __init__(
        self,
        statement: ProblemStatement,
        views: Sequence[View],
        look: Look,
        quick: bool = False,
        composition: Composition | None = None,
    ) -> None:
        composition = composition or Composition()
        self.theme, self.size, self._quick = THEMES[look.theme], read_size(look.size), quick
        self.narrow, self._parts = self.size.height > self.size.width, composition.parts
        self._zoom = self.size.zoom
        self._page = QSizeF(self.size.width, self.size.height) / self._zoom
        self.inner = self._page.width() - 2 * _MARGIN
        statement = textbook(statement) if composition.bare else statement
        self.problem = typeset(statement) if "problem" in self._parts else Typeset("")
        self._title, self._title_size = self._fitted_title(composition.title)
        self._header_top = _MARGIN + len(self._title) * self._title_size * _TITLE_PITCH
        self._arrange_header(views)
        self.top = self._header_top + self.header + 16 * max(len(self._notes(view)) for view in views)
        self.top += 8 if self.header else 0 if self._title else -10
        if self.narrow and not self.size.unit:  # a column grows to fit
            count = len(views[-1].plots)
            rows = count if count <= _MOST_STACKED else (count + 1) // 2
            self._page.setHeight(2 * round((self.top + max(300 * min(rows, 2), _LEAST_PLOT * rows) + 40) / 2))
            self.size = replace(self.size, height=self._page.height())
        if self._page.height() - self.top < _LEAST_ROOM:
            raise SettingsError("This leaves the plots no room. Choose a larger size, or a bare figure.", "size")
        self.width, self.height = round(self.size.width), round(self.size.height)
        self._painters: defaultdict[str, PlotPainter] = defaultdict(lambda: PlotPainter(quick))
        self._blank = QImage()

    def _fitted_title(self, title: str) -> tuple[Sequence[str], int]:
        """Returns the lines of the whole title, and their size. A long title is set smaller."""
        for size in _TITLE_SIZES[self.inner < _NARROWEST_LARGE_TITLE :]:
            if len(lines := (rich_lines(title, self.inner, size, len(title)) if title else ())) <= _EASY_TITLE_LINES:
                break
        return lines, size

    def _arrange_header(self, views: Sequence[View]) -> None:
        sizes = [list(map(card_size, compact(view.cards))) for view in views]
        tallest: float = _TALLEST_NARROW_HEADER if self.narrow else _TALLEST_HEADER
        if self.size.unit:
            tallest = min(tallest, max(_MOST_HEADER * self._page.height(), _LEAST_HEADER))
        widest = max(sizes, key=row_width)
        if self.problem.text and widest:
            shape = shape_for(self.inner, self.problem, sizes, tallest)
            # The problem gets what the widest results leave it.
            self.header = shape.height
            self.problem_room, self.card_rooms = arrange(shape, self.inner, self.problem, widest)
            return
        heights = [size.height() for each in sizes for size in each]
        self.header = math.ceil(min(tallest, max([self.problem.height_in(self.inner, tallest), *heights])))
        self.problem_room = QRectF(0, 0, self.inner, self.header)
        self.card_rooms = side_by_side(widest, QRectF(0, 0, min(self.inner, row_width(widest)), self.header))

    def _placed(self, plots: Sequence[Plot], room: QRectF) -> Sequence[Plot]:
        """Returns the plots in their cells: stacked in a narrow figure, and tiled if they were picked from a page."""
        if self.narrow:
            ordered = sorted(
                plots, key=lambda plot: (plot.cell[0], plot.cell[1]) if len(plots) > _MOST_STACKED else plot.cell[1::-1]
            )
            return tiled(ordered, 1 if len(plots) <= _MOST_STACKED else 2)
        is_picked = len({plot.cell for plot in plots}) < len(plots)
        is_flat = any(plot.cell[3] * room.height() < _LEAST_CELL for plot in plots) and self.size.unit
        return tiled(plots, _best_columns(len(plots), room)) if is_picked or is_flat else plots

    def _notes(self, view: View) -> list[str]:
        return [line for note in view.notes[:_MOST_NOTES] for line in wrapped(note, self.inner, _NOTE)]

    def _paint_still(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(QRectF(0, 0, self.width + 1, self.height + 1), QColor(self.theme.paper))
        painter.save()
        painter.scale(self._zoom, self._zoom)
        for row, line in enumerate(self._title):
            middle = _MARGIN - 6 + (row + 0.5) * self._title_size * _TITLE_PITCH
            write_rich(painter, _MARGIN, middle, line, self.theme.ink, self._title_size)
        self.problem.paint(painter, self.problem_room.translated(_MARGIN, self._header_top), self.theme)
        painter.restore()

    def _paint_moving(self, painter: QPainter, view: View, caption: str) -> None:
        theme = self.theme
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(self._zoom, self._zoom)
        cards, rooms = compact(view.cards), self.card_rooms
        if rooms and len(cards) != len(rooms):
            rooms = side_by_side(list(map(card_size, cards)), reduce(QRectF.united, rooms))
        for card, room in zip(cards, rooms, strict=False):
            placed = place(card, room.translated(_MARGIN, self._header_top))
            paint_result(painter, placed, placed.texts, theme, tabular=self._quick)
        for row, line in enumerate(self._notes(view)):
            write(painter, _MARGIN, self._header_top + self.header + 14 + 16 * row, line, theme.muted, _NOTE)
        lines = wrapped(caption, self.inner, _CAPTION, most=2) if "caption" in self._parts else []
        bottom = self._page.height() - (12 + 14 * len(lines) if lines else 4)
        for row, line in enumerate(lines):
            write(painter, _MARGIN + self.inner, bottom + 10 + 14 * row, line, theme.muted, _CAPTION, 1)
        whole = QRectF(_MARGIN - 8, self.top, self.inner + 16, bottom - self.top)
        plots = self._placed(view.plots, whole)
        for plot, (cell, layout) in zip(plots, arranged(plots, whole), strict=True):
            painter.save()
            painter.translate(cell.topLeft())
            self._painters[plot.key].show(plot, layout, theme)
            self._painters[plot.key].paint(painter)
            painter.restore()

    def paint(self, painter: QPainter, view: View, caption: str) -> None:
        self._paint_still(painter)
        painter.save()
        self._paint_moving(painter, view, caption)
        painter.restore()

    def image(self, view: View, caption: str, scale: float) -> QImage:
        if self._blank.devicePixelRatio() != scale or self._blank.isNull():
            self._blank = QImage(
                round(self.size.width * scale), round(self.size.height * scale), QImage.Format.Format_RGB32
            )
            self._blank.setDevicePixelRatio(scale)
            with QPainter(self._blank) as painter:
                self._paint_still(painter)
        image = self._blank.copy()
        with QPainter(image) as painter:
            self._paint_moving(painter, view, caption)
        return image
