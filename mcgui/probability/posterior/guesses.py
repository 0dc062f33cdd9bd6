"""Values to start a search or a chain from: draws from the priors, or where there is none, of many sizes."""

from __future__ import annotations

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.threads import raise_if_cancelled
from mcgui.language.tree import Name, Number
from mcgui.probability.posterior.layout import Layout
from mcgui.probability.posterior.target import Space
from mcgui.probability.program.tape import Value

_DECADES = (-2.0, 4.0)  # of a guess with no prior to go by
_LARGEST = 1e100  # a vague prior's draw beyond this, or as near to a bound, would overflow whatever it is used in
_MOST_ROUNDS = 12  # of drawing again where a wall rules a guess out
_NEAR_DECADES = (-4.0, 0.5)  # of a guess's distance from the data, over their range


class Guesses:
    def __init__(self, layout: Layout) -> None:
        self._size, self._stages = layout.size, []
        self._observed = layout.joint.observed
        for each in layout.joint.ancestors(*map(Name, layout.inputs)):
            draw = each.law.draw(each.shape).tree if each.law.draw else Number(np.nan)
            parts = layout.outputs([Value(tree, each.shape) for tree in (draw, each.low, each.high)])
            self._stages.append((layout.rows(each), each.law.is_discrete, parts))

    def __call__(self, rng: np.random.Generator, count: int, is_near_data: bool = False) -> Array:
        values = np.zeros((self._size, count))
        with np.errstate(all="ignore"):
            for rows, is_discrete, parts in self._stages:
                draws, low, high = parts(values, rng).reshape(3, len(rows), count)
                if is_near_data:
                    near = _near(rng, self._observed[rng.integers(len(self._observed))], draws.shape)
                    near = np.round(near) if is_discrete else near
                    draws = np.where((rng.random(count) < 0.5) & (low <= near) & (near <= high), near, draws)
                room = np.minimum(draws - low, high - draws)
                is_wrong = ~((room >= (0 if is_discrete else 1 / _LARGEST)) & (np.abs(draws) < _LARGEST))
                if is_wrong.any():
                    draws[is_wrong] = _spread(rng, low[is_wrong], high[is_wrong], is_discrete)
                values[rows] = draws
        return values

    def within_walls(self, space: Space, rng: np.random.Generator, count: int) -> Array:
        """Returns guesses at which the density in `space` is not zero, as far as a few more tries find them.

        If the priors do not reach where the data allow, values near the data are tried.
        """
        values, wrong = self(rng, count), np.arange(count)
        for is_near_data in [False] * _MOST_ROUNDS + [True] * _MOST_ROUNDS * bool(self._observed):
            raise_if_cancelled()
            wrong = wrong[~np.isfinite(space.log_density(values[:, wrong]))]
            if not len(wrong):
                break
            tries = self(rng, count, is_near_data)
            possible = tries[:, np.isfinite(space.log_density(tries))][:, : len(wrong)]
            values[:, wrong[: possible.shape[1]]] = possible
        return values


def _near(rng: np.random.Generator, data: Array, shape: tuple[int, ...]) -> Array:
    """Returns values at distances of many sizes from the data's ends and middle."""
    low, high = data.min(), data.max()
    anchors = rng.choice([low, high, (low + high) / 2, np.median(data)], shape)
    distances = (high - low or 1.0) * 10 ** rng.uniform(*_NEAR_DECADES, shape)
    return np.asarray(anchors + distances * rng.standard_normal(shape))


def _spread(rng: np.random.Generator, low: Array, high: Array, is_discrete: bool) -> Array:
    """Returns values between the bounds: even if they are near, or else at distances of many sizes from one, or 0."""
    size, share = 10 ** rng.uniform(*_DECADES, len(low)), rng.random(len(low))
    signed = np.where(share < 0.5, -size, size)
    from_bound = np.where(np.isfinite(low), low + size, high + is_discrete - size)
    width = high + is_discrete - low
    values = np.where(np.isfinite(width), low + share * width, np.where(np.isfinite(from_bound), from_bound, signed))
    return np.floor(values) if is_discrete else values
