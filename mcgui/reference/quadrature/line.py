"""Integrals in one variable that check themselves.

The range is cut at the breakpoints, and each piece gets the tanh-sinh rule, whose nodes crowd towards both ends.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from mcgui.base.arrays import Array
from mcgui.base.caching import cached_property
from mcgui.base.roots import local_peaks, refine_peaks, scan_grid
from mcgui.reference.breakpoints import distinct, edges_of
from mcgui.reference.exact import Exact
from mcgui.reference.quadrature.curve import LogScaledCurve, evaluate
from mcgui.reference.quadrature.divergence import Verdict
from mcgui.reference.quadrature.ends import Ends, Halves, SpikeTest, probe, verdicts
from mcgui.reference.quadrature.oscillation import OscillatingTail
from mcgui.reference.quadrature.tanh_sinh import TanhSinh

SURE_ENOUGH = 1e-5  # an exact value with a larger relative error is not given
LOG_SAFE = 700  # exp of this, and of its negative, is still a normal float
ROUNDING = 1e-15  # the relative error of a few operations on floats
FULL_TOLERANCE = 1e-13  # a little above the rounding of a long sum

# How far the nodes reach, as logits.
_LEAST_REACH, _LEAST_ENDLESS_REACH = 60, 240  # the second is beyond the last probe towards infinity
_SINKING = 0.01  # a node with a larger relative error is about to be lost in rounding
_LEAST_NOISE = 1e-7  # a probe with a smaller relative error serves, however tight the tolerance

# How far the step is refined.
_FINE_STEP, _COARSE_STEP, _MANY_BREAKPOINTS = 2.0**-6, 2.0**-3, 8  # many pieces start with fewer nodes each
_MOST_NODES = 600_000
_CHEAP_COST = 200  # a function with more terms than this gets fewer nodes in proportion
_BEYOND_LUCK = 1e-11  # two sums that agree this well are believed, if the two before were far from it
_SAFETY = 3  # the change between two sums is an estimate of the error, and no bound
_PLAIN_ROUNDING, _LAST_DIGITS_SAFETY = 4e-15, 30  # a change above the first may come from far jumps, met by chance
_SLOW_GAIN, _FAST_GAIN = 8, 1e3  # the most that a halving is trusted to gain, short of the tolerance and within it

# When to doubt the ends.
_UNSEEN_SHARE = 0.1  # an end whose area is in doubt by this share of the whole is undecided
_WORTH_SMOOTHING = 1e-10  # a larger relative error on an infinite range may come from an oscillating tail
_FAR_TAIL = 1e-9  # the share of the mass beyond the place where the waves of a tail are sampled
_DEAREST_SMOOTHED = 1000  # in terms; smoothing takes some 100,000 values, too many for a long likelihood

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
    step_error: float = 0.0  # the part of the error that more nodes would remove
    undecided_at: float | None = None  # an end at which the function does not die away as far as it can be followed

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
    reach = float(ends.reach.max())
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
    doubts = np.abs(weights) * np.fmin(noise, 1.0)
    # Rounding errors of separate nodes are independent.
    error = 2 * math.sqrt(np.square(doubts).sum()) + float(np.exp(ends.log_error - top).sum())
    if (sinking := (noise > _SINKING) & (doubts > 0)).any():
        # Where a function sinks into rounding, what is lost from there on is about its height times the distance.
        error += float(np.max(doubts[sinking] * np.exp(-log_step[sinking])))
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
        blur = noise[peaks - 1] + noise[peaks] + noise[peaks + 1]
        sharpness = 2 * size[peaks] - size[peaks - 1] - size[peaks + 1]
        peaks = peaks[sharpness > _SHARP_PEAK + _ABOVE_NOISE * blur]
        peaks = peaks[np.argsort(-size[peaks])[:_MOST_PEAKS]]
        peaks = peaks[np.isfinite(size[peaks - 1] + size[peaks] + size[peaks + 1])]
        return (
            distinct(np.append(breakpoints, refine_peaks(lambda x: curve(x).log, grid, peaks)), low, high)
            if len(peaks)
            else breakpoints
        )


@np.errstate(all="ignore")
def integrate(
    curve: LogScaledCurve,
    low: float,
    high: float,
    breakpoints: Array,
    tolerance: float = FULL_TOLERANCE,
    cost: int = 1,
    is_spike: SpikeTest | None = None,
) -> QuadratureResult:
    """Returns the integral from `low` up to `high`. It converges only if that of the absolute value does.

    `cost` is the number of terms in one evaluation; a dear function gets fewer nodes.
    """
    edges = edges_of(low, high, breakpoints)
    halves = Halves.between(edges)
    ends = probe(curve, halves, max(_LEAST_NOISE, tolerance), is_spike)
    undecided = np.zeros_like(ends.is_doubtful)
    for row, verdict in verdicts(curve, halves, ends):
        if verdict is Verdict.DIVERGES:
            return QuadratureResult(diverges_at=float(halves.end[row, 0]))
        undecided[row] = verdict is Verdict.UNDECIDED
    area = _refined(curve, halves, ends, tolerance, cost)
    if area.mass:
        undecided |= ends.is_doubtful & (ends.log_error > area.log_unit + np.log(_UNSEEN_SHARE * area.mass))
    if undecided.any():
        return replace(area, error=math.inf, undecided_at=float(halves.end[undecided][0]))
    is_rough = area.step_error > max(area.error / 2, max(tolerance, _WORTH_SMOOTHING) * area.mass)
    if is_rough and math.isinf(high - low) and cost <= _DEAREST_SMOOTHED:
        return _with_smoothed_tails(curve, edges, area, tolerance, cost, is_spike)
    return area


def _refined(curve: LogScaledCurve, halves: Halves, ends: Ends, tolerance: float, cost: int) -> QuadratureResult:
    """Halves the step of the rule until two sums agree, or the nodes run out."""
    step = _FINE_STEP if len(halves.anchor) // 2 <= _MANY_BREAKPOINTS else _COARSE_STEP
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
    is_sudden = change < earlier_change / _FAST_GAIN
    if earlier_change < math.inf and not (change < _BEYOND_LUCK and is_sudden):
        # Two sums can agree by luck, so the change before the last counts too.
        gain = _SLOW_GAIN if change > tolerance else _FAST_GAIN
        change = _SAFETY * max(change, earlier_change / gain)
    elif change > _PLAIN_ROUNDING:
        change *= _LAST_DIGITS_SAFETY
    order = np.argsort(area.x, kind="stable")
    error = area.error + change * area.mass
    error = math.inf if math.isnan(error) else error
    return replace(area, error=error, step_error=change * area.mass, x=area.x[order], weights=area.weights[order])


def _with_smoothed_tails(
    curve: LogScaledCurve,
    edges: Array,
    rough: QuadratureResult,
    tolerance: float,
    cost: int,
    is_spike: SpikeTest | None,
) -> QuadratureResult:
    """Returns `rough` with a better value, if its error came from oscillating tails. Its nodes still show the mass."""
    inner = edges[np.isfinite(edges)]
    bounds, value, error = [float(edges[0]), float(edges[-1])], 0.0, rough.error - rough.step_error
    for index, side in ((0, -1.0), (-1, 1.0)):
        if math.isinf(bounds[index]):
            reach = abs(float(rough.quantile(0.5 + side * (0.5 - _FAR_TAIL))) - inner[index])
            tail = OscillatingTail(curve, float(inner[index]), side, reach, rough.log_unit)
            if not tail.can_be_smoothed:
                return rough
            part, part_error = tail.integral()
            bounds[index], value, error = tail.start, value + part, error + part_error
    if not error < rough.error:
        return rough
    low, high = bounds
    middle = integrate(curve, low, high, inner[(inner > low) & (inner < high)], tolerance, cost, is_spike)
    unit = np.exp(middle.log_unit - rough.log_unit)
    value, error = float(value + middle.value * unit), float(error + middle.error * unit)
    # The plain rule reaches much further, so it may have seen mass that the smoothed tails have not.
    is_better = error < rough.error and abs(value - rough.value) < _SAFETY * rough.error
    return replace(rough, value=value, error=error) if is_better else rough
