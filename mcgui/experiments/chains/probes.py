"""A look at the target beyond where the chains have been, in any number of unknowns.

A draw is stretched away from the centre, and weighted by the ratio of densities times the change of volume. The mean
weight of those that land in a region is then its mass, with no need of a normalising constant.
"""

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.experiments.chains.modes import Modes
from mcgui.probability.posterior.target import Space, Target
from mcgui.statistics.chains.checks import Unseen

_MOST_PROBES, _LEAST_PROBES, _WORK = 4096, 512, 1 << 22  # array elements for all of them
_USUAL_LOG_STRETCH, _LARGEST_LOG_STRETCH = 0.7, 20.0
_LARGEST_LOG_WEIGHT = 50.0
_FOR_EACH_MODE = 64


class TailProbes:
    def __init__(self, target: Target, space: Space, points: Array, rng: np.random.Generator) -> None:
        """Takes draws in free coordinates."""
        size, count = len(points), int(np.clip(_WORK // target.work, _LEAST_PROBES, _MOST_PROBES))
        picks, self._rows = rng.integers(points.shape[1], size=count), np.arange(count) % size
        offsets = points - np.median(points, axis=1, keepdims=True)
        covariance = offsets @ offsets.T
        # Along an axis, or along the ridge on which the others follow it; a count can only go along its own axis.
        slopes = np.nan_to_num(covariance / np.diag(covariance))
        slopes[target.continuous :] = slopes[:, target.continuous :] = 0
        directions = slopes[:, self._rows] * (rng.random(count) < 1 / 2)
        directions[self._rows, np.arange(count)] = 1
        stretch = np.exp(np.minimum(_USUAL_LOG_STRETCH * np.abs(rng.standard_cauchy(count)), _LARGEST_LOG_STRETCH))
        # A count stands for its whole cell, from which rounding returns to a count.
        cell = (rng.random(count) - 0.5) * (self._rows >= target.continuous)
        moved = points[:, picks] + directions * ((stretch - 1) * (offsets[self._rows, picks] + cell) + cell)
        moved[target.continuous :] = np.round(moved[target.continuous :])
        log_ratio = space.log_density(moved) - space.log_density(points)[picks]
        self._weights = (
            np.nan_to_num(np.exp(np.minimum(log_ratio + np.log(stretch), _LARGEST_LOG_WEIGHT))) * size / count
        )
        kept = np.flatnonzero(self._weights > np.finfo(float).tiny)
        self._weights, self._rows, moved = self._weights[kept], self._rows[kept], moved[:, kept]
        self._places, self._shown = moved[self._rows, np.arange(len(kept))], target.show(space.values(moved))

    def beyond(self, least: Array, greatest: Array) -> Unseen:
        """Returns the probes that lie outside the range of the draws, in the unknown that each was stretched in."""
        outside = (self._places < least[self._rows]) | (self._places > greatest[self._rows])
        return Unseen(self._weights[outside], self._shown[:, outside])


def mode_probes(target: Target, modes: Modes, is_missed: Mask, rng: np.random.Generator) -> Unseen:
    """Returns draws from the normal approximations to the modes that no chain has found."""
    chosen = np.flatnonzero(is_missed).repeat(_FOR_EACH_MODE)
    points = modes.placed(chosen, rng.standard_normal((target.continuous, len(chosen))))
    return Unseen(modes.shares[chosen] / _FOR_EACH_MODE, target.show(modes.space.values(points)))
