"""The highest and lowest values that a term can take, and the error that they leave in a mean."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Indices, Numeric

RARE = 0.01  # a value with more than this chance beyond it is one that any run sees


@dataclass(frozen=True, eq=False)
class _Tail:
    """Values from the most extreme inward, less the first that is not rare, in units that keep squares in range."""

    rows: Indices
    values: Array
    sums: Array  # before each value: the chance, and the first and second moments
    inner_squares: Array  # the second moment from each value inward

    @staticmethod
    def of(rows: Indices, values: Array, chances: Array) -> _Tail:
        """Returns the tail at the start of these values, which are sorted."""
        count = min(len(rows), int(chances.cumsum().searchsorted(RARE)) + 1)
        own, chances = values[:count] - values[count - 1], chances[:count]
        moments, sums = np.array([chances, first := chances * own, first * own]), np.zeros((3, count))
        moments[:, :-1].cumsum(axis=1, out=sums[:, 1:])
        return _Tail(rows[:count], own, sums, moments[2, ::-1].cumsum()[::-1])

    def end(self, chance: Numeric) -> Indices:
        return np.asarray(np.searchsorted(self.sums[0], chance, side="right") - 1)

    def excess(self, chance: Numeric) -> tuple[Array, Array]:
        """Returns the mean and the mean square of how far values lie beyond the one with that chance beyond it."""
        base = self.values[end := self.end(chance)]
        share, first, second = self.sums[:, end]
        return first - base * share, np.maximum(second - base * (2 * first - base * share), 0)


@dataclass(frozen=True)
class Excess:
    """What the rarer values on one side add to a mean."""

    mass: float
    typical: float  # the size of the values that carry it
    rows: Indices
    shares: Array  # of the mass, for each row


class RareValues:
    def __init__(self, values: Array, chances: Array) -> None:
        rows = np.flatnonzero(np.isfinite(values * chances) & (chances > 0))
        rows = rows[np.argsort(values[rows])] if len(rows) else np.zeros(1, dtype=np.intp)
        values, chances = values[rows], chances[rows]
        self._unit = float(np.nan_to_num(np.abs(values * np.sqrt(chances)).max())) or 1.0
        values = values / self._unit
        self._tails = high, low = _Tail.of(rows[::-1], values[::-1], chances[::-1]), _Tail.of(rows, values, chances)
        usual = values.clip(*sorted((values[-len(high.rows)], values[len(low.rows) - 1])))
        self.usual_range = float(np.ptp(usual)) * self._unit
        mean = (chances * usual).sum() / chances.sum()
        self._usual_variance = float((chances * np.square(usual - mean)).sum())

    def error(self, chance: Numeric, draws: Numeric, bias_weight: float = 1.0) -> Array:
        """Returns the standard error that values rarer than `chance` give a mean of `draws` draws.

        Values that the draws will all miss cost only their mass, so it is at most that, times `bias_weight`.
        """
        sides = (tail.excess(chance) for tail in self._tails)
        errors = [np.minimum(np.sqrt(square / draws), bias_weight * np.abs(mass)) for mass, square in sides]
        return np.asarray(np.hypot(*errors) * self._unit)

    def seen_error(self, chance: Numeric, draws: Numeric) -> Array:
        """Returns the standard error that is left if those values are cut back to the most extreme of the others."""
        variance: Numeric = self._usual_variance
        for tail in self._tails:
            end = tail.end(chance)
            variance = variance + tail.inner_squares[end] + tail.sums[0, end] * np.square(tail.values[end])
        return np.asarray(np.sqrt(variance / draws) * self._unit)

    def excess(self, chance: float) -> Excess:
        """Returns the side that holds more beyond that chance."""
        tail = max(self._tails, key=lambda tail: abs(float(tail.excess(chance)[0])))
        mass, square = tail.excess(chance)
        end = int(tail.end(chance))
        shares = np.diff(tail.sums[0, : end + 1]) * (tail.values[:end] - tail.values[end]) / mass
        return Excess(float(mass * self._unit), float(np.abs(square / mass) * self._unit), tail.rows[:end], shares)
