"""The families of counts."""

import math
from typing import Any

import numpy as np

from mcgui.base.arrays import Numeric
from mcgui.base.special_functions import log_beta, log_choose, log_gamma, scipy_distribution, scipy_function, times_log
from mcgui.language.distributions.family import Family, Rule, half_line
from mcgui.language.distributions.large_counts import is_large, log_binomial, log_poisson

# A quantile is sought within this many sd of the mean, and some counts more for the skew of a small mean.
_SEARCH_SDS, _SEARCH_MARGIN = 9, 20
_LARGEST_COUNT = 1e15  # below 2^53, so a float holds every count exactly
_LARGEST_URN = 1e9  # NumPy's limit
_MOST_HALVINGS = 64  # close any range of exact counts; beyond 2^53 the ends may never meet
_LARGEST_MEAN, _LEAST_P = 1e13, 1e-13  # of the negative binomial, whose long tail needs room below that count


def _poisson(x: Numeric, rate: Numeric) -> Any:
    return log_poisson(x, rate) if is_large(x) else times_log(x, np.log(rate)) - rate - log_gamma(x + 1)


def _binomial(x: Numeric, size: Numeric, p: Numeric) -> Any:
    if is_large(size):
        return log_binomial(x, size - x, p)
    ways = log_gamma(size + 1) - log_gamma(x + 1) - log_gamma(size - x + 1)
    return ways + times_log(x, np.log(p)) + times_log(size - x, np.log1p(-p))


def _negative_binomial(x: Numeric, size: Numeric, p: Numeric) -> Any:
    return size * np.log(p) + times_log(x, np.log1p(-p)) - np.log(x + size) - log_beta(size, x + 1)


def _hypergeometric(x: Numeric, marked: Numeric, others: Numeric, drawn: Numeric) -> Any:
    return log_choose(marked, x) + log_choose(others, drawn - x) - log_choose(marked + others, drawn)


def _is_size(value: Numeric) -> Any:
    return (value >= 0) & (value < _LARGEST_URN) & (value == np.floor(value))


def _count_quantile(u: Numeric, cdf: Rule, mean: Any, sd: Any, most: Any) -> Any:
    """Returns the least count whose cumulative probability reaches u."""
    low = np.maximum(np.floor(mean - _SEARCH_SDS * sd - _SEARCH_MARGIN), 0)
    high = np.minimum(np.ceil(mean + _SEARCH_SDS * sd + _SEARCH_MARGIN), most)
    if np.ndim(high) == 0 and high - low < np.size(u):
        return low + np.searchsorted(cdf(np.arange(low, high)), u)
    for _ in range(_MOST_HALVINGS):
        if not np.any(low < high):
            break
        middle = np.floor((low + high) / 2)
        reached = cdf(middle) >= u
        low, high = np.where(reached, low, np.minimum(middle + 1, high)), np.where(reached, middle, high)
    return high + np.zeros_like(u)


_PROBABILITY = {"prob": "p", "theta": "p"}
DISCRETE = (
    Family(
        "Poisson",
        {"rate": 1},
        _poisson,
        lambda u, rate: _count_quantile(u, lambda k: scipy_function("pdtr")(k, rate), rate, np.sqrt(rate), math.inf),
        lambda rate: ("poisson", rate),
        lambda rng, n, rate: rng.poisson(rate, n).astype(float),
        support=half_line,
        condition=(lambda rate: rate >= 0, "rate ≥ 0"),
        drawing_limit=(lambda rate: rate <= _LARGEST_COUNT, "rate ≤ 1e15"),
        discrete=True,
        r_name="pois",
        aliases=("pois", "po", "poi"),
        keywords={"lambda": "rate", "mean": "rate", "mu": "rate", "lam": "rate"},
    ),
    Family(
        "Binomial",
        {"size": None, "p": 0.5},
        _binomial,
        lambda u, size, p: _count_quantile(
            u, lambda k: scipy_function("betainc")(size - k, k + 1, 1 - p), size * p, np.sqrt(size * p), size
        ),
        lambda size, p: ("binom", size, p),
        lambda rng, n, size, p: rng.binomial(np.asarray(size, dtype=np.int64), p, n).astype(float),
        support=lambda size, p: (0.0, size),
        centre=lambda size, p: size * p,
        condition=(
            lambda size, p: (size >= 0) & (size <= _LARGEST_COUNT) & (size == np.floor(size)) & (p >= 0) & (p <= 1),
            "a whole size and 0 ≤ p ≤ 1",
        ),
        discrete=True,
        trials=lambda x, size: (x, size - x),
        r_name="binom",
        aliases=("binom", "bin"),
        keywords={**_PROBABILITY, "n": "size"},
    ),
    Family(
        "NegativeBinomial",
        {"size": None, "p": 0.5},
        _negative_binomial,
        # Its tail is geometric, so the search must reach further than its sd suggests.
        lambda u, size, p: _count_quantile(
            u,
            lambda k: scipy_function("betainc")(size, k + 1, p),
            size * (1 - p) / p,
            (np.sqrt(size) + 5) / p,
            math.inf,
        ),
        lambda size, p: ("nbinom", size, p),
        lambda rng, n, size, p: rng.negative_binomial(size, p, n).astype(float),
        support=half_line,
        centre=lambda size, p: size * (1 - p) / p,
        positive=("size",),
        condition=(lambda size, p: (p > 0) & (p <= 1), "0 < p ≤ 1"),
        drawing_limit=(lambda size, p: (size <= _LARGEST_MEAN * p) & (p >= _LEAST_P), "size/p ≤ 1e13"),
        discrete=True,
        trials=lambda x, size: (size, x),
        r_name="nbinom",
        r_order=("size", "p", "mu"),
        aliases=("nbinom", "negbin", "negbinom", "nbin", "nb"),
        keywords={**_PROBABILITY, "r": "size", "n": "size"},
    ),
    Family(
        "Hypergeometric",
        {"marked": None, "others": None, "drawn": None},
        _hypergeometric,
        lambda u, m, n, k: _count_quantile(
            u,
            lambda x: scipy_distribution("hypergeom", "cdf")(x, m + n, m, k),
            k * m / (m + n),
            np.sqrt(k) / 2,
            np.minimum(m, k),
        ),
        lambda m, n, k: ("hypergeom", m + n, m, k),
        lambda rng, count, *sizes: rng.hypergeometric(*(np.asarray(size, np.int64) for size in sizes), count).astype(
            float
        ),
        support=lambda m, n, k: (np.maximum(k - n, 0.0), np.minimum(m, k)),
        centre=lambda m, n, k: k * m / (m + n),
        condition=(
            lambda m, n, k: _is_size(m) & _is_size(n) & _is_size(k) & (k <= m + n) & (m + n > 0),
            "whole numbers below 1e9, with drawn ≤ marked + others",
        ),
        discrete=True,
        r_name="hyper",
        aliases=("hypergeom", "hyper", "hgeom"),
        keywords={"m": "marked", "n": "others", "k": "drawn"},
    ),
    Family(
        "DiscreteUniform",
        {"min": None, "max": None},
        lambda x, low, high: np.zeros_like(x) - np.log(high - low + 1),
        lambda u, low, high: low + np.maximum(np.ceil(u * (high - low + 1)) - 1, 0),
        lambda low, high: ("randint", low, high + 1),
        support=lambda low, high: (low, high),
        condition=(
            lambda low, high: (low <= high) & (low == np.floor(low)) & (high == np.floor(high)),
            "whole numbers with min ≤ max",
        ),
        discrete=True,
        r_name="dunif",
        keywords={"a": "min", "b": "max", "low": "min", "high": "max"},
    ),
    Family(
        "Bernoulli",
        {"p": 0.5},
        lambda x, p: times_log(x, np.log(p)) + times_log(1 - x, np.log1p(-p)),
        lambda u, p: (u > 1 - p) * 1.0,
        lambda p: ("bernoulli", p),
        support=lambda p: (0.0, 1.0),
        condition=(lambda p: (p >= 0) & (p <= 1), "0 ≤ p ≤ 1"),
        discrete=True,
        trials=lambda x: (x, 1 - x),
        r_name="bern",
        aliases=("bern",),
        keywords=_PROBABILITY,
    ),
    Family(
        "Geometric",
        {"p": 0.5},
        lambda x, p: np.log(p) + times_log(x, np.log1p(-p)),
        lambda u, p: np.floor(np.log1p(-u) / np.log1p(-p)),
        lambda p: ("geom", p, -1),
        support=half_line,
        centre=lambda p: (1 - p) / p,
        condition=(lambda p: (p > 0) & (p <= 1), "0 < p ≤ 1"),
        discrete=True,
        trials=lambda x: (1.0, x),
        r_name="geom",
        aliases=("geom",),
        keywords=_PROBABILITY,
    ),
)
