"""A log density, asked about many places at once. Here a place is a row, so that places can be stacked."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.base.caching import cached_property
from mcgui.base.threads import raise_if_cancelled
from mcgui.probability.posterior.target import Space, Target

_ELEMENTS_AT_ONCE = 1 << 18  # bounds the memory of one call, and keeps its arrays near the cache


@dataclass(frozen=True, eq=False)
class Surface:
    target: Target
    space: Space

    @cached_property
    def continuous(self) -> int:
        return self.target.continuous

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        low, high = np.array([(unknown.low, unknown.high) for unknown in self.target.unknowns], dtype=float).T
        return low, high

    @cached_property
    def is_logarithm(self) -> Mask:
        """Returns which continuous coordinates are a log or a logit, where a step of 10 is long wherever it starts."""
        return np.asarray(np.isfinite(self.bounds).any(axis=0))[: self.continuous]

    @cached_property
    def cost(self) -> int:
        """Returns roughly how many array elements one place takes."""
        return self.target.work + len(self.target.unknowns)

    def sizes(self, places: Array) -> Array:
        """Returns a length for each continuous coordinate, by which to judge a step while nothing better is known."""
        return np.where(self.is_logarithm, 1.0, 1 + np.abs(places[..., : self.continuous]))

    def batches(self, count: int, each: int = 1) -> Iterator[slice]:
        """Yields slices of `count` items of `each` places, small enough for one call."""
        step = max(1, _ELEMENTS_AT_ONCE // (self.cost * each))
        for first in range(0, count, step):
            raise_if_cancelled()
            yield slice(first, first + step)

    def heights(self, places: Array) -> Array:
        """Returns the log densities. A pole counts as −∞, since nothing can start on one."""
        flat = places.reshape(-1, places.shape[-1])
        heights = np.empty(len(flat))
        for batch in self.batches(len(flat)):
            heights[batch] = self.space.log_density(np.ascontiguousarray(flat[batch].T))
        heights[~np.isfinite(heights)] = -np.inf
        return heights.reshape(places.shape[:-1])

    def slopes(self, places: Array) -> Array:
        """Returns the gradients by the continuous coordinates, with NaN where the density is zero."""
        flat = places.reshape(-1, places.shape[-1])
        slopes = np.empty((len(flat), self.continuous))
        for batch in self.batches(len(flat)):
            heights, gradient = self.space.with_gradient(np.ascontiguousarray(flat[batch].T))
            slopes[batch] = np.where(np.isfinite(heights), gradient[: self.continuous], np.nan).T
        return slopes.reshape(*places.shape[:-1], self.continuous)

    def along(self, origins: Array, directions: Array, lengths: Array) -> Array:
        """Returns the log densities on rays, with a row for each ray, as `lengths` has."""
        heights = np.empty(lengths.shape)
        for batch in self.batches(*lengths.shape):
            steps = lengths[batch, :, None] * directions[batch, None]
            heights[batch] = self.heights(self.moved(origins[batch, None], steps))
        return heights

    def moved(self, places: Array, steps: Array) -> Array:
        """Returns the places after steps in the continuous coordinates, or in all, rounding the discrete ones."""
        if places.shape[-1] == self.continuous:
            return places + steps
        moved = np.broadcast_to(places, (*steps.shape[:-1], places.shape[-1])).copy()
        moved[..., : steps.shape[-1]] += steps
        moved[..., self.continuous :] = np.round(moved[..., self.continuous :])
        return moved

    def values(self, places: Array) -> Array:
        return self.space.values(np.ascontiguousarray(places.T)).T

    def places(self, values: Array) -> Array:
        return self.space.points(np.ascontiguousarray(values.T)).T
