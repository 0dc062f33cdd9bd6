"""A formula as a sum of terms that have fewer variables, or come apart more easily.

Long sums and lists are cut in halves. Halves that are alike are then integrated once, and the work grows slowly.
"""

import math
from collections.abc import Sequence

from mcgui.language.tree import Apply, Node, Number, apply, joined
from mcgui.reference.decomposition.conditions import negation, truth
from mcgui.reference.decomposition.linear import linear_form, times
from mcgui.reference.decomposition.products import product_of

_MOST_POWER = 8  # the terms of a higher power are many, and cancel


def expansion(factor: Node) -> list[Node] | None:
    """Returns terms that add up to `factor`, or None if no rule applies."""
    match factor:
        case Apply("add", terms):
            return list(terms)
        case Apply("ifelse", (test, yes, no)):
            return [apply("mul", truth(test), yes), apply("mul", negation(test), no)]
        case Apply("or", options):
            # Cases that exclude each other, since one minus the chance of neither would lose a rare event's digits.
            first, second = (truth(half) for half in _halves("or", options))
            return [first, apply("mul", negation(first), second)]
        case Apply("pow", (base, Number(power))) if power in range(1, _MOST_POWER + 1):
            return _binomial(linear_form(base).summands, int(power))
        case Apply("sin" | "cos" as op, (angle,)):
            return _angle_sum(op, linear_form(angle).summands)
    return None


def _halves(op: str, parts: Sequence[Node]) -> tuple[Node, Node]:
    middle = len(parts) // 2
    return joined(op, parts[:middle]), joined(op, parts[middle:])


def _binomial(summands: list[Node], power: int) -> list[Node] | None:
    if len(summands) < 2:
        return None
    first, second = _halves("add", summands)
    return [
        times(math.comb(power, k), product_of(_raised(first, k) + _raised(second, power - k))) for k in range(power + 1)
    ]


def _raised(base: Node, power: int) -> list[Node]:
    return [apply("pow", base, Number(float(power)))] if power > 1 else [base] * power


def _angle_sum(op: str, summands: list[Node]) -> list[Node] | None:
    if len(summands) < 2:
        return None
    (sin_a, cos_a), (sin_b, cos_b) = ((apply("sin", half), apply("cos", half)) for half in _halves("add", summands))
    if op == "sin":
        return [apply("mul", sin_a, cos_b), apply("mul", cos_a, sin_b)]
    return [apply("mul", cos_a, cos_b), times(-1.0, apply("mul", sin_a, sin_b))]
