"""The axes of the main plot and what stands still on them."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array, Range
from mcgui.base.numbers import magnitude, spell
from mcgui.experiments.chains.problem import Problem
from mcgui.experiments.chains.views.axes import bulk, giving_way, support, within_support
from mcgui.experiments.chains.views.density import Curve, curve, exact_contours, smoothed_contours
from mcgui.experiments.chains.views.playhead import Playhead, written
from mcgui.plots.charts import filled
from mcgui.plots.marks import Axis, Changes, Line, Mark, Points
from mcgui.plots.ranges import from_zero, padded, robust_top
from mcgui.plots.roles import HIGHLIGHT
from mcgui.probability.posterior.target import Unknown

OPENING = 32  # iterations that set the axes where there is no pilot
_MARKER_ROOM = 0.015  # of an axis, which is half a marker on a plot of usual size
_LESSER_PEAKS = 0.4  # of the bulk on each side, where hot chains roam though the target has little mass
_HEADROOM = 1.1  # for bars above the curve
_TALLEST_PROPOSAL = 1.5  # times the target; a taller one is cut
_MOST_MARKERS = 80  # on a discrete target; more would run together


@dataclass(frozen=True, eq=False)
class Stage:
    unknowns: tuple[Unknown, ...]  # the plotted ones
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    curve: Curve | None = None  # of one unknown
    is_exact: bool = True  # or else its contours are of draws

    def places(self, values: Array) -> tuple[Array, Array]:
        """Returns where values are drawn: in the plane, or on the curve."""
        return values[0], self.curve(values[0]) if self.curve else values[1]

    def in_view(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Returns the places whose markers fit inside the axes. On a curve, one at no height stands on the axis."""
        (left, right), (bottom, top) = (padded(axis.range, margin=-_MARKER_ROOM) for axis in (self.x, self.y))
        y = np.clip(y, bottom, top) if self.curve else y
        inside = (left <= x) & (x <= right) & (bottom <= y) & (y <= top)
        return x[inside], y[inside]

    def click(self, x: float, y: float, pixel_x: float, pixel_y: float) -> Changes:
        """Returns the start at a place, to the digits that a pixel can tell, or nothing outside the support."""
        parts = []
        for unknown, place, pixel in zip(self.unknowns, (x, y), (pixel_x, pixel_y), strict=False):
            value = round(place, 0 if unknown.is_discrete else -magnitude(abs(pixel) or 1.0)) + 0.0
            is_end = unknown.is_discrete and value in (unknown.low, unknown.high)
            if not (unknown.low < value < unknown.high or is_end):
                return {}
            parts.append(f"{unknown.name} = {spell(value)}")
        return {"start": "; ".join(parts)}


def _spans(problem: Problem, draws: Array) -> list[Range]:
    spans = []
    for row, values in zip(problem.plotted, draws, strict=True):
        unknown = problem.target.unknowns[row]
        is_whole = problem.is_annealing and math.isfinite(unknown.high - unknown.low)
        span = padded(bulk(values), margin=_LESSER_PEAKS) if problem.is_annealing else bulk(values)
        spans.append((unknown.low, unknown.high) if is_whole else within_support(span, unknown))
    # In the plane, a point at a bound needs room for its marker.
    return [padded(span, margin=_MARKER_ROOM / (1 - 2 * _MARKER_ROOM)) for span in spans] if len(spans) > 1 else spans


def _axes(problem: Problem, spans: list[Range]) -> list[Axis]:
    """Returns axes that also take in a typed start."""
    axes = []
    for row, (low, high) in zip(problem.plotted, spans, strict=True):
        unknown, start = problem.target.unknowns[row], (problem.target.start or {}).get(row, low)
        wide = padded(low, high, start)
        span = wide[0] if start < low else low, wide[1] if start > high else high
        axes.append(Axis(written(unknown.label), span, whole=unknown.is_discrete))
    return axes


def _on_curve(problem: Problem, unknown: Unknown, x: Axis, close: Range) -> Stage:
    line = curve(problem, x.range, close)
    if problem.is_annealing:
        marks: tuple[Mark, ...] = (Line(line.x, line.y, 1.4, label="Target", legend=False),)
        return Stage((unknown,), x, Axis(problem.target.height_name, padded(line.y, margin=0.08)), marks, line)
    if unknown.is_discrete and len(line.x) <= _MOST_MARKERS:
        marks = (Points(line.x, line.y, 9.0, "ring", label="Target"),)
    else:
        area, edge = filled(line.x, line.y, "Target")
        marks = replace(area, opacity=0.07), replace(edge, legend=False)
    top = robust_top(line.y[(line.x >= close[0]) & (line.x <= close[1])])
    if problem.target.proposal and problem.samplers == ("independence",):
        proposed = np.exp(problem.target.proposal[0].log_density(line.x[None]))
        marks += (Line(line.x, proposed, 1.2, dashed=True, role=HIGHLIGHT, label="Proposal"),)
        top = max(top, min(robust_top(proposed), _TALLEST_PROPOSAL * top))
    y = Axis(
        "probability" if unknown.is_discrete else "density", from_zero(_HEADROOM * top), is_mass=unknown.is_discrete
    )
    return Stage((unknown,), x, y, marks, line)


def fixed_stage(problem: Problem, pilot: Array) -> Stage | None:
    """Returns the stage of a target with one or two unknowns, which no run changes."""
    draws, unknowns = pilot[list(problem.plotted)], tuple(problem.target.unknowns[row] for row in problem.plotted)
    spans = _spans(problem, draws)
    axes = _axes(problem, spans)
    if len(pilot) == 1:
        return _on_curve(problem, unknowns[0], axes[0], spans[0])
    contours = exact_contours(problem, draws, spans)
    return None if contours is None else Stage(unknowns, axes[0], axes[1], tuple(contours))


def stage_of_draws(now: Playhead, pilot: Array | None) -> Stage:
    """Returns a stage with the contours of the draws, as they were at the latest review."""
    problem, review = now.problem, now.review
    rows = min(OPENING, len(now.run.cloud))

    def make() -> Stage:
        opening = np.hstack(list(now.run.cloud[rows // 2 : rows])) if pilot is None else pilot[list(problem.plotted)]
        draws = now.cloud_since(problem.warmup, review.at) if review else opening
        spans = [giving_way(span, values) for span, values in zip(_spans(problem, opening), draws, strict=True)]
        unknowns, (x, y) = tuple(problem.target.unknowns[row] for row in problem.plotted), _axes(problem, spans)
        contours = [] if problem.is_annealing else smoothed_contours(draws, spans, list(map(support, unknowns)))
        return Stage(unknowns, x, y, tuple(contours), is_exact=False)

    return now.remembered("stage", (review, rows), make)
