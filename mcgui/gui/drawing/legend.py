"""What a legend lists, where its entries go, and how they look."""

from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from mcgui.gui.drawing.shapes import paint_markers, pen, shape_of
from mcgui.gui.drawing.theme import Theme
from mcgui.gui.drawing.words.rich import rich_elided, rich_width, write_rich
from mcgui.plots.marks import Area, Band, Bars, Line, Mark, Plot, Points, Regions, Role, Rule
from mcgui.plots.roles import GUIDE

_SIZE = 11  # of the text
_SAMPLE, _BEFORE_LABEL, _BETWEEN = 18.0, 5.0, 10.0  # widths in an entry
_CLEAR_OF_TITLE = 22.0  # any closer, the first entry reads as part of the title
_MOST_ROWS = 3
_FILLED, _STROKED = Area | Band | Bars | Regions, Line | Rule


class Key(NamedTuple):
    """One entry of a legend."""

    label: str
    role: Role
    style: str  # line, dashes, fill, hatch, or nothing
    shape: str = ""
    opacity: float = 1.0
    series: str = ""  # its label before a user changed it

    def width(self, text: float) -> float:
        return (_SAMPLE + _BEFORE_LABEL) * text + rich_width(self.label, round(_SIZE * text))


WITHHELD = Key("Interval withheld", GUIDE, "hatch", series="Interval withheld")


def _key(mark: Mark) -> Key:
    style = "fill" if isinstance(mark, _FILLED) else ""
    if isinstance(mark, _STROKED):
        style = "dashes" if mark.dashed else "line"
    elif isinstance(mark, Bars) and mark.outline:
        style = "line"
    shaped = isinstance(mark, Points) or (isinstance(mark, Line) and (mark.markers or mark.shaped))
    return Key(mark.label, mark.role, style, shape_of(mark) if shaped else "", mark.opacity, mark.label)


def _shows_hatch(band: Band, plot: Plot) -> bool:
    return band.hatched and bool((band.low < band.high)[band.x > plot.x.range[0]].any())


def keys_of(plots: Iterable[Plot]) -> tuple[Key, ...]:
    """Returns one legend for these plots, with each label once."""
    keys: dict[str, Key] = {}
    renamed: dict[str, str] = {}
    is_hatched = False
    for plot in plots:
        renamed.update(plot.renamed)
        for mark in plot.marks:
            if mark.label and mark.legend and mark.label not in keys:
                keys[mark.label] = _key(mark)
            is_hatched = is_hatched or (isinstance(mark, Band) and _shows_hatch(mark, plot))
    listed = (*keys.values(), WITHHELD) if is_hatched else tuple(keys.values())
    if not renamed:
        return listed
    return tuple(key._replace(label=label) for key in listed if (label := renamed.get(key.series, key.label)))


def place_keys(
    keys: tuple[Key, ...], title_end: float, left: float, right: float, text: float
) -> list[tuple[float, int, Key]]:
    """Returns the start and the row of each entry: beside the title if all fit there, and otherwise on rows below."""
    keys = tuple(
        key._replace(label=rich_elided(key.label, right - left - 40 * text, round(_SIZE * text))) for key in keys
    )
    widths, gap = [key.width(text) for key in keys], _BETWEEN * text
    x, row = right - sum(widths) - gap * (len(keys) - 1), 0
    if x < title_end + _CLEAR_OF_TITLE * text:
        x, row = left, 1
    placed = []
    for key, width in zip(keys, widths, strict=True):
        if row and x + width > right and x > left:
            x, row = left, row + 1
        placed.append((x, row, key))
        x += width + gap
    return [each for each in placed if each[1] <= _MOST_ROWS]


def paint_key(painter: QPainter, x: float, y: float, key: Key, theme: Theme, text: float) -> None:
    colour, width = theme.colour(key.role, max(key.opacity, 0.3 if key.style == "fill" else 0.8)), _SAMPLE * text
    if key.style == "fill":
        painter.fillRect(QRectF(x + 3, y - 4 * text, width - 4, 9 * text), colour)
    elif key.style == "hatch":
        painter.setPen(pen(colour, 0.9 * text))
        for start in (x + step * text for step in (0, 5, 10)):
            painter.drawLine(QLineF(start, y + 4.5 * text, start + 8 * text, y - 3.5 * text))
    elif key.style:
        painter.setPen(pen(colour, 1.6 * text, key.style == "dashes"))
        painter.drawLine(QLineF(x, y, x + width, y))
    if key.shape:
        middle = x + width * (0.5 if key.style else 0.75)
        paint_markers(painter, [(middle, y)], key.shape, (8 if key.shape == "ring" else 6) * text, colour)
    write_rich(painter, x + width + _BEFORE_LABEL * text, y, key.label, theme.ink, round(_SIZE * text))
