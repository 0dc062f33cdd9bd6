"""Integrals in one variable that check themselves.

The range is cut at the landmarks, and each piece gets the double-exponential rule of Takahasi and Mori, whose
nodes crowd towards both ends.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.roots import local_peaks, refine_peaks, scan_grid
from mcgui.reference.breakpoints import distinct, edges_of
from mcgui.reference.exact import Exact
from mcgui.reference.quadrature.ends import Ends, Halves, LogScaledCurve, evaluate, probe

SURE_ENOUGH = 1e-5  # an exact value with a larger relative error is not given
_MOST_NODES = 600_000


@dataclass(frozen=True)
class QuadratureResult:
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


def _rule(curve: LogScaledCurve, halves: Halves, ends: Ends, step: float) -> QuadratureResult:
    depth = np.abs(ends.log_distance - halves.log_width)
    reach = float(np.max(np.where(ends.log_mass > -np.inf, -40 / ends.slope, depth), initial=40))
    t = np.arange(step / 2, math.asinh(max(reach, 60 + 180 * halves.outward.any()) / math.pi), step)
    z = math.pi * np.sinh(t)
    log_distance = halves.log_width + halves.direction * z - halves.bounded * np.log1p(np.exp(-z))
    log_step = np.log(math.pi * np.cosh(t) * step) - halves.bounded * np.log1p(np.exp(-z))
    beyond = (log_distance - ends.log_distance) * halves.direction
    x = halves.anchor + halves.side * np.exp(np.minimum(log_distance, 700))
    sign, log, noise = evaluate(curve, x, beyond <= 0)
    log = np.where(beyond <= 0, log + log_distance, ends.log_mass + ends.slope * beyond) + log_step
    top = float(log.max())
    if not top < math.inf:
        return QuadratureResult()
    top = top if top > -math.inf else 0.0
    weights = np.where(log > -np.inf, np.where(beyond <= 0, sign, ends.sign) * np.exp(log - top), 0.0)
    # Rounding errors of separate nodes are independent.
    rounding = math.sqrt(np.square(weights * np.fmin(noise, 1.0)).sum())
    error = 2 * rounding + float(np.exp(ends.log_error - top).sum())
    return QuadratureResult(float(weights.sum()), error, top, x.ravel(), weights.ravel())


def with_mode(curve: LogScaledCurve, low: float, high: float, breakpoints: Array) -> Array:
    """The landmarks, with the highest peaks of a function added. Its logarithm shows them from far away."""
    grid = np.union1d(scan_grid(low, high, breakpoints), breakpoints)
    grid = grid[np.abs(grid) < max(1e15, 1e3 * np.abs(breakpoints).max(initial=0))] if math.isinf(high - low) else grid
    with np.errstate(all="ignore"):
        values = curve(grid)
        size, noise = values.log, np.nan_to_num(values.error, posinf=1e300)
        peaks = local_peaks(size)
        peaks = peaks[(peaks > 0) & (peaks < len(grid) - 1) & ~np.isin(grid[peaks], breakpoints)]
        # A peak that the grid resolves needs no help, and one made of rounding is none.
        peaks = peaks[2 * size[peaks] - size[peaks - 1] - size[peaks + 1] > 0.02 + 20 * noise[peaks]]
        peaks = peaks[np.argsort(-size[peaks])[:4]]
        peaks = peaks[np.isfinite(size[peaks - 1] + size[peaks] + size[peaks + 1])]
        return (
            distinct(np.append(breakpoints, refine_peaks(lambda x: curve(x).log, grid, peaks)), low, high)
            if len(peaks)
            else breakpoints
        )


def integrate(
    curve: LogScaledCurve, low: float, high: float, breakpoints: Array, tolerance: float = 1e-13, cost: int = 1
) -> QuadratureResult:
    """The integral from `low` up to `high`. It converges only if that of the absolute value does.

    `cost` is the number of terms in one evaluation; a dear function gets fewer nodes.
    """
    with np.errstate(all="ignore"):
        halves = Halves.between(edges_of(low, high, breakpoints))
        ends = probe(curve, halves, max(1e-7, tolerance))
        if ends.diverges.any():
            return QuadratureResult(diverges_at=float(halves.end[ends.diverges][0]))
        step = 2.0 ** -(6 if len(breakpoints) < 8 else 3)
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
    return QuadratureResult(
        area.value, math.inf if math.isnan(error) else error, area.log_unit, area.x[order], area.weights[order]
    )
