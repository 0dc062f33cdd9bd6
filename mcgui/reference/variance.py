"""What is known of the variance of a single draw."""

from dataclasses import dataclass

from mcgui.base.diagnostic import Doubt


@dataclass(frozen=True)
class Spread:
    """What quadrature knows about the standard deviation of a single draw."""

    sd: float | None = None
    flaw: Doubt | None = None
