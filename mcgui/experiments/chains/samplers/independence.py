"""The independence sampler: every proposal comes from one distribution, wherever the chain stands."""

import numpy as np

from mcgui.base.arrays import Array
from mcgui.experiments.chains.samplers.sampler import (
    Position,
    Sampler,
    Transition,
    accept,
    first_path,
    half_squares,
)
from mcgui.experiments.chains.state import Move

_DEGREES = 4  # of the fitted t proposal, whose tails should be heavier than the target's


class Independence(Sampler):
    """It proposes from the typed proposal, from a normal with the typed scale, or from a t that warm-up fits."""

    label = "Independence"
    iterations, warmup, slowing = 800, 160, 0.5
    is_local = False

    def step(self, rng: np.random.Generator, position: Position) -> Transition:
        proposed = self.at(self._draw(rng, position))
        log_ratio = self._log_weight(proposed) - self._log_weight(position)
        accepted, uniforms = accept(rng, log_ratio)
        move = Move(self.space, first_path(position.points, proposed.points), accepted[0], log_ratio[0], uniforms[0])
        return Transition(proposed.where(accepted, position), accepted, move)

    def _draw(self, rng: np.random.Generator, position: Position) -> Array:
        points = position.points.copy()
        for law in self.target.proposal:
            points[law.rows] = law.draw(rng, points)
        if not self.target.proposal:
            z = self.normals(rng, position)
            if self.is_tuned:
                z /= np.sqrt(rng.chisquare(_DEGREES, z.shape[1]) / _DEGREES)
            points[: len(z)] = self.metric.centre + self.step_size * self.metric.root @ z
        return points

    def _log_weight(self, position: Position) -> Array:
        """Returns the log of the target over the proposal."""
        if self.target.proposal:
            return position.log_density - sum(law.log_density(position.points) for law in self.target.proposal)
        energy = half_squares(self.metric.standardised(position.points) / self.step_size)
        if self.is_tuned:
            energy = (_DEGREES + self.metric.size) / 2 * np.log1p(2 * energy / _DEGREES)
        return position.log_density + energy
