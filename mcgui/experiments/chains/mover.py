"""A whole iteration: the sampler's move, those of discrete unknowns and between modes, and what warm-up learns."""

import math
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.experiments.chains.modes import Modes
from mcgui.experiments.chains.problem import Problem
from mcgui.experiments.chains.samplers.annealing import Annealing
from mcgui.experiments.chains.samplers.discrete import DiscreteMetropolis
from mcgui.experiments.chains.samplers.metric import Metric
from mcgui.experiments.chains.samplers.sampler import Position, Sampler, Transition, shifted
from mcgui.experiments.chains.samplers.table import SAMPLERS
from mcgui.experiments.chains.starts import first_metric, overdispersion, scattered, with_typed_start
from mcgui.experiments.chains.warmup import Warmup

_GUESSES = 1024  # from which annealing takes its starts and its first temperature
_RECENT_COST = 0.1  # the weight of the latest iteration


class Mover:
    def __init__(self, problem: Problem, name: str, modes: Modes, rng: np.random.Generator) -> None:
        target, space = problem.target, problem.space_for(name)
        self._rng, self._modes, self._jumps = rng, modes, problem.jumps_between_modes and not problem.is_annealing
        laws = {"gibbs": target.conditionals, "independence": target.proposal}.get(name, ())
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
                scale = None if name == "gibbs" else problem.scale
                if self._discrete and not (target.continuous or laws):
                    self.sampler = self._discrete
                else:
                    self.sampler = SAMPLERS[name](target, space, first_metric(modes, space), scale)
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
            points = self._modes.jumped(rng, self._modes.seen_from(space, position.points))
            position = sampler.at(
                points if space is self._modes.space else space.points(self._modes.space.values(points))
            )
        self.cost = (
            transition.cost if math.isnan(self.cost) else self.cost + _RECENT_COST * (transition.cost - self.cost)
        )
        self.position = self._warmup.learn(rng, transition, position) if is_warming else position
        return transition, position

    def scale(self, row: int) -> float:
        """Returns the size of a step in one unknown's own units, at the centre of the chains."""
        sampler, metric = self.sampler, self.sampler.metric
        if row >= metric.size:
            return float(self._discrete.jumps[row, 0]) if self._discrete else math.nan
        if sampler.space is sampler.target.own:
            return float(sampler.step_size * metric.sd[row])
        centre = np.vstack([metric.centre, self.position.points[metric.size :, :1]])
        steps = metric.root @ metric.root[row, :, None] / metric.sd[row] * np.array([-0.5, 0.5])
        with np.errstate(all="ignore"):
            return float(
                sampler.step_size * np.ptp(sampler.space.values(shifted(centre.repeat(2, axis=1), steps))[row])
            )
