"""Hamiltonian Monte Carlo: a random push, then leapfrog steps over the landscape of the log density."""

import math

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.threads import raise_if_cancelled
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

_DIVERGENT_ERROR = 1000  # in the energy, as in Stan
# Divergences are too rare to tune by, so errors that a normal target would never give stand in for them.
_UNSTABLE_ERROR, _UNSTABLE_COST = 4, 60  # each counts as so many refusals
_MOST_LEAPS = 40
# A quarter of an orbit makes draws of a normal target independent, and a little more makes them alternate, which helps
# a mean. Lengths vary, so that none returns to its start.
_SHORTEST, _LONGEST = 0.45 * math.pi, 0.85 * math.pi
_LONG_SHARE, _LONGER = 0.12, 2.5  # on a rough target some paths are longer, to cross its wide parts
# One step size for all strands chains in stiff tails, so a share of moves takes steps up to 20 times smaller.
_SMALL_SHARE_IF_NORMAL, _SMALL_SHARE_IF_ROUGH = 0.02, 0.15
_LOG_FACTORS = np.log([0.05, 0.85, 1.15])


def step_sizes(rng: np.random.Generator, sampler: Sampler, chains: int) -> Array:
    """Returns a step size for each chain. A typed one is taken as it is."""
    if not sampler.is_tuned:
        return np.full(chains, sampler.step_size)
    small = max(_SMALL_SHARE_IF_NORMAL, _SMALL_SHARE_IF_ROUGH * sampler.metric.roughness)
    return np.asarray(sampler.step_size * np.exp(np.interp(rng.random(chains), (0, small, 1), _LOG_FACTORS)))


class Hamiltonian(Sampler):
    label = "Hamiltonian"
    iterations, warmup = 150, 20
    uses_gradient = True

    def first_step_size(self) -> float:
        return float(self.metric.size**-0.25)

    def best_acceptance(self) -> float:
        return 0.82

    def success(self, transition: Transition) -> float:
        assert transition.unstable is not None
        unstable = np.count_nonzero(transition.unstable) / len(transition.unstable)
        return max(0.0, super().success(transition) - _UNSTABLE_COST * unstable)

    def step(self, rng: np.random.Generator, position: Position) -> Transition:
        momentum = self.normals(rng, position)
        energy = half_squares(momentum) - position.log_density
        leaps = self._leaps(rng)
        sizes = step_sizes(rng, self, len(energy))
        proposed, momentum, path = self._leapfrog(position, momentum, sizes, leaps)
        log_ratio = energy - (half_squares(momentum) - proposed.log_density)
        accepted, uniforms = accept(rng, log_ratio)
        unstable = ~(log_ratio > -_UNSTABLE_ERROR)
        if self.target.has_walls or not self.is_tuned:
            unstable &= proposed.log_density > -math.inf  # to leave the support is an ordinary refusal
        diverged = unstable & ~(log_ratio > -_DIVERGENT_ERROR)
        move = Move(self.space, path, accepted[0], log_ratio[0], uniforms[0], diverged=diverged[0])
        return Transition(proposed.where(accepted, position), accepted, move, GRADIENT_COST * leaps, diverged, unstable)

    def _leaps(self, rng: np.random.Generator) -> int:
        place, chance, rounding = rng.random(3).tolist()
        length = self.metric.reach * (_SHORTEST + place * (_LONGEST - _SHORTEST))
        length *= _LONGER if chance < _LONG_SHARE * self.metric.roughness else 1
        return max(1, int(min(length / self.step_size + rounding, _MOST_LEAPS)))

    def _leapfrog(self, start: Position, momentum: Array, sizes: Array, leaps: int) -> tuple[Position, Array, Array]:
        """Returns the end, the momentum there, and the first chain's path."""
        root, size = self.metric.root, self.metric.size
        assert start.gradient is not None
        # The velocity is the momentum times the step size, which saves a product at each leap.
        sizes = sizes[None].repeat(size, axis=0)
        kicks, pull, gradient = sizes * sizes, root.T.copy(), self.space.gradient
        velocity = sizes * momentum + kicks / 2 * pull.dot(start.gradient[:size])
        points = [start.points, shifted(start.points, root.dot(velocity))]
        for _ in range(leaps - 1):
            raise_if_cancelled()
            kick = pull.dot(gradient(points[-1])[:size])
            kick *= kicks
            velocity += kick
            points.append(shifted(points[-1], root.dot(velocity)))
        end = self.at(points[-1])
        assert end.gradient is not None
        return end, velocity / sizes + sizes / 2 * pull.dot(end.gradient[:size]), first_path(*points)
