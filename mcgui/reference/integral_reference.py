"""What quadrature knows of an integral before any draw."""

from dataclasses import dataclass

from mcgui.reference.exact import Exact
from mcgui.reference.variance import ReferenceVariance


@dataclass(frozen=True)
class IntegralReference:
    exact: Exact | None
    variances: tuple[ReferenceVariance, ...]  # of one term, for each way of drawing
