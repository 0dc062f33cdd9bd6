"""Plots of the distribution of some draws: the histogram, the cumulative curve and the Q–Q plot."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from mcgui.base.arrays import Array, Range
from mcgui.base.errors import SettingsError
from mcgui.plots.charts import beyond, density_line
from mcgui.plots.latest_draw import JUDGED, MEASURED
from mcgui.plots.marks import Axis, Band, Bars, Counted, Drag, Line, Mark, Plot, Points, Role, Rule
from mcgui.plots.ranges import calm, from_zero, padded, robust_top, top_above
from mcgui.plots.roles import HIGHLIGHT, TAIL
from mcgui.probability.distribution import Distribution
from mcgui.reference.density import Density
from mcgui.statistics.empirical import Bins, EmpiricalDistribution

_USUAL_ROOM = 1.05  # above the tallest bar of the opening draws
_LEAST_FOR_CENTRAL = 40  # draws; with fewer, none lies outside the central 95%
_DISCRETE_FILL = 0.7  # of the step between values, so that their bars stand apart
_MARKED = 0.9  # of the height; the remark in the corner has the rest
_TWO_BARS = (-0.5, 1.5)  # both have their place, even while one is empty
_MOST_APART = 40  # bars; more would be too thin with gaps between them


@dataclass(frozen=True, eq=False)
class Overlay:
    """A known distribution to hold the draws against."""

    density: Density
    label: str

    @staticmethod
    def of(law: Distribution, label: str, setting: str) -> Overlay:
        density = Density.of(law, "x")
        if not density.area.mass:
            raise SettingsError(f"{label} is too extreme for floating point. Use milder parameters.", setting)
        return Overlay(density, label)

    def line(self, bins: Bins) -> Line:
        """Returns its density, on the scale of the bars."""
        first, last = bins.edges[[0, -1]].tolist()
        window = (math.ceil(first) - 0.5, math.floor(last) + 0.5) if self.density.discrete else (first, last)
        line = density_line(self.density, window, self.label)
        if bins.is_discrete and not self.density.discrete:
            return replace(line, y=line.y * (bins.edges[1] - bins.edges[0]))
        return line

    def cdf(self, x: Array) -> Array:
        area = self.density.area
        if not self.density.discrete:
            return area.cdf(x)
        return np.asarray(np.append(0, area.weights.cumsum())[area.x.searchsorted(x, "right")] / area.mass)

    def quantile(self, shares: Array) -> Array:
        area = self.density.area
        if not self.density.discrete:
            return area.quantile(shares)
        return np.asarray(area.x[area.weights.cumsum()[:-1].searchsorted(shares * area.mass)])


@dataclass(frozen=True)
class Tail:
    """The values beyond a threshold, which the histogram shades."""

    threshold: float
    is_upper: bool
    label: str
    drag: Drag | None = None


@dataclass(frozen=True)
class Shading:
    """The stretches of a histogram in which a condition holds."""

    stretches: tuple[Range, ...]
    label: str
    role: Role


def _bars(
    edges: Array, heights: Array, is_discrete: bool, role: Role, opacity: float, counted: Counted | None = None
) -> Bars:
    if is_discrete and len(heights) <= _MOST_APART:
        inset = np.diff(edges) * (1 - _DISCRETE_FILL) / 2
        edges = np.column_stack([edges[:-1] + inset, edges[1:] - inset]).ravel()
        heights = np.column_stack([heights, np.full(len(heights), np.nan)]).ravel()[:-1]
    return Bars(edges, heights, counted=counted, role=role, opacity=opacity)


def counted_in(draws: EmpiricalDistribution) -> Counted | None:
    """Returns the finest bins of the draws, unless each holds one value and may not be joined to another."""
    return None if draws.bins.is_discrete else Counted(draws.bins.edges, np.diff(draws.below) / max(draws.total, 1))


def _shaded(draws: EmpiricalDistribution, stretch: Range, role: Role) -> Bars:
    (edges, heights), counted = draws.bars(), counted_in(draws)
    if draws.bins.is_discrete:
        centres = (edges[1:] + edges[:-1]) / 2
        heights = np.where((centres > stretch[0]) & (centres <= stretch[1]), heights, 0.0)
    else:
        edges = np.clip(edges, *stretch)
        heights = np.where(np.diff(edges) > 0, heights, 0.0)
    bars = _bars(edges, heights, draws.bins.is_discrete, role, 0.75, counted and replace(counted, shown=stretch))
    return replace(bars, is_shading=True)


def _tail_marks(tail: Tail, draws: EmpiricalDistribution) -> list[Mark]:
    rule = Rule(
        tail.threshold, vertical=True, dashed=False, drag=tail.drag, height=_MARKED, role=TAIL, label=tail.label
    )
    shown = (tail.threshold, math.inf) if tail.is_upper else (-math.inf, tail.threshold)
    return [_shaded(draws, shown, TAIL), rule]


def _landing(latest: float, edges: Array, heights: Array, draws: EmpiricalDistribution, top: float) -> list[Mark]:
    """Returns the latest draw's share of its bar, and a dot on the axis at its value."""
    dot = Points(np.array([latest]), np.array([0.02 * top]), 9.0, "dot", role=HIGHLIGHT, label="Latest", stage=MEASURED)
    if not 0 <= (bar := int(edges.searchsorted(latest, "right")) - 1) < len(heights):
        return [dot]
    own = _bars(edges[bar : bar + 2], heights[bar : bar + 1], draws.bins.is_discrete, HIGHLIGHT, 1.0)
    one_draw = 1 / draws.total / (1.0 if draws.bins.is_discrete else edges[bar + 1] - edges[bar])
    return [
        Band(own.edges, np.full(2, heights[bar] - one_draw), np.full(2, heights[bar]), role=HIGHLIGHT, stage=JUDGED),
        dot,
    ]


def histogram_plot(
    key: str,
    label: str,
    draws: EmpiricalDistribution,
    opening: EmpiricalDistribution,
    role: Role = 0,
    *,
    central: Range | None = None,
    central_drags: Sequence[Drag | None] = (None, None),
    overlay: Line | None = None,
    tail: Tail | None = None,
    shading: Shading | None = None,
    latest: float | None = None,
) -> Plot:
    """Plots the draws so far. The axes come from the `opening` draws, and give way only to a bar that would be cut."""
    edges, heights = draws.bars()
    is_discrete, counted = draws.bins.is_discrete, counted_in(draws)
    usual = _USUAL_ROOM * max(float(opening.bars()[1].max()), robust_top(overlay.y) if overlay else 0.0)
    span = from_zero(top_above(heights, usual))
    marks: list[Mark] = [_bars(edges, heights, is_discrete, role, 0.5, counted)]
    if central and draws.total >= _LEAST_FOR_CENTRAL and np.isfinite(central).all():
        # The bars at both ends belong to it.
        reach = (edges[1] - edges[0]) / 2 if is_discrete else 0.0
        ends = np.array([central[0] - reach, central[1] + reach])
        marks.insert(
            0, Band(ends, np.zeros(2), np.full(2, _MARKED * span[1]), role="muted", opacity=0.06, label="Central 95%")
        )
        marks += [
            Rule(end, vertical=True, drag=drag, height=_MARKED, role="muted", label="Central 95%", legend=False)
            for end, drag in zip(ends.tolist(), central_drags, strict=True)
        ]
    marks += _tail_marks(tail, draws) if tail else []
    if shading:
        marks += [replace(_shaded(draws, each, shading.role), label=shading.label) for each in shading.stretches]
    marks += [overlay] if overlay else []
    marks += _landing(latest, edges, heights, draws, span[1]) if latest is not None else []
    x = Axis(label, padded(edges, [tail.threshold] if tail else [], margin=0))
    y = Axis("probability" if is_discrete else "density", span, is_mass=is_discrete)
    return Plot(key, f"Histogram of {label}", x, y, (*marks, beyond(draws.beyond)))


def as_condition(histogram: Plot, label: str) -> Plot:
    """Returns a histogram of zeros and ones with its two bars named."""
    x = Axis(label, _TWO_BARS, named=((0.0, "false"), (1.0, "true")))
    return replace(histogram, title=f"{label}: false or true", x=x)


def cumulative_plot(
    key: str, label: str, draws: EmpiricalDistribution, role: Role = 0, overlay: Overlay | None = None
) -> Plot:
    span = padded(draws.bins.edges, margin=0)
    x, shares = draws.levels, np.append(0, draws.through / draws.total)
    ends = np.array([min(span[0], x.min(initial=span[0])), max(span[1], x.max(initial=span[1]))])
    steps = np.concatenate([ends[:1], x.repeat(2), ends[1:]])
    marks: list[Mark] = [Line(steps, shares.repeat(2), role=role, label="Draws", legend=overlay is not None)]
    if overlay:
        grid = np.linspace(*span, 600)
        marks.append(Line(grid, overlay.cdf(grid), 1.2, dashed=True, label=overlay.label))
    y = Axis("share at or below", (0.0, 1.04))
    return Plot(key, f"Cumulative distribution of {label}", Axis(label, span), y, tuple(marks))


def _quantile_pairs(draws: EmpiricalDistribution, overlay: Overlay | None) -> tuple[Array, Array]:
    """Returns the known quantile for each level, and its share: the middle of its step in the cumulative curve."""
    steps = np.diff(draws.through, prepend=0) if draws.bins.is_discrete else 1
    shares = (draws.through - steps / 2) / draws.total
    if overlay:
        return overlay.quantile(shares), shares
    return np.array([NormalDist().inv_cdf(share) if 0 < share < 1 else math.nan for share in shares.tolist()]), shares


def qq_plot(
    key: str,
    label: str,
    draws: EmpiricalDistribution,
    opening: EmpiricalDistribution,
    role: Role = 0,
    overlay: Overlay | None = None,
) -> Plot:
    """Plots the draws' quantiles against the overlay's, or against a normal's with a line through the quartiles."""
    known, shares = _quantile_pairs(draws, overlay)
    x_span, y_span = calm(padded(_quantile_pairs(opening, overlay)[0])), calm(padded(opening.levels))
    ends = np.array(x_span)
    marks: list[Mark] = []
    if overlay:
        marks.append(Line(ends, ends, 1.2, dashed=True, label="Equal"))
    elif len(shares):
        low, high = np.interp([0.25, 0.75], shares, draws.levels).tolist()
        line = (low + high) / 2 + ends * (high - low) / (2 * NormalDist().inv_cdf(0.75))
        marks.append(Line(ends, line, 1.2, dashed=True, label="Through the quartiles"))
    marks.append(Points(known, draws.levels, 4.0, "dot", role=role, opacity=0.8, label="Draws", legend=False))
    x = Axis(f"quantile of {overlay.label if overlay else 'Normal(0, 1)'}", x_span)
    return Plot(key, f"Q–Q plot of {label}", x, Axis(label, y_span), tuple(marks))
