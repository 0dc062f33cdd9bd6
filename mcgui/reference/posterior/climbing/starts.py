"""Where to climb from."""

from __future__ import annotations

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import SettingsError
from mcgui.reference.posterior.climbing.climb import climb
from mcgui.reference.posterior.surface import Surface

_STEP_ELEMENTS = 40_000  # for one step of all the climbers
_CLIMBER_ELEMENTS = 60  # what one costs for each coordinate, apart from the density
_MOST_STARTS = 48
_FEWEST_STARTS = ((100_000, 8), (1_000_000, 4), (5_000_000, 2))  # while a Hessian takes fewer elements than this
_GUESSES_PER_START = 16
_NEAR_ORIGIN = 2.0  # as in Stan; draws from a vague prior are all far out
_SEARCH_ELEMENTS, _MOST_SEARCHED = 30_000_000, 200_000  # spent on finding any place with a positive density
_CHEAP_ELEMENTS, _MOST_CHEAP = 200_000, 512
_JITTER = 1e-4  # of a coordinate's size, so that two components that start together can part
_STARTS_PER_SUMMAND, _MOST_SUMMANDS = 3, 32


def start_count(surface: Surface) -> int:
    elements = (surface.continuous + 1) * (surface.cost + _CLIMBER_ELEMENTS * surface.continuous + 100)
    fewest = next((count for limit, count in _FEWEST_STARTS if elements < limit), 1)
    return max(fewest, min(_STEP_ELEMENTS // elements, _MOST_STARTS))


def choose_starts(surface: Surface, rng: np.random.Generator, count: int) -> Array:
    """Returns places where the density is positive: the best of many guesses, and others as they came."""
    tries, searched = _GUESSES_PER_START * count, 0
    while searched < min(_SEARCH_ELEMENTS // surface.cost, _MOST_SEARCHED) or not searched:
        places = _guesses(surface, rng, tries)
        heights = surface.heights(places)
        if (found := int(np.isfinite(heights).sum())) > 0:
            ranked = np.argsort(-heights, kind="stable")[:found]
            best = (count + 1) // 2
            return places.take([*ranked[:best], *rng.permutation(ranked[best:])[: count - best]], axis=0)
        searched += tries
        tries = min(4 * tries, max(tries, _SEARCH_ELEMENTS // (16 * surface.cost)))
    raise SettingsError(
        "No point was found where the density is positive. Check that the data and the conditions are possible, "
        "or give such a point in start.",
        "start",
    )


def special_starts(surface: Surface, rng: np.random.Generator, best: Array) -> Array:
    """Returns the typed start, completed from `best`, and the summits of each term of a sum, however narrow."""
    target, found = surface.target, [np.empty((0, len(best)))]
    if target.start:
        found.append(surface.places(_with_typed(surface, surface.values(best[None]))))
    for summand in target.summands[:_MOST_SUMMANDS]:
        term = Surface(target, summand)
        places = _guesses(term, rng, _cheap_count(surface))
        ranked = np.argsort(-term.heights(places), kind="stable")
        found.append(surface.places(term.values(climb(term, places[ranked[:_STARTS_PER_SUMMAND]]).places)))
    return np.vstack(found)


def neighbours(surface: Surface, rng: np.random.Generator, place: Array) -> Array:
    """Returns the place with one coordinate at a time taken from a guess, which finds the aliases of a frequency."""
    guesses = _guesses(surface, rng, _cheap_count(surface))
    return np.where(np.arange(len(place)) == rng.integers(len(place), size=(len(guesses), 1)), guesses, place)


def exchanges(surface: Surface, rng: np.random.Generator, place: Array, count: int) -> Array:
    """Returns the place with coordinates taken from others of the same range, as when a mixture's labels switch."""
    size = surface.continuous
    kinds = np.unique(np.column_stack(surface.bounds)[:size], axis=0, return_inverse=True)[1].ravel()
    places = np.tile(place, (count, 1))
    for kind in np.unique(kinds):
        rows = np.flatnonzero(kinds == kind)
        places[:, rows] = rng.choice(place[rows], (count, len(rows)))
    return surface.moved(places, _JITTER * surface.sizes(places) * rng.standard_normal((count, size)))


def _cheap_count(surface: Surface) -> int:
    """Returns how many guesses cost about as much as a step of a climb. Walls hide a mode from most of them."""
    most = _MOST_CHEAP * (8 if surface.target.has_walls else 1)
    return max(_GUESSES_PER_START, min(_CHEAP_ELEMENTS // surface.cost, most))


def _with_typed(surface: Surface, values: Array) -> Array:
    values = values.copy()
    for row, value in (surface.target.start or {}).items():
        values[:, row] = value
    return values


def _guesses(surface: Surface, rng: np.random.Generator, count: int) -> Array:
    places = surface.places(surface.target.guesses(rng, count).T).copy()
    near = places[: count // 4, : surface.continuous]
    near[:] = rng.uniform(-_NEAR_ORIGIN, _NEAR_ORIGIN, near.shape)
    if surface.target.start:
        places[::8] = surface.places(_with_typed(surface, surface.values(places[::8])))
    return places[np.isfinite(places).all(axis=1)]
