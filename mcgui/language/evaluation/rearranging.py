"""Identities that bring a cancellation to where numbers in two parts can follow it.

Those keep a small part beside an exact one. They cannot beside a rounded one, such as eˣ, so these take it out.
"""

import math
from collections import Counter
from functools import lru_cache, reduce

from mcgui.language.tree import Apply, Node, Number, apply, is_op, joined, minus, operands

_ZERO, _ONE = Number(0.0), Number(1.0)
_LARGEST_REPEATED = 60  # nodes; some identities repeat an argument, which nesting would compound


@lru_cache(maxsize=256)
def rearranged(node: Node) -> Node:
    """Returns an equal tree."""
    if not isinstance(node, Apply):
        return node
    node = Apply(node.op, tuple(map(rearranged, node.args)))
    if node.op == "add" and (factored := _factored(node)):
        return factored
    rule = {"add": _difference, "div": _share, "log": _log_of_sum}.get(node.op)
    return (rule(node) if rule and node.size <= _LARGEST_REPEATED else None) or node


def _factors(node: Node) -> list[Node]:
    """Returns the factors of a term, with a divisor as its reciprocal and a minus sign as −1."""
    if not isinstance(node, Apply) or node.op not in ("mul", "div", "neg"):
        return [node]
    if node.op == "mul":
        return [factor for arg in node.args for factor in _factors(arg)]
    last = [Number(-1.0)] if node.op == "neg" else [apply("div", _ONE, arg) for arg in node.args[1:]]
    return [*_factors(node.args[0]), *last]


def _factored(node: Apply) -> Node | None:
    """Rewrites a·b − a·c as a·(b − c)."""
    terms = [Counter(_factors(arg)) for arg in node.args]
    # Every reciprocal brings a 1 with it, and nothing is gained by taking that out.
    if not (common := reduce(Counter.__and__, terms)).keys() - {_ONE}:
        return None
    rests = [joined("mul", list((term - common).elements()) or [_ONE]) for term in terms]
    return apply("mul", *common.elements(), Apply("add", tuple(rests)))


def _difference(node: Apply) -> Node | None:
    """Rewrites eᵃ − eᵇ as eᵇ·(eᵃ⁻ᵇ − 1), and log a − log b as log(a/b)."""
    match node.args:
        case (Apply("exp", (a,)), Apply("neg", (Apply("exp", (b,)),))):
            return apply("mul", apply("exp", b), apply("expm1", minus(a, b)))
        case (Apply("log", (a,)), Apply("neg", (Apply("log", (b,)),))):
            return apply("ifelse", apply(">", b, _ZERO), apply("log", apply("div", a, b)), Number(math.nan))
    return None


def _others(total: Node, term: Node) -> Node:
    terms = list(operands(total, "add"))
    terms.remove(term)
    return joined("add", terms)


def _share(node: Apply) -> Node | None:
    """Rewrites a/(a + b) as 1/(1 + b/a)."""
    a, total = node.args
    if not (isinstance(a, Apply) and is_op(total, "add") and a in operands(total, "add")):
        return None
    return apply("div", _ONE, apply("add", _ONE, apply("div", _others(total, a), a)))


def _log_of_sum(node: Apply) -> Node | None:
    """Rewrites log(eᵃ + b) as a + log(1 + b/eᵃ), where eᵃ is the larger."""
    total = node.args[0]
    power = next((term for term in operands(total, "add") if is_op(term, "exp")), None)
    if len(node.args) > 1 or not is_op(total, "add") or not isinstance(power, Apply):
        return None
    ratio = apply("div", _others(total, power), power)
    return apply("ifelse", apply("<", ratio, _ONE), apply("add", power.args[0], apply("log1p", ratio)), node)
