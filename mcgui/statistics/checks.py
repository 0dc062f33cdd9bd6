"""The checks that withhold an interval where it would mislead."""

from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.diagnostic import FEW, Doubt
from mcgui.reference.exact import Exact
from mcgui.reference.variance import Spread
from mcgui.statistics.estimate import Track
from mcgui.statistics.intervals import CARRIERS, ROUNDING
from mcgui.statistics.moments import Moments

_SEEN_SPREAD = 0.75  # the least share of the true standard deviation that the draws must show
_GROSS_MISS = 3.0  # half-widths; an honest interval misses by this much about once in 10^8 runs
CHECKING = Doubt("checking", "The variance is still being checked.")


def flawed(track: Track, spread: Spread | None) -> Track:
    """Applies what is wrong with the problem itself, which outranks any other doubt. None: not yet known."""
    flaw = CHECKING if spread is None else spread.flaw
    return replace(track, doubts=(flaw,), verdict=np.ones_like(track.verdict)) if flaw else track


def judge(
    track: Track, n: Array, sd: Array, effective: Array, spread: Spread | None, advice: str, carriers: int = CARRIERS
) -> Track:
    """Withholds the interval wherever draws with this `sd` and `effective` count cannot vouch for it."""
    track = flawed(track, spread)
    true_sd = spread.sd if spread else None
    noise = 4 * ROUNDING * np.abs(track.value)
    if true_sd is not None:
        varies = true_sd > noise
        track = track.doubting(varies & (n < 20), FEW)
        missed = f"The draws have missed a peak, a tail or a rare event that carries much of the variance. {advice}"
        track = track.doubting(varies & ~(sd >= _SEEN_SPREAD * true_sd), Doubt("a peak or tail was missed", missed))
        sparse = varies & (effective < CARRIERS // 2)
    else:
        flat = f"Every draw gave the same value, so a peak or a rare event may have been missed. {advice}"
        track = track.doubting(n < 20, FEW).doubting(sd <= noise, Doubt("every draw was the same", flat))
        sparse = effective < carriers
    carried = f"A few draws carry nearly all the variance, so a ± would mislead. {advice}"
    return track.doubting(sparse & (n < 100), FEW).doubting(sparse, Doubt("a few draws carry it all", carried))


def judge_mean(track: Track, moments: Moments, spread: Spread | None, advice: str) -> Track:
    return judge(track, moments.n, moments.sd, moments.effective, spread, advice)


def against(track: Track, exact: Exact | None, advice: str) -> Track:
    """Attaches the exact value. Ordinary misses stay on show; only one far beyond chance loses its interval."""
    if exact is None:
        return track
    gross = np.abs(track.value - exact.value) > _GROSS_MISS * (track.high - track.low) / 2 + 2 * exact.error
    sentence = (
        f"The estimate is much further from the exact value than chance allows, so something was missed. {advice}"
    )
    return replace(track, exact=exact).doubting(gross & np.isfinite(track.se), Doubt("something was missed", sentence))
