"""What is known of the variance of a single draw."""

from dataclasses import dataclass

from mcgui.base.diagnostic import Diagnostic


@dataclass(frozen=True)
class ReferenceVariance:
    """What quadrature knows about the standard deviation of a single draw."""

    sd: float | None = None
    defect: Diagnostic | None = None
