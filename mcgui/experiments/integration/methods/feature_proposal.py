"""A proposal fitted to what the search found, for integrands whose features a separable map cannot learn."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.special_functions import logit
from mcgui.base.streams import PILOT, uniforms
from mcgui.probability.logistic_mixture import Logistic, LogisticMixture, densities
from mcgui.reference.search.sample import FeatureSample

_LOGISTIC_SD = math.pi / math.sqrt(3)
_WIDENING = 1.08  # a proposal that is too narrow costs far more than one that is too wide
_LEAST_MASS = 1e-5  # of the whole, for a level to get a component
_MOST_BANDS = 14  # of levels, for each feature
_LEAST_DRAWS = 8.0  # effective ones, to fit to
_CLONES = 3  # particles of one level are alike, so about this many count as one draw
_DEFENCE = 0.05  # the share that stays even, which bounds the weights
_LEAST_SHARE, _MOST_COMPONENTS = 3e-4, 20
_REACH = 0.7  # over the root of the number of variables; a refit draws from this much further out, to see the outskirts
_ITERATIONS = 25
_REFITS, _REFIT_DRAWS, _LEAST_REFIT_DRAWS = 2, 16384, 40.0


def fit_proposal(sample: FeatureSample, terms_at: Callable[[Array], Array]) -> LogisticMixture:
    """Fits a component to each feature and to each band of its levels, then shares the draws for the least variance."""
    candidates = [Logistic.even(len(sample.u)), *_candidates(sample)]
    rows = sample.terms * sample.weights != 0
    sizes = np.abs(sample.terms[rows]) * np.sqrt(sample.weights[rows])
    sizes /= sizes.max(initial=0)
    shares = _best_shares(densities(candidates, sample.u[:, rows]), sizes)
    order = np.argsort(-shares[1:])[:_MOST_COMPONENTS] + 1
    kept = np.append(0, order[shares[order] > _LEAST_SHARE])
    components, shares = [candidates[index] for index in kept], shares[kept] / shares[kept].sum()
    for index in range(_REFITS):
        components = _refitted(components, shares, terms_at, PILOT.generator(10, index))
        shares = _best_shares(densities(components, sample.u[:, rows]), sizes)
    return LogisticMixture(tuple(components), shares)


def _refitted(
    components: list[Logistic], shares: Array, terms_at: Callable[[Array], Array], rng: np.random.Generator
) -> list[Logistic]:
    """Fits each component again to its part of the integral, from fresh draws, as population Monte Carlo does.

    The search's particles are few and related, which in many variables leaves a fit too rough.
    """
    if len(components) == 1:
        return components
    drawn = np.append(_DEFENCE, (1 - _DEFENCE) * shares[1:] / shares[1:].sum())
    u = uniforms(rng, len(components[0].centre) * _REFIT_DRAWS).reshape(-1, _REFIT_DRAWS)
    reaching = [components[0], *(each.widened(1 + _REACH / math.sqrt(len(each.axes))) for each in components[1:])]
    masses = LogisticMixture(tuple(reaching), drawn)(u)
    masses *= np.nan_to_num(np.abs(terms_at(u)), posinf=0.0)
    claims = shares[:, None] * densities(components, u)
    parts = masses * claims / claims.sum(axis=0)
    refitted = (
        _fitted(u, part, each.axes, _LEAST_REFIT_DRAWS) for each, part in zip(components[1:], parts[1:], strict=True)
    )
    return [components[0], *(next(fit, old) for fit, old in zip(refitted, components[1:], strict=True))]


def _best_shares(own: Array, sizes: Array) -> Array:
    """Returns the shares that minimise the second moment, by Kleiss and Pittau's iteration."""
    shares = np.full(len(own), 1 / len(own))
    for _ in range(_ITERATIONS):
        gains = np.einsum("kn,n->k", own, np.square(sizes / np.einsum("k,kn->n", shares, own)))
        shares = shares * np.sqrt(gains / gains.max()) if 0 < gains.max() < math.inf else shares
        shares *= (1 - _DEFENCE) / shares.sum()
        shares[0] += _DEFENCE
    return shares


def _candidates(sample: FeatureSample) -> Iterator[Logistic]:
    masses = np.abs(sample.terms) * sample.weights
    yield from _fitted(sample.u, masses, list(range(len(sample.u))))
    for ascent in sample.ascents:
        start, stop = ascent.rows[[0, -1]]
        # The feature's own size leaves out the background that it stands on.
        log_masses = ascent.log_sizes + np.log(sample.weights[start:stop])
        yield from _fitted(sample.u[:, start:stop], np.exp(log_masses - log_masses.max()), ascent.axes)
        heavy = np.flatnonzero(np.add.reduceat(masses[:stop], ascent.rows[:-1]) > _LEAST_MASS * masses.sum())
        for band in np.array_split(heavy, min(_MOST_BANDS, len(heavy))) if len(heavy) else ():
            rows = slice(ascent.rows[band[0]], ascent.rows[band[-1] + 1])
            yield from _fitted(sample.u[:, rows], np.ones(rows.stop - rows.start), ascent.axes)


def _fitted(u: Array, masses: Array, axes: list[int], least: float = _LEAST_DRAWS) -> Iterator[Logistic]:
    """Yields the law with the points' moments in these variables, and even in the rest, if there are enough points."""
    masses = masses / masses.sum()
    draws = 1 / np.square(masses).sum() / _CLONES
    logits = logit(u[axes])
    centre = np.einsum("in,n->i", logits, masses)[:, None]
    spread = np.sqrt(np.einsum("in,n->i", np.square(logits - centre), masses))
    if not (draws > least and (spread > 0).all()):
        return
    standard = (logits - centre) / spread[:, None]
    shared = np.einsum("in,jn->ij", standard * masses, standard) - np.eye(len(axes))
    # Correlations are shrunk by the share of them that noise alone would give, twice over.
    noise = 2 * len(axes) * (len(axes) - 1) / draws
    trust = max(0.0, 1 - noise / np.square(shared).sum()) if len(axes) > 1 else 0.0
    fitted = Logistic.even(len(u))
    fitted.centre[axes] = centre
    root = np.linalg.cholesky(np.eye(len(axes)) + trust * shared)
    fitted.factor[np.ix_(axes, axes)] = (_WIDENING / _LOGISTIC_SD) * spread[:, None] * root
    yield fitted
