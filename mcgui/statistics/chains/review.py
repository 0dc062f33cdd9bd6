"""The estimates of every shown quantity at one moment of a run."""

from dataclasses import dataclass

from mcgui.base.arrays import Array, Mask
from mcgui.statistics.chains.measures import Estimates
from mcgui.statistics.diagnostics import Diagnostic


@dataclass(frozen=True, eq=False)
class Review:
    at: int  # on the timeline
    count: int  # draws of each chain
    estimates: Estimates
    autocorrelation: Array  # (quantity, lag), where a lag is `stride` draws
    stride: int
    values: Array  # (unknown, chain): where the first chains stand
    failures: tuple[tuple[Diagnostic, Mask], ...] = ()  # each with the estimates that it withholds
