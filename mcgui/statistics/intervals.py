"""95% intervals: Student's t, exact limits for a count, and a band for the whole path."""

import math
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array, Counts, Mask, Numeric
from mcgui.base.special_functions import scipy_function
from mcgui.statistics.diagnostics import Reason
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.moments import Moments

Z = 1.959963984540054
ROUNDING = 16 * 2.0**-53  # the relative error that arithmetic may leave in a mean
_TAIL = 0.025  # the chance left beyond each limit
_FEW_OUTCOMES = 20  # with fewer hits or misses, a t interval for a proportion covers too little
_PATH_TUNING = 125  # the whole-path band is tightest at about eight times this many terms

_beta_quantile = scipy_function("betaincinv")


def t_quantile(dof: Numeric | Counts) -> Array:
    """Returns the 97.5% point of Student's t, by the Cornish–Fisher series, within 0.1% from 3 degrees of freedom."""
    inverse = 1 / np.maximum(dof, 1)
    series = Z + inverse * (2.372271 + inverse * (2.822499 + inverse * (2.555850 + inverse * 1.589534)))
    return np.asarray(series + 1.366 * inverse**6)


def t_interval(
    name: str, case: str, at: Counts, n: Counts, value: Array, se: Array, dof: Numeric | Counts, size: Numeric
) -> RunningEstimate:
    """Returns the estimate with a t interval, widened by the rounding of numbers as large as `size`."""
    half = t_quantile(dof) * se + ROUNDING * size
    running = RunningEstimate(name, case, at, n, value, se, value - half, value + half)
    running = running.withholding(~np.isfinite(value), Reason.OVERFLOW.given())
    return running.withholding(~np.isfinite(half), Reason.FEW_DRAWS.given())


def running_mean(
    name: str, case: str, at: Counts, moments: Moments, n: Counts | None = None, size: Numeric = 0.0
) -> RunningEstimate:
    """Returns the mean of independent terms."""
    count = moments.n.astype(np.int64)
    se = moments.sd / np.sqrt(moments.n)
    size = np.abs(moments.mean) + np.nan_to_num(moments.sd) + size
    running = t_interval(name, case, at, count if n is None else n, moments.mean, se, count - 1, size)
    return replace(running, units=count)


def count_limits(hits: Array, n: Array) -> tuple[Array, Array]:
    """Returns the exact (Clopper–Pearson) 95% limits of a proportion. A count need not be whole."""
    misses = n - hits
    # With no hits or no misses the limits have a closed form, which spares loading SciPy.
    log_root = math.log(_TAIL) / n
    low, high = np.where(hits > 0, np.exp(log_root), 0.0), np.where(misses > 0, -np.expm1(log_root), 1.0)
    if (mixed := (hits > 0) & (misses > 0)).any():
        low[mixed] = _beta_quantile(hits[mixed], misses[mixed] + 1, _TAIL)
        high[mixed] = _beta_quantile(hits[mixed] + 1, misses[mixed], 1 - _TAIL)
    return low, high


def with_binomial_bound(
    running: RunningEstimate, hits: Array, n: Array, height: float, rows: Mask | bool = True
) -> RunningEstimate:
    """Returns a mean of zeros and `height` with exact binomial limits, wherever it has few hits or few misses."""
    few = (np.minimum(hits, n - hits) < _FEW_OUTCOMES) & rows
    low, high = running.low.copy(), running.high.copy()
    low[few], high[few] = np.sort(height * np.array(count_limits(hits[few], n[few])), axis=0)
    return replace(running.stating(few), se=np.where(few, np.nan, running.se), low=low, high=high)


def whole_path(running: RunningEstimate) -> tuple[Array, Array] | None:
    """Returns a band that holds at every draw at once, from Robbins's normal mixture.

    It is NaN wherever there is no standard error, because a binomial bound holds only at one draw.
    """
    if running.units is None:
        return None
    information = 1 + running.units / _PATH_TUNING
    half = np.sqrt(information / (information - 1) * np.log(information / 0.05**2)) * running.se
    return np.minimum(running.value - half, running.low), np.maximum(running.value + half, running.high)
