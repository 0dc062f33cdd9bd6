"""Log densities for large counts and shapes, whose usual forms subtract numbers of the size n log n.

These are the saddle-point forms that R also uses, in which every term is small near the mode.
"""

from typing import Any

import numpy as np

from mcgui.base.arrays import Numeric
from mcgui.base.special_functions import log_gamma, times_log

_LARGE = 1e6  # below this, the usual forms keep nine digits
_LEAST_STIRLING = 1e3  # from here on, two terms of Stirling's series are exact as floats
_CLOSE = 0.01  # within this relative gap, four terms of the deviance's series are


def is_large(count: Numeric) -> bool:
    return bool(np.max(count, initial=0.0) > _LARGE)


def log_poisson(k: Numeric, mean: Numeric) -> Any:
    """Returns log(meanᵏ·e⁻ᵐᵉᵃⁿ/k!), where k need not be whole."""
    k, mean = np.asarray(k, dtype=float), np.asarray(mean, dtype=float)
    v = (k - mean) / (k + mean)
    series = (k - mean) * v + 2 * k * v**3 * (1 / 3 + v**2 * (1 / 5 + v**2 * (1 / 7 + v**2 / 9)))
    deviance = np.where(np.abs(v) < _CLOSE, series, k * (np.log(k) - np.log(mean)) + mean - k)
    saddle = -deviance - np.log(2 * np.pi * k) / 2 - (1 - 1 / (30 * k * k)) / (12 * k)
    return np.where(k > _LEAST_STIRLING, saddle, times_log(k, np.log(mean)) - mean - log_gamma(k + 1))


def log_binomial(successes: Numeric, failures: Numeric, p: Numeric) -> Any:
    """Returns the log of a binomial probability, as that of two Poisson counts given their total."""
    size = successes + failures
    return log_poisson(successes, size * p) + log_poisson(failures, size * (1 - p)) - log_poisson(size, size)
