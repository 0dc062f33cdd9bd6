"""Terms whose measure has a density like tᵏ⁻¹·exp(−rate·t).

With a rate these are gamma variables, squares of normal ones and logarithms of uniform ones. With none they are
powers of a distance along a range, and their sum is a norm.
"""

import math
from dataclasses import dataclass, replace

from mcgui.base.arrays import Range
from mcgui.language.tree import Apply, Name, Node, Number
from mcgui.probability.region import Axis
from mcgui.reference.decomposition.axes import flat_range, plain_law
from mcgui.reference.decomposition.linear import affine, one_multiple
from mcgui.reference.decomposition.sums.function_of_sum import Summand


@dataclass(frozen=True)
class GammaTerm:
    """shift + scale·T, where T has the Laplace transform total·(u + rate)^−shape if it is central."""

    shape: float
    rate: float = 1.0  # 1, or 0 on a range
    scale: float = 1.0
    shift: float = 0.0
    log_total: float = 0.0
    offset: float = 0.0  # half the noncentrality of a squared normal
    reach: float = math.inf  # beyond this T a range has begun to end, and the density is lower
    top: float = math.inf  # the largest T


def gamma_term(summand: Summand) -> GammaTerm | None:
    if (found := one_multiple(summand.term)) is None:
        return None
    multiple, inner, constant = found
    term = _of_range(inner, summand.axis, multiple) or _of_law(inner, summand.axis)
    if term is None or not 0 < abs(multiple * term.scale) < math.inf:
        return None
    return replace(term, scale=multiple * term.scale, shift=constant + multiple * term.shift)


def _of_law(inner: Node, axis: Axis) -> GammaTerm | None:
    match inner, plain_law(axis):
        case Name(), ("Exponential", [rate]):
            return GammaTerm(1.0, scale=1 / rate)
        case Name(), ("Gamma", [shape, rate]):
            return GammaTerm(shape, scale=1 / rate)
        case Name(), ("ChiSquared", [degrees]):
            return GammaTerm(degrees / 2, scale=2.0)
        case Apply("log", (Name(),)), ("Pareto", [shape, least]):
            return GammaTerm(1.0, scale=1 / shape, shift=math.log(least))
        case Apply("pow", (base, Number(2.0))), ("Normal", [mean, sd]) if line := affine(base):
            centre, spread = line[0] * mean + line[1], line[0] * sd
            return GammaTerm(0.5, scale=2 * spread * spread, offset=(centre / spread) * (centre / spread) / 2)
    return None


def _of_range(inner: Node, axis: Axis, multiple: float) -> GammaTerm | None:
    if (flat := flat_range(axis)) is None:
        return None
    (low, high), density = flat
    match inner:
        case Name() if math.isfinite(low) or math.isfinite(high):
            # Measured from the end where the term is least, if it has one.
            from_low = math.isinf(high) or (math.isfinite(low) and multiple > 0)
            term = _of_distance((0.0, high - low), 1.0, density)
            return term and replace(term, scale=1.0 if from_low else -1.0, shift=low if from_low else high)
        case Apply("log", (Name(),)) if low == 0 and high < math.inf:
            return GammaTerm(1.0, scale=-1.0, shift=math.log(high), log_total=math.log(density * high))
        case Apply("abs", (base,)):
            power, is_even = 1.0, True
        case Apply("pow", (Apply("abs", (base,)), Number(power))):
            is_even = True
        case Apply("pow", (base, Number(power))):
            is_even = power % 2 == 0
        case _:
            return None
    if (line := affine(base)) is None:
        return None
    first, last = sorted(line[0] * end + line[1] for end in (low, high))
    return _of_distance((first, last), power, density / abs(line[0])) if is_even or first == 0 else None


def _of_distance(ends: Range, power: float, density: float) -> GammaTerm | None:
    """Returns |y|^power for y between the ends, if they take in 0."""
    sides = [abs(end) for end in ends if end]
    if not (ends[0] <= 0 <= ends[1] and sides and power > 0):
        return None
    log_total = math.log(len(sides) * density) + math.lgamma(1 + 1 / power)
    return GammaTerm(1 / power, 0.0, log_total=log_total, reach=min(sides) ** power, top=max(sides) ** power)
