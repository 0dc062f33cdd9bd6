"""Tunes a sampler from all its chains together. What it learns is frozen before any draw counts."""

import math

import numpy as np

from mcgui.base.arrays import Array, Indices
from mcgui.experiments.chains.modes import Modes
from mcgui.experiments.chains.problem import Problem
from mcgui.experiments.chains.samplers.discrete import DiscreteMetropolis
from mcgui.experiments.chains.samplers.ridge import RidgeJump, ridge_jumps
from mcgui.experiments.chains.samplers.sampler import Position, Sampler, Transition
from mcgui.experiments.chains.starts import first_metric

_WINDOWS = (0.1, 0.24, 0.44, 0.7)  # shares of the warm-up at which the metric is fitted, to the latter half of each
_LEAST_WINDOW = 3  # iterations
_POOLED, _POOLED_FOR_EACH = 1000, 10  # points in a fit: at least so many, and so many for each unknown
_GAIN, _MOST_GAIN = 0.12, 1.0  # of the step size, for the root of the number of chains
_LEAST_FOR_RESCUE = 8  # chains
_OUTLYING = 12  # quartile ranges of the log density below its median; an exponential tail has one in 10⁶ so low


class Warmup:
    def __init__(self, problem: Problem, sampler: Sampler, discrete: DiscreteMetropolis | None, modes: Modes) -> None:
        self._sampler, self._discrete, self._modes = sampler, discrete, modes
        self._length, self._chains = length, chains = problem.warmup, problem.chains
        self._ends = [end for share in _WINDOWS if (end := round(share * length)) >= _LEAST_WINDOW]
        self._gain = min(_GAIN * math.sqrt(chains), _MOST_GAIN)
        self._is_connected = len(modes) == 1 or problem.jumps_between_modes
        self._done = self._window_start = 0
        self._pooled: list[Position] = []
        self._has_moved = np.zeros(chains, dtype=bool)
        self._late_steps: list[float] = []
        self.ridge_jumps: list[RidgeJump] = []

    def learn(self, rng: np.random.Generator, transition: Transition, position: Position) -> Position:
        """Takes one iteration, and returns the position to go on from, which may be in new coordinates."""
        sampler = self._sampler
        self._done += 1
        if not sampler.is_tuned:
            return position
        sampler.tune(transition, self._gain)
        if not self._ends:
            self._settle_step_size()
            return position
        self._has_moved |= transition.accepted
        left, half = self._ends[0] - self._done, (self._ends[0] - self._window_start + 1) // 2
        wanted = math.ceil(max(_POOLED, _POOLED_FOR_EACH * sampler.metric.size) / self._chains)
        if left < half and left % max(1, half // wanted) == 0:
            self._pooled.append(position)
        if left:
            return position
        position = self._refit(rng, position)
        self._window_start, self._pooled, self._has_moved[:] = self._ends.pop(0), [], False
        return position

    def _settle_step_size(self) -> None:
        self._late_steps.append(math.log(self._sampler.step_size))
        if self._done == self._length:
            self._sampler.step_size = math.exp(np.mean(self._late_steps[len(self._late_steps) // 3 :]))

    def _refit(self, rng: np.random.Generator, position: Position) -> Position:
        sampler, sound = self._sampler, self._sound_chains(position)
        points = np.hstack([each.points[:, sound] for each in self._pooled])
        if len(sound) < self._chains:
            chosen = sound[rng.integers(len(sound), size=self._chains)]
            chosen[sound] = sound
            position = sampler.at(position.points[:, chosen])
        if self._discrete:
            self._discrete.fit(points)
        if not sampler.metric.size:
            return position
        space = sampler.space
        if len(self._modes) == 1 and (refitted := space.refitted(position.points)) is not space:
            sampler.space, sampler.metric = refitted, first_metric(self._modes, refitted)
            points = refitted.points_from(space, points)
            position = sampler.at(refitted.points_from(space, position.points))
            gradients = refitted.gradient(points) if sampler.uses_gradient else None
        else:
            kept = [each.gradient[:, sound] for each in self._pooled if each.gradient is not None]
            gradients = np.hstack(kept) if kept else None
        if self._discrete:
            lone = [int(block.rows[0]) for block in self._discrete.blocks if len(block.rows) == 1]
            self.ridge_jumps = ridge_jumps(sampler.space, points, sampler.metric.size, lone)
        # Beside a wall the gradients say nothing of the width.
        gradients = None if sampler.target.has_walls else gradients
        sampler.metric = sampler.metric.fitted(self._within_modes(points) if sampler.is_local else points, gradients)
        return position

    def _sound_chains(self, position: Position) -> Indices:
        """Returns the chains that are neither stuck nor lost far below the others. Those are given a new start."""
        low, middle, high = np.sort(position.log_density)[self._chains * np.arange(1, 4) // 4]
        is_sound = self._has_moved & (position.log_density >= middle - _OUTLYING * max(high - low, 1.0))
        # Under a typed proposal, to be stuck is the lesson; and a chain that stands apart may hold another mode.
        may_rescue = self._chains >= _LEAST_FOR_RESCUE and not self._sampler.target.proposal and self._is_connected
        return np.flatnonzero(is_sound) if may_rescue and is_sound.mean() > 1 / 2 else np.arange(self._chains)

    def _within_modes(self, points: Array) -> Array:
        if len(self._modes) == 1:
            return points
        nearest, centred = (
            self._modes.nearest(self._modes.space.points_from(self._sampler.space, points)),
            points.copy(),
        )
        for mode in np.unique(nearest).tolist():
            centred[:, nearest == mode] -= points[:, nearest == mode].mean(axis=1, keepdims=True)
        return np.asarray(centred + points.mean(axis=1, keepdims=True))
