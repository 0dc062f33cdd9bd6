"""Lays a pinned run's plots, faint and in one colour, under the present ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, reduce

import numpy as np

from mcgui.plots.marks import Axis, Bars, Interval, Line, Mark, Plot, Points, Rule
from mcgui.plots.roles import HIGHLIGHT
from mcgui.study.pins.pin import Replay

_FAINT, _FAINTER = 0.7, 0.45  # of a line's opacity, and of that of bands and dots, which cover more
_MOST_POINTS = 200  # of a cloud; more would bury the present draws
_NOTHING = np.full(2, np.nan)


def _faint(mark: Mark, name: str, role: int) -> Iterator[Mark]:
    """Yields a mark's likeness. Fills, remarks and the latest step have none, since they would hide or mislead."""
    if mark.stage or mark.role == HIGHLIGHT:
        return
    mark = replace(mark, label=_named(name, mark.label), role=role, legend=False)
    if isinstance(mark, Line):
        yield replace(mark, opacity=mark.opacity * _FAINT, drag=None, shaped=False)
    elif isinstance(mark, Rule):
        yield replace(mark, opacity=mark.opacity * _FAINT, drag=None)
    elif isinstance(mark, Interval):
        yield replace(mark, opacity=mark.opacity * _FAINTER, series=_named(name, mark.series))
    elif isinstance(mark, Points):
        some = slice(None, None, 1 + len(mark.x) // _MOST_POINTS)
        yield replace(mark, x=mark.x[some], y=mark.y[some], opacity=mark.opacity * _FAINTER)
    elif isinstance(mark, Bars):
        yield replace(mark, outline=True, opacity=_FAINT)


def _named(name: str, label: str) -> str:
    return f"{name}: {label}" if label else name


@lru_cache(maxsize=16)
def _faint_plots(replay: Replay, page: str, name: str, role: int) -> list[Plot]:
    """Returns a page's plots. Their marks are the same objects at every frame, so they are painted once."""
    return [
        replace(plot, marks=tuple(faint for mark in plot.marks for faint in _faint(mark, name, role)))
        for plot in replay.view(page).plots
    ]


@lru_cache(maxsize=16)
def _legend_entry(label: str, role: int) -> Mark:
    return Line(_NOTHING, _NOTHING, label=label, role=role, opacity=_FAINT)


def _widened(axis: Axis, other: Axis) -> Axis:
    if axis.log != other.log:
        return axis
    return replace(axis, range=(min(axis.range[0], other.range[0]), max(axis.range[1], other.range[1])))


def _kind(plot: Plot) -> str:
    """Returns a plot's key, without the number of its panel."""
    return plot.key.rpartition(" ")[0] if plot.case else plot.key


def _likes(plot: Plot, pinned: Sequence[Plot], shares_cases: bool) -> list[Plot]:
    """Returns the pinned plots of its kind. Panels pair by case, or else by place, and a lone case meets them all."""
    likes = [each for each in pinned if each.marks and _kind(each) == _kind(plot)]
    if not (plot.case and any(each.case for each in likes)):
        return likes
    return [each for each in likes if (each.case == plot.case if shares_cases else each.key == plot.key)]


def overlaid(
    plots: Sequence[Plot], replay: Replay, page: str, name: str, label: str, role: int, crowded: bool
) -> list[Plot]:
    """Returns the plots with the pinned ones under them. If `crowded`, only the leading plot has the whole label."""
    pinned = _faint_plots(replay, page, name, role)
    shares_cases = any(each.case and each.case == plot.case for each in pinned for plot in plots)
    result = []
    for plot in plots:
        likes = _likes(plot, pinned, shares_cases)
        x = reduce(_widened, (each.x for each in likes), plot.x)
        y = reduce(_widened, (each.y for each in likes), plot.y)
        entry = _legend_entry(name if crowded and _kind(plot) != _kind(plots[0]) else label, role)
        marks = (entry, *(mark for each in likes for mark in each.marks), *plot.marks)
        result.append(replace(plot, x=x, y=y, marks=marks) if likes else plot)
    return result
