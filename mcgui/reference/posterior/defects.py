"""Which moments of a quantity are infinite: those for which density × |quantity|^order has no end of mass."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.streams import PILOT
from mcgui.probability.posterior.target import Space, Target
from mcgui.reference.posterior.improper import describe, endless_direction
from mcgui.reference.posterior.mode import Landscape
from mcgui.reference.posterior.poles import poles
from mcgui.reference.posterior.surface import Surface
from mcgui.reference.variance import Defect, DefectKind

_ORDERS = (4, 2, 1)  # a finite moment vouches for those after it


@dataclass(frozen=True, eq=False)
class _Tilted(Space):
    """A density times a power of the largest of some quantities. Its gradient, the density's own, only finds ridges."""

    target: Target
    space: Space
    indices: Sequence[int]
    order: int

    def log_density(self, points: Array) -> Array:
        sizes = np.fmax.reduce(np.abs(self.target.show(self.values(points))[list(self.indices)]))
        return np.asarray(self.space.log_density(points) + self.order * np.log(sizes))

    def with_gradient(self, points: Array) -> tuple[Array, Array]:
        return self.space.with_gradient(points)

    def values(self, points: Array) -> Array:
        return self.space.values(points)


def moment_defects(target: Target, landscape: Landscape) -> list[tuple[Defect | None, Defect | None]]:
    """Returns what is wrong with each quantity's mean, and with the mean of its square."""
    numbers = [index for index, shown in enumerate(target.shown) if not shown.is_condition]
    defects: list[tuple[Defect | None, Defect | None]] = [(None, None)] * len(target.shown)
    has_tails = bool(numbers and _where_infinite(target, landscape, numbers, _ORDERS[0]))
    for index, found in poles(Surface(target, landscape.space), landscape.modes, numbers).items():
        places = {order: pole.where for pole in found[::-1] for order in _ORDERS if pole.is_endless(order)}
        for order in _ORDERS if has_tails else ():
            if not (where := _where_infinite(target, landscape, [index], order)):
                break
            places[order] = where
        defects[index] = _defect(places.get(1), places.get(2)), _defect(places.get(2), places.get(4))
    return defects


def _defect(no_mean: str | None, no_variance: str | None) -> Defect | None:
    if no_mean:
        return Defect(DefectKind.UNDEFINED_MEAN, no_mean)
    return Defect(DefectKind.INFINITE_VARIANCE, no_variance) if no_variance else None


def _where_infinite(target: Target, landscape: Landscape, indices: Sequence[int], order: int) -> str:
    surface, mode = Surface(target, _Tilted(target, landscape.space, indices, order)), landscape.modes[0]
    direction = endless_direction(surface, mode.point, mode.root.T, np.empty((0, len(mode.point))), PILOT.generator())
    return "" if direction is None else describe(surface, mode.point, direction)
