"""Simulated annealing: Metropolis steps on a target that is sharpened as the temperature falls."""

from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.experiments.chains.samplers.metric import Metric
from mcgui.experiments.chains.samplers.metropolis import Metropolis
from mcgui.experiments.chains.samplers.sampler import Position, Transition

_COOLING = 1e-7  # the last temperature, as a share of the first or of 1 if that is less
_HIGH, _HOTTEST = 0.95, 100  # the first is at most so many times the drop from the best point to this quantile
_LEARNING = 0.1  # of the proposal's shape, in one iteration
_LEADING = 0.2  # the share of the chains, from the highest, by which steps are tuned
_WIDE_SHARE = 0.1  # of tuned steps have the first size along one axis, so that a chain can still leave a lesser peak


class Annealing(Metropolis):
    label = "Annealing"
    iterations, warmup, slowing = 1000, 0, 0.8
    _temperature, _factor = 1.0, 1.0

    def heat(self, log_densities: Array, iterations: int) -> None:
        """Sets a first temperature at which half of these points are within reach, unless those lie far down."""
        middle, high, best = np.quantile(log_densities, [0.5, _HIGH, 1.0])
        self._temperature = min(best - middle, _HOTTEST * (best - high) or np.inf) or 1.0
        self._factor = (_COOLING * min(1 / self._temperature, 1.0)) ** (1 / iterations)
        self._wide = self.step_size * self.metric.root

    def step(self, rng: np.random.Generator, position: Position) -> Transition:
        root, z = self.step_size * self.metric.root, self.normals(rng, position)
        is_wide = np.asarray(rng.random(z.shape[1]) < _WIDE_SHARE * self.is_tuned)
        on_axis = np.arange(len(z))[:, None] == rng.integers(len(z), size=z.shape[1])
        steps = np.where(is_wide, self._wide @ (z * on_axis), root @ z)
        transition = self.try_steps(rng, position, steps, self._wide if is_wide[0] else root, self._temperature)
        self._temperature *= self._factor
        if self.is_tuned:
            # Chains that have fallen behind lie elsewhere, where other steps would suit.
            leading = (position.log_density >= np.quantile(position.log_density, 1 - _LEADING)) & ~is_wide
            if leading.any():
                gain = min(1.0, _LEARNING * np.sqrt(np.count_nonzero(leading)))
                self.tune(replace(transition, accepted=transition.accepted[leading]), gain)
                self._reshape(z[:, transition.accepted & leading])
        return transition

    def _reshape(self, taken: Array) -> None:
        """Stretches the proposal along the steps that were taken, so that it can follow a narrow ridge."""
        size, count = taken.shape
        if count and size > 1:
            shape = taken @ taken.T * (size / np.square(taken).sum())
            weight = min(_LEARNING * count / size**2, 1 / 2)
            change = np.linalg.cholesky((1 - weight) * np.eye(size) + weight * shape)
            self.metric = Metric(self.metric.centre, self.metric.root @ change)
