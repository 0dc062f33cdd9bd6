"""A count's jump along a ridge, as the size N of a binomial needs when N p is all that the data pin down."""

import numpy as np

from mcgui.base.arrays import Array
from mcgui.experiments.chains.samplers.sampler import accept, shifted
from mcgui.probability.posterior.target import Space

_LEAST_SD = 2  # of a count; a narrower one moves well enough alone


class RidgeJump:
    """The continuous unknowns follow the count by their regression on it. That keeps volume, and can be undone."""

    def __init__(self, space: Space, points: Array, row: int, continuous: int) -> None:
        self.space, self._row = space, row
        self._size = float(points[row].std())
        features = _features(points[row])
        features -= features.mean(axis=1, keepdims=True)
        self._slopes = np.linalg.lstsq(features.T, points[:continuous].T)[0].T

    def jumped(self, rng: np.random.Generator, points: Array) -> Array:
        counts = points[self._row]
        moved = counts + np.round(self._size * rng.standard_normal(len(counts)) * rng.exponential(size=len(counts)))
        proposed = shifted(points, self._slopes @ (_features(moved) - _features(counts)))
        proposed[self._row] = moved
        accepted = accept(rng, self.space.log_density(proposed) - self.space.log_density(points))[0]
        return np.where(accepted, proposed, points)


def _features(counts: Array) -> Array:
    return np.array([counts, np.arcsinh(counts)])


def ridge_jumps(space: Space, points: Array, continuous: int, rows: list[int]) -> list[RidgeJump]:
    """Returns a jump for each of these counts that is widely spread."""
    is_usable = continuous and np.isfinite(points).all()
    return [RidgeJump(space, points, row, continuous) for row in rows if is_usable and points[row].std() > _LEAST_SD]
