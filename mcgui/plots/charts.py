"""Marks and plots that several experiments share."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from mcgui.base.arrays import Array, Counts, Mask, Range
from mcgui.base.numbers import capital
from mcgui.plots.marks import (
    LEFT,
    LOWER,
    RIGHT,
    UPPER,
    Axis,
    Band,
    Bars,
    Counted,
    Interval,
    Line,
    Mark,
    Plot,
    Remark,
    Role,
    Rule,
)
from mcgui.plots.ranges import settled_range
from mcgui.reference.density import Density
from mcgui.statistics.empirical import Bins
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import whole_path

WHOLE_PATH = "Whole path"  # the label of that band
FIRST_SHOWN = 10.0  # draws; before it, a running estimate is too wild to be worth a decade of the axis
_LONG_RUN = 1000  # draws; a shorter run cannot spare its first decade
_MOST_MARKERS = 80  # on a discrete density; more would run together
_LEADING = 0.56  # share of the width that a leading plot takes
_LEAST_TOTAL = 1e-300  # spares an empty histogram a division by zero
_MOST_WEIGHTS = 20_000  # the latest are sorted for each picture, so this bounds its cost
_LEAST_SHARE = 1e-4  # where their axis starts: two draws of that many


def filled(x: Array, y: Array, label: str, role: Role = "ink") -> tuple[Mark, Mark]:
    area = Band(x, np.zeros_like(y), y, role="muted" if role == "ink" else role, opacity=0.14)
    return area, Line(x, y, label=label, role=role, width=1.4)


def density_line(density: Density, window: Range, label: str) -> Line:
    x = density.grid(window, 300)
    return Line(x, density.pdf(x), markers=density.discrete and len(x) < _MOST_MARKERS, label=label)


def normal_line(mean: float, sd: float, label: str) -> Line:
    z = np.linspace(-4.5, 4.5, 150)
    return Line(mean + sd * z, np.exp(-z * z / 2) / (sd * math.sqrt(math.tau)), 1.5, label=label)


def apart(x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Returns rows of points as one line that lifts the pen after each row."""
    xs, ys = (np.column_stack([rows, np.full(len(rows), np.nan)]).ravel() for rows in np.broadcast_arrays(x, y))
    return xs, ys


def histogram(
    edges: Array, counts: Array | Counts, total: float, label: str = "", role: Role = 0, draws: float | None = None
) -> Bars:
    """Returns bars scaled as a density of all `total` draws, so that those beyond the axis still count.

    Bins are joined while the draws are few. Counts that are sums of weights need `draws`, their effective number.
    If that is infinite, the bins stay as they are.
    """
    bins = Bins.between(edges)
    counted = None if bins.is_discrete else Counted(edges, counts / max(total, _LEAST_TOTAL))
    shown = bins.split_for(float(counts.sum()) if draws is None else draws)
    edges, shares = edges[shown], np.add.reduceat(counts, shown[:-1]) / max(total, _LEAST_TOTAL)
    return Bars(edges, shares / np.diff(edges), counted=counted, label=label, role=role, opacity=0.5)


def beyond(count: float) -> Remark:
    """Returns a remark that counts the draws that a histogram's axis leaves out."""
    return Remark(f"{count:,.0f} beyond the axis" if count else "", is_of_x_range=True)


def bands(
    x: Array,
    low: Array,
    high: Array,
    stated: Mask,
    role: Role,
    label: str,
    reason: Callable[[float], str] | None = None,
) -> list[Mark]:
    """Returns bands that are solid where the interval is stated, and hatched where it is withheld."""
    withheld = ~stated & ~np.isnan(low)
    withheld = withheld | np.append(False, withheld[:-1]) | np.append(withheld[1:], False)
    marks: list[Mark] = []
    for rows, hatched in ((stated, False), (withheld, True)):
        if rows.any():
            lows, highs = np.where(rows, low, np.nan), np.where(rows, high, np.nan)
            name = f"{label} 95%"
            marks.append(
                Interval(
                    x,
                    lows,
                    highs,
                    hatched,
                    series=label,
                    reason=reason,
                    role=role,
                    opacity=0.2,
                    label=name,
                    legend=False,
                )
            )
    return marks


def estimate_marks(
    running: RunningEstimate, at: int, label: str, path_band: bool = False, one_of_many: bool = False
) -> tuple[list[Mark], list[Mark]]:
    """Returns the bands of a running estimate so far, and its lines."""
    rows = running.rows(at)
    x = running.at[:rows].astype(float)
    under = bands(
        x, running.low[:rows], running.high[:rows], running.stated[:rows], running.role, label, running.reason
    )
    over: list[Mark] = [
        Line(x, running.value[:rows], markers=running.sparse, shaped=one_of_many, label=label, role=running.role)
    ]
    if path_band and (path := whole_path(running)):
        edges = [np.where(running.stated, edge, np.nan)[:rows] for edge in path]
        over.append(Line(*apart(x, edges), 1.0, True, role=running.role, label=WHOLE_PATH))
    return under, over


def count_axis(label: str, total: int) -> Axis:
    return Axis(label, (FIRST_SHOWN if total >= _LONG_RUN else 1.0, max(total * 1.15, 2.0)), log=True)


def from_first_draw(plot: Plot) -> Plot:
    """Returns the plot with its count axis starting at 1, for when the first few draws are all there is."""
    return (
        replace(plot, x=replace(plot.x, range=(1.0, plot.x.range[1])))
        if plot.x.log and plot.x.range[0] == FIRST_SHOWN
        else plot
    )


def running_plot(
    running_estimates: Sequence[RunningEstimate],
    at: int,
    x: Axis,
    y_label: str,
    title: str,
    path_band: bool = False,
    key: str = "running",
    words: Callable[[str], str] = capital,  # for the legend; a typed formula must keep its case
) -> Plot:
    parts = [
        estimate_marks(running, at, words(running.case or running.name), path_band, len(running_estimates) > 1)
        for running in running_estimates
    ]
    exacts = {running.exact.value: None for running in running_estimates if running.exact}
    rules = [Rule(value, label="Exact") for value in exacts]
    marks = rules + [mark for under, _ in parts for mark in under] + [mark for _, over in parts for mark in over]
    return Plot(key, title, x, Axis(y_label, settled_range(running_estimates, at)), tuple(marks))


def tiled(plots: Sequence[Plot], columns: int, lead: float = 1.0, top: float | None = None) -> list[Plot]:
    """Fills a grid, row by row. The first column is `lead` times the size of the others, and so is the first row.

    With `top`, the first row has that size instead.
    """

    def span(place: int, count: int, lead: float) -> tuple[float, float]:
        total = count - 1 + lead
        return ((place - 1 + lead) / total, 1 / total) if place else (0.0, lead / total)

    rows = math.ceil(len(plots) / columns)
    return [
        replace(plot, cell=(left, upper, width, height), column=None)
        for index, plot in enumerate(plots)
        for left, width in [span(index % columns, columns, lead)]
        for upper, height in [span(index // columns, rows, top or lead)]
    ]


def placed(plots: Sequence[Plot], columns: int, room: tuple[float, float, float, float]) -> list[Plot]:
    """Fills a grid within one part of the page."""
    left, top, width, height = room
    return [
        replace(plot, cell=(left + x * width, top + y * height, across * width, down * height))
        for plot in tiled(plots, columns)
        for x, y, across, down in [plot.cell]
    ]


def said_once(plots: Sequence[Plot]) -> list[Plot]:
    """Returns the plots with each entry of a legend left to the first that has it."""
    said: set[tuple[type, str]] = set()
    result = []
    for plot in plots:
        marks = [replace(mark, legend=False) if (type(mark), mark.label) in said else mark for mark in plot.marks]
        said.update((type(mark), mark.label) for mark in marks if mark.legend and mark.label)
        result.append(replace(plot, marks=tuple(marks)))
    return result


def gridded(plots: Sequence[Plot]) -> list[Plot]:
    """Lays out plots in one row of up to three, or in two rows."""
    return tiled(plots, len(plots) if len(plots) <= 3 else math.ceil(len(plots) / 2))


def led(plots: Sequence[Plot]) -> list[Plot]:
    """Lays out the first plot large, and the others in a column beside it."""
    if len(plots) == 1:
        return tiled(plots, 1)
    return [*placed(plots[:1], 1, (0, 0, _LEADING, 1)), *placed(plots[1:], 1, (_LEADING, 0, 1 - _LEADING, 1))]


def balanced(plots: Sequence[Plot]) -> list[Plot]:
    """Lays out plots as `gridded` does, but with no gap among five, and the last of three beside the other two."""
    if len(plots) == 3:
        return [*placed(plots[:2], 1, LEFT), *placed(plots[2:], 1, RIGHT)]
    return [*placed(plots[:3], 3, UPPER), *placed(plots[3:], 2, LOWER)] if len(plots) == 5 else gridded(plots)


def concentration_plot(series: list[tuple[str, int, Array]]) -> Plot:
    """Plots the share of all weight that the heaviest draws carry, for each label, role and log weights."""
    even = np.geomspace(_LEAST_SHARE, 1, 60)
    marks: list[Mark] = [Line(even, even, 1.2, dashed=True, label="Equal weights")]
    for label, role, log_weights in series:
        log_weights = log_weights[-_MOST_WEIGHTS:]
        if len(log_weights) and np.isfinite(top := np.fmax.reduce(log_weights)):
            carried = np.cumsum(np.sort(np.nan_to_num(np.exp(log_weights - top)))[::-1])
            counts = np.unique(np.geomspace(1, len(carried), 80).astype(int))
            marks.append(
                Line(counts / len(carried), carried[counts - 1] / carried[-1], shaped=True, label=label, role=role)
            )
    x, y = Axis("heaviest share of the draws", (_LEAST_SHARE, 1), log=True), Axis("share of the weight", (0, 1.05))
    return Plot("weights", "Who carries the weight", x, y, tuple(marks))
