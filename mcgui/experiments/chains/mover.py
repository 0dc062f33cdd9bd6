"""A whole iteration: the sampler's move, those of discrete unknowns and between modes, and what warm-up learns."""

import math
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.experiments.chains.modes import Modes
from mcgui.experiments.chains.problem import Problem, typed_laws
from mcgui.experiments.chains.samplers.annealing import Annealing
from mcgui.experiments.chains.samplers.discrete import DiscreteMetropolis
from mcgui.experiments.chains.samplers.metric import Metric
from mcgui.experiments.chains.samplers.sampler import Position, Sampler, Transition
from mcgui.experiments.chains.samplers.table import SAMPLERS
from mcgui.experiments.chains.starts import first_metric, overdispersion, scattered, with_typed_start
from mcgui.experiments.chains.warmup import Warmup

_GUESSES = 1024  # from which annealing takes its starts and its first temperature
_RECENT_COST = 0.1  # the weight of the latest iteration


class Mover:
    def __init__(self, problem: Problem, name: str, modes: Modes, rng: np.random.Generator) -> None:
        target, space = problem.target, problem.space_for(name)
        self._rng, self._modes, self._jumps = rng, modes, problem.jumps_between_modes
        laws = typed_laws(target, name)
        drawn = {row for law in laws for row in law.rows.tolist()}
        blocks = [block for block in target.discrete_blocks if not drawn.issuperset(block.rows.tolist())]
        self._discrete = (
            DiscreteMetropolis(target, blocks, None if target.continuous else problem.scale) if blocks else None
        )
        self.sampler: Sampler
        with np.errstate(all="ignore"):
            if problem.is_annealing:
                self.sampler, values = self._annealing(problem)
            else:
                values = scattered(modes, rng, problem.chains, overdispersion(target))
                if self._discrete and not (target.continuous or laws):
                    self.sampler = self._discrete
                else:
                    self.sampler = SAMPLERS[name](target, space, first_metric(modes, space), problem.scale_for(name))
            self.position = self.sampler.at(with_typed_start(target, space, modes, values))
        self._warmup = Warmup(problem, self.sampler, self._discrete, modes)
        self.cost = math.nan  # of an iteration, lately

    def _annealing(self, problem: Problem) -> tuple[Annealing, Array]:
        """Returns the sampler and its starts. They are not put on the modes, which are what it is to find."""
        target = problem.target
        values = np.hstack([target.guesses(self._rng, _GUESSES), scattered(self._modes, self._rng, 1, 1.0)])
        log_density = target.own.log_density(values)
        values, log_density = values[:, log_density > -math.inf], log_density[log_density > -math.inf]
        better = log_density >= np.median(log_density)
        low, middle, high = np.quantile(values[: target.continuous, better], [0.25, 0.5, 0.75], axis=1)
        widths = np.maximum(high - low, first_metric(self._modes, target.own).sd)
        sampler = Annealing(target, target.own, Metric(middle[:, None], np.diag(widths)), problem.scale)
        sampler.heat(log_density[better], problem.iterations)
        return sampler, values[:, np.resize(np.flatnonzero(better), problem.chains)]

    def move(self, is_warming: bool) -> tuple[Transition, Position]:
        """Returns the sampler's transition, and where the iteration ended, in the coordinates of its move."""
        sampler, rng, space = self.sampler, self._rng, self.sampler.space
        transition = sampler.step(rng, self.position)
        position = transition.position
        if self._discrete and self._discrete is not sampler:
            moved = self._discrete.step(rng, Position(space.values(position.points), position.log_density))
            points = space.points(moved.position.points)
            for jump in self._warmup.ridge_jumps:
                points = jump.jumped(rng, points)
            position = sampler.at(points)
            transition = replace(transition, cost=transition.cost + moved.cost)
        if self._jumps:
            points = self._modes.jumped(rng, self._modes.space.points_from(space, position.points))
            position = sampler.at(space.points_from(self._modes.space, points))
        self.cost = (
            transition.cost if math.isnan(self.cost) else self.cost + _RECENT_COST * (transition.cost - self.cost)
        )
        self.position = self._warmup.learn(rng, transition, position) if is_warming else position
        return transition, position
