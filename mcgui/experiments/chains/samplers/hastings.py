"""Metropolis–Hastings with a typed proposal, which may depend on where the chain stands."""

import numpy as np

from mcgui.base.arrays import Array
from mcgui.experiments.chains.samplers.metropolis import Metropolis
from mcgui.experiments.chains.samplers.sampler import Position, Transition, accept, first_path
from mcgui.experiments.chains.state import Move
from mcgui.probability.posterior.target import Target


class Hastings(Metropolis):
    """Until a proposal is typed, it takes Metropolis's normal steps."""

    label = "Hastings"

    def first_step_size(self) -> float:
        return 1.0 if self.target.proposal else super().first_step_size()

    def best_acceptance(self) -> float | None:
        return None if self.target.proposal else super().best_acceptance()

    def step(self, rng: np.random.Generator, position: Position) -> Transition:
        if not self.target.proposal:
            return super().step(rng, position)
        old = position.points
        pair = np.vstack([old, old])
        for law in self.target.proposal:
            pair[law.rows] = law.draw(rng, pair)
        proposed = self.at(new := pair[: len(old)])
        correction = log_proposal(self.target, old, new) - log_proposal(self.target, new, old)
        log_ratio = proposed.log_density - position.log_density + correction
        accepted, uniforms = accept(rng, log_ratio)
        move = Move(self.space, first_path(old, new), accepted[0], log_ratio[0], uniforms[0])
        return Transition(proposed.where(accepted, position), accepted, move)


def log_proposal(target: Target, new: Array, old: Array) -> Array:
    """Returns log q(new | old)."""
    pair = np.vstack([new, old])
    return np.asarray(sum(law.log_density(pair) for law in target.proposal))
