"""What a survey of an integral can find."""

from dataclasses import dataclass

from mcgui.core.estimate import Doubt, Exact
from mcgui.core.intervals import Spread
from mcgui.experiments.integration.extremes import Extremes

DIVERGES = "the integral diverges"
PROPOSAL_ADVICE = "Try importance sampling from a proposal that is heavier there."


@dataclass(frozen=True)
class Survey:
    exact: Exact | None
    spreads: tuple[Spread, ...]  # of one term, for each way of drawing
    extremes: Extremes | None = None


def divergence(where: str, certain: bool = True) -> Spread:
    verb = "diverges" if certain else "appears to diverge"
    sentence = (
        f"The integral of the absolute value {verb} {where}, so the mean of the draws is undefined and never "
        "settles. Leave that part out of the range, or change the formula."
    )
    return Spread(flaw=Doubt(DIVERGES, sentence, lasting=True))


def heavy(where: str) -> Spread:
    sentence = f"The variance appears to be infinite {where}, so no ± can hold. {PROPOSAL_ADVICE}"
    return Spread(flaw=Doubt("infinite variance", sentence, lasting=True))
