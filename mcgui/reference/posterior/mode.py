"""A target's modes, from which chains start and by which they are judged."""

from dataclasses import dataclass

from mcgui.base.arrays import Array
from mcgui.probability.posterior.target import Space


@dataclass(frozen=True, eq=False)
class Mode:
    """A peak with a normal approximation to it, in free coordinates."""

    point: Array  # of all the unknowns
    root: Array  # the Cholesky factor of the continuous unknowns' covariance
    share: float  # of the mass of all the modes, roughly


@dataclass(frozen=True, eq=False)
class Landscape:
    space: Space  # the free coordinates, refitted near the main mode
    modes: tuple[Mode, ...]  # at least one, the heaviest first; negligible ones are left out
    improper: str = ""  # where the mass has no end, as in “as b grows”
