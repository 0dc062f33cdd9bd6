"""The least M with target ≤ M × candidate everywhere, or the reason that there is none."""

import math
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.roots import local_peaks, refine_peaks, scan_grid
from mcgui.language.evaluation.log_scaled import ZERO, LogScaled
from mcgui.probability.distribution import Distribution
from mcgui.reference.density import Density
from mcgui.reference.quadrature.ends import approaches

_PEAKS_REFINED = 64
_SLOWING = 0.6  # a rise that keeps this much of its pace over four octaves, as a logarithm does, has no limit
_OCTAVES = 4  # between the two rises that are compared on the way to an end
_LOOKED_BACK = 12  # octaves, over which the last ratio must be the highest
_LEAST_RISE = 1e-6  # of the log ratio in an octave; less is taken as level
_LEAST_COUNT_RISE = 1e-4  # the same, between the last two counts of a discrete target
_MOST_ERROR = 1e-8  # a ratio with more rounding error than this could pass for a peak
_ABOVE_BULK = 10  # unless the target's own bulk is as noisy, as that of exp(1e7 cos x) is; then this many times that
_BULK = np.linspace(0.05, 0.95, 10)  # quantiles at which that noise is taken
_NEVER_PROPOSED = 1e-9  # the candidate's chance of the far counts, which no run reaches in practice
_MOST_UNCOVERED = 1e-8  # of the target; the bias that it leaves is far below the error of the longest run
_EVEN_POINTS = 8192  # across the target's window, for peaks between the other nodes
_PEAK_DEPTH = 3  # in the log ratio; a peak further below the highest is not worth refining


@dataclass(frozen=True)
class Supremum:
    log: float
    unbounded_at: float | None = None
    uncovered: float = 0.0  # the share of a target of counts that stands above the envelope, far out


def _ratio(target: Density, candidate: Distribution, x: Array) -> LogScaled:
    height = target.curve(x)
    return (height / LogScaled.from_log(candidate.log_pdf(x))).where(height.sign != 0, ZERO)


def _over_counts(target: Density, candidate: Distribution, logs: Array) -> Supremum:
    """Returns the highest of the log ratios at the target's counts.

    The ratio of a power law to a geometric law falls, and rises without bound only where neither has mass to speak of.
    Its peak then serves.
    """
    if not (math.isinf(target.high) and logs[-1] >= logs.max() and logs[-1] - logs[-2] > _LEAST_COUNT_RISE):
        return Supremum(float(logs.max()))
    proposed = logs[np.cumsum(candidate.pdf(target.area.x)[::-1])[::-1] > _NEVER_PROPOSED]
    peak = float(proposed.max(initial=-math.inf))
    uncovered = float(target.area.weights[logs > peak].sum() / target.area.mass)
    if uncovered < _MOST_UNCOVERED and peak > proposed[-1]:
        return Supremum(peak, uncovered=uncovered)
    return Supremum(math.inf, math.inf)


def supremum(target: Density, candidate: Distribution, suspects: tuple[float, ...] = ()) -> Supremum:
    """Searches every node of the target's quadrature, refines the highest peaks, and follows each end to its limit."""
    noise = _ABOVE_BULK * float(np.nan_to_num(np.median(target.curve(target.area.quantile(_BULK)).error), posinf=0.0))
    noise = noise if noise > _MOST_ERROR and not target.discrete else 0.0

    def log_ratio(x: Array) -> Array:
        ratio = _ratio(target, candidate, x)
        return np.where((ratio.error < max(noise, _MOST_ERROR)) & (ratio.log < np.inf), ratio.log, -np.inf)

    if target.discrete:
        return _over_counts(target, candidate, log_ratio(target.area.x))
    best = -math.inf
    for end, logs in approaches(lambda x: _ratio(target, candidate, x), target.low, target.high, target.breakpoints):
        last = logs[-(_OCTAVES + 2) :]
        if len(last) == _OCTAVES + 2 and np.isfinite(last).all() and _is_climbing(logs):
            latest, earlier = last[-1] - last[-2], last[1] - last[0]
            if latest > _LEAST_RISE and latest > _SLOWING * earlier > 0 and not target.is_spike(np.array([end]))[0]:
                return Supremum(math.inf, end)
            if 0 < latest < _SLOWING * earlier:
                shrink = (latest / earlier) ** (1 / _OCTAVES)
                best = max(best, logs[-1] + latest * shrink / (1 - shrink))  # the limit of a geometric approach
        best = max(best, logs.max(initial=-math.inf))
    even = np.linspace(*target.window(), _EVEN_POINTS)
    scanned = scan_grid(target.low, target.high, target.breakpoints)
    grid = np.unique(np.concatenate([scanned, target.area.x[::2], even, target.breakpoints, suspects]))
    grid = grid[(grid >= target.low) & (grid <= target.high)]
    logs = log_ratio(grid)
    peaks = local_peaks(logs)
    peaks = peaks[np.argsort(-logs[peaks], kind="stable")[:_PEAKS_REFINED]]
    peaks = peaks[logs[peaks] > logs.max() - _PEAK_DEPTH]
    refined = log_ratio(refine_peaks(log_ratio, grid, peaks)) if len(peaks) else logs
    return Supremum(float(max(best, logs.max(), refined.max())) + noise)


def _is_climbing(logs: Array) -> bool:
    """Returns whether the last values rise in turn to the highest for some time, as an oscillation's seldom do."""
    return bool(np.all(np.diff(logs[-(_OCTAVES + 2) :]) > 0) and logs[-1] >= logs[-_LOOKED_BACK:].max())
