"""The plots of an integral."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Range
from mcgui.base.blocks import FIRST_BLOCK
from mcgui.base.caching import cached_property
from mcgui.base.streams import PILOT, Stream
from mcgui.experiments.integration.methods.adaptive import Adaptive
from mcgui.experiments.integration.methods.draw import Draw
from mcgui.experiments.integration.methods.importance import Importance
from mcgui.experiments.integration.methods.method import Method, Progress
from mcgui.experiments.integration.step import among_values, in_plane, on_curve
from mcgui.language.writing import pretty
from mcgui.plots.charts import beyond, concentration_plot, count_axis, filled, gridded, histogram, running_plot
from mcgui.plots.latest_draw import with_tip
from mcgui.plots.marks import (
    BOTTOM,
    LEFT,
    LOWER_RIGHT,
    TOP_LEFT,
    TOP_RIGHT,
    UPPER_RIGHT,
    Axis,
    Line,
    Mark,
    Plot,
    Points,
    Regions,
    Remark,
    Role,
)
from mcgui.plots.ranges import decades, padded, robust_top
from mcgui.plots.roles import GUIDE, PROPOSAL, REJECTED
from mcgui.probability.region import Random, Span
from mcgui.reference.integrand import Integrand
from mcgui.statistics.estimate import RunningEstimate

_ROUGH_AREA = 0.01  # a relative error that will do for choosing a window
_LEAST_ERROR = 1e-15  # of the estimate; a smaller standard error is rounding, and is not plotted
_LOPSIDED = 0.7  # the tallest bin's share, with its headroom, from which the axis is logarithmic


def _bulk(x: Array) -> Range:
    """Returns a range for draws that may have heavy tails."""
    x = x[np.isfinite(x)]
    if not len(x):
        return 0.0, 1.0
    least, low, high, most = np.quantile(x, [0, 0.1, 0.9, 1])
    reach = 1.5 * (high - low) or most - least
    return padded(max(least, low - reach), min(most, high + reach), margin=0.03)


class Views:
    def __init__(self, integrand: Integrand, methods: Sequence[Method[Any]], followed: int) -> None:
        self.integrand, self.methods, self._followed = integrand, methods, followed
        self.names = integrand.region.names
        # A histogram of an indicator is only two bars, so its hits are shown on the first two variables.
        self._is_planar = len(self.names) == 2 or (len(self.names) > 2 and integrand.indicator_height is not None)

    @cached_property
    def axes(self) -> list[Axis]:
        """Returns axes for the first two variables that show where draws land and where the integrand has its mass."""
        axes, line = [], self.integrand.line
        for axis in self.integrand.region.axes[:2]:
            low, high = (-math.inf, math.inf) if axis.names else map(float, axis.bounds({}))
            if axis.discrete or math.isinf(high - low):
                spans = [_bulk(self.integrand.pilot[0][axis.name])]
                if line and line.area.is_within(_ROUGH_AREA) and line.area.mass:
                    spans = [line.window(), *spans[: isinstance(axis, Random)]]
                proposals = [method.proposal for method in self.methods if isinstance(method, Importance)]
                spans += [_bulk(proposal.sample(PILOT.generator(), 512)[0][axis.name]) for proposal in proposals]
                low, high = max(low, min(span[0] for span in spans)), min(high, max(span[1] for span in spans))
            span = (low - 0.5, high + 0.5) if axis.discrete else (low, high)
            axes.append(Axis(pretty(axis.name), padded(*span, margin=0.02)))
        return axes

    def convergence(
        self,
        parts: Sequence[Progress[Any]],
        running_estimates: Sequence[RunningEstimate],
        at: int,
        path_band: bool,
        draw: Draw | None,
    ) -> list[Plot]:
        draws = count_axis("draws", self.methods[0].draws)
        running_chart = running_plot(running_estimates, at, draws, "estimate", "Running estimate, 95% band", path_band)
        latest = self._draws(parts, running_estimates, at)
        if draw:
            running_chart = with_tip(running_chart, running_estimates[self._followed], at)
            latest = replace(latest, marks=(*latest.marks, *self._step(draw, latest.y)))
        plots = (latest, running_chart, self._errors(running_estimates, at, draws))
        cells = (LEFT, UPPER_RIGHT, LOWER_RIGHT) if self._is_planar else (TOP_LEFT, BOTTOM, TOP_RIGHT)
        return [replace(plot, cell=cell) for plot, cell in zip(plots, cells, strict=True)]

    def _step(self, draw: Draw, y: Axis) -> list[Mark]:
        if len(self.names) == 1:
            return on_curve(draw, self.axes[0], y)
        return in_plane(draw, self.axes) if self._is_planar else among_values(draw)

    def _errors(self, running_estimates: Sequence[RunningEstimate], at: int, draws: Axis) -> Plot:
        marks, reach, is_faint = list[Mark](), [], False
        for method, running in zip(self.methods, running_estimates, strict=True):
            # The band's half-width stands in where a binomial bound has no standard error.
            se = np.where(np.isnan(running.se), (running.high - running.low) / 4, running.se)
            se = np.where(se > _LEAST_ERROR * np.abs(running.value), se, np.nan)
            rows, ahead = running.rows(at), running.rows(max(at, FIRST_BLOCK))
            x, sound = running.at[:rows].astype(float), running.stated_with_se[:rows]
            if not sound.all():
                is_faint = True
                nominal = np.where(sound & np.append(True, sound[:-1]), np.nan, se[:rows])
                marks.append(
                    Line(
                        x, nominal, 1.0, label=f"{method.label}, nominal", legend=False, role=running.role, opacity=0.55
                    )
                )
            marks.append(
                Line(
                    x,
                    np.where(sound, se[:rows], np.nan),
                    markers=running.sparse,
                    shaped=len(running_estimates) > 1,
                    label=method.label,
                    role=running.role,
                )
            )
            if ahead:
                fall = (running.at[ahead - 1] / method.draws) ** (1.0 if running.sparse else 0.5)
                reach += [se[min(running.rows(9), ahead - 1) : ahead], se[ahead - 1] * fall]
        y = Axis("standard error", decades(*reach), log=True)
        key = Remark("faint where no ± is given" if is_faint else "")
        return Plot("errors", "Standard error", draws, y, (key, *marks))

    def _draws(self, parts: Sequence[Progress[Any]], running_estimates: Sequence[RunningEstimate], at: int) -> Plot:
        if len(self.names) == 1:
            return self._on_curve(parts, running_estimates, at)
        progress, running = parts[self._followed], running_estimates[self._followed]
        if self._is_planar:
            return self._in_plane(progress, running, at)
        edges, top = self._value_bins
        values = self.methods[self._followed].latest(progress, at, 20_000)[-1]
        counts = np.histogram(values[np.isfinite(values)], edges)[0]
        x = Axis("value of the formula", padded(edges, margin=0))
        marks = (
            histogram(edges, counts, len(values), role=running.role),
            beyond(len(values) - counts.sum()),
        )
        # When one bin holds nearly everything, only a log axis shows the rest.
        lopsided = top * (edges[1] - edges[0]) > _LOPSIDED
        y = Axis("density", (top * 1e-5, 2 * top), log=True) if lopsided else Axis("density", (0, top))
        return Plot("integrand", "Values at the latest draws", x, y, marks)

    @cached_property
    def _value_bins(self) -> tuple[Array, float]:
        values = self.integrand.pilot[1]
        edges = np.linspace(*_bulk(values), 61)
        tallest = max(np.histogram(values[np.isfinite(values)], edges)[0].max(), 1)
        return edges, 1.3 * tallest / (len(values) * (edges[1] - edges[0]))

    @cached_property
    def _curve(self) -> tuple[tuple[Mark, ...], Axis]:
        axis, line, window = self.integrand.region.axes[0], self.integrand.line, self.axes[0].range
        low, high = map(float, axis.bounds({}))
        window = max(window[0], low), min(window[1], high)
        x = line.grid(window, 600) if line else np.unique(np.round(np.linspace(*window, 200)))
        y = self.integrand.formula({axis.name: x})
        even = np.interp(np.linspace(*window, 600), x, y)
        bounded = bool(line and np.isfinite(y).all() and np.abs(y[[0, -1]]).max() < 0.5 * np.abs(y).max() < 1e6)
        top, bottom = (float(np.nanmax(side * y)) if bounded else robust_top(side * even) for side in (1, -1))
        span = padded(top, -bottom, [0.0] * (min(abs(top), abs(bottom)) < 20 * abs(top + bottom)))
        marks: list[Mark] = [replace(mark, legend=False) for mark in filled(x, y, "Integrand")]
        if isinstance(axis, Random):
            marks = [self._scaled(x, axis.law.pdf(x), span, "Density", GUIDE), marks[1]]
        for method in self.methods:
            if isinstance(method, Importance):
                marks.append(
                    self._scaled(x, np.exp(method.proposal.log_plain({axis.name: x})), span, "Proposal", PROPOSAL)
                )
        return tuple(marks), Axis(f"h({pretty(axis.name)})", span)

    @staticmethod
    def _scaled(x: Array, density: Array, span: Range, label: str, role: Role) -> Line:
        base = max(span[0], 0.0) if span[1] > 0 else span[0]
        y = base + density / (robust_top(density) or 1.0) * 0.7 * (span[1] - base)
        return Line(x, y, 1.3, dashed=True, label=f"{label} (scaled)", role=role)

    def _on_curve(self, parts: Sequence[Progress[Any]], running_estimates: Sequence[RunningEstimate], at: int) -> Plot:
        still, y = self._curve
        marks, axis = list(still), self.integrand.region.axes[0]
        for method, progress, running in zip(self.methods, parts, running_estimates, strict=True):
            if isinstance(method, Adaptive) and not axis.discrete:
                stretch = method.map_at(progress, at)(u := np.linspace(1e-3, 1 - 1e-3, 400)[None])
                x, _ = axis.from_unit(u[0], {})
                marks.append(
                    self._scaled(x, np.exp(axis.log_plain(x, {})) / stretch, y.range, "Learned proposal", running.role)
                )
            x, height = method.latest(progress, at, 120 // min(3, len(parts)))
            marks.append(Points(x, height, 5.5, role=running.role, label=f"{method.label} draws", legend=False))
        return Plot("integrand", "The integrand", self.axes[0], y, tuple(marks))

    @cached_property
    def _shading(self) -> Regions:
        x, y = np.meshgrid(*(np.linspace(*axis.range, 481)[1::2] for axis in self.axes))
        axes = self.integrand.region.axes
        points = {
            axis.name: np.round(each.ravel()) if axis.discrete else each.ravel()
            for axis, each in zip(axes, (x, y), strict=True)
        }
        inside = self.integrand.region.log_measure(points) > -np.inf
        size = np.nan_to_num(np.abs(self.integrand.formula(points))) * inside
        shades = np.clip(size / (robust_top(size[inside]) or 1.0), 0, 1).reshape(x.shape)
        return Regions(shades, self.axes[0].range, self.axes[1].range, role="muted", opacity=0.22)

    def _in_plane(self, progress: Progress[Any], running: RunningEstimate, at: int) -> Plot:
        x, y, height = self.methods[self._followed].latest(progress, at, 1200)
        hit, region = np.abs(height) > 0, len(self.names) > 2 or bool((self.integrand.pilot[1] == 0).any())
        marks: list[Mark] = [self._shading] if len(self.names) == 2 else []
        if region:
            marks.append(Points(x[~hit], y[~hit], 4.0, "cross", role=REJECTED, label="Miss"))
        size = 3.5 if len(self.names) == 2 else 6.0  # among the misses, not beside them
        marks.append(Points(x[hit], y[hit], size, "dot", role=running.role, label="Hit", legend=region))
        square = all(isinstance(axis, Span) for axis in self.integrand.region.axes[:2])
        widths = [axis.range[1] - axis.range[0] for axis in self.axes]
        title = "Hits and misses" if region else "Draws, on the shaded integrand"
        return Plot(
            "integrand",
            title + f" in 2 of {len(self.names)} variables" * (len(self.names) > 2),
            self.axes[0],
            self.axes[1],
            tuple(marks),
            equal_aspect=square and 0.3 < widths[0] / widths[1] < 3,
        )

    def points(
        self, parts: Sequence[Progress[Any]], running_estimates: Sequence[RunningEstimate], at: int, stream: Stream
    ) -> list[Plot]:
        plots = []
        for method, progress, running in zip(self.methods, parts, running_estimates, strict=True):
            columns = [column[:at] for column in method.pattern(stream, progress, at).values()]
            order = Axis("order of drawing", (-5, 262))
            y, axis = (columns[1], self.axes[1]) if len(columns) > 1 else (np.arange(1.0, len(columns[0]) + 1), order)
            marks = (Points(columns[0], y, 4.5, role=running.role, label=method.label, legend=False),)
            plots.append(Plot(method.name, f"{method.label}: a pattern of {len(y)} points", self.axes[0], axis, marks))
            if isinstance(method, Importance):
                plots.append(concentration_plot([("Importance", running.role, method.log_weights(progress, at))]))
        return gridded(plots)
