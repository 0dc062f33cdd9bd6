"""The plot of one run's random vector. A resample or a shuffle stands beside its data."""

from collections.abc import Sequence

import numpy as np

from mcgui.base.arrays import Array, Range
from mcgui.experiments.simulation.runs import Simulated
from mcgui.language.writing import pretty
from mcgui.plots.charts import beyond
from mcgui.plots.latest_draw import PLACED
from mcgui.plots.marks import Axis, Plot, Points
from mcgui.plots.ranges import calm, padded
from mcgui.plots.roles import HIGHLIGHT
from mcgui.probability.program.program import Traced

_USUAL_REPEATS = 4  # of one value in a resample; the axis grows only for more
_RANGE_RUNS = 60  # whose vectors set the axis of a run's plot, so that it holds still
_BULK, _MOST_STRETCH = (0.02, 0.98), 4  # outliers are left out once they would stretch the bulk's range so many times


def run_plots(state: Simulated, at: int) -> list[Plot]:
    """Returns a plot of a random vector of the latest run, if there is one."""
    opening = state.traces[:_RANGE_RUNS]
    lines = [index for index, line in enumerate(opening[0]) if np.ndim(line.value) and not _is_pair(opening, index)]
    if not lines:
        return []
    index = max(lines, key=lambda each: opening[0][each].source is not None)
    line, earlier = state.traces[state.summaries[0].row(at)][index], [trace[index] for trace in opening]
    span = calm(padded(*(each.value for each in earlier), line.value))
    if line.source is None:
        return [_elements(line, _without_outliers(span, earlier), at)]
    if all(map(_is_rearranged, earlier)):
        return [_shuffled(line.source, np.ravel(line.value), span, at)]
    return [_resampled(line.source, np.ravel(line.value), span, at)]


def _is_pair(traces: Sequence[Sequence[Traced]], index: int) -> bool:
    """Returns whether a vector always has two elements, which make no picture of their own."""
    return all(trace[index].source is None and np.size(trace[index].value) == 2 for trace in traces)


def _without_outliers(span: Range, lines: Sequence[Traced]) -> Range:
    values = np.concatenate([np.ravel(line.value) for line in lines])
    if not (values := values[np.isfinite(values)]).size:
        return span
    low, high = np.quantile(values, _BULK)
    return calm(padded([low, high])) if 0 < _MOST_STRETCH * (high - low) < span[1] - span[0] else span


def _elements(line: Traced, span: Range, at: int) -> Plot:
    name, values = pretty(line.name), np.ravel(line.value)
    dots = Points(np.arange(1.0, len(values) + 1), values, 6.0, "dot", role=HIGHLIGHT, stage=PLACED)
    x = Axis(f"element, of the first {len(values)}" if line.is_cut else "element", (0, len(values) + 1), whole=True)
    outside = beyond(int(np.count_nonzero((values < span[0]) | (values > span[1]))))
    return Plot("run", f"{name} in run {at:,}", x, Axis(name, span), (dots, outside))


def _is_rearranged(line: Traced) -> bool:
    return line.source is not None and np.array_equal(np.sort(line.source), np.sort(np.ravel(line.value)))


def _shuffled(source: Array, values: Array, span: Range, at: int) -> Plot:
    places = np.arange(1.0, len(source) + 1)
    marks = (
        Points(places, source, 10.0, "ring", role="muted", label="Data"),
        Points(places, values, 6.0, "dot", role=HIGHLIGHT, label="Shuffled", stage=PLACED),
    )
    return Plot("run", f"Run {at:,}", Axis("element", (0, len(source) + 1), whole=True), Axis("value", span), marks)


def _resampled(source: Array, values: Array, span: Range, at: int) -> Plot:
    """Plots the data on a line, and above each value a dot for every time that it was drawn."""
    ordered = np.sort(values)
    times = np.arange(1.0, len(ordered) + 1) - ordered.searchsorted(ordered)
    marks = (
        Points(source, np.zeros(len(source)), 9.0, "ring", role="muted", label="Data", legend=bool(len(source))),
        Points(ordered, times, 8.0, "dot", role=HIGHLIGHT, label="Drawn", stage=PLACED),
    )
    y = Axis("times drawn", (-0.6, max(_USUAL_REPEATS, times.max(initial=0)) + 0.6))
    return Plot("run", f"Run {at:,}", Axis("value", span), y, marks)
