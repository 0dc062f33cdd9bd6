"""The inner expressions of a formula near whose zeros it can jump, bend, peak or blow up."""

import itertools
import math

from mcgui.language.distributions.families import DENSITIES, PROBABILITIES, QUANTILES
from mcgui.language.tree import COMPARISONS, CONDITIONS, Apply, Node, Number, apply, is_op, minus, names_in

_MOST_EXPRESSIONS = 120
_PI = Number(math.pi)
_ENDING_AT_ONE = ("ellipk", "ellipe", "erfinv")
_HALF = Number(0.5)


def critical_expressions(node: Node) -> list[Node]:
    """Returns the inner expressions whose zeros matter, innermost first."""
    found: dict[Node, None] = {}

    def visit(part: Node, sharp: bool) -> None:
        if not names_in(part):
            return
        if isinstance(part, Apply):
            for index, arg in enumerate(part.args):
                visit(arg, _sharpens(part, index, sharp))
            found.update(dict.fromkeys(_switches(part)))
        if sharp and not is_op(part, "mul", "div", "neg", "pow", "exp", "abs", "sqrt", *CONDITIONS, *DENSITIES):
            found[part] = None

    visit(node, False)
    return [part for part in found if names_in(part) and not _is_sum_of_sizes(part)][:_MOST_EXPRESSIONS]


def _is_sum_of_sizes(node: Node) -> bool:
    """Returns whether this is a sum such as x² + |y| + 1.

    That is small only where its terms are, and their insides are critical expressions already.
    """

    def is_size(term: Node) -> bool:
        if isinstance(term, Apply) and term.op == "mul":
            return all(map(is_size, term.args))
        square = isinstance(term, Apply) and term.op == "pow" and term.args[1] == Number(2.0)
        return square or is_op(term, "abs") or (isinstance(term, Number) and term.value >= 0)

    return isinstance(node, Apply) and node.op == "add" and all(map(is_size, node.args))


def _sharpens(node: Apply, index: int, sharp: bool) -> bool:
    if node.op in ("add", "mul", "neg", "sin", "cos") or (node.op == "div" and index == 0):
        return sharp
    exponent = node.args[-1]
    gentle = node.op == "pow" and isinstance(exponent, Number) and exponent.value in range(13)
    return sharp or not gentle


def _switches(node: Apply) -> list[Node]:
    """Returns expressions that vanish where this operation jumps, bends or blows up."""
    first = node.args[0]
    if node.op in (*COMPARISONS, "max", "min"):
        return [minus(left, right) for left, right in itertools.islice(itertools.combinations(node.args, 2), 45)]
    if node.op in PROBABILITIES and PROBABILITIES[node.op].discrete:
        return [apply("sin", apply("mul", _PI, first))]
    if node.op in ("tan", "sec", "cot", "csc"):
        return [apply("cos" if node.op in ("tan", "sec") else "sin", first)]
    if node.op in ("floor", "ceil", "round", "mod"):
        steps = apply("div", *node.args) if node.op == "mod" else first
        return [apply("cos" if node.op == "round" else "sin", apply("mul", _PI, steps))]
    if node.op in ("gamma", "lgamma", "digamma"):
        return [apply("sin", apply("mul", _PI, apply("min", first, _HALF)))]
    if node.op in ("asin", "acos", "atanh", "acosh", "log1p", "logit", "zeta", "dbeta", *QUANTILES, *_ENDING_AT_ONE):
        return [minus(apply("abs", first), Number(1.0))]
    if node.op in (*DENSITIES, *PROBABILITIES):
        return [minus(first, parameter) for parameter in node.args[1:]]
    return []
