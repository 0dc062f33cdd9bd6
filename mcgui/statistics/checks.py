"""The tests that withhold an interval where it would mislead. docs/error-bars.md gives their measured coverage."""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from mcgui.base.arrays import Mask, Numeric
from mcgui.base.numbers import short
from mcgui.reference.exact import Exact
from mcgui.reference.search.rare_values import RareValues
from mcgui.reference.search.sample import FeatureSample
from mcgui.reference.variance import ReferenceVariance
from mcgui.statistics.diagnostics import Advice, Reason, diagnosis
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import ROUNDING
from mcgui.statistics.moments import Moments

LEAST_DRAWS = 20
_FEW_DRAWS = 100  # below this, a low variance ESS says more about the number of draws than about their tails
SEEN_SHARE = 0.75  # of the true standard deviation; an interval that much too narrow still holds 86% of the time
_GROSS_MISS = 3.0  # half-widths; an honest interval misses by this much about once in 10^8 runs
FEW_HITS = 6.0  # expected; with more, a part is missed in under one run in 400, and the draws can speak for it
UNSEEN_TOLERANCE = 0.45  # standard errors; a bias of so many leaves a 95% interval 92.7%
_BEYOND_KNOWN = 1.5  # times the standard deviation from quadrature, which has then missed what the search found
_GRAZING = 0.01  # a draw that reaches under this share of a feature's height has not hit it
_NOISE = 4 * ROUNDING  # a relative spread below this is rounding alone


class LeastVarianceEss(IntEnum):
    """How many draws must carry the variance, as (Σd²)²/Σd⁴ counts them. The more is known of the tails, the fewer."""

    UNKNOWN_TAILS = 20  # with no such limit, exp(1.2 (z1 + … + z4)) misses in 19% of runs
    KNOWN_VARIANCE = 10
    LIGHT_TAILS = 8  # such as those of a squared distance
    LEARNED_PROPOSAL = 4  # under a good proposal most terms are alike, so it is normal for a few to stand out
    NONE = 0


def check_defect(running: RunningEstimate, variance: ReferenceVariance | None, advice: Advice) -> RunningEstimate:
    """Withholds the interval if the problem itself has a defect, or if that is not yet known (None)."""
    if variance is None:
        return running.withholding(True, Reason.CHECKING.given())
    return running.withholding(True, diagnosis(variance.defect, advice)) if variance.defect else running


def check_variance(
    running: RunningEstimate,
    draws: Moments,
    variance: ReferenceVariance | None,
    advice: Advice,
    least_ess: LeastVarianceEss = LeastVarianceEss.UNKNOWN_TAILS,
    is_exact: Mask | bool = False,
) -> RunningEstimate:
    """Withholds the interval wherever these draws cannot vouch for their own variance.

    `is_exact` marks rows on which the draws are meant to agree.
    """
    running = check_defect(running, variance, advice)
    noise = _NOISE * np.abs(running.value)
    should_vary = np.logical_not(is_exact)
    if variance and variance.sd is not None:
        should_vary = should_vary & (variance.sd > noise)
        is_early = should_vary & (draws.n < LEAST_DRAWS)
        is_narrow, reason = ~(draws.sd >= SEEN_SHARE * variance.sd), Reason.MISSED_VARIANCE
        least_ess = LeastVarianceEss.KNOWN_VARIANCE
    else:
        is_early = draws.n < LEAST_DRAWS
        is_narrow, reason = draws.sd <= noise, Reason.EQUAL_DRAWS
    running = running.withholding(should_vary & is_narrow & ~is_early, reason.given(advice.too_few))
    is_sparse = should_vary & (draws.variance_ess < least_ess)
    running = running.withholding(is_early | (is_sparse & (draws.n < _FEW_DRAWS)), Reason.FEW_DRAWS.given())
    return running.withholding(is_sparse, Reason.LOW_VARIANCE_ESS.given(advice.too_few))


def check_unseen(
    running: RunningEstimate,
    draws: Moments,
    rare: RareValues,
    sample: FeatureSample,
    advice: Advice,
    known_sd: float | None = None,
    tolerance: float = UNSEEN_TOLERANCE,
    noise: Numeric = 0.0,
) -> RunningEstimate:
    """Withholds the interval while values too rare for these draws could move the mean, and says where they lie.

    Where quadrature knows their variance, `check_variance` has judged the draws already, and this only adds the place.
    """
    seen, unseen = rare.seen_error(FEW_HITS / draws.n, draws.n), rare.error(FEW_HITS / draws.n, draws.n)
    # One lucky hit widens the draws' own error, and makes their interval no better.
    se = np.maximum(np.minimum(draws.sd / np.sqrt(draws.n), seen), noise + _NOISE * np.abs(draws.mean))
    is_unseen = (unseen > tolerance * se) & (draws.n >= LEAST_DRAWS)
    if known_sd is not None:
        is_unseen &= ~running.stated | (unseen * np.sqrt(draws.n) > _BEYOND_KNOWN * known_sd)
    # What counts as rare changes with the draws, so each power of ten has its own sentence.
    decades = np.round(np.log10(draws.n))
    for decade in np.unique(decades[is_unseen]).tolist():
        rows = is_unseen & (decades == decade)
        excess = rare.excess(FEW_HITS / 10**decade)
        details = {"what": sample.describe(excess), "mass": short(excess.mass, 2)}
        is_hit = np.abs(draws.mean) + draws.sd * np.sqrt(draws.n) > _GRAZING * excess.typical
        for which, words in ((~is_hit, "no draw has hit it"), (is_hit, "too few draws reach it")):
            running = running.withholding(
                rows & which, Reason.UNSEEN_FEATURE.given(advice.too_few, **details, draws=words)
            )
    return running


def check_reference(running: RunningEstimate, exact: Exact | None, advice: Advice) -> RunningEstimate:
    """Attaches the exact value. Ordinary misses stay on show; only one far beyond chance loses its interval."""
    if exact is None:
        return running
    half_width = (running.high - running.low) / 2
    is_gross = np.abs(running.value - exact.value) > _GROSS_MISS * half_width + 2 * exact.error
    running = replace(running, exact=exact)
    return running.withholding(is_gross & np.isfinite(running.se), Reason.GROSS_MISS.given(advice.too_few))
