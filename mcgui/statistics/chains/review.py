"""The estimates of every shown quantity at one moment of a run."""

from dataclasses import dataclass

from mcgui.base.arrays import Array, Mask
from mcgui.statistics.diagnostics import Diagnostic


@dataclass(frozen=True, eq=False)
class Review:
    """Estimates have a column for each quantity, and rows for the mean, the sd and then `QUANTILES`."""

    at: int  # on the timeline
    count: int  # draws of each chain
    value: Array
    se: Array
    low: Array
    high: Array
    ess: Array
    r_hat: Array
    autocorrelation: Array  # (quantity, lag), where a lag is `stride` draws
    stride: int
    values: Array  # (unknown, chain): where the first chains stand
    failures: tuple[tuple[Diagnostic, Mask], ...] = ()  # each with the estimates that it withholds
