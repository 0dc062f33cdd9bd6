"""The shape of a target's bulk, by which samplers stretch their moves."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.caching import cached_property

_POINTS_FOR_DENSE = 3  # for each unknown; with fewer, correlations are mostly noise
_PRIOR_POINTS = 5  # the old metric counts as so many points, which keeps the new one invertible
_ROUGH = 0.2  # a reach so far above 1 is wholly rough; a banana has 0.3
_LEAST_CORRELATION = 0.01
_MOST_STRETCH = 1e4  # in one fit, so that chains which run away cannot overflow it


@dataclass(frozen=True, eq=False)
class Metric:
    """A normal approximation to the continuous unknowns, which are the first rows of a point."""

    centre: Array  # a column
    root: Array  # a draw is centre + root @ z
    reach: float = 1.0  # the largest sd that is left once the root is divided out
    roughness: float = 1.0  # from 0, where the target is known to be normal, to 1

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
        rows = self.standardised(points)
        if gradients is not None:
            rows = np.vstack([rows, -self.root.T @ gradients[: self.size]])
        blocks = _covariances(rows, self.size)
        if not np.isfinite(blocks).all():
            return self
        change, reach, roughness = _power(blocks[0, 0], 0.5), 1.0, 1.0
        if gradients is not None:
            mixed = _power(change @ blocks[1, 1] @ change, -0.5)
            # Gradients are linear in the points only if the target is normal, and then all these correlations are 1.
            correlations = np.linalg.svd(np.linalg.solve(change, blocks[0, 1]) @ change @ mixed, compute_uv=False)
            change, reach = _power(change @ mixed @ change, 0.5), max(correlations[-1], _LEAST_CORRELATION) ** -0.5
            roughness = min(((reach - 1) / _ROUGH) ** 2, 1.0)
        return Metric(points[: self.size].mean(axis=1, keepdims=True), self.root @ change, reach, roughness)


def _covariances(rows: Array, size: int) -> Array:
    """Returns the covariance matrix in square blocks of this size."""
    count, blocks = rows.shape[1], len(rows) // size
    centred = rows - rows.mean(axis=1, keepdims=True)
    products = (centred @ centred.T).reshape(blocks, size, blocks, size).swapaxes(1, 2)
    if count < _POINTS_FOR_DENSE * size:
        products = products * np.eye(size)
    return np.asarray((products + _PRIOR_POINTS * np.eye(size)) / (count + _PRIOR_POINTS))


def _power(matrix: Array, power: float) -> Array:
    """Returns the symmetric power, which unlike the eigenvectors is unique."""
    sizes, axes = np.linalg.eigh(matrix)
    return np.asarray(axes * np.clip(sizes, _MOST_STRETCH**-2, _MOST_STRETCH**2) ** power @ axes.T)
