"""Features of the distributions themselves: a heavy tail, a rare count, or a small part of a mixture."""

import numpy as np

from mcgui.base.arrays import Array
from mcgui.probability.distribution import Distribution
from mcgui.probability.region import Axis, Random
from mcgui.reference.integrand import Integrand
from mcgui.reference.search.rare_values import RARE
from mcgui.reference.search.score import NearnessScore

_DISTANCES = np.array([1e-4, 1e-6, 1e-9, 1e-13])  # from each place, in the unit cube
_STARTS = 8  # plain draws, whose other variables are kept
_FOR_SPREAD = 512  # plain draws
_TELLING = 0.15  # of the terms' usual spread; a change times the root of its chance that is larger may matter
_STEEP = 0.4  # growth between the last two distances; however small such a tail is, it may have no variance
_MOST = 6


def rare_places(law: Distribution) -> list[float]:
    """Returns the uniforms that give the ends of a distribution, and the middle of each small part of a mixture."""
    weights = np.array([component.weight for component in law.components])
    return [0.0, 1.0, *(weights.cumsum() - weights / 2)[weights < RARE]]


def _places(axis: Axis) -> list[float]:
    return rare_places(axis.law) if isinstance(axis, Random) else [0.0, 1.0] * axis.infinite


def scores_of_rare_draws(integrand: Integrand, plain: Array) -> list[NearnessScore]:
    """Returns a score for each end, and each small part of a mixture, where one variable alone moves the terms far."""
    places = [(index, place) for index, axis in enumerate(integrand.region.axes) for place in _places(axis)]
    if not places:
        return []
    usual = integrand.at(plain[:, :_FOR_SPREAD])
    u = np.tile(plain[:, None, None, :_STARTS], (1, len(places), len(_DISTANCES), 1))
    for row, (index, place) in enumerate(places):
        u[index, row] = np.abs(place - _DISTANCES)[:, None]
    terms = integrand.at(u.reshape(len(u), -1)).reshape(u.shape[1:])
    changes = np.nan_to_num(np.abs(terms - usual[:_STARTS])).max(axis=2)
    effects = (changes * np.sqrt(_DISTANCES)).max(axis=1)
    is_steep = changes[:, -1] > changes[:, -2] * (_DISTANCES[-2] / _DISTANCES[-1]) ** _STEEP
    is_telling = is_steep | (effects > _TELLING * np.std(usual))
    ranked = np.lexsort((-effects, ~is_steep))
    return [NearnessScore(*places[row]) for row in ranked[is_telling[ranked]][:_MOST]]
