"""The Kolmogorov–Smirnov distance of a sample from its law, and the limit that 95% of true samples keep within."""

import math
from functools import lru_cache

import numpy as np

from mcgui.base.arrays import Array
from mcgui.reference.density import Density

_LEVEL = 0.95
_KOLMOGOROV_95 = 1.358  # the limit of √n times the distance, for a continuous law
_LEAST_VARIANCE = 0.01  # of the greatest F(1 − F); a step with less is too far out to have the largest gap
_NEGLIGIBLE = 1e-9  # a law whose greatest F(1 − F) is far below this has one value, but for rounding
_MOST_STEPS = 200  # bounds the work; a law with more takes the continuous limit, which errs on the high side
# With more steps than the first, and more draws than the second, the limit falls smoothly as 1/√n.
_FEW_STEPS, _MANY_DRAWS = 6, 2000
_HALVINGS = 10  # of the search, which leaves the limit within a thousandth
_TIE = 1e-9  # a gap that equals the limit must not exceed it by rounding


def ks_distance(draws: Array, law: Density) -> float:
    """Returns the greatest gap between the sample's distribution function and the law's."""
    area, draws = law.area, np.sort(draws)
    if law.discrete:
        seen = np.searchsorted(draws, area.x, side="right") / len(draws)
        return float(np.abs(seen - _steps(law)).max())
    gaps = area.cdf(draws) - np.arange(len(draws)) / len(draws)
    return float(max(gaps.max(), 1 / len(draws) - gaps.min()))


def ks_limit(n: int, law: Density) -> float:
    """Returns the distance that at most 5% of true samples of this size exceed."""
    if not law.discrete:
        return _continuous_limit(n)
    steps = _steps(law)
    variance = steps * (1 - steps)
    steps = np.unique(steps[variance > _LEAST_VARIANCE * max(variance.max(), _NEGLIGIBLE)])
    if len(steps) > _MOST_STEPS:
        return _continuous_limit(n)
    solved = n if len(steps) <= _FEW_STEPS else min(n, _MANY_DRAWS)
    return _discrete_limit(solved, tuple(steps.tolist())) * math.sqrt(solved / n)


def _steps(law: Density) -> Array:
    """Returns the distribution function at each count."""
    return np.asarray(law.area.weights.cumsum() / law.area.mass)


def _continuous_limit(n: int) -> float:
    """Returns Stephens's form of the limit, or the exact one for a single draw."""
    root = math.sqrt(n)
    return _KOLMOGOROV_95 / (root + 0.12 + 0.11 / root) if n > 1 else (1 + _LEVEL) / 2


@lru_cache(maxsize=1024)
def _discrete_limit(n: int, steps: tuple[float, ...]) -> float:
    """Returns the limit by bisection. Counts can differ from their law at its steps only, so theirs is the lower."""
    if not steps:
        return 0.0
    log_factorials = np.append(0.0, np.log(np.arange(1, n + 1)).cumsum())
    low, high = 0.0, min(1.0, _KOLMOGOROV_95 / math.sqrt(n))
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        if _chance_within(middle, n, steps, log_factorials) >= _LEVEL:
            high = middle
        else:
            low = middle
    return high + _TIE


def _chance_within(distance: float, n: int, steps: tuple[float, ...], log_factorials: Array) -> float:
    """Returns the chance that a true sample is within this distance at every step.

    The draws between steps are independent Poisson counts, given that they add up to n.
    """

    def poisson(least: int, most: int, mean: float) -> Array:
        counts = np.arange(max(least, 0), most + 1)
        chances = np.zeros(most + 1 - least)
        chances[counts[0] - least :] = np.exp(counts * math.log(mean) - mean - log_factorials[counts])
        return chances

    # The chance of each running total from `first` to `last`, with no earlier total out of bounds.
    chances, first, last, previous = np.ones(1), 0, 0, 0.0
    for step in (*steps, 1.0):
        reach = n * distance if step < 1 else 0
        least, most = max(math.ceil(n * step - reach), 0), min(math.floor(n * step + reach), n)
        if least > most:
            return 0.0
        chances = np.convolve(poisson(least - last, most - first, n * (step - previous)), chances, "valid")
        first, last, previous = least, most, step
    return float(chances[0] / poisson(n, n, n)[0])
