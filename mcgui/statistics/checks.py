"""The checks that withhold an interval where it would mislead."""

from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.diagnostic import FEW, Diagnostic
from mcgui.reference.exact import Exact
from mcgui.reference.variance import ReferenceVariance
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import LEAST_VARIANCE_ESS, ROUNDING
from mcgui.statistics.moments import Moments

_SEEN_SPREAD = 0.75  # the least share of the true standard deviation that the draws must show
_GROSS_MISS = 3.0  # half-widths; an honest interval misses by this much about once in 10^8 runs
CHECKING = Diagnostic("checking", "The variance is still being checked.")


def check_defect(running: RunningEstimate, variance: ReferenceVariance | None) -> RunningEstimate:
    """Applies what is wrong with the problem itself, which outranks any other doubt. None: not yet known."""
    defect = CHECKING if variance is None else variance.defect
    return replace(running, diagnostics=(defect,), verdict=np.ones_like(running.verdict)) if defect else running


def check_variance(
    running: RunningEstimate,
    n: Array,
    sd: Array,
    variance_ess: Array,
    variance: ReferenceVariance | None,
    advice: str,
    least_ess: int = LEAST_VARIANCE_ESS,
) -> RunningEstimate:
    """Withholds the interval wherever draws with this `sd` and `variance_ess` count cannot vouch for it."""
    running = check_defect(running, variance)
    true_sd = variance.sd if variance else None
    noise = 4 * ROUNDING * np.abs(running.value)
    if true_sd is not None:
        varies = true_sd > noise
        running = running.withholding(varies & (n < 20), FEW)
        missed = f"The draws have missed a peak, a tail or a rare event that carries much of the variance. {advice}"
        running = running.withholding(
            varies & ~(sd >= _SEEN_SPREAD * true_sd), Diagnostic("a peak or tail was missed", missed)
        )
        sparse = varies & (variance_ess < LEAST_VARIANCE_ESS // 2)
    else:
        flat = f"Every draw gave the same value, so a peak or a rare event may have been missed. {advice}"
        running = running.withholding(n < 20, FEW).withholding(sd <= noise, Diagnostic("every draw was the same", flat))
        sparse = variance_ess < least_ess
    carried = f"A few draws carry nearly all the variance, so a ± would mislead. {advice}"
    return running.withholding(sparse & (n < 100), FEW).withholding(
        sparse, Diagnostic("a few draws carry it all", carried)
    )


def check_mean(
    running: RunningEstimate, moments: Moments, variance: ReferenceVariance | None, advice: str
) -> RunningEstimate:
    return check_variance(running, moments.n, moments.sd, moments.variance_ess, variance, advice)


def check_reference(running: RunningEstimate, exact: Exact | None, advice: str) -> RunningEstimate:
    """Attaches the exact value. Ordinary misses stay on show; only one far beyond chance loses its interval."""
    if exact is None:
        return running
    gross = np.abs(running.value - exact.value) > _GROSS_MISS * (running.high - running.low) / 2 + 2 * exact.error
    sentence = (
        f"The estimate is much further from the exact value than chance allows, so something was missed. {advice}"
    )
    return replace(running, exact=exact).withholding(
        gross & np.isfinite(running.se), Diagnostic("something was missed", sentence)
    )
