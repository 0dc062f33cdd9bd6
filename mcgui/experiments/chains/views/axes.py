"""Axes for draws, which follow no heavy tail and give way only when the chains leave them."""

import math

import numpy as np

from mcgui.base.arrays import Array, Range
from mcgui.plots.ranges import calm, padded
from mcgui.probability.posterior.target import Unknown

_FAR, _NEAR = 0.004, 0.1  # shares of the draws in each tail
_REACH = 1.8  # of a tail, as a multiple of the central 80%
_MARGIN = 0.13
_NEAR_BOUND = 0.25  # of the width; an end of the support that is this near is shown


def bulk(draws: Array) -> Range:
    """Returns a range for nearly all the draws."""
    if not len(ordered := np.sort(draws[np.isfinite(draws)])):
        return padded()
    far_low, low, high, far_high = ordered[(np.array([_FAR, _NEAR, 1 - _NEAR, 1 - _FAR]) * len(ordered)).astype(int)]
    reach = _REACH * (high - low) or math.inf
    return padded(max(far_low, low - reach), min(far_high, high + reach), margin=_MARGIN)


def giving_way(span: Range, draws: Array) -> Range:
    """Returns the range, or a wider one if many of these draws are outside it."""
    outside = np.count_nonzero((draws < span[0]) | (draws > span[1]))
    return calm(padded(span, bulk(draws), margin=0)) if outside > _NEAR * draws.size else span


def support(unknown: Unknown) -> Range:
    """Returns the bounds of an unknown, where a whole number reaches half way to the next."""
    return unknown.low - unknown.is_discrete / 2, unknown.high + unknown.is_discrete / 2


def within_support(span: Range, unknown: Unknown) -> Range:
    near, (low, high) = _NEAR_BOUND * (span[1] - span[0]), span
    low, high = unknown.low if low - near < unknown.low else low, unknown.high if high + near > unknown.high else high
    if unknown.is_discrete:
        return math.floor(low) - 0.5, math.ceil(high) + 0.5
    return (low, high) if low < high else span
