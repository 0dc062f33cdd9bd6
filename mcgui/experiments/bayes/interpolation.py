"""A long sample's log likelihood at many draws, to within rounding, without a term for every pair.

The line is cut at the powers of two, and each piece is halved again and again. On a piece, the observations whose terms
are smooth are summed into one Chebyshev series. The rest pass to its halves, until so few are left that a plain sum is
quicker. This is the idea of a tree code (Barnes and Hut), and it serves kinks and edges as well as smooth densities.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import chebyshev

from mcgui.base.arrays import Array, Indices, Mask, Numeric
from mcgui.base.threads import raise_if_cancelled

_NODES = 24  # log θ needs 21 between two powers of two
_PLACES = np.cos(np.linspace(math.pi, 0, _NODES))
_TAIL = 3  # the last coefficients, which measure what a series leaves out
_ROUNDING = 2e-14  # of a term's least size on the piece, or of 1; a smooth term's last coefficients are within it
_LEAST_DRAWS = 32  # on a piece; fewer cost less than its nodes
_LEAST_TERMS = 1 << 15  # on a piece; fewer cost less than its calls
_NARROWEST = 2.0**-36  # of a piece's distance from 0, so that its nodes stay distinct
_LARGEST = 2.0**1000  # of a draw, and of its reciprocal, so that the ends of its piece are ordinary floats
_CHUNK = 4096  # observations that are tabled at once, which bounds the memory


@dataclass(frozen=True)
class _Piece:
    low: float
    high: float
    level: float  # is added to the series, which so keeps its digits; −∞ if some observation is impossible throughout
    series: Array
    rough: Indices  # the observations that it leaves out

    def unit(self, theta: Array) -> Array:
        return (theta - (self.low + self.high) / 2) / ((self.high - self.low) / 2)

    def __call__(self, theta: Array) -> Array:
        return np.asarray(chebyshev.chebval(self.unit(theta), self.series))


class InterpolatedSum:
    """A piece depends on its ends alone, so the order in which threads fill the cache cannot change a number."""

    def __init__(
        self,
        points: Array,
        weights: Array,
        terms: Callable[[Array, Array], Array],
        critical_values: Callable[[Array, Array], Iterable[Numeric]],
        plain_sum: Callable[[Array, Indices], Array],
    ) -> None:
        self._points, self._weights = points, weights
        self._terms, self._critical_values, self._plain_sum = terms, critical_values, plain_sum
        self._whole = _Piece(-_LARGEST, _LARGEST, 0.0, np.zeros(1), np.arange(len(points)))
        self._pieces: dict[tuple[float, float], _Piece] = {}

    @np.errstate(all="ignore")
    def __call__(self, theta: Array) -> Array:
        order = np.argsort(theta)
        ordered, total = theta[order], np.empty(len(theta))
        is_ordinary = (np.abs(ordered) < _LARGEST) & (np.abs(ordered) > 1 / _LARGEST)
        powers = np.where(is_ordinary, np.ldexp(np.copysign(0.5, ordered), np.frexp(ordered)[1]), 0.0)
        starts = np.flatnonzero(np.diff(powers, prepend=np.nan))
        for power, part in zip(powers[starts].tolist(), np.split(order, starts[1:]), strict=False):
            total[part] = self._within(self._whole, min(power, 2 * power), max(power, 2 * power), theta[part])
        return total

    def _within(self, outer: _Piece, low: float, high: float, theta: Array) -> Array:
        """Returns the sum at sorted draws between two ends, which lie in the piece `outer`."""
        raise_if_cancelled()
        is_few = len(theta) < _LEAST_DRAWS or len(theta) * len(outer.rough) < _LEAST_TERMS
        if is_few or high - low <= _NARROWEST * abs(high):
            smooth = 0.0 if outer is self._whole else outer(theta)
            return self._plain_sum(theta, outer.rough) + smooth + outer.level
        if (low, high) not in self._pieces:
            self._pieces[low, high] = self._narrowed(outer, low, high)
        piece, middle = self._pieces[low, high], (low + high) / 2
        cut = int(theta.searchsorted(middle))
        halves = (low, middle, theta[:cut]), (middle, high, theta[cut:])
        return np.concatenate([self._within(piece, *half) for half in halves if len(half[2])])

    def _narrowed(self, outer: _Piece, low: float, high: float) -> _Piece:
        """Returns a part of a piece, with those of its rough observations that are smooth there."""
        centre, half = (low + high) / 2, (high - low) / 2
        nodes = centre + half * _PLACES
        to_series = np.linalg.inv(chebyshev.chebvander((nodes - centre) / half, _NODES - 1))  # the nodes as rounded
        level, values, rough = outer.level, outer(nodes), []
        for first in range(0, len(outer.rough), _CHUNK):
            which = outer.rough[first : first + _CHUNK]
            table = self._terms(nodes[:, None], self._points[None, which])
            changes = table - table[0]
            tail = np.abs(np.einsum("kn,ni->ki", to_series[-_TAIL:], changes)).max(axis=0)
            is_gentle = ~self._has_breakpoint(nodes, self._points[which])
            is_smooth = is_gentle & (tail < _ROUNDING * (1 + np.abs(table).min(axis=0)))
            is_summed = is_smooth | (is_gentle & (table.max(axis=0) == -np.inf))
            level += float((table[0] * self._weights[which])[is_summed].sum())
            values = values + np.einsum("ni,i->n", changes[:, is_smooth], self._weights[which[is_smooth]])
            rough.append(which[~is_summed])
        series = np.einsum("kn,n->k", to_series, values - values[0])
        return _Piece(low, high, level + values[0], series, np.concatenate(rough))

    def _has_breakpoint(self, nodes: Array, points: Array) -> Mask:
        """Returns which terms might hide a peak or a step between the nodes, as a critical expression changes sign."""
        found = np.zeros(len(points), dtype=bool)
        for values in self._critical_values(nodes[:, None], points[None, :]):
            least, greatest = np.atleast_2d(values).min(axis=0), np.atleast_2d(values).max(axis=0)
            found |= ~((least > 0) | (greatest < 0) | (least == greatest))
        return found
