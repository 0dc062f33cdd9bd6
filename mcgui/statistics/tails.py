"""What the most extreme draws say about which moments exist."""

import numpy as np

from mcgui.base.arrays import Array, Counts

_KEPT = 256  # the tail index then has a standard error of about 0.07
_TAIL_SHARE = 10  # at most one draw in so many belongs to the tail
_LEAST_TAIL = 20  # draws; fewer say nothing of its shape
_LEAST_DISTINCT = 12  # values in the tail; the few steps of a count such as Poisson(0.05) would pass for a power law


class Extremes:
    """The largest distances of any draws from a fixed centre, in increasing order."""

    def __init__(self, centre: float) -> None:
        self._centre = centre
        self.distances = np.zeros(_KEPT)

    def add(self, ordered: Array) -> None:
        """Takes more draws, which must be sorted."""
        if max(self._centre - ordered.item(0), ordered.item(-1) - self._centre) <= self.distances.item(0):
            return
        ends = ordered if len(ordered) <= 2 * _KEPT else np.concatenate([ordered[:_KEPT], ordered[-_KEPT:]])
        pooled = np.concatenate([self.distances, np.abs(ends - self._centre)])
        pooled.sort()
        self.distances = pooled[-_KEPT:]


def tail_index(distances: Array, n: Counts) -> Array:
    """Returns ξ for each row of `Extremes.distances`, or NaN where they cannot tell. Moments below order 1/ξ exist.

    It is the lesser of Hill's estimate, which takes an exponential tail for a power law, and the moment estimate of
    Dekkers, Einmahl and de Haan, which does the same with ties.
    """
    outside = distances[np.arange(len(n)), -1 - np.minimum(n // _TAIL_SHARE, distances.shape[1] - 1)]
    size = np.count_nonzero(distances > outside[:, None], axis=1)
    # Half-way to the next value is the continuity correction that counts need.
    threshold = (outside + distances[np.arange(len(n)), -size]) / 2
    excess = np.log(np.maximum(distances / threshold[:, None], 1))
    hill, second = excess.sum(axis=1) / size, np.square(excess).sum(axis=1) / size
    index = hill + np.minimum(0, 1 - 0.5 / (1 - hill**2 / second))
    distinct = np.count_nonzero(np.diff(excess, axis=1), axis=1)
    return np.where((size >= _LEAST_TAIL) & (outside > 0) & (distinct >= _LEAST_DISTINCT), index, np.nan)


def eighth_norm(distances: Array) -> Array:
    """Returns (Σd⁸)^⅛ for each row. Wherever a few draws dominate that sum, they are among these."""
    largest = distances[:, -1]
    fourth = np.square(np.square(distances / np.where(largest > 0, largest, 1)[:, None]))
    return np.asarray(largest * np.square(fourth).sum(axis=1) ** (1 / 8))
