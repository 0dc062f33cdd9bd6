"""The estimates of a shown quantity, each with its own interval: a probability, or a mean, an sd and quantiles."""

from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.base.numbers import magnitude, short
from mcgui.reference.quantity import MomentReference, QuantityReference
from mcgui.reference.search.extreme_draws import ExtremeDraws
from mcgui.reference.search.rare_values import RareValues
from mcgui.statistics.checks import (
    FEW_HITS,
    LEAST_DRAWS,
    SEEN_SHARE,
    UNSEEN_TOLERANCE,
    check_reference,
    check_unseen,
    check_variance,
)
from mcgui.statistics.diagnostics import Advice, Reason
from mcgui.statistics.empirical import lattice_step
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import ROUNDING, Z, running_mean, t_quantile, with_binomial_bound
from mcgui.statistics.moments import Moments
from mcgui.statistics.summary.summary import QUANTILES, Summary

MEAN, SD, PROBABILITY = "mean", "sd", "probability"
MEDIAN_EXISTS = "Its median still exists."
_ADVICE = Advice(infinite_variance=MEDIAN_EXISTS, undefined_mean=MEDIAN_EXISTS)
# Tail indices. In theory the mean, the variance and the fourth moment end at 1, 1/2 and 1/4. Each limit is about one
# standard error lower, so that a tail on the border is caught; an exponential tail stays below them all.
_NO_MEAN, _NO_VARIANCE, _NO_FOURTH_MOMENT = 0.85, 0.44, 0.22
_LATTICE_DIGITS, _LATTICE_NOISE = 4, 1e-11  # decimals of a step that count, and the share of it that is rounding
_LEAST_FOR_SD = 200  # draws; with fewer, the tail index cannot be judged
_LEAST_ESS_FOR_SD = 50  # the variance ESS; at the mean's 20, the sd of 300 lognormal draws misses in 10% of runs
_STEADY_SQUARES = 0.05  # of the variance; a shortfall this small in the sd of the squares is excused
_LEAST_DOF = 3  # of the sd's t interval, where one draw carries the whole fourth moment


def summary_estimates(
    summary: Summary, label: str, reference: QuantityReference | None, role: int = 0
) -> list[RunningEstimate]:
    """Returns the estimates in their public order. `reference` is None while the model is still being examined."""
    if summary.is_condition:
        found = [_probability(summary, label, reference)]
    else:
        mean = _mean(summary, label, reference)
        found = [mean, _sd(summary, mean, reference), *_quantiles(summary, label, reference)]
    return [replace(running, role=role) for running in found]


def _probability(summary: Summary, label: str, reference: QuantityReference | None) -> RunningEstimate:
    draws = summary.moments.terms
    running = replace(running_mean(PROBABILITY, label, summary.moments.n, draws), value=summary.hits / draws.n)
    running = with_binomial_bound(running, summary.hits, draws.n, 1.0)
    return check_reference(running, reference.mean.exact if reference else None, _ADVICE)


def _is_heavier(summary: Summary, limit: float, known: MomentReference | None) -> Mask:
    """Returns where the tail index exceeds a limit, unless the model itself has settled whether the moment exists."""
    if known is None or known.variance.sd is not None or known.variance.defect:
        return np.zeros(len(summary.moments.n), dtype=bool)
    return np.asarray(summary.tails[:, 0] > limit)


def _could_move(rare: RareValues, n: Array, se: Array) -> Mask:
    return np.asarray(rare.error(FEW_HITS / n, n) > UNSEEN_TOLERANCE * se)


def _check_extremes(running: RunningEstimate, draws: Moments, extremes: ExtremeDraws) -> RunningEstimate:
    """Withholds a mean while a value of one draw, too rare for these runs, could move it."""
    rare = extremes.rare(1)
    is_unseen = _could_move(rare, draws.n, running.se + ROUNDING * np.abs(draws.mean)) & (draws.n >= LEAST_DRAWS)
    if not is_unseen.any():
        return running
    excess = rare.excess(FEW_HITS / draws.n[is_unseen][0])
    what = f"A rare value of the draw on line {extremes.lines[excess.rows[excess.shares.argmax()]]}"
    details = {"what": what, "mass": short(excess.mass, 1), "draws": "too few runs reach it"}
    return running.withholding(is_unseen, Reason.UNSEEN_FEATURE.given(_ADVICE.too_few, **details))


def _mean(summary: Summary, label: str, reference: QuantityReference | None) -> RunningEstimate:
    draws, known = summary.moments.terms, reference.mean if reference else None
    running = running_mean(MEAN, label, summary.moments.n, draws)
    running = check_variance(running, draws, known.variance if known else None, _ADVICE)
    if known and known.features:
        running = check_unseen(running, draws, known.features.plain, known.features, _ADVICE, known.variance.sd)
    if reference and reference.extremes:
        running = _check_extremes(running, draws, reference.extremes)
    has_infinite = np.logical_or.accumulate(np.isinf(summary.ranges).any(axis=1))
    running = running.withholding(has_infinite, Reason.INFINITE_DRAW.given(MEDIAN_EXISTS))
    for limit, what in ((_NO_MEAN, "the mean"), (_NO_VARIANCE, "the variance")):
        heavy = Reason.HEAVY_TAIL.given(MEDIAN_EXISTS, what=what)
        running = running.withholding(_is_heavier(summary, limit, known), heavy)
    return check_reference(running, known.exact if known else None, _ADVICE)


def _squared_deviations(summary: Summary) -> Moments:
    """Returns the moments of (x − mean)², whose mean is the variance, as far as the checks need them."""
    draws, eighth_norm = summary.moments.terms, summary.tails[:, 1]
    variance = draws.sd**2
    # In units of the variance, Σd⁴ is n² over the variance ESS.
    second = np.nan_to_num(draws.n**2 / draws.variance_ess - draws.n, posinf=0.0)
    fourth = (eighth_norm / draws.sd) ** 8
    # Draws with less kurtosis than a normal's have no outliers, so they all carry about the same share.
    fourth = np.where(second < 2 * draws.n, second**2 / draws.n, fourth)
    return Moments(draws.n, variance, variance, np.array([0 * second, second, 0 * second, fourth]))


def _sd(summary: Summary, mean: RunningEstimate, reference: QuantityReference | None) -> RunningEstimate:
    """Returns the sd, with a t interval for its logarithm from the fourth moment. It fails wherever the mean does.

    The degrees of freedom are the number of draws that carry that moment. Without them, the sd of 1,000 skewed draws
    misses about half as often again.
    """
    draws, n, squares = summary.moments.terms, summary.moments.n, _squared_deviations(summary)
    kurtosis = np.where(draws.sd > 0, draws.n / draws.variance_ess, 1.0)
    log_se = np.sqrt(np.maximum(kurtosis - (draws.n - 3) / (draws.n - 1), 0) / draws.n) / 2
    dof = np.where(squares.variance_ess > 0, np.maximum(squares.variance_ess, _LEAST_DOF), draws.n)
    factor, rounding = np.exp(t_quantile(dof) * log_se), ROUNDING * np.abs(draws.mean)
    low, high = np.maximum(draws.sd / factor - rounding, 0), draws.sd * factor + rounding
    running = RunningEstimate(SD, mean.case, n, n, draws.sd, draws.sd * log_se, low, high, failures=mean.failures)
    running = running.withholding(n < _LEAST_FOR_SD, Reason.FEW_DRAWS.given())
    if reference is None:
        return running
    known = reference.squared_deviation
    if known.variance.defect:
        running = running.withholding(True, Reason.INFINITE_KURTOSIS.given(where=known.variance.defect.where))
    elif reference.mean.variance.sd != 0:
        is_unsure = (draws.variance_ess < _LEAST_ESS_FOR_SD) | _is_heavier(summary, _NO_FOURTH_MOMENT, known)
        if reference.extremes:
            is_unsure |= _could_move(reference.extremes.rare(2), draws.n, 2 * log_se * draws.sd**2)
        running = running.withholding(
            is_unsure | _misses_squares(running, squares, known), Reason.UNSURE_KURTOSIS.given()
        )
    return check_reference(running, reference.sd, _ADVICE)


def _misses_squares(sd: RunningEstimate, squares: Moments, known: MomentReference) -> Mask:
    """Returns where quadrature or the search knows of squared deviations that the draws have not seen."""
    if known.variance.sd is not None:
        # The squares of a two-valued quantity hardly vary, and the draws' own mean then decides by how much.
        return np.asarray(squares.sd < SEEN_SHARE * known.variance.sd - _STEADY_SQUARES * squares.mean)
    if known.features is None:
        return np.zeros(len(sd.n), dtype=bool)
    variance = replace(sd, value=squares.mean, failures=())
    return ~check_unseen(variance, squares, known.features.plain, known.features, _ADVICE).stated


def _tidied(summary: Summary) -> Array:
    """Returns the quantiles, with a value such as 2.7200000000000006 on a lattice of decimals put back at 2.72."""
    if not (step := lattice_step(np.sort(summary.first))):
        return summary.quantiles
    rounded = np.round(summary.quantiles, _LATTICE_DIGITS - magnitude(step)) + 0.0
    return np.where(np.abs(rounded - summary.quantiles) < _LATTICE_NOISE * step, rounded, summary.quantiles)


def _quantiles(summary: Summary, label: str, reference: QuantityReference | None) -> list[RunningEstimate]:
    n, table, found = summary.moments.n, _tidied(summary), []
    for index, (name, level) in enumerate(QUANTILES.items()):
        low, value, high = table[:, 3 * index : 3 * index + 3].T
        exact = reference.quantile(level) if reference else None
        running = RunningEstimate(name, label, n, n, value, (high - low) / (2 * Z), low, high, exact=exact)
        running = running.withholding(np.isinf(low) | np.isinf(high), Reason.INFINITE_QUANTILE.given())
        found.append(running.withholding(np.isnan(low) | np.isnan(high), Reason.FEW_DRAWS.given()))
    return found
