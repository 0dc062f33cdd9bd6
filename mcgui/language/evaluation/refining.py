"""Wins back the digits that cancellation took, by evaluating those points again with numbers in two parts."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce

import numpy as np

from mcgui.base.arrays import Array
from mcgui.language.evaluation.log_scaled import ZERO, LogScaled, strong_zeros
from mcgui.language.evaluation.rearranging import rearranged
from mcgui.language.evaluation.split import Split
from mcgui.language.evaluation.split_functions import call_split
from mcgui.language.tree import COMPARISONS, Apply, Name, Node, Number, Values, names_in

_GOOD_ENOUGH = 1e-11  # a relative error that leaves more digits than are shown
_SPACING = 2.0**-52  # of the floats beside 1
_LARGEST_MULTIPLIED = 64  # exponent; beyond it, a logarithm is cheaper than repeated squaring
_MOST_TYPED_DIGITS = 12  # a number with more was computed, and is no nearer its decimal than its float


def evaluate_refined(node: Node, values: Values, first: LogScaled, exact_inputs: bool = False) -> LogScaled:
    """Returns `first`, the log-scaled values of a lowered tree, with the inaccurate ones improved where possible.

    Unless the inputs are exact, the error includes what their own rounding does to the value.
    """
    is_poor = np.where(first.sign == 0, first.lost > -np.inf, ~(first.error < _GOOD_ENOUGH))
    is_poor |= ~(first.log < np.inf)  # as for the log or the root of a difference that rounding made 0 or negative
    if not is_poor.any():
        return first
    chosen = {name: np.broadcast_to(values[name], is_poor.shape)[is_poor] for name in names_in(node)}
    with np.errstate(all="ignore"):
        second = _evaluate(tree := rearranged(node), chosen).whole
        old = LogScaled(*(part[is_poor] for part in vars(first).values()))
        is_better = ~np.isnan(second.sign) & ~(second.log_error > old.log_error)
        if chosen and not exact_inputs:
            nudged = _evaluate(tree, {name: _nudged(column) for name, column in chosen.items()}).whole
            second = second.blurred((second + -nudged).log)
        better = second.where(is_better, old)
    merged = [np.array(part, dtype=float) for part in vars(first).values()]
    for whole, part in zip(merged, vars(better).values(), strict=True):
        whole[is_poor] = part
    return LogScaled(*merged)


def _nudged(x: Array) -> Array:
    """Returns the next float or the one after. A whole number may be a count, which has no rounding."""
    return np.where((x == np.round(x)) & (np.abs(x) < 1 / _SPACING), x, x * (1 + _SPACING))


@lru_cache(maxsize=1024)
def _typed(value: float) -> Split:
    """Returns a number as the decimal that was typed, so that 0.3 + 0.7 is 1."""
    text = f"{value:.{_MOST_TYPED_DIGITS}g}"
    rest = float(Fraction(text) - Fraction(value)) if math.isfinite(value) and float(text) == value else 0.0
    return Split.of(value, LogScaled.of(rest) if rest else ZERO)


def _evaluate(node: Node, values: Values) -> Split:
    if isinstance(node, Number):
        return _typed(float(node.value))
    if isinstance(node, Name):
        return Split.of(values[node.name])
    args = [_evaluate(arg, values) for arg in node.args]
    match node.op:
        case "add":
            return reduce(Split.__add__, args)
        case "mul":
            return _unless_zero(node, args, Split.__mul__)
        case "div":
            return _unless_zero(node, args, Split.__truediv__)
        case "neg":
            return -args[0]
        case "pow":
            return _power(*args)
        case "ifelse":
            return args[1].where(args[0].whole.sign != 0, args[2])
        case op if op in COMPARISONS:
            gap = args[0] - args[1]
            return call_split(op, gap, Split.of(0.0)).where(~np.isnan(gap.whole.sign), call_split(op, *args))
        case op:
            return call_split(op, *args)


def _unless_zero(node: Apply, args: list[Split], combine: Callable[[Split, Split], Split]) -> Split:
    result = reduce(combine, args)
    for index in strong_zeros(node):
        result = result.where(args[index].whole.sign != 0, Split.of(0.0))
    return result


def _power(base: Split, exponent: Split) -> Split:
    # Only a constant exponent has no dimensions.
    power = float(exponent.whole.value) if np.ndim(exponent.whole.value) == 0 else math.nan
    if 0 < abs(power) <= _LARGEST_MULTIPLIED:
        if power.is_integer():
            return base.power(int(power))
        if (2 * power).is_integer():
            return call_split("sqrt", base).power(int(2 * power))
    rough = Split(0.0, base.whole**exponent.whole)
    is_usable = (base.whole.sign > 0) & np.isfinite(base.whole.log) & np.isfinite(exponent.whole.log)
    return call_split("exp", exponent * call_split("log", base)).where(is_usable, rough)
