"""A product of trapezoid rules around each mode, in whitened coordinates whose tails are stretched.

Each mode's grid takes the part of the density where it is the finest, by a smooth partition as in Becke (1988).
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.base.caching import cached_property
from mcgui.reference.posterior.mode import Mode
from mcgui.reference.posterior.surface import Surface

# Nodes are even for about this many sds, then geometric, and from about the second number they spread faster still.
_EVEN, _GEOMETRIC = 3.0, 6.0
_ZOOM = 20.0  # each zoom makes the even part this many times narrower, and the geometric part longer
_SHARPNESS = 12  # of the partition: a grid that is twice as coarse takes 2⁻¹² as much


@dataclass(frozen=True)
class Axis:
    """Evenly spaced nodes. Those of a discrete unknown are its values."""

    low: float
    high: float
    step: float = 1.0
    is_discrete: bool = False
    zooms: int = 0

    @property
    def count(self) -> int:
        return math.ceil((self.high - self.low) / self.step) + 1

    @property
    def nodes(self) -> Array:
        return self.low + self.step * np.arange(self.count, dtype=float)

    @property
    def _scales(self) -> tuple[float, float]:
        return _ZOOM**-self.zooms, _GEOMETRIC * (1 + 2 * self.zooms)

    def stretched(self, nodes: Array) -> Array:
        """Returns the distances of these nodes from the mode, in sds."""
        unit, geometric = self._scales
        return nodes if self.is_discrete else unit * _EVEN * np.sinh(geometric / _EVEN * np.sinh(nodes / geometric))

    def node_at(self, distances: Array) -> Array:
        """Returns the inverse of `stretched`."""
        unit, geometric = self._scales
        return np.asarray(geometric * np.arcsinh(_EVEN / geometric * np.arcsinh(distances / unit / _EVEN)))

    @property
    def log_widths(self) -> Array:
        """Returns the log of the length that each node stands for, in sds."""
        unit, geometric = self._scales
        inner = self.nodes / geometric
        return np.log(self.step * unit * np.cosh(geometric / _EVEN * np.sinh(inner)) * np.cosh(inner))

    def zoomed(self) -> Axis:
        """Returns an axis that reaches as far, with nodes that crowd towards the mode."""
        zoomed = replace(self, zooms=self.zooms + 1)
        low, high = zoomed.node_at(self.stretched(np.array([self.low, self.high]))).tolist()
        return replace(zoomed, low=low, high=high)


@dataclass(frozen=True, eq=False)
class Grid:
    """Its arrays have an axis for the modes and then one for each unknown."""

    surface: Surface
    modes: tuple[Mode, ...]
    axes: tuple[Axis, ...]

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return (len(self.modes), *(axis.count for axis in self.axes))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @cached_property
    def _maps(self) -> tuple[Array, Array]:
        """Returns each mode's origin and matrix, which leave the discrete unknowns as they are."""
        size = self.surface.continuous
        origins = np.array([mode.point for mode in self.modes])
        origins[:, size:] = 0
        matrices = np.tile(np.eye(len(self.axes)), (len(self.modes), 1, 1))
        matrices[:, :size, :size] = [mode.root for mode in self.modes]
        return origins, matrices

    def points_at(self, indices: list[Array]) -> Array:
        """Returns the points with these indices into its arrays. Those of continuous axes may be fractions."""
        origins, matrices = self._maps
        mode = indices[0].astype(np.intp)
        offsets = [axis.stretched(axis.low + axis.step * i) for axis, i in zip(self.axes, indices[1:], strict=True)]
        rows = range(len(self.axes))
        return np.array([sum((matrices[mode, i, j] * offsets[j] for j in rows), origins[mode, i]) for i in rows])

    @cached_property
    def _indices(self) -> list[Array]:
        return list(np.indices(self.shape, dtype=float, sparse=True))

    @cached_property
    def points(self) -> Array:
        """Returns a column for each node."""
        return self.points_at(self._indices).reshape(len(self.axes), -1)

    @cached_property
    def _heights(self) -> Array:
        return self.surface.heights(self.points.T).reshape(self.shape)

    @cached_property
    def values(self) -> Array:
        return self.surface.space.values(self.points).reshape(-1, *self.shape)

    @cached_property
    def shown(self) -> Array:
        return self.show(self.values.reshape(len(self.axes), -1)).reshape(-1, *self.shape)

    def show(self, values: Array) -> Array:
        shown = np.empty((len(self.surface.target.shown), values.shape[1]))
        for batch in self.surface.batches(values.shape[1]):
            shown[:, batch] = self.surface.target.show(values[:, batch])
        return shown

    @cached_property
    def _weights_and_log_mass(self) -> tuple[Array, float]:
        log_volumes = np.linalg.slogdet(self._maps[1])[1]
        log_cells = log_volumes.reshape(self._indices[0].shape)
        for axis, index in zip(self.axes[: self.surface.continuous], self._indices[1:], strict=False):
            log_cells = log_cells + axis.log_widths.reshape(index.shape)
        logs = self._heights + log_cells
        top = logs.max()
        weights = np.exp(logs - top)
        if len(self.modes) > 1:
            weights *= self._partition(log_volumes)
        return weights / weights.sum(), float(top + np.log(weights.sum()))

    @property
    def weights(self) -> Array:
        """Returns each node's share of the mass."""
        return self._weights_and_log_mass[0]

    @property
    def log_mass(self) -> float:
        return self._weights_and_log_mass[1]

    def _partition(self, log_volumes: Array) -> Array:
        size, count = self.surface.continuous, len(self.modes)
        spacings = np.empty((count, self.size))  # squared
        for index, mode in enumerate(self.modes):
            whitened = np.linalg.inv(mode.root) @ (self.points[:size] - mode.point[:size, None])
            spacings[index] = (_EVEN**2 + (whitened * whitened).sum(axis=0)) * np.exp(2 * log_volumes[index] / size)
        claims = (spacings.min(axis=0) / spacings) ** (_SHARPNESS / 2)
        shares = (claims / claims.sum(axis=0)).reshape(count, *self.shape)
        return np.asarray(shares[np.arange(count), np.arange(count)])

    @cached_property
    def is_lost(self) -> Mask:
        """Returns the nodes at which rounding or overflow has hidden the density."""
        size = self.surface.continuous
        low, high = (bound[:size].reshape(-1, *(1 for _ in self.shape)) for bound in self.surface.bounds)
        is_inside = ((self.values[:size] > low) & (self.values[:size] < high)).all(axis=0)
        may_vanish = self.surface.target.has_walls or size < len(self.axes)
        return np.asarray(np.isinf(self._heights) & ~(is_inside & may_vanish))

    def open_ends(self, row: int) -> tuple[bool, bool]:
        """Returns whether the unknown goes on below its axis, and above."""
        axis, unknown = self.axes[row], self.surface.target.unknowns[row]
        return not axis.is_discrete or axis.low > unknown.low, not axis.is_discrete or axis.high < unknown.high

    def profile(self, array: Array, row: int) -> Array:
        """Returns the sums of an array over all but one unknown's axis."""
        return np.asarray(array.sum(axis=tuple(other for other in range(array.ndim) if other != row + 1)))
