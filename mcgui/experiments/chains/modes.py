"""A target's modes as chains meet them: which one each chain is at, and jumps from one to another."""

import numpy as np

from mcgui.base.arrays import Array, Indices
from mcgui.experiments.chains.samplers.metric import Metric
from mcgui.experiments.chains.samplers.sampler import accept, half_squares
from mcgui.reference.posterior.mode import Landscape


class Modes:
    def __init__(self, landscape: Landscape) -> None:
        self.space, self.shares = landscape.space, np.array([mode.share for mode in landscape.modes])
        self.points = np.array([mode.point for mode in landscape.modes]).T
        self.metrics = [Metric(mode.point[: len(mode.root), None], mode.root) for mode in landscape.modes]
        self._log_volumes = np.array([np.log(np.abs(np.diag(mode.root))).sum() for mode in landscape.modes])

    def __len__(self) -> int:
        return len(self.metrics)

    def nearest(self, points: Array) -> Indices:
        """Returns for each point the mode whose normal approximation is highest there."""
        if len(self) == 1:
            return np.zeros(points.shape[1], dtype=np.intp)
        if not self.metrics[0].size:
            return np.asarray(np.abs(points[:, None] - self.points[:, :, None]).sum(axis=0).argmin(axis=0))
        energies = np.array([half_squares(metric.standardised(points)) for metric in self.metrics])
        return np.asarray((energies + self._log_volumes[:, None]).argmin(axis=0))

    def placed(self, chosen: Indices, z: Array) -> Array:
        """Returns for each column of `z` the point that lies so many sds from its chosen mode."""
        points = self.points[:, chosen]
        for mode in np.unique(chosen).tolist():
            points[: len(z), chosen == mode] += self.metrics[mode].root @ z[:, chosen == mode]
        return points

    def around_main(self, z: Array) -> Array:
        """Returns the points that lie so many sds from the main mode."""
        return self.placed(np.zeros(z.shape[1], dtype=np.intp), z)

    def jumped(self, rng: np.random.Generator, points: Array) -> Array:
        """Returns the points after a Metropolis–Hastings move to the matching place of another mode."""
        size, here = self.metrics[0].size, self.nearest(points)
        there = (here + rng.integers(1, len(self), len(here))) % len(self)
        z = np.empty((size, len(here)))
        for mode in np.unique(here).tolist():
            z[:, here == mode] = self.metrics[mode].standardised(points[:, here == mode])
        proposed = np.concatenate([self.placed(there, z)[:size], points[size:]])
        log_ratio = self.space.log_density(proposed) - self.space.log_density(points)
        log_ratio += self._log_volumes[there] - self._log_volumes[here]
        # The way back exists only if the proposal belongs to the mode that it was aimed at.
        return np.where(accept(rng, log_ratio)[0] & (self.nearest(proposed) == there), proposed, points)
