"""Weighted sums of uniform variables, whose density is a spline.

Its usual formula, Σ ±(t − knot)₊ⁿ⁻¹, cancels badly. So that is summed in whole numbers, into each piece's Bernstein
coefficients. These are positive, so the density keeps its digits in the farthest corner.
"""

import math
from collections import Counter
from itertools import pairwise

import numpy as np

from mcgui.base.arrays import Array
from mcgui.reference.decomposition.axes import flat_range
from mcgui.reference.decomposition.linear import affine
from mcgui.reference.decomposition.sums.function_of_sum import FunctionOfSum
from mcgui.reference.decomposition.sums.law import Law
from mcgui.reference.quadrature.line import ROUNDING

_MOST_KNOTS = 130  # seven different widths, or a hundred equal ones; the work grows as the square
_MOST_DIGITS = 2500  # binary ones, in a power of a knot; longer numbers are slow to multiply


def uniform_law(problem: FunctionOfSum) -> Law | None:
    widths, shifts, log_total = list[float](), list[float](), 0.0
    for summand in problem.summands:
        line, flat = affine(summand.term), flat_range(summand.axis)
        if line is None or flat is None:
            return None
        (slope, intercept), ((low, high), density) = line, flat
        widths += [abs(slope) * (high - low)] * summand.copies
        shifts += [min(slope * low, slope * high) + intercept] * summand.copies
        log_total += summand.copies * math.log(density * (high - low))
    if not (min(widths) > 0 and sum(widths) < math.inf):
        return None
    whole, unit = _in_whole_numbers(widths)
    signs = _signs_at_knots(whole)
    if signs is None or len(whole) * sum(whole).bit_length() > _MOST_DIGITS:
        return None
    degree = len(whole) - 1
    log_scale = log_total + math.log(sum(whole)) - math.lgamma(degree + 1) - sum(map(math.log, whole))
    coefficients = _log_bernstein(signs, degree) + log_scale
    knots = np.array([knot / sum(whole) for knot in sorted(signs)])

    def log_density(t: Array) -> Array:
        piece = np.clip(np.searchsorted(knots, t) - 1, 0, len(knots) - 2)
        start, stop = knots[piece], knots[piece + 1]
        near, far = np.minimum(t - start, stop - t) / (stop - start), np.maximum(t - start, stop - t) / (stop - start)
        # Horner's rule in the distance to the nearer end over that to the farther, which stays finite.
        is_left, log_ratio = t - start < stop - t, np.log(np.maximum(near, 0) / far)
        total = np.full(np.shape(t), -np.inf)
        for k in range(degree + 1):
            total = np.logaddexp(total + log_ratio, coefficients[piece, np.where(is_left, degree - k, k)])
        return np.asarray(total + degree * np.log(far))

    error = ROUNDING * (degree * (1 + math.log(sum(whole))) + abs(log_scale))
    return Law(log_density, 0.0, 1.0, list(knots[1:-1]), shifts, unit, error)


def _in_whole_numbers(widths: list[float]) -> tuple[list[int], float]:
    """Returns whole numbers in exactly the widths' proportions, and the total width."""
    ratios = [width.as_integer_ratio() for width in widths]
    common = max(below for _, below in ratios)
    whole = [above * (common // below) for above, below in ratios]
    divisor = math.gcd(*whole)
    return [each // divisor for each in whole], math.fsum(widths)


def _signs_at_knots(widths: list[int]) -> dict[int, int] | None:
    """Returns the coefficients of ∏(1 − z^width) by their powers, or None if there are too many."""
    signs = Counter({0: 1})
    for width in widths:
        signs.subtract({knot + width: sign for knot, sign in signs.items()})
        if len(signs) > _MOST_KNOTS:
            return None
    return signs


def _log_bernstein(signs: dict[int, int], degree: int) -> Array:
    """Returns a row for each piece: the logs of the coefficients of uᵏ(1 − u)^(degree − k), with u from 0 to 1."""
    knots = sorted(signs)
    multiples = np.array([signs[knot] for knot in knots], dtype=object)
    exponents = np.arange(degree + 1).astype(object)
    powers = {gap: gap**exponents for gap in {later - knot for knot in knots for later in knots if later >= knot}}
    rows = []
    for count, (start, stop) in enumerate(pairwise(knots), 1):
        terms = np.array([powers[start - knot][::-1] * powers[stop - knot] for knot in knots[:count]])
        sums = multiples[:count].dot(terms)
        rows.append([math.log(math.comb(degree, k) * each) if each else -math.inf for k, each in enumerate(sums)])
    return np.array(rows)
