"""Metropolis steps for discrete unknowns, alone or between the moves of another sampler."""

from collections.abc import Sequence

import numpy as np

from mcgui.base.arrays import Array, Indices
from mcgui.base.threads import raise_if_cancelled
from mcgui.experiments.chains.samplers.metric import Metric
from mcgui.experiments.chains.samplers.sampler import Position, Sampler, Transition, accept, first_path
from mcgui.experiments.chains.state import Move
from mcgui.probability.posterior.target import DiscreteBlock, Target

_LONG_SHARE, _LONGER = 0.15, 8  # some jumps are so many times longer, to reach a second peak
_IDLE_SHARE = 0.05  # without idle moves, two fair coins would flip in step for ever


class DiscreteMetropolis(Sampler):
    """It works on the user's own values. A jump past one end of a finite range comes in at the other."""

    def __init__(self, target: Target, blocks: Sequence[DiscreteBlock], scale: float | None = None) -> None:
        super().__init__(target, target.own, Metric(np.empty((0, 1)), np.empty((0, 0))), scale)
        self.blocks = blocks
        self._low, self._high = np.array([(each.low, each.high) for each in target.unknowns]).T[:, :, None]
        self._jumps = np.full(self._low.shape, scale or 1.0)  # the sd of each row's

    def fit(self, values: Array) -> None:
        if self.is_tuned:
            self._jumps = 2 * values.std(axis=1, keepdims=True) + 1

    def step(self, rng: np.random.Generator, position: Position) -> Transition:
        values, transition = position.points.copy(), None
        for block in self.blocks:
            raise_if_cancelled()
            proposed = values.copy()
            proposed[block.rows] = self._jumped(rng, values[block.rows], block.rows)
            log_ratio = block.log_densities(proposed) - block.log_densities(values)
            accepted, uniforms = accept(rng, log_ratio)
            move = Move(self.space, first_path(values, proposed), accepted[0, 0], log_ratio[0, 0], uniforms[0, 0])
            values[block.rows] = np.where(accepted, proposed[block.rows], values[block.rows])
            transition = transition or (accepted[0], move)
        assert transition
        return Transition(self.at(values), *transition, cost=len(self.blocks))

    def _jumped(self, rng: np.random.Generator, values: Array, rows: Indices) -> Array:
        z = rng.standard_normal(values.shape) * self._jumps[rows]
        kinds = rng.random(values.shape)
        if self.is_tuned:
            z *= np.where(kinds < _LONG_SHARE, _LONGER, 1)
        low, gaps = self._low[rows], self._high[rows] - self._low[rows]
        sizes = (1 + np.floor(np.abs(z)) % np.maximum(gaps, 1)) * (kinds < 1 - _IDLE_SHARE)
        moved = values + np.sign(z) * sizes
        return np.asarray(np.where(np.isfinite(gaps), low + (moved - low) % (gaps + 1), moved))
