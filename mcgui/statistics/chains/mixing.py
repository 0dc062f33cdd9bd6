"""How well chains mix. Arrays are (iteration, quantity, chain), and each chain is split in two to show a trend.

These are ArviZ's ess(method="mean") and rhat(method="split"). Ranks are not taken: a mean's error depends on the draws
themselves, and their ranks mix well even where there is no mean.
"""

import numpy as np

from mcgui.base.arrays import Array


def halves(draws: Array) -> Array:
    """Returns the two halves of each chain as chains of their own."""
    half = len(draws) // 2
    return np.concatenate([draws[:half], draws[len(draws) - half :]], axis=2)


def r_hat(means: Array, variances: Array, count: int) -> Array:
    """Returns Gelman and Rubin's ratio from each chain's mean and variance, which is over `count` and not one less."""
    within = variances.mean(axis=-1) * count / (count - 1)
    return np.asarray(np.sqrt((count - 1) / count + means.var(axis=-1, ddof=1) / within))


def split_r_hat(sums: Array, squares: Array, stride: int = 1) -> Array:
    """Returns the split R-hat of draws that are known by their sums, and sums of squares, in batches of `stride`."""
    half = len(sums) // 2
    means, mean_squares = (
        np.concatenate([each[:half].sum(axis=0), each[len(each) - half :].sum(axis=0)], axis=1) / (half * stride)
        for each in (sums, squares)
    )
    return r_hat(means, np.maximum(mean_squares - means**2, 0), half * stride)


def autocorrelation(draws: Array) -> Array:
    """Returns (quantity, lag). Chains that disagree raise it at every lag."""
    split = np.ascontiguousarray(halves(draws).transpose(1, 2, 0))
    count, means = split.shape[2], split.mean(axis=2, keepdims=True)
    length = _fast_length(2 * count)
    spectrum = np.fft.rfft(split - means, length).view(float)
    power = np.einsum("qcf,qcf->qf", spectrum, spectrum)
    covariance = np.fft.irfft(power[:, ::2] + power[:, 1::2], length)[:, :count] / (count * split.shape[1])
    within, pooled = covariance[:, :1] * count / (count - 1), covariance[:, :1] + means.var(axis=1, ddof=1)
    correlation = 1 - (within - covariance) / pooled
    correlation[:, 0] = 1
    return np.asarray(correlation)


def _fast_length(least: int) -> int:
    return min(odd << (-(-least // odd) - 1).bit_length() for odd in (1, 3, 5))


def effective_sample_size(correlation: Array, total: int) -> Array:
    """Returns how many independent draws `total` are worth, by Geyer's initial monotone sequence."""
    count = max(1, (correlation.shape[1] - 1) // 2)
    even = correlation[:, : 2 * count : 2]
    pairs = even + correlation[:, 1 : 2 * count : 2]
    is_kept = np.logical_and.accumulate(pairs > 0, axis=1)
    is_kept[:, -1] = False
    # The even lag of the first pair that is left out lowers the variance of the sum where draws alternate.
    beyond = np.maximum(even[np.arange(len(even)), is_kept.sum(axis=1)], 0)
    time = 2 * np.where(is_kept, np.minimum.accumulate(pairs, axis=1), 0).sum(axis=1) - 1 + beyond
    return np.where(np.isnan(pairs[:, 0]), np.nan, total / np.maximum(time, 1 / np.log10(total)))


def bounded_r_hat(draws: Array) -> Array:
    """Returns the split R-hat of the draws squashed into a range, which one long stay in a heavy tail hardly moves."""
    low, middle, high = np.sort(draws[-1], axis=1)[:, draws.shape[2] * np.array([1, 4, 7]) // 8, None].swapaxes(0, 1)
    squashed = np.arctan((draws - middle) / np.where(high > low, high - low, 1))
    return split_r_hat(squashed, np.square(squashed))
