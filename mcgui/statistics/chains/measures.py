"""Estimates from the draws of chains, with errors taken across units that are independent.

A unit is a whole chain. With few chains each is cut into stretches, which are independent enough once they are long.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.statistics.chains.history import History
from mcgui.statistics.chains.mixing import autocorrelation, effective_sample_size, split_r_hat
from mcgui.statistics.intervals import ROUNDING, Z, t_quantile
from mcgui.statistics.summary.summary import QUANTILES
from mcgui.statistics.tails import tail_index

LEAST_UNITS = 20
LEVELS = np.array([*QUANTILES.values()])
MEAN_ROW, SD_ROW = 0, 1
MOMENT_ROWS, QUANTILE_ROWS = slice(2), slice(2, None)
ROWS = 2 + len(LEVELS)
_LEAST_DEGREES = 3
_SKEW_MARGIN = 1.5  # the runs that miss a tail also understate the skew; with none, a banana's sd holds in 93%
_TAIL_SHARE = 0.02  # of the draws; neighbouring ones repeat each other, so a fixed few hundred would say too little


@dataclass(frozen=True, eq=False)
class Estimates:
    """Each array has a column for each quantity. The first four have rows for the mean, the sd and then `QUANTILES`."""

    value: Array
    se: Array
    low: Array
    high: Array
    ess: Array
    r_hat: Array

    def alone(self) -> Estimates:
        """Returns these without what a subclass adds, which may be large."""
        return Estimates(self.value, self.se, self.low, self.high, self.ess, self.r_hat)


@dataclass(frozen=True, eq=False)
class Measures(Estimates):
    """The estimates, with what the checks need to judge them."""

    correlation: Array  # (quantity, lag)
    units: Array  # (mean or squared deviation, quantity, unit)
    course: Array  # (mean or squared deviation, batch, quantity), over all chains
    margins: Array  # (mean or squared deviation, quantity): by how much skew and few units widen an interval
    quantile_errors: Array  # as shares of the draws
    tails: Array  # the tail index


def measure(history: History, mean: Array, is_number: Mask) -> Measures:
    """Returns the measures so far. Quantiles and tails are only taken of numbers."""
    sums, squares = history.batches()
    stride, total = history.stride, history.count * sums.shape[2]
    offset = mean - history.pivot[:, 0]

    def about_mean(first: Array, second: Array, shift: Array) -> Array:
        return np.array([first - shift, second - shift * (2 * first - shift)])

    units = about_mean(_unit_means(sums) / stride, _unit_means(squares) / stride, offset[:, None])
    course = about_mean(sums.mean(axis=2) / stride, squares.mean(axis=2) / stride, offset)
    variance = np.maximum(course[1].mean(axis=0), 0) * total / (total - 1)
    correlation = autocorrelation(sums)
    ess = effective_sample_size(correlation, len(sums) // 2 * 2 * sums.shape[2])
    if stride > 1:
        ess *= variance / (sums / stride).var(axis=(0, 2))
    value, se, low, high = np.full((4, ROWS, len(mean)), np.nan)
    errors, t = _standard_error(units), t_quantile(units.shape[2] - 1)
    value[MEAN_ROW], se[MEAN_ROW] = mean, errors[0]
    below, above = _multipliers(units)
    rounding = ROUNDING * np.abs(mean)
    low[MEAN_ROW], high[MEAN_ROW] = mean - below[0] * errors[0] - rounding, mean + above[0] * errors[0] + rounding
    # The sd's interval is taken for its logarithm, which is more nearly normal.
    sd, log_se = np.sqrt(variance), np.nan_to_num(errors[1] / (2 * variance))
    value[SD_ROW], se[SD_ROW] = sd, sd * log_se
    low[SD_ROW], high[SD_ROW] = sd * np.exp(-below[1] * log_se), sd * np.exp(above[1] * log_se)
    quantile_errors, tails = np.full((len(LEVELS), len(mean)), np.nan), np.full(len(mean), np.nan)
    if is_number.any():
        draws = history.draws[:, is_number]
        ordered = np.sort(draws.transpose(1, 0, 2).reshape(draws.shape[1], -1))
        found = _quantiles(draws, ordered, ess[is_number], float(t))
        for table, part in zip((value, low, high, quantile_errors), found, strict=True):
            table[-len(LEVELS) :, is_number] = part
        se[QUANTILE_ROWS] = (high - low)[QUANTILE_ROWS] / (2 * t)
        tails[is_number] = _tail_index(ordered)
    r_hat, margins = split_r_hat(sums, squares, stride), np.maximum(below, above) / Z
    return Measures(value, se, low, high, ess, r_hat, correlation, units, course, margins, quantile_errors, tails)


def _unit_means(rows: Array) -> Array:
    """Returns (quantity, unit) from (batch, quantity, chain)."""
    parts = min(math.ceil(LEAST_UNITS / rows.shape[2]), len(rows))
    length = len(rows) // parts
    means = rows[len(rows) - parts * length :].reshape(parts, length, *rows.shape[1:]).sum(axis=1) / length
    return np.asarray(means.transpose(1, 0, 2).reshape(rows.shape[1], -1))


def _standard_error(units: Array) -> Array:
    return np.asarray(units.std(axis=-1, ddof=1) / math.sqrt(units.shape[-1]))


def _multipliers(units: Array) -> tuple[Array, Array]:
    """Returns how many standard errors an interval reaches below the mean of the units, and above it.

    The degrees of freedom are Satterthwaite's, which are fewer where a few units carry the variance, as after a stay
    in a tail. On the side of the skew, the interval also gets the Cornish–Fisher term of a t statistic.
    """
    count, deviations = units.shape[-1], units - units.mean(axis=-1, keepdims=True)
    squares = np.square(deviations)
    variance = squares.mean(axis=-1)
    degrees = np.fmin(2 * count * variance**2 / squares.var(axis=-1), count - 1)
    t = t_quantile(np.maximum(degrees, min(_LEAST_DEGREES, count - 1)))
    skewness = np.nan_to_num((squares * deviations).mean(axis=-1) / variance**1.5)
    shift = _SKEW_MARGIN * skewness * (2 * Z**2 + 1) / (6 * math.sqrt(count))
    return t - np.minimum(shift, 0), t + np.maximum(shift, 0)


def _quantiles(draws: Array, ordered: Array, ess: Array, t: float) -> tuple[Array, Array, Array, Array]:
    """Returns quantiles, their limits and their errors as shares: Woodruff's interval, which needs no density."""
    count, levels = ordered.shape[1], LEVELS[:, None]

    def at(shares: Array) -> Array:
        ranks = np.clip(np.ceil(np.nan_to_num(shares) * count) - 1, 0, count - 1).astype(np.intp)
        return np.where((shares > 0) & (shares < 1), ordered[np.arange(len(ordered)), ranks], np.nan)

    value = at(levels)
    errors = np.array([_standard_error(_unit_means(draws <= each[:, None])) for each in value])
    # At the greatest value of a count, every unit has the same share.
    errors = np.where(errors > 0, errors, np.sqrt(levels * (1 - levels) / np.fmin(ess, count)))
    return value, at(levels - t * errors), at(levels + t * errors), errors


def _tail_index(ordered: Array) -> Array:
    count = ordered.shape[1]
    kept = int(_TAIL_SHARE * count) + 1
    distances = np.abs(np.hstack([ordered[:, :kept], ordered[:, -kept:]]) - ordered[:, [count // 2]])
    return tail_index(np.sort(distances)[:, -kept:], np.full(len(ordered), count))
