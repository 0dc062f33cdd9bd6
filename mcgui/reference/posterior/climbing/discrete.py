"""Moving discrete unknowns uphill, one block at a time."""

from __future__ import annotations

import numpy as np

from mcgui.base.arrays import Array, Indices
from mcgui.probability.posterior.target import DiscreteBlock
from mcgui.reference.posterior.surface import Surface

_MOVES = np.unique(np.round(1.5 ** np.arange(36)))  # 1, 2, 3, 5, 8 and so on, to over a million
# A move does not cross a dip this deep, lest a lower mode be lost. Among a few categories, order means nothing.
_CHASM, _FEW_CATEGORIES = 15.0, 8
_MOST_SWEEPS = 20


def improve_discrete(surface: Surface, places: Array, heights: Array) -> Indices:
    """Raises these places and their heights, in place, and returns which of them moved."""
    has_moved = np.zeros(len(places), dtype=bool)
    for _ in range(_MOST_SWEEPS if surface.target.discrete_blocks and len(places) else 0):
        values = surface.values(places).copy()
        for block in surface.target.discrete_blocks:
            values[:, block.rows] = _best_values(surface, block, values)
        tries = surface.places(values)
        reached = surface.heights(tries)
        is_better = (reached > heights) & (tries != places)[:, surface.continuous :].any(axis=1)
        if not is_better.any():
            break
        places[is_better], heights[is_better] = tries[is_better], reached[is_better]
        has_moved |= is_better
    return np.flatnonzero(has_moved)


def _best_values(surface: Surface, block: DiscreteBlock, values: Array) -> Array:
    low, high = (bound[block.rows] for bound in surface.bounds)
    sizes = _MOVES[(high - low).max() >= _MOVES]
    moves = np.concatenate([[0], sizes, -sizes])  # staying comes first, to win a tie
    best = np.empty((len(values), len(block.rows)))
    for batch in surface.batches(len(values), len(moves)):
        tries = np.repeat(values[batch, None], len(moves), axis=1)
        tries[:, :, block.rows] = options = np.clip(tries[:, :, block.rows] + moves[:, None], low, high)
        terms = block.log_densities(np.ascontiguousarray(tries.reshape(-1, values.shape[1]).T))
        terms = np.nan_to_num(terms.T.reshape(options.shape), nan=-np.inf)
        for side in np.split(terms[:, 1:], 2, axis=1):
            is_deep = (side < terms[:, :1] - _CHASM) & (sizes > _FEW_CATEGORIES)[:, None]
            side[np.logical_or.accumulate(is_deep, axis=1)] = -np.inf
        chosen = terms.argmax(axis=1)
        best[batch] = np.take_along_axis(options, chosen[:, None], axis=1)[:, 0]
    return best
