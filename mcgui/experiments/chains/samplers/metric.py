"""The shape of a target's bulk, by which samplers stretch their moves."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.caching import cached_property

_POINTS_FOR_DENSE = 3  # for each unknown; with fewer, correlations are mostly noise
_PRIOR_POINTS = 5  # the old metric counts as so many points, which keeps the new one invertible
_MOST_STRETCH = 1e4  # in one fit, so that chains which run away cannot overflow it


@dataclass(frozen=True, eq=False)
class Metric:
    """A normal approximation to the continuous unknowns, which are the first rows of a point."""

    centre: Array  # a column
    root: Array  # a draw is centre + root @ z
    reach: float = 1.0  # the largest sd that is left once the root is divided out

    @property
    def size(self) -> int:
        return len(self.root)

    @cached_property
    def inverse(self) -> Array:
        return np.asarray(np.linalg.inv(self.root), dtype=float)

    @cached_property
    def sd(self) -> Array:
        return np.asarray(np.sqrt(np.square(self.root).sum(axis=1)))

    def standardised(self, points: Array) -> Array:
        return np.asarray(self.inverse @ (points[: self.size] - self.centre))

    def fitted(self, points: Array, gradients: Array | None = None) -> Metric:
        """Returns the metric of these points, or itself if they say nothing.

        With gradients it is the geometric mean of the points' covariance and the inverse of the gradients', which is
        exact for a normal target even before the chains have spread over it (Seyboldt, Carlson and Carpenter).
        """
        spread = _covariance(self.standardised(points))
        pull = None if gradients is None else _covariance(self.root.T @ gradients[: self.size])
        if not (np.isfinite(spread).all() and (pull is None or np.isfinite(pull).all())):
            return self
        if pull is None:
            change, reach = _power(spread, 0.5), 1.0
        else:
            half = _power(spread, 0.5)
            mixed = half @ pull @ half
            change = _power(half @ _power(mixed, -0.5) @ half, 0.5)
            reach = float(np.linalg.eigvalsh(mixed)[-1]) ** 0.25
        return Metric(points[: self.size].mean(axis=1, keepdims=True), self.root @ change, reach)


def _covariance(rows: Array) -> Array:
    size, count = rows.shape
    centred = rows - rows.mean(axis=1, keepdims=True)
    products = centred @ centred.T
    if count < _POINTS_FOR_DENSE * size:
        products = np.diag(np.diag(products))
    return np.asarray((products + _PRIOR_POINTS * np.eye(size)) / (count + _PRIOR_POINTS))


def _power(matrix: Array, power: float) -> Array:
    """Returns the symmetric power, which unlike the eigenvectors is unique."""
    sizes, axes = np.linalg.eigh(matrix)
    return np.asarray(axes * np.clip(sizes, _MOST_STRETCH**-2, _MOST_STRETCH**2) ** power @ axes.T)
