"""A formula as a product of factors."""

from collections.abc import Sequence

from mcgui.language.tree import Apply, Node, Number, apply, joined, names_in
from mcgui.reference.decomposition.conditions import spelled_out, truth
from mcgui.reference.decomposition.linear import summands_by_names

_MINUS_ONE = Number(-1.0)


def product_of(factors: Sequence[Node]) -> Node:
    return joined("mul", factors) if factors else Number(1.0)


def written_factors(node: Node) -> list[Node]:
    """Returns the factors that show as such: of products, quotients and `and`."""
    match spelled_out(node) if len(names_in(node)) > 1 else node:
        case Apply("mul", args):
            return [factor for arg in args for factor in written_factors(arg)]
        case Apply("and", args):
            return [factor for arg in args for factor in written_factors(truth(arg))]
        case Apply("neg", (inner,)):
            return [_MINUS_ONE, *written_factors(inner)]
        case Apply("div", (above, below)):
            return [*written_factors(above), *(apply("pow", factor, _MINUS_ONE) for factor in written_factors(below))]
        case whole:
            return [whole]


def finest_factors(node: Node) -> list[Node]:
    """Returns the factors, with exponentials of sums and powers of products taken apart as well.

    √(xy) becomes √x·√y, which is undefined where both are negative. That costs a value, but gives no wrong one.
    """
    return [part for factor in written_factors(node) for part in _taken_apart(factor)]


def _taken_apart(factor: Node) -> list[Node]:
    if len(names_in(factor)) < 2:
        return [factor]
    match factor:
        case Apply("exp", (exponent,)):
            return [apply("exp", term) for term in summands_by_names(exponent).values()]
        case Apply("pow", (Number(value) as base, exponent)) if value > 0:
            return [apply("pow", base, term) for term in summands_by_names(exponent).values()]
        case Apply("pow", (inner, Number() as power)):
            return [apply("pow", part, power) for part in finest_factors(inner)]
        case Apply("sqrt" | "cbrt" | "abs" | "sign" as op, (inner,)):
            return [apply(op, part) for part in finest_factors(inner)]
    return [factor]
