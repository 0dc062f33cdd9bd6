"""The pages of a simulation."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Range
from mcgui.base.blocks import FIRST_BLOCK
from mcgui.base.numbers import short
from mcgui.experiments.simulation.narration import event_of
from mcgui.experiments.simulation.one_run import run_plots
from mcgui.experiments.simulation.runs import Simulated, first_number
from mcgui.experiments.simulation.tail import TailCondition, dragging
from mcgui.language.writing import pretty_formula
from mcgui.plots.charts import WHOLE_PATH, count_axis, gridded, led, placed, running_plot, tiled
from mcgui.plots.distribution import Overlay, Shading, as_condition, cumulative_plot, histogram_plot, qq_plot
from mcgui.plots.latest_draw import MEASURED, with_tip
from mcgui.plots.marks import Axis, Band, Line, Mark, Plot, Points, Remark
from mcgui.plots.ranges import padded, settled_range
from mcgui.plots.roles import HIGHLIGHT, series_role
from mcgui.probability.program.program import Program
from mcgui.statistics.empirical import Bins
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.summary.estimates import MEAN, PROBABILITY

MOST_HISTOGRAMS = 2  # on the first page; with more quantities, another page has them all
_MOST_CUMULATIVE = 4  # numbers on that page
_SCATTER_WIDTH = 0.43  # share of the page
_LIKE_RANGES = 1.5  # a scatter whose axes are within this factor gets one scale, so that a round cloud looks round
_MOST_POINTS = 3000  # of a scatter; more would hide its shape
_DOT_SIZES, _CROWDS = (6.5, 5.0, 3.5), (100, 600)  # its dots shrink after each of these numbers of runs
_SHARED_AXIS = 2.5  # running estimates share a plot if its range is then within so many times that of the widest
_AGREEING = 3  # standard errors of each, over the first block
_SHADING_STEPS = 1000  # across a histogram, which puts the end of a shaded stretch within a pixel of its place
_MOST_STRETCHES = 4  # a condition that holds in more is not shaded
_LEAST_FOR_CORRELATION = 10  # runs
_CLEAR_CORRELATION = 4  # standard errors from 0


def _naming(plot: Plot, kind: type[Mark]) -> Plot:
    """Returns a small histogram, whose legend has room for one kind of mark."""
    return replace(plot, marks=tuple(replace(mark, legend=isinstance(mark, kind)) for mark in plot.marks))


def _width(span: Range) -> float:
    return span[1] - span[0]


def _can_share_axis(first: RunningEstimate, other: RunningEstimate) -> bool:
    """Returns whether two belong on one plot. A probability and a mean do only if they may estimate one value."""
    if first.name != other.name:
        row = first.rows(FIRST_BLOCK) - 1
        if not abs(first.value[row] - other.value[row]) <= _AGREEING * (first.se[row] + other.se[row]):
            return False
    elif first.name == PROBABILITY:
        return True
    widest = max(_width(settled_range([each], 0)) for each in (first, other))
    return _width(settled_range([first, other], 0)) <= _SHARED_AXIS * widest


class Views:
    def __init__(
        self, program: Program, tail: TailCondition | None, overlay: Overlay | None, total: int, path_band: bool
    ) -> None:
        self._labels = [pretty_formula(event_of(shown.label)) for shown in program.shown]
        self._numbers = [index for index, shown in enumerate(program.shown) if not shown.is_condition]
        self._conditions = [index for index, shown in enumerate(program.shown) if shown.is_condition]
        self._first_number, self._tail, self._overlay = first_number(program), tail, overlay
        self._runs, self._path_band = count_axis("runs", total), path_band
        self._program, self._shadings = program, dict[bytes, Shading | None]()

    def overview(self, state: Simulated, running_estimates: Sequence[RunningEstimate], at: int) -> list[Plot]:
        """Returns the first page. Its second plot is the running estimate, which is what a panel keeps."""
        shown = self._numbers[:MOST_HISTOGRAMS] or self._conditions[:1]
        histograms = [self._histogram(state, index, at) for index in shown]
        beside = [self._running(running_estimates, at), *run_plots(state, at)]
        if len(histograms) == 1:
            return led([*histograms, *beside])
        right = 1 - _SCATTER_WIDTH
        return [
            replace(self._scatter(state, at), cell=(0, 0, _SCATTER_WIDTH, 1)),
            *placed(beside, len(beside), (_SCATTER_WIDTH, 0.5, right, 0.5)),
            *placed(list(map(_naming, histograms, (Line, Band))), 2, (_SCATTER_WIDTH, 0, right, 0.5)),
        ]

    def histograms(self, state: Simulated, at: int) -> list[Plot]:
        return gridded([self._histogram(state, index, at) for index in range(len(self._labels))])

    def cumulative(self, state: Simulated, at: int) -> list[Plot]:
        curves, quantiles = [], []
        for index in self._numbers[:_MOST_CUMULATIVE]:
            summary, label, role = state.summaries[index], self._labels[index], series_role(index)
            draws, overlay = summary.distribution(at), self._overlay if index == self._first_number else None
            curves.append(cumulative_plot(f"cumulative {index + 1}", label, draws, role, overlay))
            quantiles.append(qq_plot(f"qq {index + 1}", label, draws, summary.opening, role, overlay))
        return tiled([*curves, *quantiles], max(2, len(curves)))

    def _histogram(self, state: Simulated, index: int, at: int) -> Plot:
        summary, label = state.summaries[index], self._labels[index]
        is_first, bins = index == self._first_number, summary.bins
        plot = histogram_plot(
            f"histogram {index + 1}",
            label,
            summary.distribution(at),
            summary.opening,
            series_role(index),
            central=None if summary.is_condition else summary.central(at),
            central_drags=(dragging(False, bins), dragging(True, bins)) if is_first else (None, None),
            overlay=self._overlay.line(bins) if self._overlay and is_first else None,
            tail=self._tail.shaded(label, bins) if self._tail and is_first else None,
            shading=self._shading(bins) if is_first and not self._tail else None,
            latest=float(summary.latest[summary.row(at)]),
        )
        return as_condition(plot, label) if summary.is_condition else plot

    def _shading(self, bins: Bins) -> Shading | None:
        if (key := bins.edges.tobytes()) not in self._shadings:
            self._shadings[key] = self._where_it_holds(bins)
        return self._shadings[key]

    def _where_it_holds(self, bins: Bins) -> Shading | None:
        """Returns where the first condition holds, if the first number decides it, as a test's statistic does."""
        if not self._conditions:
            return None
        edges = bins.edges if bins.is_discrete else np.linspace(bins.edges[0], bins.edges[-1], _SHADING_STEPS + 1)
        index = self._conditions[0]
        holds = self._program.decided_by(index, self._numbers[0], (edges[1:] + edges[:-1]) / 2)
        if holds is None:
            return None
        ends = edges[np.flatnonzero(np.diff(holds, prepend=False, append=False))].tolist()
        stretches = tuple(zip(ends[::2], ends[1::2], strict=True))
        shading = Shading(stretches, self._labels[index], series_role(index))
        return shading if len(stretches) <= _MOST_STRETCHES else None

    def _running(self, running_estimates: Sequence[RunningEstimate], at: int) -> Plot:
        """Plots the first estimate, and those that can share its axis."""
        first, *others = [running for running in running_estimates if running.name in (MEAN, PROBABILITY)]
        shown = [first, *(running for running in others if _can_share_axis(first, running))]
        name = " and ".join(dict.fromkeys(running.name for running in shown))
        title = f"Running {name}" + (f" of {first.case}" if len(shown) == 1 else "")
        plot = with_tip(running_plot(shown, at, self._runs, name, title, self._path_band, words=str), first, at)
        if len(shown) > 1:
            return plot
        marks = [
            replace(mark, legend=False) if mark.role == first.role and mark.label != WHOLE_PATH else mark
            for mark in plot.marks
        ]
        return replace(plot, marks=tuple(marks))

    def _scatter(self, state: Simulated, at: int) -> Plot:
        """Plots the first two numbers against each other, coloured by the first condition."""
        across, up = (state.summaries[index] for index in self._numbers[:2])
        count, row = min(at, _MOST_POINTS), across.row(at)
        x, y = across.first[:count], up.first[:count]
        size = _DOT_SIZES[bisect_right(_CROWDS, count)]
        marks: list[Mark] = []
        if self._conditions:
            index = self._conditions[0]
            holds = state.summaries[index].first[:count] == 1
            marks.append(
                Points(x[holds], y[holds], size, "dot", role=series_role(index), opacity=0.6, label=self._labels[index])
            )
            marks.append(Points(x[~holds], y[~holds], size, "dot", role="muted", opacity=0.4, label="otherwise"))
        else:
            marks.append(Points(x, y, size, "dot", role=0, opacity=0.45))
        marks.append(
            Points(across.latest[[row]], up.latest[[row]], 9.0, "dot", role=HIGHLIGHT, label="Latest", stage=MEASURED)
        )
        correlation = np.corrcoef(x, y)[0, 1] if count >= _LEAST_FOR_CORRELATION else np.nan
        # Where a condition colours the runs, they are often uniform, and leave the corner no room for a plain 0.
        if abs(correlation) >= (_CLEAR_CORRELATION / np.sqrt(count) if self._conditions else 0):
            marks.append(Remark(f"correlation {short(round(correlation, 2) + 0.0)}"))
        x_axis, y_axis = (
            Axis(self._labels[index], padded(state.summaries[index].bins.edges, margin=0.01))
            for index in self._numbers[:2]
        )
        title = f"The first {count:,} runs" if count < at else "Every run"
        is_alike = 1 / _LIKE_RANGES < _width(x_axis.range) / _width(y_axis.range) < _LIKE_RANGES
        return Plot("scatter", title, x_axis, y_axis, tuple(marks), equal_aspect=is_alike)
