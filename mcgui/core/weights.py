"""Importance weights: how many draws they are worth, and a picture of how uneven they are."""

import numpy as np

from mcgui.core.estimate import Counts, Track
from mcgui.core.plots import Axis, Line, Mark, Plot
from mcgui.core.tally import Moments
from mcgui.formula.tree import Array

EFFECTIVE_SIZE = "effective sample size"


def effective_size(case: str, at: Counts, weights: Moments) -> Track:
    """(Σw)²/Σw²."""
    relative = np.sqrt(weights.squares / weights.n) * weights.unit / weights.mean
    size, nothing = np.nan_to_num(weights.n / (1 + relative**2)), np.full(len(at), np.nan)
    return Track(EFFECTIVE_SIZE, case, at, at, size, nothing, nothing, nothing, minor=True)


def concentration_plot(series: list[tuple[str, int, Array]]) -> Plot:
    """For each label, role and log weights: the share of all weight that the heaviest draws carry."""
    even = np.geomspace(1e-4, 1, 60)
    marks: list[Mark] = [Line(even, even, 1.2, dashed=True, label="Equal weights")]
    for label, role, log_weights in series:
        log_weights = log_weights[-20_000:]
        if len(log_weights) and np.isfinite(top := np.fmax.reduce(log_weights)):
            carried = np.cumsum(np.sort(np.nan_to_num(np.exp(log_weights - top)))[::-1])
            counts = np.unique(np.geomspace(1, len(carried), 80).astype(int))
            marks.append(
                Line(counts / len(carried), carried[counts - 1] / carried[-1], shaped=True, label=label, role=role)
            )
    x, y = Axis("heaviest share of the draws", (1e-4, 1), log=True), Axis("share of the weight", (0, 1.05))
    return Plot("weights", "Who carries the weight", x, y, tuple(marks))
