"""A function of one variable as the rules see it: a sign, a logarithm and a rounding error at each point."""

from collections.abc import Callable

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.base.threads import raise_if_cancelled
from mcgui.language.evaluation.log_scaled import LogScaled

LogScaledCurve = Callable[[Array], LogScaled]
_CHUNK = 1 << 15  # points evaluated between two looks for a cancellation
_LEGIBLE_ERROR = 0.02  # too coarse to integrate, and fine enough to show a trend
_LEGIBLE_LOG_ERROR = 1e-9  # relative to the log: exp(−1e20) has no sure digit, yet its size is plain
_LONG_GAP = 4  # octaves; fewer may be lost beside a zero of the function


def evaluate(curve: LogScaledCurve, x: Array, wanted: Mask | bool = True) -> tuple[Array, Array, Array]:
    """Returns the sign, the log and the relative error of the curve. The log is NaN where it is not wanted."""
    sign, log, error = np.zeros(x.shape), np.full(x.shape, np.nan), np.zeros(x.shape)
    indices = np.flatnonzero(np.broadcast_to(wanted, x.shape))
    for start in range(0, len(indices), _CHUNK):
        raise_if_cancelled()
        part = indices[start : start + _CHUNK]
        values = curve(x.flat[part])
        sign.flat[part], log.flat[part], error.flat[part] = values.sign, values.log, values.error
    return sign, log, error


def is_legible(log: Array, error: Array) -> Mask:
    """Returns where the size of a value is known, if not its digits."""
    return np.asarray((log < np.inf) & (error < np.maximum(_LEGIBLE_ERROR, _LEGIBLE_LOG_ERROR * np.abs(log))))


def until_noise(legible: Mask) -> Mask:
    """Returns the legible probes of each row up to a long gap. Beyond it, any are so only by chance."""
    count = np.cumsum(legible, axis=-1)
    is_gap = (count[..., _LONG_GAP:] == count[..., :-_LONG_GAP]) & (count[..., _LONG_GAP:] > _LONG_GAP)
    kept = legible.copy()
    kept[..., _LONG_GAP:] &= ~np.logical_or.accumulate(is_gap, axis=-1)
    return kept
