"""What the mass that no chain has seen does to the estimates: a little widens an interval, and much withholds it."""

from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.statistics.chains.measures import LEVELS, MEAN_ROW, MOMENT_ROWS, QUANTILE_ROWS, SD_ROW, Measures
from mcgui.statistics.checks import UNSEEN_TOLERANCE
from mcgui.statistics.intervals import Z

_LUCKY_DRAWS = 8  # sound chains leave so many draws' worth beyond their furthest in one run of 3,000
_LEAST_PROBES = 10  # the heaviest probes count no more than the last of these, since one weight can be wild
_SURE = 2.5  # standard errors of the probes' own
_FOUND_SHARE = 0.4  # of the unseen mass is what clipped probes find, as a rule
_WIDENED_TOLERANCE = 1.0  # standard errors, for a mean and an sd, whose intervals allow for a smaller effect
_FOURTH_ROOM = 0.06  # of the variance of the squares; exponential tails leave under 0.05 unseen, and t(4) about 0.15
_HUGE = 1e100  # its square can still be summed
_ROOM = 0.2  # of the variance; where more is unseen, the tail is so heavy that the probes too find only a part


@dataclass(frozen=True, eq=False)
class Unseen:
    """A weighted sample of the target where no chain has been. Its weights are shares of the whole mass."""

    weights: Array
    shown: Array  # (quantity, probe)
    subsamples: Array  # (probe, subsample): factors on the weights. Each is a sample too, and may find what others miss


def allow_for(unseen: Unseen, found: Measures, reach: Array, total: int) -> tuple[Measures, Mask]:
    """Returns the measures with wider limits, and the estimates that are moved by more than chance explains.

    `reach` is how far from its mean each quantity has been.
    """
    if len(unseen.weights) < _LEAST_PROBES:
        return found, np.zeros(found.value.shape, dtype=bool)
    mean, sd = found.value[MOMENT_ROWS]
    distances = unseen.shown - mean[:, None]
    squares = np.square(distances)
    below = (unseen.shown <= found.value[QUANTILE_ROWS, :, None]) - LEVELS[:, None, None]
    sums, sure = _clipped_sums(np.concatenate([[distances, squares - sd[:, None] ** 2], below, [squares**2]]), unseen)
    effects, variance, fourth_moment = sure[:-1].copy(), sure[SD_ROW], sure[-1]
    one_draw = np.vstack([reach, reach**2, np.ones(found.quantile_errors.shape)]) / np.fmin(found.ess, total)
    effects[effects < _LUCKY_DRAWS * one_draw] = 0
    # A probability with binomial limits has no standard error.
    has_error = np.isfinite(found.se[MEAN_ROW])
    mean_error = np.where(has_error, found.se[MEAN_ROW], (found.high - found.low)[MEAN_ROW] / (2 * Z))
    errors = np.vstack([mean_error, 2 * sd * found.se[SD_ROW], found.quantile_errors])
    moved: Mask = effects > UNSEEN_TOLERANCE * errors
    moved[MOMENT_ROWS] &= effects[MOMENT_ROWS] > _WIDENED_TOLERANCE * errors[MOMENT_ROWS]
    moved[MEAN_ROW] |= (variance > _ROOM * sd**2) & has_error
    moved[SD_ROW] |= moved[MEAN_ROW] | (fourth_moment > _FOURTH_ROOM * errors[SD_ROW] ** 2 * found.ess)
    # A run that happens to miss a long tail is too low and too sure of itself, both at once.
    shifts = np.zeros(found.value.shape)
    shifts[MOMENT_ROWS] = np.nan_to_num(np.array([sums[MEAN_ROW] * has_error, sums[SD_ROW] / (2 * sd)])) / _FOUND_SHARE
    return replace(found, low=found.low + np.minimum(shifts, 0), high=found.high + np.maximum(shifts, 0)), moved


def _clipped_sums(values: Array, unseen: Unseen) -> tuple[Array, Array]:
    """Returns the weighted sums over the probes, and how large the subsamples show them to be at least."""
    terms = np.clip(values * unseen.weights, -_HUGE, _HUGE)
    terms[np.isnan(terms)] = 0
    most = np.partition(np.abs(terms), -_LEAST_PROBES)[:, :, [-_LEAST_PROBES]]
    terms = np.clip(terms, -most, most)
    factors = np.column_stack([np.ones(len(unseen.weights)), unseen.subsamples])
    sums, noise = terms @ factors, np.sqrt(np.square(terms) @ np.square(factors))
    return sums[:, :, 0], (np.abs(sums) - _SURE * noise).max(axis=2)
