"""The mass on one side of a boundary: a condition's probability, or a quantity's distribution function.

Adding up the nodes on one side would be wrong by a step's worth. Instead each line of the grid is integrated as a
Fourier series, up to the very places where it crosses the boundary.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcgui.base.arrays import Array, Indices, Mask
from mcgui.base.caching import cached_property
from mcgui.reference.posterior.cubature.grid import Grid

_NEGLIGIBLE = 1e-13  # the mass of a cell in which a crossing need not be found
_SECANT_STEPS, _FOUND = 3, 1e-11  # the search ends once the mass that a step moves in all is this small
_HALVINGS = 24  # of a cell, to find where a condition changes
BISECTED = 2.0 ** (1 - _HALVINGS)  # the share of a cell to which that place is known
_FEW_ORDERS = 40  # a series with no more is summed quickest by Horner's rule, an order at a time
_MOST_TERMS = 400_000  # of all the series together; a boundary that needs more is crossed too often to follow


@dataclass(frozen=True, eq=False)
class Lines:
    """One quantity on a grid, along the continuous axis on which it changes most."""

    grid: Grid
    index: int  # among the quantities on show

    @cached_property
    def _axis(self) -> int:
        changes = []
        for axis in range(1, self.grid.surface.continuous + 1):
            shown, weights = (array.swapaxes(0, axis) for array in (self.grid.shown[self.index], self.grid.weights))
            change = weights[1:] * np.abs(shown[1:] - shown[:-1])
            changes.append(change[np.isfinite(change)].sum() / self.grid.axes[axis - 1].step)
        return int(np.argmax(changes)) + 1 if changes else 0

    def _lined(self, array: NDArray[Any]) -> NDArray[Any]:
        return array.swapaxes(self._axis, -1).reshape(-1, array.shape[self._axis])

    @cached_property
    def shown(self) -> Array:
        return self._lined(self.grid.shown[self.index])

    @cached_property
    def weights(self) -> Array:
        return self._lined(self.grid.weights)

    @cached_property
    def _series(self) -> NDArray[np.complex128]:
        """Returns the coefficients of each line's integral, without the linear term, in a row for each order."""
        orders = np.arange(1, (self.weights.shape[1] + 1) // 2)
        return np.asarray(np.fft.rfft(self.weights).T[orders] / (1j * math.pi * orders[:, None]))

    @cached_property
    def _running(self) -> Array:
        """Returns the sums of each line's nodes so far."""
        return self.weights.cumsum(axis=1)

    @cached_property
    def _starts(self) -> Array:
        """Returns each line's series half a step before its first node."""
        lines = np.arange(len(self.weights))
        return self._integrals(lines, np.full(len(lines), -0.5))

    @cached_property
    def _has_mass(self) -> Mask:
        """Returns for each cell, which lies between two nodes of a line, whether it matters."""
        return self.weights[:, 1:] + self.weights[:, :-1] > _NEGLIGIBLE

    def is_atom(self, value: float) -> bool:
        """Returns whether the quantity stays at this value from one node to the next."""
        is_there = self.shown == value
        return not self._axis or bool((is_there[:, 1:] & is_there[:, :-1] & self._has_mass).any())

    def shares_below(self, marks: Array) -> Array:
        """Returns the mass where the quantity is at most each of these marks, or NaN where that is out of reach."""
        is_below = self.shown <= marks[:, None, None]
        shares: Array = np.einsum("mln,ln->m", is_below, self.weights)
        is_crossed = (is_below[:, :, 1:] != is_below[:, :, :-1]) & self._has_mass
        mark, lines, nodes = np.unravel_index(np.flatnonzero(is_crossed), is_crossed.shape)
        if not len(mark):
            return shares
        if len(mark) * self.weights.shape[1] > _MOST_TERMS:
            return shares * np.nan
        places = self._crossings(lines, nodes, marks[mark])
        # The nodes have counted each line up to the middle of the cell, and the series puts that right.
        corrections = self._integrals(lines, places) - self._starts[lines] - self._running[lines, nodes]
        return shares + np.bincount(mark, np.where(is_below[mark, lines, nodes], corrections, -corrections), len(marks))

    def _integrals(self, lines: Indices, places: Array) -> Array:
        turns = places / self.weights.shape[1]
        wave, series = np.exp(2j * math.pi * turns), self._series.take(lines, axis=1)
        if len(series) > _FEW_ORDERS:
            total = (series * np.broadcast_to(wave, series.shape).cumprod(axis=0)).sum(axis=0)
        else:
            total = reduce(lambda higher, row: (higher + row) * wave, series[::-1], 0 * wave)
        return np.asarray(self._running[lines, -1] * turns + total.real)

    @cached_property
    def _nodes(self) -> Indices:
        return self._lined(np.arange(self.grid.size).reshape(self.grid.shape))

    def _crossings(self, lines: Indices, nodes: Indices, marks: Array) -> Array:
        """Returns where the quantity meets its mark in each of these cells, in steps along the line."""
        grid, axis = self.grid, self.grid.axes[self._axis - 1]
        first, second = (grid.points.take(self._nodes[lines, end], axis=1) for end in (nodes, nodes + 1))
        before, after = self.shown[lines, nodes] - marks, self.shown[lines, nodes + 1] - marks

        def excess(fractions: Array) -> Array:
            values = grid.surface.space.values(first + fractions * (second - first))
            return np.asarray(grid.show(values)[self.index] - marks)

        if grid.surface.target.shown[self.index].is_condition:
            fractions = np.full(len(lines), 0.5)
            for halving in range(2, _HALVINGS):
                fractions += np.where(excess(fractions) == before, 1, -1) * 0.5**halving
        else:
            fractions = _roots(excess, before, after, self.weights[lines, nodes] + self.weights[lines, nodes + 1])
        distances = axis.stretched(axis.nodes)
        return (axis.node_at(distances[nodes] + fractions * np.diff(distances)[nodes]) - axis.low) / axis.step


def _roots(excess: Callable[[Array], Array], before: Array, after: Array, masses: Array) -> Array:
    """Returns how far into each cell an excess vanishes, given its values at the two ends."""
    is_late = np.abs(after) < np.abs(before)
    last, at_last = is_late * 1.0, np.where(is_late, after, before)
    fractions = before / (before - after)
    for _ in range(_SECANT_STEPS):
        reached = excess(fractions)
        step = reached * (fractions - last) / (at_last - reached)
        last, at_last = fractions, reached
        fractions = np.minimum(np.maximum(fractions + np.where(np.isfinite(step), step, 0.0), 0), 1)
        if (np.abs(fractions - last) * masses).sum() < _FOUND:
            break
    return np.asarray(fractions)
