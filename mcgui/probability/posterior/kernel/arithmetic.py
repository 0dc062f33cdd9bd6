"""Sums and products in one form each, so that like terms meet.

A sum is an offset plus constant multiples of nodes that are not sums. A product has a constant power for each factor.
"""

import math
from collections.abc import Iterable

import numpy as np

from mcgui.base.arrays import Numeric, Range
from mcgui.probability.posterior.kernel.graph import ANYTHING, ONE, TINY, Node, compact, constant, digest, node, rows_of

Term = tuple[Numeric, Node]
Factor = tuple[Node, float]


def terms_of(x: Node) -> tuple[list[Term], Numeric]:
    """Returns any node as terms and an offset."""
    if x.op == "sum":
        return list(zip(x.data[0], x.args, strict=True)), x.data[1]
    return ([], x.data) if x.is_constant else ([(1.0, x)], 0.0)


def factors_of(x: Node) -> list[Factor]:
    return list(zip(x.args, x.data, strict=True)) if x.op == "product" else [(x, 1.0)]


def equals(values: Numeric, number: float) -> bool:
    return isinstance(values, float) and values == number


def as_multiple(x: Node) -> Term:
    """Returns a constant and a node whose product it is."""
    if x.op == "sum" and len(x.args) == 1 and equals(x.data[1], 0):
        return x.data[0][0], x.args[0]
    return (x.data, ONE) if x.is_constant else (1.0, x)


def combine(terms: Iterable[Term], offset: Numeric = 0.0) -> Node:
    """Returns the offset plus the sum of constants times nodes."""
    gathered: dict[Node, Numeric] = {}
    for weight, term in terms:
        inner, shift = terms_of(term)
        is_plain = equals(weight, 1)
        if not equals(shift, 0):
            offset = offset + weight * shift
        for own, source in inner:
            own = own if is_plain else weight * own
            gathered[source] = gathered[source] + own if source in gathered else own
    offset, low, high = compact(offset)
    is_finite, rows = math.isfinite(low + high), rows_of(offset)
    weights, sources = [], []
    for source in sorted(gathered, key=lambda each: each.key):
        weight, least, most = compact(gathered[source])
        if not equals(weight, 0):
            weights.append(weight)
            sources.append(source)
            below, above = _range_of_product((least, most), (source.low, source.high))
            low, high, rows = low + below, high + above, max(rows, source.rows, rows_of(weight))
            is_finite = is_finite and math.isfinite(least + most)
    if not sources:
        return constant(offset)
    if len(sources) == 1 and equals(weights[0], 1) and equals(offset, 0):
        return sources[0]
    key = (*map(digest, weights), digest(offset))
    bounds = ANYTHING if math.isnan(low) or math.isnan(high) else (low, high)
    return node("sum", sources, None, rows=rows, data=(weights, offset), key=key, bounds=bounds, is_finite=is_finite)


def add(*terms: Node) -> Node:
    return terms[0] if len(terms) == 1 else combine([(1.0, term) for term in terms])


def subtract(left: Node, right: Node) -> Node:
    return combine([(1.0, left), (-1.0, right)])


def scale(weight: Numeric, x: Node, offset: Numeric = 0.0) -> Node:
    return x if equals(weight, 1) and equals(offset, 0) else combine([(weight, x)], offset)


def product(factors: Iterable[Factor]) -> Node:
    """Returns the product of powers. A power must be whole unless its base is never negative."""
    weight: Numeric = 1.0
    gathered: dict[Node, float] = {}
    for factor, exponent in factors:
        own, base = as_multiple(factor)
        if not (exponent.is_integer() or base.low >= 0):
            own, base = 1.0, factor
        if not equals(own, 1):
            weight = weight * (own if exponent == 1 else np.power(own, exponent))
        if base is not ONE:
            inner = factors_of(base)
            can_merge = exponent.is_integer() or all(each.low >= 0 for each, _ in inner)
            for each, times in inner if can_merge else [(base, 1.0)]:
                gathered[each] = gathered.get(each, 0.0) + times * exponent
    bases = sorted([base for base in gathered if gathered[base]], key=lambda each: each.key)
    powers = tuple([gathered[base] for base in bases])
    if not bases:
        return constant(weight)
    if powers == (1.0,):
        return scale(weight, bases[0])
    bounds, is_finite = (1.0, 1.0), True
    for base, exponent in zip(bases, powers, strict=True):
        bounds = _range_of_product(bounds, _range_of_power(base, exponent))
        is_finite = is_finite and (exponent > 0 or base.low > 0)
    return scale(weight, node("product", bases, None, data=powers, key=powers, bounds=bounds, is_finite=is_finite))


def multiply(*factors: Node) -> Node:
    return product([(factor, 1.0) for factor in factors])


def divide(above: Node, below: Node) -> Node:
    return product([(above, 1.0), (below, -1.0)])


def _times(a: float, b: float) -> float:
    """Returns the product of two bounds, which underflow must not turn to zero."""
    return (a * b or math.copysign(TINY, a * b)) if a and b else 0.0


def _range_of_product(a: Range, b: Range) -> Range:
    if a == (1.0, 1.0):
        return b
    if b == ANYTHING or math.isnan(a[0]):
        return ANYTHING
    corners = _times(a[0], b[0]), _times(a[0], b[1]), _times(a[1], b[0]), _times(a[1], b[1])
    return min(corners), max(corners)


def _range_of_power(base: Node, exponent: float) -> Range:
    if exponent == 1:
        return base.low, base.high
    if not base.low >= 0:
        return (0.0, math.inf) if exponent % 2 == 0 else ANYTHING
    low, high = sorted([float(np.float64(end) ** exponent) for end in (base.low, base.high)])
    return (max(low, TINY), max(high, TINY)) if base.low > 0 else (low, high)
