"""A long sample's log likelihood, to within rounding, without a term for every pair of a value and an observation.

Wherever a term is smooth, in θ or in x, a Chebyshev series through a few nodes stands in for it. Terms that are not,
as at a kink, an edge or a narrow peak, are summed as they are.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.polynomial import chebyshev

from mcgui.base.arrays import Array, Indices, Mask, Numeric
from mcgui.base.threads import ordered_map, raise_if_cancelled

_NODES = 24  # log θ needs 21 between two powers of two
_PLACES = np.cos(np.linspace(math.pi, 0, _NODES))
_TAIL = 3  # the last coefficients, which measure what a series leaves out
_ROUNDING = 2e-14  # of a term's least size on the piece, or of 1; a smooth term's last coefficients are within it
_LAST_BIT = 2.0**-53  # of a piece's level; smaller coefficients are not worth evaluating
_LEAST_DRAWS = 32  # on a piece; fewer cost less than its nodes
_LEAST_TERMS = 1 << 15  # on a piece; fewer cost less than its calls
_NARROWEST = 2.0**-36  # of a piece's distance from 0, so that its nodes stay distinct
_LARGEST = 2.0**1000  # of a draw, and of its reciprocal, so that the ends of its piece are ordinary floats
_CHUNK = 4096  # columns that are tabled at once, which bounds the memory
_NODE_COST = 3  # in terms of a plain sum, since a node is also tested


@dataclass(frozen=True)
class Terms:
    """The distinct observations, in order, with functions of θ and x."""

    points: Array
    weights: Array
    at: Callable[[Array, Array], Array]
    critical_values: Callable[[Array, Array], Iterable[Numeric]]  # a term can be sharp only where one changes sign
    plain_sum: Callable[[Array, Indices], Array]

    def table(self, theta: Array, x: Array, to_series: Array) -> tuple[Array, Mask, Mask]:
        """Returns the terms, with a row for each node; which columns have no breakpoint; and which are smooth."""
        table = self.at(theta, x)
        is_gentle = np.ones(table.shape[1], dtype=bool)
        for values in self.critical_values(theta, x):
            least, greatest = np.atleast_2d(values).min(axis=0), np.atleast_2d(values).max(axis=0)
            is_gentle &= (least > 0) | (greatest < 0) | (least == greatest)
        tail = np.abs(np.einsum("kn,ni->ki", to_series[-_TAIL:], table - table[0])).max(axis=0)
        return table, is_gentle, is_gentle & (tail < _ROUNDING * (1 + np.abs(table).min(axis=0)))


@dataclass(frozen=True)
class _Span:
    low: float
    high: float

    @property
    def is_too_narrow(self) -> bool:
        return not self.high - self.low > _NARROWEST * abs(self.high)

    def unit(self, values: Array) -> Array:
        return (values - (self.low + self.high) / 2) / ((self.high - self.low) / 2)

    def nodes(self) -> tuple[Array, Array]:
        """Returns the nodes, and the matrix that turns values at them, as they are rounded, into a series."""
        nodes = (self.low + self.high) / 2 + (self.high - self.low) / 2 * _PLACES
        return nodes, np.asarray(np.linalg.inv(chebyshev.chebvander(self.unit(nodes), _NODES - 1)), dtype=float)


@dataclass(frozen=True)
class _Piece:
    span: _Span
    level: float  # is added to the series, which so keeps its digits; −∞ if some observation is impossible throughout
    series: Array
    rough: Indices  # the observations that it leaves out

    def __call__(self, theta: Array) -> Array:
        if len(self.series) == 1:
            return np.full(len(theta), self.series[0])  # even where a draw is infinite
        return np.asarray(chebyshev.chebval(self.span.unit(theta), self.series))


class SumAtDraws:
    """For values of θ that crowd together. It is a tree code, after Barnes and Hut.

    The line is cut at the powers of two, and each piece is halved again and again. On a piece, the smooth terms are
    summed into one series, and the rest pass to its halves. A piece depends on its ends alone, so the order in which
    threads fill the cache cannot change a number.
    """

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._whole = _Piece(_Span(-_LARGEST, _LARGEST), 0.0, np.zeros(1), np.arange(len(terms.points)))
        self._pieces: dict[_Span, _Piece] = {}

    @np.errstate(all="ignore")
    def __call__(self, theta: Array) -> Array:
        order = np.argsort(theta)
        ordered, total = theta[order], np.empty(len(theta))
        is_ordinary = (np.abs(ordered) < _LARGEST) & (np.abs(ordered) > 1 / _LARGEST)
        powers = np.where(is_ordinary, np.ldexp(np.copysign(0.5, ordered), np.frexp(ordered)[1]), 0.0)
        starts = np.flatnonzero(np.diff(powers, prepend=np.nan))
        spans = [_Span(*sorted((power, 2 * power))) for power in powers[starts].tolist()]
        total[order] = self._within(self._whole, ordered, spans, [*starts.tolist(), len(theta)])
        return total

    def _within(self, outer: _Piece, theta: Array, spans: Sequence[_Span], cuts: Sequence[int]) -> Array:
        """Returns the sum at sorted draws in a piece. The cuts share them out among some parts of it."""
        raise_if_cancelled()
        total, is_left = np.empty(len(theta)), np.ones(len(theta), dtype=bool)
        for span, (start, stop) in zip(spans, pairwise(cuts), strict=True):
            part = theta[start:stop]
            if len(part) < _LEAST_DRAWS or len(part) * len(outer.rough) < _LEAST_TERMS or span.is_too_narrow:
                continue
            if span not in self._pieces:
                self._pieces[span] = self._narrowed(outer, span)
            middle = (span.low + span.high) / 2
            halves, ends = (
                (_Span(span.low, middle), _Span(middle, span.high)),
                (0, int(part.searchsorted(middle)), len(part)),
            )
            total[start:stop], is_left[start:stop] = self._within(self._pieces[span], part, halves, ends), False
        if len(left := theta[is_left]):
            total[is_left] = self._terms.plain_sum(left, outer.rough) + outer(left) + outer.level
        return total

    def _narrowed(self, outer: _Piece, span: _Span) -> _Piece:
        """Returns a part of a piece, with those of its rough observations that are smooth there."""
        nodes, to_series = span.nodes()
        level, values, rough = outer.level, outer(nodes), []
        for first in range(0, len(outer.rough), _CHUNK):
            which = outer.rough[first : first + _CHUNK]
            table, is_gentle, is_smooth = self._terms.table(nodes[:, None], self._terms.points[None, which], to_series)
            weights, is_summed = self._terms.weights[which], is_smooth | (is_gentle & (table.max(axis=0) == -np.inf))
            level += float((table[0] * weights)[is_summed].sum())
            values = values + np.einsum("ni,i->n", (table - table[0])[:, is_smooth], weights[is_smooth])
            rough.append(which[~is_summed])
        series = np.einsum("kn,n->k", to_series, values - values[0])
        level += float(values[0])
        return _Piece(span, level, chebyshev.chebtrim(series, _LAST_BIT * abs(level)), np.concatenate(rough))


class _Group:
    """Neighbouring observations, and weighted nodes that have the same sum of any polynomial in x."""

    def __init__(self, terms: Terms, which: Indices) -> None:
        self._terms, self._which = terms, which
        points = terms.points[which]
        self._span = _Span(float(points[0]), float(points[-1]))
        if not self._span.is_too_narrow:
            self._nodes, self._to_series = self._span.nodes()
            sums = np.einsum("i,ik->k", terms.weights[which], chebyshev.chebvander(self._span.unit(points), _NODES - 1))
            self._weights = np.einsum("k,kn->n", sums, self._to_series)

    @np.errstate(all="ignore")
    def sum(self, theta: Array) -> Array:
        if self._span.is_too_narrow:
            return self._terms.plain_sum(theta, self._which)
        table, _, is_smooth = self._terms.table(theta[None, :], self._nodes[:, None], self._to_series)
        total: Array = np.einsum("n,ni->i", self._weights, table)
        total[~is_smooth] = self._terms.plain_sum(theta[~is_smooth], self._which)
        return total


class SumByGroups:
    """For values of θ that are spread thinly, as the nodes of quadrature are over the whole line."""

    @np.errstate(all="ignore")
    def __init__(self, terms: Terms) -> None:
        count = len(terms.points)
        # The nodes of all groups then cost as much as the plain sum of one.
        parts = np.array_split(np.arange(count), math.isqrt(count // (_NODE_COST * _NODES)))
        self._groups = [_Group(terms, which) for which in parts]

    @np.errstate(all="ignore")
    def __call__(self, theta: Array) -> Array:
        totals = [np.empty(0)]
        for first in range(0, len(theta), _CHUNK):
            part = theta[first : first + _CHUNK]
            totals.append(np.sum(list(ordered_map(partial(_Group.sum, theta=part), self._groups)), axis=0))
        return np.concatenate(totals)
