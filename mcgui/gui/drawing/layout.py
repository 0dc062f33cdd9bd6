"""Where a plot's title, legend and axes go. The legend has its own line, so it never hides data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtCore import QRectF

from mcgui.base.caching import cached_property
from mcgui.base.numbers import to_place
from mcgui.gui.drawing.legend import Key, keys_of, place_keys
from mcgui.gui.drawing.scales import Scale, Ticks, ticks
from mcgui.gui.drawing.theme import text_width
from mcgui.gui.drawing.words.rich import rich_elided, rich_lines, rich_width
from mcgui.plots.marks import Axis, Plot

TITLE, LABEL, TICK = 14, 12, 11
_LEFT, _RIGHT = 54, 14  # the usual margins
_LINE, TITLE_PITCH, SUBTITLE_PITCH = 16, 18, 16  # the heights of a line of the legend, a title and a panel's own title
_MOST_TITLE_LINES = 4  # more would leave a small plot no room


@dataclass(frozen=True)
class Heading:
    """The title and the legend above a plot, or above a row of like plots."""

    title: str = ""  # with a newline where it wraps, as a subtitle has
    left: float = 0.0  # of the title
    legend: tuple[tuple[float, float, Key], ...] = ()
    height: float = 0.0
    offset: float = 0.0  # of one plot from the start of its row


@dataclass(frozen=True)
class Layout:
    """Where everything goes, measured from the plot's top left corner."""

    heading: Heading
    subtitle: str  # tells it from the others under its heading
    labels: tuple[str, str]
    x: Scale
    y: Scale
    x_ticks: Ticks
    y_ticks: Ticks
    text: float  # enlargement
    width: float
    height: float

    @property
    def area(self) -> QRectF:
        return QRectF(self.x.start, self.y.end, self.x.end - self.x.start, self.y.start - self.y.end)

    @cached_property
    def marks_area(self) -> QRectF:
        """Returns the whole pixels that marks may cover, with a little room for one at the top or the right."""
        return QRectF(self.area.toAlignedRect().adjusted(0, -3, 3, 0))


class _Outline(NamedTuple):
    """All of a plot but its legend that decides a layout. It seldom changes from one frame to the next."""

    title: str
    own_title: str
    case: str
    cell: tuple[float, float, float, float]
    column: tuple[int, int] | None
    x: Axis
    y: Axis
    equal_aspect: bool


def _outline(plot: Plot) -> _Outline:
    return _Outline(plot.title, plot.own_title, plot.case, plot.cell, plot.column, plot.x, plot.y, plot.equal_aspect)


def _rows(plots: Sequence[Plot]) -> list[list[Plot]]:
    """Returns the plots under each heading."""
    rows: list[list[Plot]] = []
    for plot in plots:
        if rows and plot.column and plot.column[0]:
            rows[-1].append(plot)
        else:
            rows.append([plot])
    return rows


def _titles(row: Sequence[_Outline]) -> tuple[str, list[str]]:
    """Returns the title of a row, and what is left for each of its plots to say."""
    if row[0].column is None:
        return row[0].title, [""]
    titles = {plot.own_title for plot in row}
    return (titles.pop(), [plot.case for plot in row]) if len(titles) == 1 else ("", [plot.title for plot in row])


def arranged(plots: Sequence[Plot], whole: QRectF, text: float = 1.0) -> Sequence[tuple[QRectF, Layout]]:
    """Returns the room and layout of each plot. Neighbours keep equal space for headings, so their axes line up."""
    rows = tuple((tuple(map(_outline, row)), keys_of(row)) for row in _rows(plots))
    return _arranged(rows, (whole.left(), whole.top(), whole.width(), whole.height()), text)


@lru_cache(maxsize=16)
def _arranged(
    rows: tuple[tuple[tuple[_Outline, ...], tuple[Key, ...]], ...], room: tuple[float, float, float, float], text: float
) -> Sequence[tuple[QRectF, Layout]]:
    plots, whole = [plot for row, _ in rows for plot in row], QRectF(*room)
    cells = [_cell(plot, whole) for plot in plots]
    headed: list[tuple[Heading, str]] = []
    heights: dict[float, float] = {}
    subtitle_lines: dict[float, int] = {}
    above = None
    for row, keys in rows:
        places = range(len(headed), len(headed) + len(row))
        start, (title, subtitles) = cells[places[0]].topLeft(), _titles(row)
        # A row that has wrapped stays under the heading above it.
        is_wrapped = row[0].column is not None and (title, keys) == above
        heading = Heading() if is_wrapped else _heading(title, keys, cells[places[-1]].right() - start.x(), text)
        above, heights[start.y()] = (title, keys), max(heights.get(start.y(), 0.0), heading.height)
        for index, subtitle in zip(places, subtitles, strict=True):
            offset, width = cells[index].left() - start.x(), cells[index].width() - _LEFT * text
            lines = rich_lines(subtitle, width, round(LABEL * text), _MOST_TITLE_LINES, bold=True) if subtitle else ()
            subtitle_lines[start.y()] = max(subtitle_lines.get(start.y(), 0), len(lines))
            headed.append((replace(heading, offset=offset) if offset else heading, "\n".join(lines)))
    for top, count in subtitle_lines.items():
        heights[top] += (SUBTITLE_PITCH * count + 2) * text if count else 0
    return [
        (
            cell,
            _layout(*words, plot.x, plot.y, plot.equal_aspect, cell.width(), cell.height(), text, heights[cell.top()]),
        )
        for plot, cell, words in zip(plots, cells, headed, strict=True)
    ]


@lru_cache(maxsize=256)
def _heading(title: str, keys: tuple[Key, ...], width: float, text: float) -> Heading:
    if not title and not keys:
        return Heading()
    left, right, size = _LEFT * text, max(width - _RIGHT, 90), round(TITLE * text)
    lines = rich_lines(title, right - 22 * text, size, _MOST_TITLE_LINES)
    start, down = min(left, right - max(rich_width(line, size) for line in lines)), TITLE_PITCH * (len(lines) - 1)
    is_crowded = len(keys) > 3 and width < 420
    placed = place_keys(keys, start + rich_width(lines[-1], size), 30 * text if is_crowded else left, right, text)
    legend = tuple((x, (13 + down + _LINE * row) * text, key) for x, row, key in placed)
    return Heading(
        "\n".join(lines), start, legend, (22 + down + _LINE * max((row for _, row, _ in placed), default=0)) * text
    )


@lru_cache(maxsize=256)
def _layout(
    heading: Heading,
    subtitle: str,
    x_axis: Axis,
    y_axis: Axis,
    equal: bool,
    width: float,
    height: float,
    text: float,
    heading_height: float,
) -> Layout:
    left, right = _LEFT * text, max(width - _RIGHT, 90)
    bottom = max(height - (40 if height > 220 else 35) * text, 50)
    top = min(heading_height + 6 * text, bottom - 20)
    x, y = Scale.of(x_axis), Scale.of(y_axis)
    for _ in range(2):  # the tick labels set the margin, which at equal aspect sets the ticks
        x, y = (
            replace(Scale.of(x_axis), start=min(left, right - 20), end=right),
            replace(Scale.of(y_axis), start=bottom, end=top),
        )
        if equal:
            unit = max((x.high - x.low) / (x.end - x.start), (y.high - y.low) / (bottom - top))
            x, y = (_widened(scale, unit) for scale in (x, y))
        y_ticks = _ticks(y_axis, y, max(3, min(8, int((bottom - top) / (34 * text)))))
        widest = max((text_width(label, round(TICK * text)) for label in y_ticks.labels), default=0)
        left = max(left, 8 * math.ceil((widest + 27 * text) / 8))
    x_ticks = _ticks(x_axis, x, max(3, min(12, int((right - left) / (62 * text)))))
    labels = (
        rich_elided(x_axis.label + x_ticks.suffix, right - 10, round(LABEL * text)),
        rich_elided(y_axis.label + y_ticks.suffix, height - 6, round(LABEL * text)),
    )
    return Layout(heading, subtitle, labels, x, y, x_ticks, y_ticks, text, width, height)


def _ticks(axis: Axis, scale: Scale, most: int) -> Ticks:
    if axis.hidden:
        return Ticks((), ())
    if axis.named:
        return Ticks(tuple(place for place, _ in axis.named), tuple(words for _, words in axis.named))
    found = ticks(scale, most)
    if not axis.whole or found.suffix:
        return found
    values = tuple(value for value in found.values if math.isclose(value, round(value)))
    return Ticks(values, tuple(to_place(value, 0) for value in values))


def _widened(scale: Scale, unit: float) -> Scale:
    middle, half = (scale.low + scale.high) / 2, unit * abs(scale.end - scale.start) / 2
    return replace(scale, low=middle - half, high=middle + half)


def _cell(plot: _Outline, whole: QRectF) -> QRectF:
    """Returns a plot's room on whole pixels, so that neighbours meet exactly."""
    left, top, width, height = plot.cell
    xs = [round(whole.left() + share * whole.width()) for share in (left, left + width)]
    ys = [round(whole.top() + share * whole.height()) for share in (top, top + height)]
    return QRectF(xs[0], ys[0], xs[1] - xs[0], ys[1] - ys[0])
