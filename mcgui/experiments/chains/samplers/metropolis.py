"""Random-walk Metropolis: a normal step, taken always if it is uphill and sometimes if it is not."""

import math

import numpy as np

from mcgui.base.arrays import Array
from mcgui.experiments.chains.samplers.sampler import Position, Sampler, Transition, accept, first_path, shifted
from mcgui.experiments.chains.state import Move


class Metropolis(Sampler):
    label = "Metropolis"
    iterations, warmup, slowing = 800, 160, 0.8

    # The optimal step and rates of Gelman, Roberts and Gilks: 0.44 in one unknown, falling to 0.234.
    def first_step_size(self) -> float:
        return 2.38 / math.sqrt(self.metric.size)

    def best_acceptance(self) -> float | None:
        return 0.234 + 0.206 / self.metric.size

    def step(self, rng: np.random.Generator, position: Position) -> Transition:
        root = self.step_size * self.metric.root
        return self.try_steps(rng, position, root @ self.normals(rng, position), root)

    def try_steps(
        self, rng: np.random.Generator, position: Position, steps: Array, root: Array, temperature: float | None = None
    ) -> Transition:
        proposed = self.at(shifted(position.points, steps))
        log_ratio = (proposed.log_density - position.log_density) / (temperature or 1.0)
        accepted, uniforms = accept(rng, log_ratio)
        path = first_path(position.points, proposed.points)
        move = Move(self.space, path, accepted[0], log_ratio[0], uniforms[0], path[:, 0], root, temperature=temperature)
        return Transition(proposed.where(accepted, position), accepted, move)
