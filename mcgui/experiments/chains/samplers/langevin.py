"""The Metropolis-adjusted Langevin algorithm: a normal step that drifts uphill."""

import numpy as np

from mcgui.base.arrays import Array
from mcgui.experiments.chains.samplers.hmc import step_sizes
from mcgui.experiments.chains.samplers.sampler import (
    GRADIENT_COST,
    Position,
    Sampler,
    Transition,
    accept,
    first_path,
    half_squares,
    shifted,
)
from mcgui.experiments.chains.state import Move


class Langevin(Sampler):
    label = "Langevin"
    iterations, warmup, slowing = 500, 120, 0.35
    uses_gradient = True

    # The optimal step and rate of Roberts and Rosenthal.
    def first_step_size(self) -> float:
        return float(1.65 * self.metric.size ** (-1 / 6))

    def best_acceptance(self) -> float:
        return 0.6

    def step(self, rng: np.random.Generator, position: Position) -> Transition:
        root, noise = self.metric.root, self.normals(rng, position)
        sizes = step_sizes(rng, self, noise.shape[1])
        drift = self._drift(position, sizes)
        proposed = self.at(shifted(position.points, root @ (sizes * (drift + noise))))
        noise_back = noise + drift + self._drift(proposed, sizes)
        log_ratio = proposed.log_density - position.log_density + half_squares(noise) - half_squares(noise_back)
        accepted, uniforms = accept(rng, log_ratio)
        path = first_path(position.points, proposed.points)
        centre = shifted(path[:, 0], root @ (sizes[0] * drift[:, 0]))
        move = Move(self.space, path, accepted[0], log_ratio[0], uniforms[0], centre, sizes[0] * root)
        return Transition(proposed.where(accepted, position), accepted, move, GRADIENT_COST)

    def _drift(self, position: Position, sizes: Array) -> Array:
        assert position.gradient is not None
        return np.asarray(self.metric.root.T @ position.gradient[: self.metric.size] * (sizes / 2))
