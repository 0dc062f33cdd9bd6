"""Integrals in one variable that check themselves.

The range is cut at the landmarks, and each piece gets the double-exponential rule of Takahasi and Mori, whose
nodes crowd towards both ends. Each end is also probed, an octave at a time, for as long as rounding allows.
The power law seen there tells whether the integral converges, and stands in for the function beyond.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from mcgui.core.estimate import Exact
from mcgui.core.landmarks import distinct, local_peaks, refine_peaks, refine_roots, scan_grid
from mcgui.core.work import checkpoint
from mcgui.formula.tree import Array
from mcgui.formula.wide import Wide

WideCurve = Callable[[Array], Wide]

SURE_ENOUGH = 1e-5  # an exact value with a larger relative error is not given
_OCTAVES = 330
_LOG_2 = math.log(2)
_MOST_NODES = 600_000
_CHUNK = 1 << 15


@dataclass(frozen=True)
class Area:
    """An integral, in units of exp(log_unit), with the nodes that gave it."""

    value: float = math.nan
    error: float = math.inf
    log_unit: float = 0.0
    x: Array = field(default_factory=lambda: np.empty(0))
    weights: Array = field(default_factory=lambda: np.empty(0))
    diverges_at: float | None = None

    @cached_property
    def mass(self) -> float:
        return float(np.abs(self.weights).sum())

    @property
    def log(self) -> float:
        return self.log_unit + math.log(self.value) if self.value > 0 else -math.inf

    def is_within(self, tolerance: float) -> bool:
        return self.diverges_at is None and self.error <= tolerance * self.mass

    def exact(self, log_divisor: float = 0.0, divisor_error: float = 0.0) -> Exact | None:
        log_unit = self.log_unit - log_divisor
        if not self.is_within(SURE_ENOUGH) or divisor_error > SURE_ENOUGH or (abs(log_unit) > 700 and self.mass):
            return None
        unit = math.exp(log_unit) if self.mass else 0.0
        error = self.error + self.mass * (divisor_error + 1e-15 * (4 + abs(self.log_unit)))
        return Exact(self.value * unit, error * unit)

    @cached_property
    def _cumulative(self) -> Array:
        sizes = np.abs(self.weights)
        return np.asarray((np.cumsum(sizes) - sizes / 2) / self.mass)

    def quantile(self, p: Any) -> Any:
        """Of the distribution proportional to the integrand's size."""
        return np.interp(p, self._cumulative, self.x)

    def cdf(self, x: Any) -> Any:
        return np.interp(x, self.x, self._cumulative)


@dataclass(frozen=True)
class _Halves:
    """Each piece as two halves, each running from the middle of the piece to one end. All fields are columns."""

    anchor: Array
    side: Array
    log_width: Array
    outward: Any  # runs to infinity, away from the anchor
    bounded: Any  # belongs to a finite piece

    @staticmethod
    def between(edges: Array) -> _Halves:
        left, right = edges[:-1], edges[1:]
        bounded = np.isfinite(left) & np.isfinite(right)
        near = np.where(np.isfinite(left), left, right)
        width = np.where(bounded, right - left, np.maximum(1.0, 1e-3 * np.abs(near)))
        side = np.where(np.isfinite(left), 1.0, -1.0)
        pairs: tuple[tuple[Any, Any], ...] = (
            (near, np.where(bounded, right, near)),
            (side, np.where(bounded, -1.0, side)),
            (np.log(width), np.log(width)),
            (np.zeros_like(bounded), ~bounded),
            (bounded, bounded),
        )
        return _Halves(*(np.concatenate(pair)[:, None] for pair in pairs))

    @property
    def end(self) -> Array:
        return np.where(self.outward, self.side * np.inf, self.anchor)

    @property
    def direction(self) -> Any:
        return np.where(self.outward, 1.0, -1.0)


@dataclass(frozen=True)
class _Ends:
    """The power law at the end of each half. All fields are columns."""

    log_distance: Array  # from the anchor, where it takes over
    log_mass: Array  # log(|f|·distance) there
    slope: Array  # of that, for each unit of log distance further on
    sign: Array
    log_error: Array
    diverges: Any


def _evaluate(curve: WideCurve, x: Array, wanted: Any) -> tuple[Array, Array, Array]:
    sign, log, error = np.zeros(x.shape), np.full(x.shape, np.nan), np.zeros(x.shape)
    indices = np.flatnonzero(wanted)
    for start in range(0, len(indices), _CHUNK):
        checkpoint()
        part = indices[start : start + _CHUNK]
        values = curve(x.flat[part])
        sign.flat[part], log.flat[part], error.flat[part] = values.sign, values.log, values.error
    return sign, log, error


def _approach(halves: _Halves) -> tuple[Array, Array, Any]:
    """Points that close in on each end, their distances as powers of two, and which of them floats can resolve."""
    exponent = np.floor(halves.log_width / _LOG_2) + halves.direction * np.arange(1, _OCTAVES + 1)
    distance = np.exp2(exponent)
    resolved = (distance >= 2.0**-50 * np.abs(halves.anchor)) & (np.abs(exponent) < 1020)
    return halves.anchor + halves.side * distance, exponent, resolved


def approaches(curve: WideCurve, low: float, high: float, marks: Array) -> Iterator[tuple[float, Array]]:
    """Each end of each piece, with the log of the function an octave at a time towards it, while that is reliable."""
    halves = _Halves.between(edges_of(low, high, marks))
    x, _, resolved = _approach(halves)
    _, log, error = _evaluate(curve, x, resolved)
    for end, row, reliable in zip(halves.end.ravel(), log, (log < np.inf) & (error < 1e-8), strict=True):
        yield float(end), row[reliable]


def _probe(curve: WideCurve, halves: _Halves, noise: float) -> _Ends:
    octave = np.arange(_OCTAVES)
    x, exponent, resolved = _approach(halves)
    distance = np.exp2(exponent)
    sign, log, error = _evaluate(curve, x, resolved)
    mass = log + exponent * _LOG_2
    reliable = (mass < np.inf) & (error < noise)
    rows = np.arange(len(x))[:, None]

    def deepest(allowed: Any) -> Any:
        return np.where(allowed, octave, 0).max(axis=1, keepdims=True)

    def before(last: Any, steps: Any) -> Array:
        return np.asarray(mass[rows, np.maximum(last - steps, 0)])

    last = deepest(reliable)
    # Near a pole away from 0, the nodes themselves round too coarsely to be used.
    singular = before(last, 0) - before(last, 2) > -1.98 * _LOG_2
    coarse = deepest(reliable & (distance >= 2.0**-28 * np.abs(halves.anchor)))
    last = np.where(singular & (coarse >= 8), coarse, last)
    here = before(last, 0)
    slope, earlier = (here - before(last, 2)) / (2 * _LOG_2), (before(last, 2) - before(last, 4)) / (2 * _LOG_2)
    bend = (slope - earlier) / (2 * _LOG_2 * slope**2)  # 1 for 1/(x log x), the slowest divergence we meet
    steady = (last >= 4) & (np.abs(slope - earlier) < 0.02)
    # An oscillating or exploding end has no one slope, so compare the highest probes of successive stretches.
    span = np.clip(last // 3, 1, 40)
    steps = np.arange(40)
    recent, older, oldest = (
        np.fmax.reduce(np.where(steps < span, before(last, steps + k * span), -np.inf), axis=1, keepdims=True)
        for k in range(3)
    )
    slack = np.where(span >= 30, 0.5, 0.0)
    rising = (last >= 4) & (recent >= older - slack) & (recent - older >= (older - oldest) * (span < 30) - 2 * slack)
    diverges = np.where(steady, (slope > -1e-4) | ((slope > -0.05) & (bend > 0.9)), rising & (oldest > -np.inf))
    modelled = steady & ~diverges
    unknown = np.fmax.reduce(before(last, np.arange(4)), axis=1, keepdims=True) + 2
    log_error = np.where(modelled, here + np.log((2 * np.abs(bend) + error[rows, last]) / -slope), unknown)
    log_distance = exponent[rows, last] * _LOG_2
    # A jump is placed only to the nearest float.
    misplaced = np.where(
        singular | halves.outward, -np.inf, here - log_distance + np.log(2.0**-52 * np.abs(halves.anchor))
    )
    log_error = np.logaddexp(log_error, misplaced)
    # With no reliable probe the function is all rounding noise, and every node may as well be evaluated.
    blind = ~reliable.any(axis=1, keepdims=True)
    return _Ends(
        np.where(blind, exponent[rows, deepest(resolved)] * _LOG_2, log_distance),
        np.where(modelled, here, -np.inf),
        np.where(modelled, slope, -1.0),
        sign[rows, last],
        np.where(blind | np.isnan(log_error), -np.inf, log_error),
        diverges & ~blind,
    )


def _rule(curve: WideCurve, halves: _Halves, ends: _Ends, step: float) -> Area:
    depth = np.abs(ends.log_distance - halves.log_width)
    reach = float(np.max(np.where(ends.log_mass > -np.inf, -40 / ends.slope, depth), initial=40))
    t = np.arange(step / 2, math.asinh(max(reach, 60 + 180 * halves.outward.any()) / math.pi), step)
    z = math.pi * np.sinh(t)
    log_distance = halves.log_width + halves.direction * z - halves.bounded * np.log1p(np.exp(-z))
    log_step = np.log(math.pi * np.cosh(t) * step) - halves.bounded * np.log1p(np.exp(-z))
    beyond = (log_distance - ends.log_distance) * halves.direction
    x = halves.anchor + halves.side * np.exp(np.minimum(log_distance, 700))
    sign, log, noise = _evaluate(curve, x, beyond <= 0)
    log = np.where(beyond <= 0, log + log_distance, ends.log_mass + ends.slope * beyond) + log_step
    top = float(log.max())
    if not top < math.inf:
        return Area()
    top = top if top > -math.inf else 0.0
    weights = np.where(log > -np.inf, np.where(beyond <= 0, sign, ends.sign) * np.exp(log - top), 0.0)
    # Rounding errors of separate nodes are independent.
    rounding = math.sqrt(np.square(weights * np.fmin(noise, 1.0)).sum())
    error = 2 * rounding + float(np.exp(ends.log_error - top).sum())
    return Area(float(weights.sum()), error, top, x.ravel(), weights.ravel())


def with_mode(curve: WideCurve, low: float, high: float, marks: Array) -> Array:
    """The landmarks, with the highest peaks of a function added. Its logarithm shows them from far away."""
    grid = np.union1d(scan_grid(low, high, marks), marks)
    grid = grid[np.abs(grid) < max(1e15, 1e3 * np.abs(marks).max(initial=0))] if math.isinf(high - low) else grid
    with np.errstate(all="ignore"):
        values = curve(grid)
        size, noise = values.log, np.nan_to_num(values.error, posinf=1e300)
        peaks = local_peaks(size)
        peaks = peaks[(peaks > 0) & (peaks < len(grid) - 1) & ~np.isin(grid[peaks], marks)]
        # A peak that the grid resolves needs no help, and one made of rounding is none.
        peaks = peaks[2 * size[peaks] - size[peaks - 1] - size[peaks + 1] > 0.02 + 20 * noise[peaks]]
        peaks = peaks[np.argsort(-size[peaks])[:4]]
        peaks = peaks[np.isfinite(size[peaks - 1] + size[peaks] + size[peaks + 1])]
        return (
            distinct(np.append(marks, refine_peaks(lambda x: curve(x).log, grid, peaks)), low, high)
            if len(peaks)
            else marks
        )


def edges_of(low: float, high: float, marks: Array) -> Array:
    return np.concatenate([[low], marks if len(marks) or math.isfinite(low) or math.isfinite(high) else [0.0], [high]])


def integrate(curve: WideCurve, low: float, high: float, marks: Array, tolerance: float = 1e-13, cost: int = 1) -> Area:
    """The integral from `low` up to `high`. It converges only if that of the absolute value does.

    `cost` is the number of terms in one evaluation; a dear function gets fewer nodes.
    """
    with np.errstate(all="ignore"):
        halves = _Halves.between(edges_of(low, high, marks))
        ends = _probe(curve, halves, max(1e-7, tolerance))
        if ends.diverges.any():
            return Area(diverges_at=float(halves.end[ends.diverges][0]))
        step = 2.0 ** -(6 if len(marks) < 8 else 3)
        area, change = _rule(curve, halves, ends, step), math.inf
        while True:
            step /= 2
            previous, area, earlier_change = area, _rule(curve, halves, ends, step), change
            change = abs(area.value - previous.value * np.exp(previous.log_unit - area.log_unit))
            change = change / area.mass if area.mass else change
            if (
                not change > max(tolerance, 2 * area.error / (area.mass or 1))
                or 2 * len(area.x) * max(1, cost / 200) > _MOST_NODES
            ):
                break
        if change > 1e-11 and earlier_change < math.inf:
            change = 3 * max(change, earlier_change / (8 if change > tolerance else 1e3))  # two sums can agree by luck
    order = np.argsort(area.x, kind="stable")
    error = area.error + change * area.mass
    return Area(area.value, math.inf if math.isnan(error) else error, area.log_unit, area.x[order], area.weights[order])


def first_stretch(is_bad: Callable[[Array], Any], low: float, high: float, marks: Array) -> tuple[float, float] | None:
    """The first part of the range, of some length, on which `is_bad` holds."""
    edges = edges_of(low, high, marks)
    limit = max(1e12, 1e3 * np.abs(edges[np.isfinite(edges)]).max())
    pieces = np.clip(edges, -limit, limit)
    inside = pieces[:-1, None] + np.diff(pieces)[:, None] * np.array([0.3, 0.5, 0.7])
    grid = np.union1d(scan_grid(low, high), inside)
    # Right beside a landmark, rounding alone can make a value undefined.
    piece = np.clip(np.searchsorted(pieces, grid) - 1, 0, len(pieces) - 2)
    gap = np.minimum(grid - pieces[piece], pieces[piece + 1] - grid)
    grid = grid[gap > np.minimum(1e-6 * np.maximum(np.abs(grid), 1), 1e-3 * np.diff(pieces)[piece])]
    with np.errstate(all="ignore"):
        bad = np.asarray(is_bad(grid))
    runs = np.flatnonzero(bad[:-1] & bad[1:])
    if not len(runs):
        return None
    first = runs[0]
    last = first + np.argmin(np.append(bad[first:], False)) - 1

    def boundary(before: int) -> float:
        if (reached := edges[(edges >= grid[before]) & (edges <= grid[before + 1])]).size:
            return float(reached[0])
        with np.errstate(all="ignore"):
            return float(
                refine_roots(lambda x: is_bad(x.ravel()).reshape(x.shape) - 0.5, grid[[before]], grid[[before + 1]])[0]
            )

    return boundary(first - 1) if first else low, boundary(last) if last < len(grid) - 1 else high
