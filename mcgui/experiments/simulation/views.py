"""The pages of a simulation."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array, Range
from mcgui.experiments.simulation.runs import Simulated, first_number
from mcgui.experiments.simulation.tail import TailCondition, dragging
from mcgui.language.writing import pretty
from mcgui.plots.charts import WHOLE_PATH, count_axis, gridded, led, placed, running_plot, tiled
from mcgui.plots.distribution import Overlay, as_condition, cumulative_plot, histogram_plot, qq_plot
from mcgui.plots.latest_draw import MEASURED, PLACED, with_tip
from mcgui.plots.marks import Axis, Band, Line, Mark, Plot, Points
from mcgui.plots.ranges import calm, padded, settled_range
from mcgui.plots.roles import HIGHLIGHT, series_role
from mcgui.probability.program.program import Program, Traced
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.summary.estimates import MEAN, PROBABILITY

MOST_HISTOGRAMS = 2  # on the first page; with more quantities, another page has them all
_MOST_CUMULATIVE = 4  # numbers on that page
_SCATTER_WIDTH = 0.43  # share of the page
_LIKE_RANGES = 1.5  # a scatter whose axes are within this factor gets one scale, so that a round cloud looks round
_MOST_POINTS = 3000  # of a scatter; more would hide its shape
_DOT_SIZES, _CROWDS = (6.5, 5.0, 3.5), (100, 600)  # its dots shrink after each of these numbers of runs
_SHARED_AXIS = 2.5  # running estimates share a plot if its range is then within so many times that of the widest
_USUAL_REPEATS = 4  # of one value in a resample; the axis grows only for more
_RANGE_RUNS = 60  # whose vectors set the axis of a run's plot, so that it holds still


def _naming(plot: Plot, kind: type[Mark]) -> Plot:
    """Returns a small histogram, whose legend has room for one kind of mark."""
    return replace(plot, marks=tuple(replace(mark, legend=isinstance(mark, kind)) for mark in plot.marks))


def _width(span: Range) -> float:
    return span[1] - span[0]


class Views:
    def __init__(
        self, program: Program, tail: TailCondition | None, overlay: Overlay | None, total: int, path_band: bool
    ) -> None:
        self._labels = [shown.label for shown in program.shown]
        self._numbers = [index for index, shown in enumerate(program.shown) if not shown.is_condition]
        self._conditions = [index for index, shown in enumerate(program.shown) if shown.is_condition]
        self._first_number, self._tail, self._overlay = first_number(program), tail, overlay
        self._runs, self._path_band = count_axis("runs", total), path_band

    def overview(self, state: Simulated, running_estimates: Sequence[RunningEstimate], at: int) -> list[Plot]:
        """Returns the first page. Its second plot is the running estimate, which is what a panel keeps."""
        shown = self._numbers[:MOST_HISTOGRAMS] or self._conditions[:1]
        histograms = [self._histogram(state, index, at) for index in shown]
        beside = [self._running(running_estimates, at), *self._vector(state, at)]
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
            latest=float(summary.latest[summary.row(at)]),
        )
        return as_condition(plot, label) if summary.is_condition else plot

    def _running(self, running_estimates: Sequence[RunningEstimate], at: int) -> Plot:
        """Plots the first estimate, and those of its kind that can share its axis."""
        first, *others = [running for running in running_estimates if running.name in (MEAN, PROBABILITY)]
        shown = [first]
        for running in (each for each in others if each.name == first.name):
            widest = max(_width(settled_range([each], 0)) for each in (first, running))
            if first.name == PROBABILITY or _width(settled_range([first, running], 0)) <= _SHARED_AXIS * widest:
                shown.append(running)
        title = f"Running {first.name}" + (f" of {first.case}" if len(shown) == 1 else "")
        plot = with_tip(running_plot(shown, at, self._runs, first.name, title, self._path_band), first, at)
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
        x_axis, y_axis = (
            Axis(self._labels[index], padded(state.summaries[index].bins.edges, margin=0.01))
            for index in self._numbers[:2]
        )
        title = f"The first {count:,} runs" if count < at else "Every run"
        is_alike = 1 / _LIKE_RANGES < _width(x_axis.range) / _width(y_axis.range) < _LIKE_RANGES
        return Plot("scatter", title, x_axis, y_axis, tuple(marks), equal_aspect=is_alike)

    def _vector(self, state: Simulated, at: int) -> list[Plot]:
        """Plots a random vector of the latest run, if there is one; a resample or a shuffle stands beside its data."""
        opening = state.traces[:_RANGE_RUNS]
        lines = [index for index, line in enumerate(opening[0]) if np.ndim(line.value)]
        if not lines:
            return []
        index = max(lines, key=lambda each: opening[0][each].source is not None)
        line = state.traces[state.summaries[0].row(at)][index]
        span = calm(padded(*(trace[index].value for trace in opening), line.value))
        if line.source is None:
            return [_elements(pretty(line.name), np.ravel(line.value), span, at)]
        if all(_is_rearranged(trace[index]) for trace in opening):
            return [_shuffled(line.source, np.ravel(line.value), span, at)]
        return [_resampled(line.source, np.ravel(line.value), span, at)]


def _elements(name: str, values: Array, span: Range, at: int) -> Plot:
    places = np.arange(1.0, len(values) + 1)
    dots = Points(places, values, 6.0, "dot", role=HIGHLIGHT, stage=PLACED)
    return Plot("run", f"{name} in run {at:,}", Axis("element", (0, len(values) + 1)), Axis(name, span), (dots,))


def _is_rearranged(line: Traced) -> bool:
    return line.source is not None and np.array_equal(np.sort(line.source), np.sort(np.ravel(line.value)))


def _shuffled(source: Array, values: Array, span: Range, at: int) -> Plot:
    places = np.arange(1.0, len(source) + 1)
    marks = (
        Points(places, source, 10.0, "ring", role="muted", label="Data"),
        Points(places, values, 6.0, "dot", role=HIGHLIGHT, label="Shuffled", stage=PLACED),
    )
    return Plot("run", f"Run {at:,}", Axis("element", (0, len(source) + 1)), Axis("value", span), marks)


def _resampled(source: Array, values: Array, span: Range, at: int) -> Plot:
    """Plots the data on a line, and above each value a dot for every time that it was drawn."""
    ordered = np.sort(values)
    times = np.arange(1.0, len(ordered) + 1) - ordered.searchsorted(ordered)
    marks = (
        Points(source, np.zeros(len(source)), 9.0, "ring", role="muted", label="Data"),
        Points(ordered, times, 8.0, "dot", role=HIGHLIGHT, label="Drawn", stage=PLACED),
    )
    y = Axis("times drawn", (-0.6, max(_USUAL_REPEATS, times.max(initial=0)) + 0.6))
    return Plot("run", f"Run {at:,}", Axis("value", span), y, marks)
