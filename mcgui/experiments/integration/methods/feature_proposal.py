"""A proposal fitted to what the search found, for integrands whose features a separable map cannot learn."""

import math
from collections.abc import Iterator

import numpy as np

from mcgui.base.arrays import Array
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
_ITERATIONS = 25


def fit_proposal(sample: FeatureSample) -> LogisticMixture:
    """Fits a component to each feature and to each band of its levels, then shares the draws for the least variance."""
    candidates = (Logistic.even(len(sample.u)), *_candidates(sample))
    sizes = np.abs(sample.terms) * np.sqrt(sample.weights)
    rows = sizes > 0
    own = densities(candidates, sample.u[:, rows])
    sizes = np.abs(sample.terms[rows]) / np.max(sizes, initial=0) * np.sqrt(sample.weights[rows])
    shares = _best_shares(own, sizes)
    order = np.argsort(-shares[1:])[:_MOST_COMPONENTS] + 1
    kept = np.append(0, order[shares[order] > _LEAST_SHARE])
    return LogisticMixture(tuple(candidates[index] for index in kept), _best_shares(own[kept], sizes))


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


def _fitted(u: Array, masses: Array, axes: list[int]) -> Iterator[Logistic]:
    """Yields the law with the points' moments in these variables, and even in the rest, if there are enough points."""
    masses = masses / masses.sum()
    draws = 1 / np.square(masses).sum() / _CLONES
    logits = np.log(u[axes] / (1 - u[axes]))
    centre = np.einsum("in,n->i", logits, masses)[:, None]
    spread = np.sqrt(np.einsum("in,n->i", np.square(logits - centre), masses))
    if not (draws > _LEAST_DRAWS and (spread > 0).all()):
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
