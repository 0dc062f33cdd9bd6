"""Importance weights: how many draws they are worth, and a picture of how uneven they are."""

import numpy as np

from mcgui.base.arrays import Counts
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.moments import Moments

EFFECTIVE_SIZE = "effective sample size"
MARGINAL, LOG_MARGINAL = "marginal likelihood", "log marginal likelihood"  # the mean weight, and its logarithm
BAYES_FACTOR = "Bayes factor"


def effective_size(case: str, at: Counts, weights: Moments) -> RunningEstimate:
    """Returns the effective sample size, (Σw)²/Σw², at each checkpoint."""
    relative = np.sqrt(weights.squares / weights.n) * weights.unit / weights.mean
    size, nothing = np.nan_to_num(weights.n / (1 + relative**2)), np.full(len(at), np.nan)
    return RunningEstimate(EFFECTIVE_SIZE, case, at, at, size, nothing, nothing, nothing, minor=True)
