"""Quantiles of a stream of independent draws, with intervals from order statistics.

A sample quantile wanders by only about √n ranks, so it is enough to keep the draws near it and to count the others
(Munro and Paterson's selection in one pass). The interval needs no density, and holds for counts and ties too.
"""

import math
from collections.abc import Collection

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.statistics.intervals import Z

# Standard deviations of a rank that are kept on each side. An interval leaves them in about one run in a million.
_MARGIN = 6.0
_LEAST_MARGIN = 20  # ranks; with few draws a rank is too skewed for its standard deviation to bound it
_SPARE = 1.25  # the window is narrowed once it holds this many times what it needs, so that this happens seldom
CAPACITY = 1 << 18  # values; a median is exact up to 10⁹ draws, and thinned beyond


def interval_ranks(n: int, level: float) -> tuple[int, int, int]:
    """Returns the ranks, from 1, of the interval's lower end, the estimate and the upper end.

    The ends are the binomial's 2.5% and 97.5% points by the Cornish–Fisher series, rounded outward. With too few draws
    they lie outside 1 to n.
    """
    middle = n * level + (1 - 2 * level) * (Z * Z - 1) / 6
    reach = Z * math.sqrt(n * level * (1 - level))
    return math.floor(middle - reach + 0.5), math.ceil(n * level), math.ceil(middle + reach + 0.5)


def quantiles_of_first(values: Array, counts: Counts, levels: Collection[float]) -> Array:
    """Returns what `QuantileWindow.estimate` gives at each level, in a row for each count of the values."""
    ranks = np.array([[rank for level in levels for rank in interval_ranks(n, level)] for n in counts.tolist()])
    rows = [np.sort(values[:n]).take(own, mode="clip") for n, own in zip(counts.tolist(), ranks - 1, strict=True)]
    return np.where((ranks >= 1) & (ranks <= counts[:, None]), rows, np.nan)


class QuantileWindow:
    """The draws strictly between two bounds that close in on one quantile. Draws on or beyond a bound are counted."""

    def __init__(self, level: float, capacity: int = CAPACITY) -> None:
        self._level, self._capacity = level, capacity
        self._bounds = np.array([-math.inf, math.inf])
        self._count = self._below_low = self._through_low = self._through_high = 0
        self._inner = np.empty(0)  # sorted
        self._pending: list[Array] = []
        self._pending_count = 0
        self._weight = 1  # how many draws each inner value stands for
        self._rank_error = 0  # the most by which thinning can have moved any rank

    def add(self, ordered: Array) -> None:
        """Takes more draws, which must be sorted."""
        below_low, below_high = ordered.searchsorted(self._bounds).tolist()
        through_low, through_high = ordered.searchsorted(self._bounds, "right").tolist()
        self._count += len(ordered)
        self._below_low += below_low
        self._through_low += through_low
        self._through_high += through_high
        if through_low < below_high:
            self._pending.append(ordered[through_low:below_high].copy())  # a view would keep its whole block alive
            self._pending_count += below_high - through_low
            if self._pending_count > self._capacity:
                self._absorb()

    def estimate(self) -> tuple[float, float, float]:
        """Returns the interval's lower end, the quantile and the upper end. One that is out of reach is NaN."""
        self._absorb()
        low, middle, high = interval_ranks(self._count, self._level)
        return self._value(low - self._rank_error), self._value(middle), self._value(high + self._rank_error)

    def _value(self, rank: int) -> float:
        if not self._below_low < rank <= self._through_high:
            return math.nan
        if rank <= self._through_low:
            return float(self._bounds[0])
        place = (rank - self._through_low - 1) // self._weight
        return float(self._inner.item(place) if place < len(self._inner) else self._bounds.item(1))

    def _absorb(self) -> None:
        if not self._pending:
            return
        if self._weight > 1:
            self._pending = [np.sort(np.concatenate(self._pending))[self._weight // 2 :: self._weight]]
            self._rank_error += self._weight // 2
        self._inner = np.concatenate([self._inner, *self._pending])
        self._inner.sort(kind="stable")  # which merges sorted runs in linear time
        self._pending, self._pending_count = [], 0
        spread = math.sqrt(self._count * self._level * (1 - self._level))
        margin = round(_MARGIN * spread) + _LEAST_MARGIN + self._rank_error
        if len(self._inner) * self._weight > _SPARE * 2 * margin:
            self._narrow(margin)
        while len(self._inner) > self._capacity:
            self._inner = self._inner[1::2].copy()
            self._rank_error += self._weight
            self._weight *= 2

    def _narrow(self, margin: int) -> None:
        """Moves the bounds in to `margin` ranks from the quantile. A bound that is already nearer stays."""
        middle = math.ceil(self._count * self._level)
        old_low, old_high = self._bounds.tolist()
        low, high = self._value(middle - margin), self._value(middle + margin)
        inner, start = self._inner, self._through_low
        if high < old_high:
            self._bounds[1] = high
            self._through_high = start + self._weight * int(inner.searchsorted(high, "right"))
        if low > old_low:
            self._bounds[0] = low
            self._below_low = start + self._weight * int(inner.searchsorted(low))
            through = start + self._weight * int(inner.searchsorted(low, "right"))
            self._through_low = self._through_high if low == self._bounds[1] else through
        self._inner = inner[inner.searchsorted(self._bounds[0], "right") : inner.searchsorted(self._bounds[1])].copy()
