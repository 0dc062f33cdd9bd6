"""What a survey of an integral can find."""

from dataclasses import dataclass

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.diagnostic import Diagnostic
from mcgui.reference.exact import Exact
from mcgui.reference.floors.extremes import Extremes
from mcgui.reference.floors.narrow_jumps import NarrowJump, narrow_jump_floor
from mcgui.reference.variance import ReferenceVariance

DIVERGES = "the integral diverges"
PROPOSAL_ADVICE = "Try importance sampling from a proposal that is heavier there."


@dataclass(frozen=True)
class IntegralReference:
    exact: Exact | None
    variances: tuple[ReferenceVariance, ...]  # of one term, for each way of drawing
    extremes: Extremes | None = None
    narrow_jumps: tuple[NarrowJump, ...] = ()

    def floor(self, cells: Counts, draws: Counts, even: bool = True) -> Array:
        """The least standard error that `draws` draws spread over `cells` cells can claim."""
        floor = narrow_jump_floor(self.narrow_jumps, cells, draws)
        return np.maximum(floor, self.extremes.floor(cells, draws)) if self.extremes and even else floor


def divergence(where: str, certain: bool = True) -> ReferenceVariance:
    verb = "diverges" if certain else "appears to diverge"
    sentence = (
        f"The integral of the absolute value {verb} {where}, so the mean of the draws is undefined and never "
        "settles. Leave that part out of the range, or change the formula."
    )
    return ReferenceVariance(defect=Diagnostic(DIVERGES, sentence, lasting=True))


def heavy(where: str) -> ReferenceVariance:
    sentence = f"The variance appears to be infinite {where}, so no ± can hold. {PROPOSAL_ADVICE}"
    return ReferenceVariance(defect=Diagnostic("infinite variance", sentence, lasting=True))
