"""Interval arithmetic: bounds that a formula keeps to, whatever the unknowns are."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from mcgui.base.special_functions import expit
from mcgui.language.distributions.families import DENSITIES, PROBABILITIES
from mcgui.language.tree import CONDITIONS, Name, Node, Number, operands

Interval = tuple[Any, Any]  # each end is a number, or a column with a row for each element
ANYTHING: Interval = (-math.inf, math.inf)
_RISING: dict[str, Callable[[Any], Any]] = {
    **{name: getattr(np, name) for name in ("exp", "expm1", "tanh", "atan", "floor", "ceil", "round")},
    "sqrt": lambda x: np.sqrt(np.maximum(x, 0)),
    "log": lambda x: np.log(np.maximum(x, 0)),
    "log1p": lambda x: np.log1p(np.maximum(x, -1)),
    "expit": expit,
}
_FIXED: dict[str, Interval] = {
    **dict.fromkeys((*CONDITIONS, *PROBABILITIES, "any", "all"), (0.0, 1.0)),
    **dict.fromkeys((*DENSITIES, "sd", "var", "cosh"), (0.0, math.inf)),
    **dict.fromkeys(("sin", "cos", "cor", "erf", "sign"), (-1.0, 1.0)),
}
_AMONG_ELEMENTS = ("index", "mean", "median", "quantile", "min", "max", "sort", "rev", "rep", "cummax", "cummin")


def interval_of(node: Node, known: Mapping[str, Interval]) -> Interval:
    if isinstance(node, Number):
        return node.value, node.value
    if isinstance(node, Name):
        return known.get(node.name, ANYTHING)
    if node.op in _FIXED:
        return _FIXED[node.op]
    if node.op == "div" and _is_share(node.args[0], node.args[1], known):
        return 0.0, 1.0
    with np.errstate(all="ignore"):
        low, high = _combined(node.op, [interval_of(arg, known) for arg in node.args])
    return np.fmax(low, -math.inf), np.fmin(high, math.inf)  # an undefined end bounds nothing


def _is_share(part: Node, whole: Node, known: Mapping[str, Interval]) -> bool:
    """Returns whether this is as in a/(a + b), with no term negative."""
    terms = operands(whole, "add")
    return part in terms and all(np.all(interval_of(term, known)[0] >= 0) for term in terms)


def interval_of_call(op: str, args: list[Interval]) -> Interval:
    """Returns bounds on every element of a vector operation's result."""
    if op not in (*_AMONG_ELEMENTS, "list", "sum", "cumsum", "prod", "cumprod"):
        return _FIXED.get(op, ANYTHING)
    parts = args if op == "list" else args[:1]
    low, high = min(np.min(part[0]) for part in parts), max(np.max(part[1]) for part in parts)
    if op in ("sum", "cumsum"):
        return 0.0 if low >= 0 else -math.inf, 0.0 if high <= 0 else math.inf
    if op in ("prod", "cumprod"):
        return (0.0, 1.0 if high <= 1 else math.inf) if low >= 0 else ANYTHING
    return low, high


def _combined(op: str, args: list[Interval]) -> Interval:
    lows, highs = zip(*args, strict=True)
    if op in _RISING and len(args) == 1:
        return _RISING[op](lows[0]), _RISING[op](highs[0])
    if op in ("add", "max", "min"):
        combine = {"add": np.add, "max": np.maximum, "min": np.minimum}[op]
        return reduce(combine, lows), reduce(combine, highs)
    if op == "neg":
        return -highs[0], -lows[0]
    if op == "mul":
        return reduce(_product, args)
    if op == "div" and np.all(lows[1] >= 0):
        return _product(args[0], (np.divide(1, highs[1]), np.divide(1, np.abs(lows[1]))))
    if op == "abs":
        return np.maximum(0, np.maximum(lows[0], -highs[0])), np.maximum(-lows[0], highs[0])
    if op == "ifelse":
        return np.minimum(*lows[1:]), np.maximum(*highs[1:])
    if op == "pow":
        is_even = np.all((lows[1] == highs[1]) & (np.mod(lows[1], 2) == 0))
        base = _combined("abs", args[:1]) if is_even else args[0]
        return _hull([np.power(x, power) for x in base for power in args[1]]) if np.all(base[0] >= 0) else ANYTHING
    return ANYTHING


def _product(left: Interval, right: Interval) -> Interval:
    return _hull([np.where((x == 0) | (y == 0), 0.0, np.multiply(x, y)) for x in left for y in right])


def _hull(corners: list[Any]) -> Interval:
    return reduce(np.minimum, corners), reduce(np.maximum, corners)
