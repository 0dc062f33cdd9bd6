"""A proposal on the unit cube: a mixture of logistic laws in the logits of the variables.

The standard law is the even one. A narrower one suits a peak, and a wider one a pole at a corner or a heavy tail.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.caching import cached_property
from mcgui.base.special_functions import OPEN_UNIT, expit, logit

_CACHED = 1 << 15  # values in one pass over the components


def _log_density(standard: Array) -> Array:
    """Returns the log density of independent standard laws. `standard` is overwritten."""
    depth = np.negative(np.abs(standard, out=standard), out=standard)
    total = depth.sum(axis=0)
    spread = np.exp(depth, out=depth)
    spread += 1
    return np.asarray(total - 2 * np.log(spread.prod(axis=0)))


@dataclass(frozen=True, eq=False)
class Logistic:
    centre: Array  # a column
    factor: Array  # lower triangular

    @staticmethod
    def even(dimensions: int) -> Logistic:
        return Logistic(np.zeros((dimensions, 1)), np.eye(dimensions))

    @cached_property
    def _inverse(self) -> Array:
        return np.asarray(np.linalg.inv(self.factor))

    @cached_property
    def axes(self) -> list[int]:
        """Returns the variables that it does not leave even."""
        return [int(axis) for axis in np.flatnonzero(self.factor.diagonal() != 1)]

    def widened(self, ratio: float) -> Logistic:
        factor = self.factor.copy()
        factor[self.axes] *= ratio
        return Logistic(self.centre, factor)

    def place(self, standard: Array) -> Array:
        return np.asarray(self.centre + _applied(self.factor, standard))

    def log_density(self, logits: Array) -> Array:
        log_volume = float(np.log(self.factor.diagonal()).sum())
        return _log_density(_applied(self._inverse, logits - self.centre)) - log_volume


def _applied(matrix: Array, columns: Array) -> Array:
    """Returns the product, without BLAS, whose rounding changes with its number of threads."""
    if np.count_nonzero(matrix) == len(matrix):
        return np.asarray(matrix.diagonal()[:, None] * columns)
    return np.asarray(np.einsum("ij,jn->in", matrix, columns))


def densities(components: Sequence[Logistic], u: Array) -> Array:
    """Returns a row for each component: its density at points of the cube."""
    logs, width = np.empty((len(components), u.shape[1])), max(1, _CACHED // len(u))
    for start in range(0, u.shape[1], width):
        logits = logit(u[:, start : start + width])
        even = _log_density(logits.copy())
        for row, component in zip(logs, components, strict=True):
            row[start : start + width] = component.log_density(logits) - even if component.axes else 0.0
    return np.exp(logs, out=logs)


@dataclass(frozen=True, eq=False)
class LogisticMixture:
    components: tuple[Logistic, ...]
    shares: Array

    def __call__(self, u: Array) -> Array:
        """Moves `u` in place, and returns the weights. The first variable picks the component."""
        cuts = np.append(0.0, self.shares.cumsum())
        picks = np.searchsorted(cuts[1:-1], u[0])
        u[0] = np.clip((u[0] - cuts[picks]) / self.shares[picks], *OPEN_UNIT)
        logits = logit(u)
        for index, component in enumerate(self.components):
            logits[:, picks == index] = component.place(logits[:, picks == index])
        u[:] = expit(logits)
        # Beyond the floats of the cube a point would round onto its face, where a pole may lie.
        is_inside = ((u >= OPEN_UNIT[0]) & (u <= OPEN_UNIT[1])).all(axis=0)
        u[:, ~is_inside] = 0.5
        return self.stretch(u) * is_inside

    def stretch(self, u: Array) -> Array:
        """Returns the weights of points that have been moved already."""
        return np.asarray(1 / np.einsum("k,kn->n", self.shares, densities(self.components, u)))
