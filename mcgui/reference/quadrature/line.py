"""Integrals in one variable that check themselves.

The range is cut at the breakpoints, and each piece gets the tanh-sinh rule, whose nodes crowd towards both ends.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from mcgui.base.arrays import Array
from mcgui.base.roots import local_peaks, refine_peaks, scan_grid
from mcgui.reference.breakpoints import distinct, edges_of
from mcgui.reference.exact import Exact
from mcgui.reference.quadrature.ends import Ends, Halves, LogScaledCurve, evaluate, probe
from mcgui.reference.quadrature.tanh_sinh import TanhSinh

SURE_ENOUGH = 1e-5  # an exact value with a larger relative error is not given
LOG_SAFE = 700  # exp of this, and of its negative, is still a normal float
ROUNDING = 1e-15  # the relative error of a few operations on floats
FULL_TOLERANCE = 1e-13  # a little above the rounding of a long sum

# How far the nodes reach, as logits.
_TAIL_FALL = 40  # a power law is followed until it has fallen by e⁻⁴⁰, which is below rounding
_LEAST_REACH, _LEAST_ENDLESS_REACH = 60, 240  # the second is beyond the last probe towards infinity
_LEAST_NOISE = 1e-7  # a probe with a smaller relative error serves, however tight the tolerance

# How far the step is refined.
_FINE_STEP, _COARSE_STEP, _MANY_BREAKPOINTS = 2.0**-6, 2.0**-3, 8  # many pieces start with fewer nodes each
_MOST_NODES = 600_000
_CHEAP_COST = 200  # a function with more terms than this gets fewer nodes in proportion
_BEYOND_LUCK = 1e-11  # two sums that agree this well are believed
_SAFETY = 3  # the change between two sums is an estimate of the error, and no bound
_SLOW_GAIN, _FAST_GAIN = 8, 1e3  # the most that a halving is trusted to gain, short of the tolerance and within it

# Which peaks become breakpoints.
_FARTHEST_PEAK, _PAST_BREAKPOINTS = 1e15, 1e3  # an infinite range is searched this far, or this many times further
_SHARP_PEAK = 0.02  # a second difference of the log below this means that the grid resolves the peak
_ABOVE_NOISE = 20  # a peak must stand this many rounding errors high
_MOST_PEAKS = 4  # each costs another piece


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
        """Returns the integral over exp(log_divisor), or None if that is unsure or beyond the floats."""
        log_unit = self.log_unit - log_divisor
        if not self.is_within(SURE_ENOUGH) or divisor_error > SURE_ENOUGH or (abs(log_unit) > LOG_SAFE and self.mass):
            return None
        unit = math.exp(log_unit) if self.mass else 0.0
        error = self.error + self.mass * (divisor_error + ROUNDING * (4 + abs(self.log_unit)))
        return Exact(self.value * unit, error * unit)

    @cached_property
    def _cumulative(self) -> Array:
        sizes = np.abs(self.weights)
        return np.asarray((np.cumsum(sizes) - sizes / 2) / self.mass)

    def quantile(self, p: ArrayLike) -> Array:
        """Returns the quantiles of the distribution proportional to the integrand's size."""
        return np.interp(cast(Array, p), self._cumulative, self.x)

    def cdf(self, x: ArrayLike) -> Array:
        """Returns the share of the integrand's size that lies below x."""
        return np.interp(cast(Array, x), self.x, self._cumulative)


def _rule(curve: LogScaledCurve, halves: Halves, ends: Ends, step: float) -> QuadratureResult:
    """Returns the sum of the rule with this step, in which the power laws stand in beyond the probes."""
    depth = np.abs(ends.log_distance - halves.log_width)
    reach = float(np.max(np.where(ends.log_mass > -np.inf, -_TAIL_FALL / ends.slope, depth)))
    rule = TanhSinh.half(max(reach, _LEAST_ENDLESS_REACH if halves.outward.any() else _LEAST_REACH), step)
    # On an infinite piece the logit serves as the log distance itself.
    log_squeeze = halves.bounded * np.log1p(np.exp(-rule.logits))
    log_distance = halves.log_width + halves.direction * rule.logits - log_squeeze
    log_step = np.log(rule.logit_steps) - log_squeeze
    beyond = (log_distance - ends.log_distance) * halves.direction
    x = halves.anchor + halves.side * np.exp(np.minimum(log_distance, LOG_SAFE))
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
    """Returns the breakpoints, with the highest peaks of a function added. Its logarithm shows them from far away."""
    grid = np.union1d(scan_grid(low, high, breakpoints), breakpoints)
    if math.isinf(high - low):
        grid = grid[np.abs(grid) < max(_FARTHEST_PEAK, _PAST_BREAKPOINTS * np.abs(breakpoints).max(initial=0))]
    with np.errstate(all="ignore"):
        values = curve(grid)
        size, noise = values.log, np.nan_to_num(values.error, posinf=1e300)
        peaks = local_peaks(size)
        peaks = peaks[(peaks > 0) & (peaks < len(grid) - 1) & ~np.isin(grid[peaks], breakpoints)]
        # A peak that the grid resolves needs no help, and one made of rounding is none.
        peaks = peaks[2 * size[peaks] - size[peaks - 1] - size[peaks + 1] > _SHARP_PEAK + _ABOVE_NOISE * noise[peaks]]
        peaks = peaks[np.argsort(-size[peaks])[:_MOST_PEAKS]]
        peaks = peaks[np.isfinite(size[peaks - 1] + size[peaks] + size[peaks + 1])]
        return (
            distinct(np.append(breakpoints, refine_peaks(lambda x: curve(x).log, grid, peaks)), low, high)
            if len(peaks)
            else breakpoints
        )


def integrate(
    curve: LogScaledCurve, low: float, high: float, breakpoints: Array, tolerance: float = FULL_TOLERANCE, cost: int = 1
) -> QuadratureResult:
    """Returns the integral from `low` up to `high`. It converges only if that of the absolute value does.

    `cost` is the number of terms in one evaluation; a dear function gets fewer nodes.
    """
    with np.errstate(all="ignore"):
        halves = Halves.between(edges_of(low, high, breakpoints))
        ends = probe(curve, halves, max(_LEAST_NOISE, tolerance))
        if ends.diverges.any():
            return QuadratureResult(diverges_at=float(halves.end[ends.diverges][0]))
        step = _FINE_STEP if len(breakpoints) < _MANY_BREAKPOINTS else _COARSE_STEP
        area, change = _rule(curve, halves, ends, step), math.inf
        while True:
            step /= 2
            previous, area, earlier_change = area, _rule(curve, halves, ends, step), change
            change = abs(area.value - previous.value * np.exp(previous.log_unit - area.log_unit))
            change = change / area.mass if area.mass else change
            if (
                not change > max(tolerance, 2 * area.error / (area.mass or 1))
                or 2 * len(area.x) * max(1, cost / _CHEAP_COST) > _MOST_NODES
            ):
                break
        if change > _BEYOND_LUCK and earlier_change < math.inf:
            # Two sums can agree by luck, so the change before the last counts too.
            gain = _SLOW_GAIN if change > tolerance else _FAST_GAIN
            change = _SAFETY * max(change, earlier_change / gain)
    order = np.argsort(area.x, kind="stable")
    error = area.error + change * area.mass
    return QuadratureResult(
        area.value, math.inf if math.isnan(error) else error, area.log_unit, area.x[order], area.weights[order]
    )
