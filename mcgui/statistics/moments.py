"""Means, spreads and correlations at each checkpoint, read from running power sums."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mcgui.base.arrays import Array, Counts, Numeric
from mcgui.base.caching import cached_property

TINY = 5e-324
# The powers of the two columns' units in each sum: a, a², a³, a⁴, b, b², b³, b⁴, ab.
POWERS = np.array([[1, 2, 3, 4, 0, 0, 0, 0, 1], [0, 0, 0, 0, 1, 2, 3, 4, 1]])
SUMS = POWERS.shape[1]
_BLAS_ROW = 4096  # BLAS splits a longer dot product among its threads, which changes the rounding
_MOST_DOTS = 6  # with more segments, one multiplication and one reduction are quicker


def _dot(left: Array, right: Array) -> Numeric:
    whole = left.shape[-1] // _BLAS_ROW * _BLAS_ROW
    total: Numeric = np.vecdot(left[..., whole:], right[..., whole:])
    if whole:
        rows = (*left.shape[:-1], -1, _BLAS_ROW)
        total = total + np.vecdot(left[..., :whole].reshape(rows), right[..., :whole].reshape(rows)).sum(axis=-1)
    return total


def sums_of_products(left: Array, right: Array, starts: Sequence[int]) -> Array:
    """Returns the sums along the last axis, with a row for each segment from one start to the next."""
    if len(starts) > _MOST_DOTS:
        return np.add.reduceat(left * right, starts, axis=-1).T
    segments = pairwise([*starts, left.shape[-1]])
    return np.array([_dot(left[..., start:stop], right[..., start:stop]) for start, stop in segments])


def power_sums(values: Array, starts: Sequence[int] = (0,)) -> Array:
    """Returns the sums of the first to fourth powers along the last axis, indexed by power and then by segment."""
    squares = np.square(values)
    low = [np.add.reduceat(power, starts, axis=-1).T for power in (values, squares)]
    return np.array([*low, *(sums_of_products(squares, power, starts) for power in (values, squares))])


@dataclass(frozen=True)
class Moments:
    n: Array
    pivot: float | Array
    unit: Array
    sums: Array  # four rows: of the first to fourth powers

    @staticmethod
    def at_every_value(values: Array) -> Moments:
        """Returns the moments of the first value, of the first two, and so on."""
        pivot, count = float(values[:1].sum()), len(values)
        sums = power_sums(values - pivot, range(count)).cumsum(axis=1) if count else np.empty((4, 0))
        return Moments(np.arange(1.0, count + 1), pivot, np.ones(count), sums)

    @cached_property
    def shift(self) -> Array:
        return np.asarray(self.sums[0] / self.n)

    @cached_property
    def mean(self) -> Array:
        return self.pivot + self.shift * self.unit

    @cached_property
    def squares(self) -> Array:
        """Returns the centred sum of squares, in this column's unit."""
        return np.asarray(np.maximum(self.sums[1] - self.sums[0] * self.shift, 0))

    @cached_property
    def sd(self) -> Array:
        return np.asarray(np.sqrt(self.squares / np.where(self.n > 1, self.n - 1, np.nan)) * self.unit)

    @cached_property
    def variance_ess(self) -> Array:
        """Returns (Σd²)²/Σd⁴, which is roughly how many draws carry the variance."""
        first, second, third, fourth = self.sums
        centred = fourth - self.shift * (4 * third - self.shift * (6 * second - 3 * self.shift * first))
        return np.asarray(np.where(centred > 0, self.squares**2 / np.maximum(centred, TINY), 0.0))


@dataclass(frozen=True)
class RunningMoments:
    """The sums at every checkpoint passed so far."""

    done: int
    pivots: tuple[float | Array, float]  # an array has one for each row
    table: Array  # a row for each checkpoint: count, two units, the sums
    kept: Array  # a row for each draw kept for the plots: its number, then `Batch.shown`

    @cached_property
    def n(self) -> Counts:
        return self.table[:, 0].astype(np.int64)

    def _moments(self, column: int) -> Moments:
        sums = self.table[:, 3 + 4 * column : 7 + 4 * column].T
        return Moments(self.table[:, 0], self.pivots[column], self.table[:, 1 + column], sums)

    @cached_property
    def terms(self) -> Moments:
        return self._moments(0)

    @cached_property
    def companions(self) -> Moments:
        return self._moments(1)

    @property
    def correlation(self) -> Array:
        centred = self.table[:, 2 + SUMS] - self.terms.sums[0] * self.companions.shift
        spread = np.sqrt(self.terms.squares) * np.sqrt(self.companions.squares)
        return np.asarray(np.where(spread > 0, centred / np.maximum(spread, TINY), 0.0))

    @property
    def extras(self) -> Array:
        return self.table[:, 3 + SUMS :]

    def shown(self, count: int, latest: int | None = None) -> Array:
        """Returns the kept columns of the first `count` draws, or the `latest` of them."""
        return self.numbered(count, latest)[1:]

    def numbered(self, count: int, latest: int | None = None) -> Array:
        """Returns `shown`, after a column with each draw's number, from 0."""
        end = int(np.searchsorted(self.kept[:, 0], count)) if len(self.kept) else 0
        return self.kept[max(0, end - latest) if latest else 0 : end].T
