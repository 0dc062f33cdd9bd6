"""A formula as it was meant: whatever is within rounding of zero is zero, and within rounding of a pole, infinite.

In floats cos(π/2) is 6e-17, and (1.001 − 0.001)² − 1 is negative. Such values must not hide a pole, cut a range or
make a formula undefined. A small term that was typed is kept: 1 − x + 1e-20 is 1e-20 at x = 1.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.language.evaluation.conditioning import STEPS
from mcgui.language.evaluation.functions import FUNCTIONS, OPERATORS
from mcgui.language.tree import CONDITIONS, Name, Node, Number

_ROUNDING = 2.0**-51  # relative, of a number or an operation: four times the least, since constants are folded
_ARITHMETIC: dict[str, Callable[..., Array]] = {"add": np.add, "mul": np.multiply, "div": np.divide, "pow": np.power}
_STEPS = (*CONDITIONS, *STEPS, "ifelse")  # their changes of sign are no zeros
_BESIDE, _SPIKE_RISE = 2.0**-40, 1.01  # a spike stands this many times higher than at this relative distance


@dataclass(frozen=True)
class Snapped:
    value: Array
    doubt: Array  # how far rounding may have moved the value
    is_moved: Mask  # some part of the formula was taken as zero or infinite


@np.errstate(all="ignore")
def snapped(node: Node, x: Array) -> Snapped:
    """Evaluates a lowered tree of one variable."""
    if isinstance(node, Number | Name):
        value = np.full(x.shape, node.value) if isinstance(node, Number) else x
        # A whole constant is exact, and a negative number to a power that is nearly whole would be undefined.
        is_exact = isinstance(node, Number) and node.value % 1 == 0
        return Snapped(value, np.zeros(x.shape) if is_exact else _ROUNDING * np.abs(value), np.zeros(x.shape, bool))
    args = [snapped(arg, x) for arg in node.args]
    if node.op in _ARITHMETIC:
        return reduce(lambda left, right: _apply(_ARITHMETIC[node.op], [left, right]), args)
    return _apply((FUNCTIONS.get(node.op) or OPERATORS[node.op]).call, args, node.op in _STEPS)


def _apply(call: Callable[..., Array], args: list[Snapped], is_step: bool = False) -> Snapped:
    """Applies a function, and shakes each argument by its doubt to see what the result could as well have been."""
    values = [arg.value for arg in args]
    value = call(*values)
    doubt = np.where(np.isfinite(value), _ROUNDING * np.abs(value), 0.0)
    is_moved = np.any([arg.is_moved for arg in args], axis=0)
    for index, arg in enumerate(args):
        if is_step or not arg.doubt.any():
            continue
        below, above = (call(*values[:index], arg.value + side * arg.doubt, *values[index + 1 :]) for side in (-1, 1))
        # At the edge of a domain, as for acos(1 + 2e-16), only one side is defined.
        is_edge = np.isnan(value) & (np.isnan(below) != np.isnan(above))
        # On the way through a zero the value lies between its neighbours, and through a pole it does not.
        is_pole = (below * above < 0) & ((value - below) * (value - above) > 0)
        value = np.where(is_edge, np.fmin(below, above), np.where(is_pole, np.inf, value))
        is_moved |= is_edge | is_pole
        shift = np.fmax(np.abs(below - value), np.abs(above - value))
        doubt += np.where(np.isfinite(shift), shift, 0.0)
    is_zero = (doubt > 0) & (np.abs(value) <= doubt)
    return Snapped(np.where(is_zero, 0.0, value), np.where(is_zero, 0.0, doubt), is_moved | is_zero)


def is_sound(node: Node, x: Array, least: float = -np.inf) -> Mask:
    """Returns where it takes only the removal of rounding for the formula to be defined, and at least `least`."""
    found = snapped(node, x)
    return np.asarray(found.is_moved & (found.value >= least))


def is_spike(node: Node, x: Array) -> Mask:
    """Returns where the formula is finite, yet higher than a few thousand floats away: a peak that mimics a pole."""
    at, below, above = np.abs(snapped(node, np.stack([x, x * (1 - _BESIDE), x * (1 + _BESIDE)])).value)
    return np.asarray(np.isfinite(at) & (at > _SPIKE_RISE * np.fmax(below, above)))
