"""A map of the unit cube that crowds points where an integrand is large, learned as in Lepage's VEGAS.

VEGAS stretches each bin evenly, and the steps between bins would spoil Sobol points. Here the same knots are
joined by Gregory and Delbourgo's monotone rational spline, so a smooth integrand stays smooth.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Indices
from mcgui.base.caching import cached_property

_DEFENCE = 0.02  # the share of each variable's points that stays spread evenly, which bounds the weights
_CACHED = 1 << 14  # values mapped in one pass
_BELOW_ONE = 1 - 2.0**-53
_END_SLOPES = 0.5, 2  # the outer slopes are extrapolated from one side, so they are kept near their bin's own
_LEAST_EVIDENCE = 8  # effective terms in a bin; with fewer, its mass is averaged with its neighbours'
_LEAST_TRUST = 0.3  # the share of the learned masses that is used even with no evidence, so that the map still moves
_LAST_SEARCHED = 1 - 1e-12  # knots beyond it are too close to tell apart


@dataclass(frozen=True)
class VegasMap:
    knots: Array  # for each variable, where evenly spaced values of u go

    @staticmethod
    def even(dimensions: int) -> VegasMap:
        return VegasMap(np.tile(np.linspace(0, _BELOW_ONE, 3), (dimensions, 1)))

    @cached_property
    def bins(self) -> int:
        return len(self.knots[0]) - 1

    @cached_property
    def _tables(self) -> Array:
        """Returns a column for each bin of each variable: its start, its width, and its ends' relative slopes."""
        widths = np.diff(self.knots)
        ratios = np.sqrt(widths[:, 1:] / widths[:, :-1])
        ends = ratios[:, [0, -1]].clip(*_END_SLOPES)
        ratios = np.concatenate([ends[:, :1], ratios, ends[:, 1:]], axis=1)
        return np.array([self.knots[:, :-1], widths, 1 / ratios[:, :-1], ratios[:, 1:]]).reshape(4, -1)

    def __call__(self, u: Array) -> Array:
        """Moves `u` in place, and returns the weights."""
        weight = np.ones(u.shape[1])
        together = max(1, _CACHED // u.shape[1])  # short rows go at once, which saves calls
        for row in range(0, len(u), together):
            t = u[row : row + together]
            t *= self.bins
            whole = np.floor(t)
            t -= whole
            whole += self.bins * np.arange(row, row + len(t))[:, None]
            index = whole.astype(np.intp)
            start, width, first, last = (column.take(index, mode="clip") for column in self._tables)
            # With p = t + first·(1 − t) and q = (1 − t) + last·t, the spline is t·p / (t·p + (1 − t)·q).
            rest = np.subtract(1, t, out=whole)
            first *= rest
            first += t
            last *= t
            last += rest
            slope = first * rest
            first *= t
            rest *= last
            last *= t
            slope += last
            rest += first
            width /= rest
            slope *= width
            slope /= rest
            slope *= self.bins
            slope[0] *= weight
            weight = slope.prod(axis=0)
            np.multiply(first, width, out=t)
            t += start
        return weight

    def refined(self, u: Array, terms: Array, bins: int) -> VegasMap:
        """Returns the next map, from the weighted `terms` that this one gave for the uniforms `u`."""
        largest = np.abs(terms).max()
        if not 0 < largest < np.inf:
            return self
        squares, shares = np.square(terms / largest), np.linspace(0, _BELOW_ONE, bins + 1)
        self(edges := shares[None].repeat(len(u), axis=0))
        mass = np.array([np.bincount(row, squares, bins) for row in (u * bins).astype(np.intp)])
        # Where a few terms carry the sum, the bins are mostly noise: smooth more, and move less.
        evidence = squares.sum() ** 2 / np.square(squares).sum() / bins
        if evidence < _LEAST_EVIDENCE:
            padded = np.concatenate([mass[:, :1], mass, mass[:, -1:]], axis=1)
            mass = (padded[:, :-2] + 2 * mass + padded[:, 2:]) / 4
        mass = np.sqrt(mass)
        trust = 1.0 if len(u) == 1 else min(1.0, _LEAST_TRUST + evidence / len(u))
        mass = trust * mass / mass.sum(axis=1, keepdims=True) + (1 - trust) / bins
        mass = (1 - _DEFENCE) * mass + _DEFENCE * np.diff(edges)
        cumulative = np.column_stack([np.zeros(len(u)), mass.cumsum(axis=1)])
        self(knots := np.array([np.interp(shares, row / row[-1], shares) for row in cumulative]))
        knots[:, -1] = _BELOW_ONE
        return VegasMap(knots) if (np.diff(knots) > 0).all() else self

    def _bins_of(self, x: Array) -> Indices:
        """Bisects in all variables at once, and with no branch for the processor to guess at."""
        x, index = np.minimum(x, _LAST_SEARCHED), self.bins * np.arange(len(x))[:, None]
        width = self.bins
        while half := width // 2:
            index = index + half * (self._tables[0, half:].take(index, mode="clip") < x)
            width -= half
        return index

    def _located(self, x: Array) -> tuple[Indices, Array]:
        """Returns the column of `_tables` that holds each coordinate, and how far through its bin it lies."""
        index = self._bins_of(x)
        return index, (x - self._tables[0].take(index)) / self._tables[1].take(index)

    def _uniforms(self, index: Indices, t: Array) -> Array:
        return np.clip((index - self.bins * np.arange(len(t))[:, None] + t) / self.bins, 0, _BELOW_ONE)

    def rough_inverse(self, x: Array) -> Array:
        """Returns the uniforms that would go to the points `x` if each bin were stretched evenly."""
        return self._uniforms(*self._located(x))

    def rough_stretch(self, x: Array) -> Array:
        """Returns the weights that the points `x` would have if each bin were stretched evenly."""
        return np.asarray((self._tables[1] * self.bins).take(self._bins_of(x)).prod(axis=0))

    def inverse(self, x: Array) -> Array:
        """Returns the uniforms that go to the points `x`. In the odds t/(1 − t), the spline is a quadratic."""
        index, share = self._located(x)
        share = np.clip(share, 0, 1)
        slope = (1 - share) * self._tables[2].take(index) - share * self._tables[3].take(index)
        return self._uniforms(index, 2 * share / (2 * share + slope + np.sqrt(slope**2 + 4 * share * (1 - share))))

    def stretch(self, x: Array) -> Array:
        """Returns the weights of points that have been moved already."""
        return self(self.inverse(x))
