"""The tests that withhold the intervals of chains. Each returns a mask of estimates, or one that spreads to them."""

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.statistics.chains.measures import (
    LEAST_UNITS,
    LEVELS,
    MEAN_ROW,
    MOMENT_ROWS,
    QUANTILE_ROWS,
    ROWS,
    SD_ROW,
    Measures,
)
from mcgui.statistics.checks import UNSEEN_TOLERANCE

MOST_R_HAT = 1.1  # each chain is then about ten autocorrelation times long
_LEAST_ESS = 10 * LEAST_UNITS  # so that a stretch of a lone chain is as long
_LEAST_BEYOND = 10  # effective draws on the far side of a quantile
_DRIFT = 4.5  # standard errors; by chance, one stretch in 100,000 is so far out
_EARLY_HALVINGS = 6  # the first half of a run is tested, its first quarter, and so on
# Tail indices. The mean, the variance and the fourth moment end at 1, 1/2 and 1/4, but chains visit a heavy tail too
# seldom, and so understate its index.
NO_MEAN, NO_VARIANCE, _NO_FOURTH_MOMENT = 0.85, 0.36, 0.22
_SQUARED_ROUNDING = 1e-24  # relative; a constant quantity varies by this much, and is not drifting
_DIVERGENT_REACH = 3  # sds; so far from the mean, as a rule, lies the mass that divergent paths fail to enter


def estimates_of(rows: int | slice, quantities: Mask) -> Mask:
    mask = np.zeros((ROWS, len(quantities)), dtype=bool)
    mask[rows] = quantities
    return mask


def has_few_draws(found: Measures, total: int) -> Mask:
    ess = np.where(np.isnan(found.ess), total, found.ess)
    few = estimates_of(slice(None), ess < _LEAST_ESS)
    few[QUANTILE_ROWS] |= ess * np.minimum(LEVELS, 1 - LEVELS)[:, None] < _LEAST_BEYOND
    return few


def is_drifting(found: Measures) -> Mask:
    """Returns the quantities whose mean or spread early in the run differs from that of the whole."""
    batches, units = found.course.shape[1], found.units.shape[2]
    lengths = np.unique(np.maximum(batches >> np.arange(1, _EARLY_HALVINGS + 1), 1))
    course = found.course - found.course.mean(axis=1, keepdims=True)
    early = course.cumsum(axis=1)[:, lengths - 1] / lengths[:, None]
    # Where draws alternate, a short stretch varies more than the error of the whole would suggest.
    variance = np.maximum(found.units.var(axis=2, ddof=1) / units, course[:, batches // 2 :].var(axis=1) / batches)
    limit = _DRIFT * found.margins[:, None] ** 2
    rounding = _SQUARED_ROUNDING * np.array([found.value[MEAN_ROW] ** 2, found.value[MEAN_ROW] ** 4])
    expected = (variance + rounding)[:, None] * (batches / lengths - 1)[:, None]
    return np.asarray((early**2 > limit**2 * expected).any(axis=(0, 1)))


def remembers_start(found: Measures, starts: Array, warmup: int, count: int, total: int) -> Mask:
    """Returns the quantities whose mean is still pulled by the starts, if that pull fades as correlations do."""
    time = total / found.ess
    kept = np.maximum(time - 1, 0) / (time + 1)
    bias = np.abs(starts - found.value[MEAN_ROW]) * kept ** (warmup + 1) / (1 - kept) / count
    return np.asarray(bias > UNSEEN_TOLERANCE * found.se[MEAN_ROW])


def diverges(found: Measures, share: float) -> Mask:
    return np.asarray(share * _DIVERGENT_REACH * found.value[SD_ROW] > UNSEEN_TOLERANCE * found.se[MEAN_ROW])


def has_heavy_tail(found: Measures, limit: float) -> Mask:
    return estimates_of(MOMENT_ROWS, found.tails > limit)


def has_no_fourth_moment(found: Measures) -> Mask:
    return estimates_of(SD_ROW, found.tails > _NO_FOURTH_MOMENT)
