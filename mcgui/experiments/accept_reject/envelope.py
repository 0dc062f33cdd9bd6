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


@dataclass(frozen=True)
class Supremum:
    log: float
    unbounded_at: float | None = None


def _ratio(target: Density, candidate: Distribution, x: Array) -> LogScaled:
    height = target.curve(x)
    return (height / LogScaled.from_log(candidate.log_pdf(x))).where(height.sign != 0, ZERO)


def supremum(target: Density, candidate: Distribution, suspects: tuple[float, ...] = ()) -> Supremum:
    """Searches every node of the target's quadrature, refines the highest peaks, and follows each end to its limit."""

    def log_ratio(x: Array) -> Array:
        ratio = _ratio(target, candidate, x)
        return np.where((ratio.error < 1e-8) & (ratio.log < np.inf), ratio.log, -np.inf)

    if target.discrete:
        logs = log_ratio(target.area.x)
        rising = math.isinf(target.high) and logs[-1] >= logs.max() and logs[-1] - logs[-2] > 1e-4
        return Supremum(math.inf, math.inf) if rising else Supremum(float(logs.max()))
    best = -math.inf
    for end, logs in approaches(lambda x: _ratio(target, candidate, x), target.low, target.high, target.breakpoints):
        if len(logs) >= 6 and np.isfinite(logs[-6:]).all():
            latest, earlier = logs[-1] - logs[-2], logs[-5] - logs[-6]
            if latest > 1e-6 and latest > _SLOWING * earlier > 0:
                return Supremum(math.inf, end)
            if 0 < latest < _SLOWING * earlier:
                shrink = (latest / earlier) ** 0.25
                best = max(best, logs[-1] + latest * shrink / (1 - shrink))  # the limit of a geometric approach
        best = max(best, logs.max(initial=-math.inf))
    even = np.linspace(*target.window(), 8192)
    grid = np.unique(
        np.concatenate(
            [
                scan_grid(target.low, target.high, target.breakpoints),
                target.area.x[::2],
                even,
                target.breakpoints,
                suspects,
            ]
        )
    )
    grid = grid[(grid >= target.low) & (grid <= target.high)]
    logs = log_ratio(grid)
    peaks = local_peaks(logs)
    peaks = peaks[np.argsort(-logs[peaks], kind="stable")[:_PEAKS_REFINED]]
    peaks = peaks[logs[peaks] > logs.max() - 3]
    refined = log_ratio(refine_peaks(log_ratio, grid, peaks)) if len(peaks) else logs
    return Supremum(float(max(best, logs.max(), refined.max())))
