"""Special functions. SciPy takes 0.1 s to import, so it loads on first use, and not for plain numbers."""

import math
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Numeric

OPEN_UNIT = 2.0**-55, 1 - 2.0**-53  # the ends to which a share is clipped, since a quantile may be infinite at 0 or 1
_LARGEST_LGAMMA = 1e300  # math.lgamma raises on overflow, where SciPy returns infinity


def scipy_function(name: str) -> Callable[..., Any]:
    def call(*args: Any) -> Any:
        return getattr(import_module("scipy.special"), name)(*args)

    return call


def scipy_distribution(name: str, method: str) -> Callable[..., Any]:
    def call(*args: Any) -> Any:
        return getattr(getattr(import_module("scipy.stats"), name), method)(*args)

    return call


def choose(n: Numeric, k: Numeric) -> Any:
    """Returns the binomial coefficient. SciPy's is undefined for a negative whole n, where R's is not."""
    binom = scipy_function("binom")
    if not np.any(reflected := (n < 0) & (n == np.floor(n)) & (k == np.floor(k))):
        return binom(n, k)
    return np.where(reflected, np.where(k < 0, 0.0, (-1.0) ** k * binom(k - n - 1, k)), binom(n, k))


def expit(x: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-x)))


def logit(u: Array) -> Array:
    return np.log(u / (1 - u))


def log_gamma(x: Numeric) -> Any:
    if np.ndim(x) == 0 and 0 < x < _LARGEST_LGAMMA:
        return math.lgamma(x)
    return scipy_function("gammaln")(x)


def log_beta(a: Numeric, b: Numeric) -> Any:
    return scipy_function("betaln")(a, b)


def log_choose(n: Numeric, k: Numeric) -> Any:
    return -np.log(n + 1) - log_beta(n - k + 1, k + 1)


def times_log(factor: Numeric, logarithm: Numeric) -> Any:
    """Returns factor · logarithm, with 0 · log 0 = 0."""
    if np.ndim(factor) == 0:
        return factor * logarithm if factor != 0 else np.zeros_like(logarithm)
    return np.where(factor == 0, 0.0, factor * logarithm)
