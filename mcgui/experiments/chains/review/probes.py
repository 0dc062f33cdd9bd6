"""A look at the target beyond where the chains have been, in any number of unknowns.

A draw is stretched away from the centre, and weighted by the ratio of densities times the change of volume. The mean
weight of those that land in a region is then its mass, with no need of a normalising constant.
"""

import numpy as np

from mcgui.base.arrays import Array, Indices, Mask
from mcgui.experiments.chains.modes import Modes
from mcgui.probability.posterior.target import Space, Target
from mcgui.statistics.chains.unseen import Unseen

_FOR_EACH_UNKNOWN, _MOST_PROBES, _LEAST_PROBES = 768, 3072, 512
_WORK = 1 << 22  # array elements for all the probes
_USUAL_LOG_STRETCH, _LARGEST_LOG_STRETCH = 0.7, 20.0
_LEAST_LOG_WEIGHT, _LARGEST_LOG_WEIGHT = -200.0, 50.0
_SMALL_OFFSET = 1e-3  # sds; it keeps a logarithm finite
# The other unknowns stay put, follow along a ridge, also widen or narrow as in a funnel, or are stretched alike.
_KINDS = _AXIS, _RIDGE, _FUNNEL, _RAY = range(4)
_LEAST_PREFERRED, _MOST_PREFERRED = 0.1, 10.0  # squared sds
_FAR = 3.0  # a log stretch that takes any draw but a central one beyond a light tail
_MOST_FLARE = 3  # a funnel may widen so many times faster in its mouth than over the bulk
_FOR_EACH_MODE = 64


class TailProbes:
    def __init__(self, target: Target, space: Space, points: Array, rng: np.random.Generator) -> None:
        """Takes draws in free coordinates."""
        count = max(min(_FOR_EACH_UNKNOWN * len(points), _WORK // target.work, _MOST_PROBES), _LEAST_PROBES)
        rows, kinds = np.arange(count) % len(points), rng.integers(len(_KINDS), size=count)
        picks, preferences = _outer_draws(points, rows, rng)
        moved, log_volumes = _stretched(points, picks, rows, kinds, target.continuous, rng)
        log_weights = space.log_density(moved) - space.log_density(points)[picks] + log_volumes - np.log(preferences)
        kept = np.flatnonzero(log_weights > _LEAST_LOG_WEIGHT)
        self._weights = np.exp(np.minimum(log_weights[kept], _LARGEST_LOG_WEIGHT)) * len(points) / count
        self._rows, self._kinds, self._points = rows[kept], kinds[kept], moved[:, kept]
        self._shown = target.show(space.values(self._points)) if len(kept) else np.empty((len(target.shown), 0))

    def beyond(self, least: Array, greatest: Array) -> Unseen:
        """Returns the probes outside the range of the draws. One beyond it in several unknowns is shared among them."""
        outside = (self._points < least[:, None]) | (self._points > greatest[:, None])
        chosen = np.flatnonzero(outside[self._rows, np.arange(len(self._rows))])
        weights, kinds = self._weights[chosen] / outside[:, chosen].sum(axis=0), self._kinds[chosen, None]
        return Unseen(weights, self._shown[:, chosen], len(_KINDS) * (kinds == np.array(_KINDS)).astype(float))


def _outer_draws(points: Array, rows: Indices, rng: np.random.Generator) -> tuple[Indices, Array]:
    """Returns a draw for each row, and by what factor it was preferred. It is the outer ones that can reach beyond."""
    squares = np.square(points - points.mean(axis=1, keepdims=True))
    preferences = np.fmin(squares / squares.mean(axis=1, keepdims=True), _MOST_PREFERRED) + _LEAST_PREFERRED
    preferences /= preferences.mean(axis=1, keepdims=True)
    count = points.shape[1]
    places = preferences.cumsum().searchsorted((rows + rng.random(len(rows))) * count) - rows * count
    picks = np.clip(places, 0, count - 1)
    return picks, preferences[rows, picks]


def _stretched(
    points: Array, picks: Indices, rows: Indices, kinds: Indices, continuous: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Returns the picked points, each stretched in one row, and the log of the volume that each stands for."""
    centre, probes = points.mean(axis=1, keepdims=True), np.arange(len(picks))
    offsets = points - centre
    log_sizes = np.log(np.abs(offsets) + _SMALL_OFFSET * offsets.std(axis=1, keepdims=True))
    slopes, widenings = (_regression(each, offsets, continuous)[:, rows] for each in (offsets, log_sizes))
    log_stretch = np.minimum(_USUAL_LOG_STRETCH * np.abs(rng.standard_cauchy(len(picks))), _LARGEST_LOG_STRETCH)
    # A count stands for its whole cell, from which rounding returns to a count.
    before = offsets[rows, picks] + (rng.random(len(picks)) - 0.5) * (rows >= continuous)
    after = before * np.exp(log_stretch)
    slopes *= (kinds == _RIDGE) | (kinds == _FUNNEL)
    widenings *= (kinds == _FUNNEL) * (after - before) * rng.uniform(1, _MOST_FLARE, len(picks))
    widenings[:continuous] += (kinds == _RAY) * log_stretch
    widenings[rows, probes] = 0
    moved = (offsets[:, picks] - slopes * before) * np.exp(widenings) + slopes * after
    moved[rows, probes] = after
    moved += centre
    moved[continuous:] = np.round(moved[continuous:])
    # A power tail needs every stretch, each for its own shell, so the rare long ones stand for more.
    is_far = (log_stretch > _FAR) & (np.abs(before) > offsets.std(axis=1)[rows] / 2)
    return moved, log_stretch + widenings.sum(axis=0) + np.log(np.where(is_far, np.square(log_stretch), 1))


def _regression(responses: Array, offsets: Array, continuous: int) -> Array:
    """Returns the slope of each response on each other unknown, where both are continuous."""
    slopes = np.nan_to_num(responses @ offsets.T / np.square(offsets).sum(axis=1))
    slopes[continuous:] = slopes[:, continuous:] = 0
    np.fill_diagonal(slopes, 0)
    return np.asarray(slopes)


def mode_probes(target: Target, modes: Modes, is_missed: Mask, rng: np.random.Generator) -> Unseen:
    """Returns draws from the normal approximations to the modes that no chain has found."""
    chosen = np.flatnonzero(is_missed).repeat(_FOR_EACH_MODE)
    points = modes.placed(chosen, rng.standard_normal((target.continuous, len(chosen))))
    return Unseen(
        modes.shares[chosen] / _FOR_EACH_MODE, target.show(modes.space.values(points)), np.empty((len(chosen), 0))
    )
