"""Recognises g(t₁(x₁) + … + tₙ(xₙ))·w₁(x₁)⋯wₙ(xₙ) in independent variables. A norm is such a function."""

import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass

from mcgui.language.tree import COMPARISONS, Apply, Name, Node, Number, apply, joined, minus, names_in, substitute
from mcgui.probability.region import Axis
from mcgui.reference.decomposition.axes import signature
from mcgui.reference.decomposition.groups import Group
from mcgui.reference.decomposition.linear import Linear, linear_form, times
from mcgui.reference.decomposition.products import product_of, written_factors
from mcgui.reference.quadrature.line import ROUNDING

SUM = "the sum"  # the variable of the outer function, which no typed name can clash with


@dataclass(frozen=True)
class Summand:
    """One variable's term of the sum, and the factors that weigh that variable."""

    term: Node
    weights: tuple[Node, ...]
    axis: Axis
    copies: int = 1  # how many variables are like it


@dataclass(frozen=True)
class FunctionOfSum:
    outer: Node
    constant: float  # a further term of the sum
    summands: tuple[Summand, ...]

    @property
    def count(self) -> int:
        return sum(summand.copies for summand in self.summands)


def as_function_of_sum(group: Group) -> FunctionOfSum | None:
    if any(axis.names for axis in group.axes):
        return None
    sums: list[Linear] = []
    joint = product_of([factor for factor in group.factors if len(names_in(factor)) > 1])
    outer = _outer(joint, frozenset(axis.name for axis in group.axes), sums)
    if outer is None or not sums or not math.isfinite(sums[0].constant):
        return None
    first: dict[Hashable, Summand] = {}
    copies = Counter[Hashable]()
    for axis in group.axes:
        own = {axis.name}
        term = joined("add", [times(m, part) for part, m in sums[0].multiples.items() if names_in(part) == own])
        weights = tuple(factor for factor in group.factors if names_in(factor) == own)
        key = substitute(apply("mul", term, *weights), {axis.name: Name(SUM)}), signature(axis, {})
        first.setdefault(key, Summand(term, weights, axis))
        copies[key] += 1
    summands = tuple(Summand(each.term, each.weights, each.axis, copies[key]) for key, each in first.items())
    return FunctionOfSum(outer, sums[0].constant, summands)


def _outer(node: Node, names: frozenset[str], sums: list[Linear]) -> Node | None:
    """Returns `node` in terms of the first of the `sums`, to which it adds those it finds.

    A sum is taken as far inside as can be, so that mean(k1..k20) >= 0.8 rounds as it does for the draws.
    """
    if not names_in(node):
        return node
    if not isinstance(node, Apply) or node.names != names:
        return None
    if all(names_in(arg) in (names, frozenset()) for arg in node.args):
        args = [outer for arg in node.args if (outer := _outer(arg, names, sums)) is not None]
        return Apply(node.op, tuple(args)) if len(args) == len(node.args) else None
    if node.op in COMPARISONS:
        difference = _as_multiple_of_first(minus(*node.args), sums)
        return difference and apply(node.op, difference, Number(0.0))
    if node.op in ("mul", "div"):
        factors = written_factors(node)
        logarithm = _as_multiple_of_first(joined("add", [_log(each) for each in factors if names_in(each)]), sums)
        return logarithm and product_of([apply("exp", logarithm), *(each for each in factors if not names_in(each))])
    return _as_multiple_of_first(node, sums)


def _log(factor: Node) -> Node:
    """Returns the logarithm, which is undefined, and so gives no value, if the base can be negative."""
    match factor:
        case Apply("pow", (base, Number(power))):
            return times(power, _log(base))
        case Apply("exp", (exponent,)):
            return exponent
    return apply("log", factor)


def _as_multiple_of_first(node: Node, sums: list[Linear]) -> Node | None:
    form = linear_form(node)
    if not all(len(names_in(part)) == 1 and 0 < abs(m) < math.inf for part, m in form.multiples.items()):
        return None
    sums.append(form)
    first = sums[0]
    if form == first:
        return Name(SUM)
    if form.multiples.keys() != first.multiples.keys():
        return None
    ratio, *others = (form.multiples[part] / multiple for part, multiple in first.multiples.items())
    if not all(math.isclose(other, ratio, rel_tol=ROUNDING) for other in others):
        return None
    return apply("add", times(ratio, Name(SUM)), Number(form.constant - ratio * first.constant))
