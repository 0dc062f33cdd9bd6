"""Following a ridge that bends, such as a b = 1, to see whether its mass has an end.

One coordinate is held ever further out while the others climb. The mass around each summit is its marginal density.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array
from mcgui.probability.posterior.target import Space
from mcgui.reference.posterior.climbing.climb import climb
from mcgui.reference.posterior.improper import LEAST_POWER
from mcgui.reference.posterior.surface import Surface

_DISTANCES = np.geomspace(10, 1e11, 6)  # in sizes of the coordinate; as far as straight rays go
_PLAIN_FALL = 3.0  # in the log mass from one distance to the next, after which the ridge is not followed
_MOST_HELD = 2  # coordinates that are tried


@dataclass(frozen=True, eq=False)
class _Held(Space):
    """A density with one coordinate held at a value. A standard normal one takes its place."""

    space: Space
    row: int
    value: float

    def _held(self, points: Array) -> Array:
        points = points.copy()
        points[self.row] = self.value
        return points

    def log_density(self, points: Array) -> Array:
        return np.asarray(self.space.log_density(self._held(points)) - points[self.row] ** 2 / 2)

    def with_gradient(self, points: Array) -> tuple[Array, Array]:
        logs, gradient = self.space.with_gradient(self._held(points))
        gradient[self.row] = -points[self.row]
        return logs - points[self.row] ** 2 / 2, gradient


def endless_ridge(surface: Surface, summit: Array, frame: Array) -> Array | None:
    """Returns the axis along which a ridge from this summit has infinite mass, among those where its frame is long."""
    sizes = surface.sizes(summit)
    rows = np.argsort(-np.abs(frame).max(axis=0) / sizes, kind="stable")
    for row in rows[~surface.is_logarithm[rows]][:_MOST_HELD]:
        for side in (1, -1):
            if _never_thins(surface, summit, int(row), side * sizes[row]):
                return np.asarray(side * np.eye(len(summit))[row])
    return None


def _never_thins(surface: Surface, summit: Array, row: int, unit: float) -> bool:
    place, mass, rise = summit.copy(), -math.inf, 0.0
    place[row] = 0
    for distance in _DISTANCES:
        top = climb(Surface(surface.target, _Held(surface.space, row, summit[row] + unit * distance)), place[None])
        if not top.is_level.any():
            return False
        place, before = top.places[0], mass
        mass = top.heights[0] + top.log_volumes[0] + (1 + LEAST_POWER) * math.log(distance)
        if (rise := mass - before) < -_PLAIN_FALL:
            return False
    return rise > 0
