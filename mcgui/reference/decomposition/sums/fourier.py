"""Any function of a sum whose terms have light tails, by a Fourier series over the range of the sum.

The coefficients of a sum are the products of its terms', so they fall the faster the more terms there are.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mcgui.base.arrays import Array
from mcgui.base.roots import scan_grid
from mcgui.language.evaluation.formula import Formula
from mcgui.language.tree import Name, Number
from mcgui.probability.region import Span
from mcgui.reference.breakpoints import find_breakpoints
from mcgui.reference.decomposition.bounded import Bounded
from mcgui.reference.decomposition.budget import Budget
from mcgui.reference.decomposition.sums.atoms import Atoms
from mcgui.reference.decomposition.sums.function_of_sum import SUM, FunctionOfSum, Summand
from mcgui.reference.decomposition.sums.spectrum import Spectrum
from mcgui.reference.quadrature.line import ROUNDING

_COUNTS = 2 ** np.arange(4, 12)  # of coefficients; the least that serves is taken
_LADDER = 2.0 ** np.arange(4, 50, 0.25)  # the coefficients between two rungs are bounded by that at the lower
# The sum of the coefficients that are left out, relative to the first.
_AIMED_REST = np.where(_COUNTS < 256, 1e-13, 1e-8)  # long series are dear, so they settle for fewer digits
_MOST_REST = 1e-4  # more than this is not worth the work
_CYCLES, _CHECKING_CYCLES = 3.0, 4.3  # of the fastest wave on each piece of a rule; six would still be resolved
_LAST_PART = 8  # one in so many coefficients, the last ones, count as error too, as a check on the bound
_GROWTH = 2  # the outer function is bounded by this power of the sum, where the terms' tails are cut off
_SAFETY = 2  # variations and largest values are measured on grids


def by_fourier_series(problem: FunctionOfSum, atoms: Sequence[Atoms], budget: Budget) -> Bounded | None:
    terms = [(Spectrum(each), summand.copies) for each, summand in zip(atoms, problem.summands, strict=True)]
    low, high = (problem.constant + math.fsum(n * term.bulk[end] for term, n in terms) for end in (0, 1))
    if not 0 < (period := high - low) < math.inf:
        return None
    whole_range = Span(SUM, Formula(Number(low)), Formula(Number(high)))
    if (outer_atoms := Atoms.of(Summand(Name(SUM), (problem.outer,), whole_range), budget)) is None:
        return None
    outer = Spectrum(outer_atoms)
    frequencies = _LADDER * (math.tau / period)
    ceilings = outer.ceiling(frequencies) * np.prod([term.ceiling(frequencies) ** n for term, n in terms], axis=0)
    beyond = 2 * _SAFETY * np.cumsum((ceilings[:-1] * np.diff(_LADDER))[::-1])[::-1]
    rests = beyond[np.searchsorted(_LADDER, _COUNTS)]
    choice = min(int(np.sum(rests > _AIMED_REST)), len(_COUNTS) - 1)
    if not rests[choice] < _MOST_REST:
        return None
    count = int(_COUNTS[choice]) + 1
    series, check = (
        _series(outer, terms, low, period, count, cycles, budget) for cycles in (_CYCLES, _CHECKING_CYCLES)
    )
    if series is None or check is None:
        return None

    reach = sum(n * max(map(abs, term.bulk)) for term, n in terms) + abs(problem.constant)
    rounding = outer_atoms.error + sum(n * term.atoms.error for term, n in terms)
    rounding_of_each = rounding + ROUNDING * np.arange(count) * (1 + math.tau * reach / period)
    error = rests[choice] + np.sum(_SAFETY * np.abs(series - check) + rounding_of_each * np.abs(series)) + rounding
    error += np.abs(series[-count // _LAST_PART :]).sum()
    log_unit = outer_atoms.log_total - math.log(period)
    error += np.exp(_log_cut_off(problem, terms, period) - log_unit)
    log_total = sum(n * term.atoms.log_total for term, n in terms)
    return Bounded.of(float(series.real.sum()), float(error), log_unit + log_total)


def _series(
    outer: Spectrum,
    terms: list[tuple[Spectrum, int]],
    low: float,
    period: float,
    count: int,
    cycles: float,
    budget: Budget,
) -> NDArray[np.complex128] | None:
    """Returns the terms of Parseval's sum, with each frequency and its negative taken together."""
    if (own := outer.coefficients(period, count, cycles, budget)) is None:
        return None
    series = np.conj(own * np.exp(1j * np.arange(count) * (math.tau * (outer.bulk[0] - low) / period)))
    for term, copies in terms:
        if (coefficients := term.coefficients(period, count, cycles, budget)) is None:
            return None
        series = series * coefficients**copies
    series[1:] *= 2
    return np.asarray(series)


def _log_cut_off(problem: FunctionOfSum, terms: list[tuple[Spectrum, int]], period: float) -> float:
    """Returns the log of a bound on what comes from where a term is outside its bulk.

    With d the distance from the bulk's start in periods, 1 + d for the sum is at most the product of 1 + d for the
    terms. So a bound on the outer function by a power of it leaves only integrals in one variable.
    """

    def log_growth(distance: Array) -> Array:
        return np.asarray(_GROWTH * np.log1p(np.abs(distance) / period))

    log_moments, outside = 0.0, 0.0
    for term, copies in terms:
        moments = np.exp(np.log(np.abs(term.atoms.masses)) + log_growth(term.atoms.values - term.bulk[0]))
        log_moments += copies * float(np.log(moments.sum()))
        outside += copies * float(moments[~term.holds(term.atoms.values)].sum() / moments.sum())
    if not outside:
        return -math.inf
    start = problem.constant + sum(n * term.bulk[0] for term, n in terms)
    low, high = (problem.constant + sum(n * float(end(term.atoms.values)) for term, n in terms) for end in (min, max))
    outer = Formula(problem.outer)
    grid = scan_grid(low, high, breakpoints := find_breakpoints([outer.tree], SUM, low, high, [start, start + period]))
    grid = np.union1d(grid, breakpoints)
    log_most = float(np.nanmax(outer.log_scaled({SUM: grid}).log - log_growth(grid - start)))
    # The series wraps those tails round into the period, which can be wrong by as much again.
    return log_most + log_moments + math.log(2 * _SAFETY * outside) + _GROWTH * math.log(2)
