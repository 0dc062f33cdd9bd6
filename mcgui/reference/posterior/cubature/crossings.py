"""The mass on one side of a boundary: a condition's probability, or a quantity's distribution function.

Adding up the nodes on one side would be wrong by a step's worth. Instead each line of the grid is integrated as a
Fourier series, up to the very places where it crosses the boundary.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mcgui.base.arrays import Array, Indices
from mcgui.base.caching import cached_property
from mcgui.reference.posterior.cubature.grid import Grid

_NEGLIGIBLE = 1e-13  # the mass of a cell in which a crossing need not be found
_SECANT_STEPS = 3
_HALVINGS = 24  # of a cell, to find where a condition changes
BISECTED = 2.0 ** (1 - _HALVINGS)  # the share of a cell to which that place is known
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

    def _lined(self, array: Array) -> Array:
        return np.moveaxis(array, self._axis, -1).reshape(-1, array.shape[self._axis])

    @cached_property
    def shown(self) -> Array:
        return self._lined(self.grid.shown[self.index])

    @cached_property
    def weights(self) -> Array:
        return self._lined(self.grid.weights)

    @cached_property
    def _series(self) -> NDArray[np.complex128]:
        """Returns the coefficients of each line's integral, without the linear term."""
        count = self.weights.shape[1]
        orders = np.arange(1, (count + 1) // 2)
        return np.asarray(np.fft.rfft(self.weights)[:, orders] / (1j * math.pi * orders))

    @cached_property
    def _totals(self) -> Array:
        return np.asarray(self.weights.sum(axis=1))

    @cached_property
    def _cells(self) -> tuple[Indices, Indices, Array, Array]:
        """Returns the line and the first node of each cell that has mass, and the quantity at its two ends."""
        lines, nodes = np.nonzero(self.weights[:, 1:] + self.weights[:, :-1] > _NEGLIGIBLE)
        return lines, nodes, self.shown[lines, nodes], self.shown[lines, nodes + 1]

    def is_atom(self, value: float) -> bool:
        """Returns whether the quantity stays at this value from one node to the next."""
        _, _, before, after = self._cells
        return not self._axis or bool(((before == value) & (after == value)).any())

    def shares_below(self, marks: Array) -> Array:
        """Returns the mass where the quantity is at most each of these marks, or NaN where that is out of reach."""
        is_below = self.shown <= marks[:, None, None]
        shares: Array = np.asarray((is_below * self.weights).sum(axis=(1, 2)))
        lines, nodes, before, after = self._cells
        mark, cell = np.nonzero((before <= marks[:, None]) != (after <= marks[:, None]))
        if not len(cell):
            return shares
        count = self.weights.shape[1]
        if len(cell) * count > _MOST_TERMS:
            return shares * np.nan
        lines, nodes, before, after = lines[cell], nodes[cell], before[cell] - marks[mark], after[cell] - marks[mark]
        places = nodes + self._fractions(lines, nodes, marks[mark], before, after)
        # The nodes have counted each line up to the middle of the cell, and the series puts that right.
        corrections = self._integrals(lines, places) - self._running[lines, nodes]
        return shares + np.bincount(mark, np.where(before <= 0, corrections, -corrections), len(marks))

    @cached_property
    def _running(self) -> Array:
        """Returns the sums of each line's nodes so far, from the same zero as the series."""
        starts = self._integrals(np.arange(len(self.weights)), np.full(len(self.weights), -0.5))
        return np.asarray(self.weights.cumsum(axis=1) + starts[:, None])

    def _integrals(self, lines: Indices, places: Array) -> Array:
        count, series = self.weights.shape[1], self._series[lines]
        waves = np.broadcast_to(np.exp(2j * math.pi / count * places)[:, None], series.shape).cumprod(axis=1)
        return np.asarray(self._totals[lines] * places / count + (series * waves).real.sum(axis=1))

    def _fractions(self, lines: Indices, nodes: Indices, marks: Array, before: Array, after: Array) -> Array:
        """Returns how far into each cell the quantity meets its mark, given its excess at the two ends."""
        grid = self.grid
        others = grid.shape[: self._axis] + grid.shape[self._axis + 1 :]
        indices = [index.astype(float) for index in np.unravel_index(lines, others)]

        def excess(fractions: Array) -> Array:
            points = grid.points_at([*indices[: self._axis], nodes + fractions, *indices[self._axis :]])
            return np.asarray(grid.show(grid.surface.space.values(points))[self.index] - marks)

        if grid.surface.target.shown[self.index].is_condition:
            fractions = np.full(len(lines), 0.5)
            for halving in range(2, _HALVINGS):
                fractions += np.where(excess(fractions) == before, 1, -1) * 0.5**halving
            return fractions
        last, at_last = (np.abs(after) < np.abs(before)) * 1.0, np.where(np.abs(after) < np.abs(before), after, before)
        fractions = before / (before - after)
        for _ in range(_SECANT_STEPS):
            reached = excess(fractions)
            step = reached * (fractions - last) / (at_last - reached)
            last, at_last = fractions, reached
            fractions = np.clip(fractions + np.where(np.isfinite(step), step, 0.0), 0, 1)
        return np.asarray(fractions)
