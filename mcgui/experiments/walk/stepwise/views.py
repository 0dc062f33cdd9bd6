"""The charts beside the picture: the fan, the distribution of what is shown, and the stopping times."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from mcgui.base.arrays import Array
from mcgui.experiments.walk.simulation import frames
from mcgui.experiments.walk.stepwise.estimates import STOPPED_ROLE
from mcgui.experiments.walk.stepwise.picture import Picture
from mcgui.experiments.walk.stepwise.problem import Problem
from mcgui.experiments.walk.stepwise.run import CrossSection, Progress, spread_of
from mcgui.plots.charts import histogram
from mcgui.plots.distribution import as_condition, histogram_plot
from mcgui.plots.marks import Axis, Band, Line, Mark, Plot, Points, Remark
from mcgui.plots.ranges import calm, decades, from_zero
from mcgui.plots.roles import series_role
from mcgui.reference.propagation import ExactWalk
from mcgui.statistics.empirical import EmpiricalDistribution

_TIME_BARS, _LOG_BARS = 50, 30
_MOST_EXACT_POINTS = 60  # on a histogram; more would hide its bars


class Charts:
    def __init__(self, problem: Problem, picture: Picture) -> None:
        self._problem, self._picture = problem, picture
        self._steps = np.append(0, frames(problem.steps))
        # A cross-section serves several frames, and is worked out for the first of them.
        self._histogram = lru_cache(maxsize=2 * len(problem.recurrence.shown))(self._new_histogram)

    def fan(self, name: str, state: Progress, at: int, exact: ExactWalk | None) -> Plot:
        """Plots the mean and the central 95% of the walkers, with those that have stopped where they are."""
        assert state.recording
        sections = state.sections[: 2 + state.sections.index(state.section(at))]
        steps = np.array([0.0, *(section.step for section in sections)])
        table = np.array([spread_of(state.recording.cloud[name][0]), *(each.spreads[name] for each in sections)])
        x = np.append(steps[steps < at], at)
        low, median, high, mean = (np.interp(x, steps, column, right=np.nan) for column in table.T)
        marks: list[Mark] = []
        if known := self._exact_mean(name, exact):
            marks.append(known)
        marks += [
            Band(x, low, high, role=0, opacity=0.12, label="Central 95%"),
            Line(x, median, 1.2, role=2, label="Median"),
            Line(x, mean, role=0, label="Mean"),
        ]
        y = Axis(self._picture.label(name), self._picture.range_of(name, state, at))
        return Plot(f"fan {name}", f"Spread of {y.label}", self._picture.time(state, at), y, tuple(marks))

    def _exact_mean(self, name: str, exact: ExactWalk | None) -> Line | None:
        steps, rule = self._steps.astype(float), self._problem.built_in
        if exact:
            return Line(steps, exact.means[name][self._steps], 1.3, dashed=True, label="Exact mean")
        if rule is None or self._problem.recurrence.stop:
            return None
        mean = rule.x_moments(steps)[0] * rule.drawn_length if name == "x" else 0 * steps
        return Line(steps, mean, 1.3, dashed=True, label="Exact mean")

    def histogram(self, index: int, state: Progress, at: int, exact: ExactWalk | None) -> Plot:
        section = state.section(at)
        plot = self._histogram(index, section)
        if exact is None or section.step < self._problem.steps or not plot.y.is_mass:
            return plot
        values, chances = exact.shown[index]
        inside = (values > plot.x.range[0]) & (values < plot.x.range[1])
        if np.count_nonzero(inside) > _MOST_EXACT_POINTS:
            return plot
        return replace(plot, marks=(*plot.marks, Points(values[inside], chances[inside], 7.0, "ring", label="Exact")))

    def _new_histogram(self, index: int, section: CrossSection) -> Plot:
        shown, measured, key = self._problem.recurrence.shown[index], section.shown[index], f"histogram {index + 1}"
        title = f"{shown.label}, by step {section.step:,}"
        if measured is None:
            remark = Remark("undefined for some walkers so far")
            return Plot(key, title, Axis(shown.label, (0, 1)), Axis("density", (0, 1)), (remark,))
        summary = measured.summary
        draws = EmpiricalDistribution.of(measured.values, summary.bins)
        central = None if shown.is_condition else summary.central(summary.done)
        plot = histogram_plot(key, shown.label, draws, draws, series_role(index), central=central)
        plot = as_condition(plot, shown.label) if shown.is_condition else plot
        if measured.going and not draws.beyond:
            plot = replace(plot, marks=(*plot.marks, Remark("includes those still walking")))
        return replace(plot, title=title, y=replace(plot.y, range=calm(plot.y.range)))

    def still_walking(self, state: Progress, at: int, exact: ExactWalk | None, log: bool = False) -> Plot:
        steps, count = self._steps[log:], len(state.stopped_at)
        passed = steps[steps <= at]
        shares = 1 - np.sort(state.stopped_at).searchsorted(passed, side="right") / count
        marks: list[Mark] = []
        if exact:
            marks.append(
                Line(steps.astype(float), _positive(1 - exact.stopped[steps], log), 1.3, dashed=True, label="Exact")
            )
        marks.append(Line(passed.astype(float), _positive(shares, log), role=0, label="Walkers", legend=bool(exact)))
        y = Axis("share still walking", (decades(shares, 0.1)[0], 1.2) if log else (0, 1.04), log=log)
        title = "Still walking, on log axes" if log else "Still walking"
        return Plot("walking log" if log else "walking", title, self._time(state, at, log), y, tuple(marks))

    def _time(self, state: Progress, at: int, log: bool) -> Axis:
        return Axis("steps", (1.0, max(2.0, self._problem.steps)), log=True) if log else self._picture.time(state, at)

    def stopping_times(self, state: Progress, at: int, log: bool = False) -> Plot:
        """Plots them as a density of all walkers, so that a bar is final once the run has passed it."""
        times, total = np.sort(state.stopped_at[state.stopped_at <= at]), len(state.stopped_at)
        edges = _time_edges(times, self._problem.steps if log else self._picture.horizon(state, at), log)
        counts = np.diff(times.searchsorted(edges))
        bars = histogram(edges, counts, total, "Stopping times", STOPPED_ROLE, draws=np.inf if log else total)
        remark = Remark(f"{total - len(times):,} of {total:,} still walking" if len(times) < total else "")
        if not log:
            y = Axis("density", calm(from_zero(float(bars.heights.max()))))
            return Plot("times", "Stopping times", self._time(state, at, log), y, (replace(bars, legend=False), remark))
        is_passed = edges[1:] <= at + 1
        centres, heights = np.sqrt(edges[:-1].clip(1) * edges[1:])[is_passed], bars.heights[is_passed]
        line = Line(centres, _positive(heights, log), markers=True, role=STOPPED_ROLE, label=bars.label, legend=False)
        y = Axis("density", decades(heights), log=True)
        return Plot("times log", "Stopping times, on log axes", self._time(state, at, log), y, (line, remark))


def _time_edges(times: Array, last: int, log: bool) -> Array:
    """Returns edges with whole periods between them: a walk that stops only at even steps would make a comb."""
    period = min(2, int(np.gcd.reduce(np.diff(times).astype(np.int64))) or 1)
    periods = math.ceil(last / period)
    if log:
        cuts = np.unique(np.append(0, np.geomspace(1, periods, _LOG_BARS).round()))
    else:
        width = math.ceil(periods / _TIME_BARS)
        cuts = np.arange(0, periods + width, width)
    return np.asarray(cuts * period + 0.5, dtype=float)


def _positive(values: Array, log: bool) -> Array:
    return np.where(values > 0, values, np.nan) if log else values
