"""A map of the unit cube that crowds points where an integrand is large, learned as in Lepage's VEGAS.

VEGAS stretches each bin evenly, and the steps between bins would spoil Sobol points. Here the stretch
is piecewise linear instead, so a smooth integrand stays continuous.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcgui.formula.tree import Array

_DEFENCE = 0.02  # the share of each variable's points that stays spread evenly, which bounds the weights


@dataclass(frozen=True)
class Warp:
    slopes: Array  # for each variable, dx/du at evenly spaced knots of u

    @staticmethod
    def even(dimensions: int) -> Warp:
        return Warp(np.ones((dimensions, 2)))

    @property
    def bins(self) -> int:
        return self.slopes.shape[1] - 1

    @cached_property
    def knots(self) -> Array:
        widths = (self.slopes[:, 1:] + self.slopes[:, :-1]) / (2 * self.bins)
        return np.column_stack([np.zeros(len(widths)), widths.cumsum(axis=1)])

    def __call__(self, u: Array) -> Array:
        """Moves `u` in place, and returns the weights."""
        weight = np.ones(u.shape[1])
        for row, slopes, rises, knots in zip(u, self.slopes, np.diff(self.slopes), self.knots, strict=True):
            row *= self.bins
            whole = np.floor(row)
            row -= whole
            index = whole.astype(np.intp)
            start, slope = slopes.take(index, mode="clip"), rises.take(index, mode="clip")
            slope *= row
            slope += start
            weight *= slope
            slope += start
            row *= slope
            row *= 0.5 / self.bins
            row += knots.take(index, mode="clip")
            np.minimum(row, 1 - 2.0**-53, out=row)
        return weight

    def refined(self, u: Array, terms: Array, bins: int) -> Warp:
        """The next map, from the weighted `terms` that this one gave for the uniforms `u`."""
        largest = np.abs(terms).max()
        if not 0 < largest < np.inf:
            return self
        squares = np.square(terms / largest)
        edges = np.tile(np.linspace(0, 1 - 2.0**-53, bins + 1), (len(u), 1))
        self(edges)
        mass = np.array([np.bincount((row * bins).astype(np.intp), squares, bins) for row in u])
        # Where a few terms carry the sum, the bins are mostly noise: smooth more, and move less.
        evidence = squares.sum() ** 2 / np.square(squares).sum() / bins
        if evidence < 8:
            padded = np.pad(mass, ((0, 0), (1, 1)), mode="edge")
            mass = (padded[:, :-2] + 2 * mass + padded[:, 2:]) / 4
        mass = np.sqrt(mass)
        trust = 1.0 if len(u) == 1 else min(1.0, 0.3 + evidence / len(u))
        mass = trust * mass / mass.sum(axis=1, keepdims=True) + (1 - trust) / bins
        mass = (1 - _DEFENCE) * mass + _DEFENCE * np.diff(edges)
        cumulative = np.column_stack([np.zeros(len(u)), mass.cumsum(axis=1)])
        shares = np.linspace(0, 1, bins + 1)
        inverse = np.array([np.interp(shares, row / row[-1], shares) for row in cumulative]) * (1 - 2.0**-53)
        self(inverse)
        log_widths = np.log(np.maximum(np.diff(inverse), 1e-15))
        ends = 1.5 * log_widths[:, [0, -1]] - 0.5 * log_widths[:, [1, -2]]
        slopes = np.exp(np.column_stack([ends[:, 0], (log_widths[:, 1:] + log_widths[:, :-1]) / 2, ends[:, 1]]))
        return Warp(slopes / Warp(slopes).knots[:, -1:])

    def inverse(self, x: Array) -> Array:
        """The uniforms that the first variable's map sends to `x`."""
        index = np.clip(np.searchsorted(self.knots[0], x) - 1, 0, self.bins - 1)
        start, rise = self.slopes[0, index], np.diff(self.slopes[0])[index]
        gap = (x - self.knots[0, index]) * self.bins
        return np.asarray((index + 2 * gap / (start + np.sqrt(np.maximum(start**2 + 2 * rise * gap, 0)))) / self.bins)
