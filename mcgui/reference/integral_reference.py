"""What is known of an integral before any draw."""

from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.reference.exact import Exact
from mcgui.reference.floors.extremes import Extremes
from mcgui.reference.floors.narrow_jumps import NarrowJump, narrow_jump_floor
from mcgui.reference.variance import ReferenceVariance


@dataclass(frozen=True)
class IntegralReference:
    exact: Exact | None
    variances: tuple[ReferenceVariance, ...]  # of one term, for each way of drawing
    extremes: Extremes | None = None
    narrow_jumps: tuple[NarrowJump, ...] = ()

    def floor(self, cells: Counts, draws: Counts, even: bool = True) -> Array:
        """Returns the least standard error that `draws` draws spread over `cells` cells can claim."""
        floor = narrow_jump_floor(self.narrow_jumps, cells, draws)
        return np.maximum(floor, self.extremes.floor(cells, draws)) if self.extremes and even else floor
