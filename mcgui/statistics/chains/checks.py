"""The tests that withhold the intervals of chains. Each returns a mask of estimates, or one that spreads to them."""

from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.statistics.chains.measures import LEAST_UNITS, LEVELS, MEAN_ROW, QUANTILE_ROWS, SD_ROW, Measures
from mcgui.statistics.checks import SEEN_SHARE, UNSEEN_TOLERANCE
from mcgui.statistics.intervals import Z, t_quantile

MOST_R_HAT = 1.1  # each chain is then about ten autocorrelation times long
_LEAST_ESS = 10 * LEAST_UNITS  # so that a stretch of a lone chain is as long
_LEAST_BEYOND = 5  # effective draws on the far side of a quantile
_DRIFT = 4.5  # standard errors; by chance, one stretch in 100,000 is so far out
_EARLY_HALVINGS = 6  # the first half of a run is tested, its first quarter, and so on
# Tail indices, a little below those at which the mean, the variance and the fourth moment end.
NO_MEAN, NO_VARIANCE, _NO_FOURTH_MOMENT = 0.85, 0.42, 0.24
_DIVERGENT_REACH = 3  # sds; so far from the mean, as a rule, lies the mass that divergent paths fail to enter
_LUCKY_DRAWS = 8  # sound chains leave so many draws' worth beyond their furthest in one run of 3,000
_LEAST_PROBES = 10  # the heaviest probes count no more than the last of these, since one weight can be wild
_SURE = 2.5  # standard errors of the probes' own
_HUGE = 1e100  # its square can still be summed


@dataclass(frozen=True, eq=False)
class Unseen:
    """A weighted sample of the target where no chain has been. Its weights are shares of the whole mass."""

    weights: Array
    shown: Array  # (quantity, probe)


def estimates_of(rows: int | slice, quantities: Mask) -> Mask:
    mask = np.zeros((2 + len(LEVELS), len(quantities)), dtype=bool)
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
    limit = _DRIFT * (t_quantile(units - 1) / Z) ** 2
    rounding = 1e-24 * np.array([found.value[MEAN_ROW] ** 2, found.value[MEAN_ROW] ** 4])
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
    return estimates_of(slice(2), found.tails > limit)


def has_no_fourth_moment(found: Measures) -> Mask:
    return estimates_of(SD_ROW, found.tails > _NO_FOURTH_MOMENT)


def is_moved_by(unseen: Unseen, found: Measures, reach: Array, total: int) -> Mask:
    """Returns the estimates that unseen mass would move, or whose error it would widen, by more than chance explains.

    `reach` is how far from its mean each quantity has been.
    """
    if len(unseen.weights) < _LEAST_PROBES:
        return np.zeros(found.value.shape, dtype=bool)
    mean, sd = found.value[:2]
    distances = unseen.shown - mean[:, None]
    squares = np.square(distances)
    beyond = (unseen.shown <= found.value[QUANTILE_ROWS, :, None]) - LEVELS[:, None, None]
    effects = _sure_sum(np.concatenate([[distances, squares - sd[:, None] ** 2], beyond, [np.square(squares)]]), unseen)
    one_draw = np.vstack([reach, reach**2, np.ones(found.quantile_errors.shape)]) / np.fmin(found.ess, total)
    effects[:-1][effects[:-1] < _LUCKY_DRAWS * one_draw] = 0
    # A probability with binomial limits has no standard error.
    mean_error = np.fmax(found.se[MEAN_ROW], (found.high - found.low)[MEAN_ROW] / (2 * Z))
    errors = np.vstack([mean_error, 2 * sd * found.se[SD_ROW], found.quantile_errors])
    moved: Mask = effects[:-1] > UNSEEN_TOLERANCE * errors
    room = 1 / SEEN_SHARE**2 - 1  # of the variance of what is averaged
    moved[MEAN_ROW] |= (effects[SD_ROW] > room * sd**2) & np.isfinite(found.se[MEAN_ROW])
    moved[SD_ROW] |= moved[MEAN_ROW] | (effects[-1] > room * np.square(errors[SD_ROW]) * found.ess)
    return moved


def _sure_sum(values: Array, unseen: Unseen) -> Array:
    """Returns how large the weighted sum over the probes is at least."""
    terms = np.clip(values * unseen.weights, -_HUGE, _HUGE)
    terms[np.isnan(terms)] = 0
    most = np.partition(np.abs(terms), -_LEAST_PROBES)[:, :, [-_LEAST_PROBES]]
    terms = np.clip(terms, -most, most)
    return np.asarray(np.abs(terms.sum(axis=2)) - _SURE * np.sqrt(np.square(terms).sum(axis=2)))
