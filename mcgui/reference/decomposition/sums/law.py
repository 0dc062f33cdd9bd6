"""A sum's law in closed form, and the integral of a function against it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.language.evaluation.formula import Formula
from mcgui.language.evaluation.log_scaled import ZERO, LogScaled
from mcgui.language.tree import Name, Number, apply, size_of, substitute
from mcgui.reference.breakpoints import find_breakpoints
from mcgui.reference.decomposition.bounded import Bounded
from mcgui.reference.decomposition.budget import Budget, NoValueError
from mcgui.reference.decomposition.linear import times
from mcgui.reference.decomposition.sums.function_of_sum import SUM, FunctionOfSum
from mcgui.reference.density import Density
from mcgui.reference.quadrature.line import ROUNDING, SURE_ENOUGH, QuadratureResult

_BESIDE = 1e-3  # of the distance to the next breakpoint: near enough to show a jump, and clear of a pole
_ROUGH_TOLERANCE, _ROUGH_SAFETY = 1e-3, 2  # for an integral that only bounds an error


@dataclass(frozen=True)
class Law:
    """The measure of T, where the sum is the shifts plus scale·T. Over ranges, its total need not be finite."""

    log_density: Callable[[Array], Array]
    low: float
    high: float
    breakpoints: Sequence[float]
    shifts: Sequence[float]
    scale: float = 1.0
    error: float = 0.0  # of the density, relative
    reach: float = math.inf  # beyond it the density is unknown, but below `log_ceiling`
    log_ceiling: Callable[[Array], Array] | None = None


def integral_under(law: Law, problem: FunctionOfSum, budget: Budget) -> Bounded | None:
    """Returns the integral of the outer function, or None unless nearly all of it lies within the law's reach."""
    if not law.low < min(law.high, law.reach):
        return None
    budget.spend_on_quadrature(1, size_of(problem.outer))
    shifts = [problem.constant, *law.shifts]
    total = apply("add", times(law.scale, Name(SUM)), Number(math.fsum(shifts)))
    outer = Formula(substitute(problem.outer, {SUM: total}))
    known = _weighted(outer, law.log_density, law.low, min(law.high, law.reach), law.breakpoints)
    area = known.area
    if area.diverges_at is not None:
        raise NoValueError
    if not area.mass or (value := Bounded.of_area(area)) is None:
        return None
    error = law.error * area.mass + _misplaced(known, sum(map(abs, shifts)) / abs(law.scale))
    if law.reach < law.high:
        unknown = _weighted(outer, law.log_ceiling or law.log_density, law.reach, law.high, law.breakpoints)
        error += _most_size(unknown.integral(unknown.curve, _ROUGH_TOLERANCE), area.log_unit)
    margin = Bounded.of(0.0, error, area.log_unit)
    return value + margin if margin and replace(area, error=error).is_within(SURE_ENOUGH) else None


def _weighted(
    outer: Formula, log_density: Callable[[Array], Array], low: float, high: float, known: Sequence[float]
) -> Density:
    def curve(t: Array) -> LogScaled:
        density = LogScaled.from_log(log_density(t))
        return (outer.log_scaled({SUM: t}) * density).where(density.sign != 0, ZERO)

    breakpoints = find_breakpoints([outer.tree], SUM, low, high, known)
    return Density(curve, SUM, low, high, breakpoints, cost=outer.cost).with_breakpoints()


def _misplaced(line: Density, shift_size: float) -> float:
    """Returns the error from rounding the places of jumps and peaks, which a thin strip or a far shift magnifies."""
    edges = np.array([edge for edge in (line.low, *line.breakpoints, line.high) if math.isfinite(edge)])
    steps = _BESIDE * np.diff(edges) if len(edges) > 1 else np.empty(0)
    beside = np.concatenate([edges[:-1] + steps, edges[1:] - steps, line.area.quantile([0.5])])
    heights = np.exp(line.curve(beside).log - line.area.log_unit)
    return ROUNDING * float(np.sum((np.abs(beside) + shift_size) * heights, where=np.isfinite(heights)))


def _most_size(area: QuadratureResult, log_unit: float) -> float:
    """Returns a bound on the integral of the absolute value, in units of exp(log_unit)."""
    size = _ROUGH_SAFETY * (area.mass + area.error)
    return size and float(size * np.exp(area.log_unit - log_unit))
