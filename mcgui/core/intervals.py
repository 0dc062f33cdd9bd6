"""95% intervals, and the rules that withhold one where it would mislead."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mcgui.core.estimate import Counts, Doubt, Exact, Track
from mcgui.core.tally import Moments
from mcgui.formula.tree import Array

Z = 1.959963984540054
ROUNDING = 16 * 2.0**-53
# Coverage falls away once fewer draws than this carry the variance; half will do if quadrature knows the variance.
CARRIERS = 20
_SEEN_SPREAD = 0.75  # the least share of the true standard deviation that the draws must show
_GROSS_MISS = 3.0  # half-widths; an honest interval misses by this much about once in 10^8 runs

CHECKING = Doubt("checking", "The variance is still being checked.")
FEW = Doubt("too few draws", "There are too few draws to judge the error. Take more.")
OVERFLOW = Doubt("overflow", "The values overflow floating point. Divide the formula by a large constant.", True)


@dataclass(frozen=True)
class Spread:
    """What quadrature knows about the standard deviation of a single draw."""

    sd: float | None = None
    flaw: Doubt | None = None


def t_quantile(dof: Any) -> Any:
    """The 97.5% point of Student's t, by the Cornish–Fisher series; within 0.1% from three degrees of freedom."""
    inverse = 1 / np.maximum(dof, 1)
    series = Z + inverse * (2.372271 + inverse * (2.822499 + inverse * (2.555850 + inverse * 1.589534)))
    return series + 1.366 * inverse**6


def interval_track(name: str, case: str, at: Counts, n: Counts, value: Array, se: Array, dof: Any, size: Any) -> Track:
    """A t interval, widened by the rounding of numbers as large as `size`."""
    half = t_quantile(dof) * se + ROUNDING * size
    track = Track(name, case, at, n, value, se, value - half, value + half)
    return track.doubting(~np.isfinite(value), OVERFLOW).doubting(~np.isfinite(half), FEW)


def mean_track(name: str, case: str, at: Counts, moments: Moments, n: Counts | None = None, size: Any = 0.0) -> Track:
    """The mean of independent terms."""
    count = moments.n.astype(np.int64)
    se, size = moments.sd / np.sqrt(moments.n), np.abs(moments.mean) + np.nan_to_num(moments.sd) + size
    return replace(
        interval_track(name, case, at, count if n is None else n, moments.mean, se, count - 1, size), units=count
    )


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


def count_limits(hits: Array, n: Array) -> tuple[Array, Array]:
    """95% limits of a small proportion: exact with no hits, and otherwise Byar's form of the Poisson limits."""
    least = np.maximum(hits, 1)
    low = hits * (1 - 1 / (9 * least) - Z / (3 * np.sqrt(least))) ** 3 / n
    high = (hits + 1) * (1 - 1 / (9 * (hits + 1)) + Z / (3 * np.sqrt(hits + 1))) ** 3 / n
    return low, np.where(hits == 0, -np.expm1(math.log(0.025) / n), np.minimum(high, 1))


def with_binomial_bound(track: Track, hits: Array, n: Array, height: float, rows: Any = True) -> Track:
    """For a mean of zeros and `height`: a binomial bound wherever one of the outcomes is rare."""
    misses = n - hits
    rare = (np.minimum(hits, misses) < CARRIERS) & rows
    low, high = count_limits(np.minimum(hits, misses), n)
    ends = np.sort(height * np.where(hits <= misses, (low, high), (1 - high, 1 - low)), axis=0)
    return replace(
        track,
        se=np.where(rare, np.nan, track.se),
        low=np.where(rare, ends[0], track.low),
        high=np.where(rare, ends[1], track.high),
        verdict=np.where(rare, 0, track.verdict),
    )


def whole_path(track: Track) -> tuple[Array, Array] | None:
    """A band that holds at every draw at once: Robbins's normal mixture, tightest near 1,000 terms.

    It is NaN wherever there is no standard error, because a binomial bound holds only at one draw.
    """
    if track.units is None:
        return None
    information = 1 + track.units / 125
    half = np.sqrt(information / (information - 1) * np.log(information / 0.05**2)) * track.se
    return np.minimum(track.value - half, track.low), np.maximum(track.value + half, track.high)
