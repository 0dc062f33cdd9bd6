"""Slice sampling along each axis in turn, by stepping out and shrinking (Neal, 2003)."""

import numpy as np

from mcgui.base.arrays import Array, Indices
from mcgui.base.threads import raise_if_cancelled
from mcgui.experiments.chains.samplers.sampler import Position, Sampler, Transition, first_path
from mcgui.experiments.chains.state import Move, Slice

_MOST_WIDTHS = 32  # in a bracket
_MOST_TRIES = 100  # each about halves the bracket, so by then it is only rounding that keeps a chain from moving


class SliceSampler(Sampler):
    label = "Slice"
    iterations, warmup, slowing = 200, 50, 0.25
    is_local = False

    def first_step_size(self) -> float:
        return 3.0

    def step(self, rng: np.random.Generator, position: Position) -> Transition:
        points, log_density = position.points.copy(), position.log_density.copy()
        corners, slices, self._evaluations = [points[:, :1].copy()], [], 0
        for row in range(self.metric.size):
            raise_if_cancelled()
            level = log_density - rng.standard_exponential(len(log_density))
            ends = self._bracket(rng, points, row, level)
            first_ends = ends[0, 0], ends[1, 0]
            slices.append(Slice(row, level[0], first_ends, self._shrink(rng, points, log_density, row, level, ends)))
            corners.append(points[:, :1].copy())
        move = Move(self.space, first_path(*corners), slices=tuple(slices))
        chains = len(log_density)
        return Transition(Position(points, log_density), np.ones(chains, dtype=bool), move, self._evaluations / chains)

    def _along(self, points: Array, chains: Indices, row: int, places: Array) -> Array:
        moved = points[:, chains]
        moved[row] = places
        self._evaluations += len(chains)
        return self.space.log_density(moved)

    def _bracket(self, rng: np.random.Generator, points: Array, row: int, level: Array) -> Array:
        """Returns the lower and the upper ends, stepped out until they leave the slice or use up their steps."""
        width, count = self.step_size * self.metric.sd[row], len(level)
        low = points[row] - width * rng.random(count)
        steps_down = rng.integers(_MOST_WIDTHS, size=count)
        ends, steps = np.append(low, low + width), np.append(steps_down, _MOST_WIDTHS - 1 - steps_down)
        going = np.flatnonzero(steps)
        while len(going):
            chains = going % count
            going = going[self._along(points, chains, row, ends[going]) > level[chains]]
            ends[going] += np.where(going < count, -width, width)
            steps[going] -= 1
            going = going[steps[going] > 0]
        return ends.reshape(2, count)

    def _shrink(
        self, rng: np.random.Generator, points: Array, log_density: Array, row: int, level: Array, ends: Array
    ) -> tuple[float, ...]:
        """Moves each chain to a point of its slice, and returns the places that the first one tried."""
        waiting, tries = np.arange(len(level)), []
        for _ in range(_MOST_TRIES):
            low, high = ends[:, waiting]
            places = low + (high - low) * rng.random(len(waiting))
            tries += [places.item(0)] * (waiting.item(0) == 0)
            found = self._along(points, waiting, row, places)
            inside = found >= level[waiting]
            points[row, waiting[inside]], log_density[waiting[inside]] = places[inside], found[inside]
            waiting, places = waiting[~inside], places[~inside]
            if not len(waiting):
                break
            ends[(places > points[row, waiting]).astype(np.intp), waiting] = places
        return tuple(tries)
