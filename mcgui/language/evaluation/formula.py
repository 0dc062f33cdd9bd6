"""Trees to NumPy: a chain of closures that folds constants and reuses its own temporaries."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Numeric
from mcgui.language.evaluation.functions import FUNCTIONS, OPERATORS
from mcgui.language.evaluation.log_scaled import NORMAL_LOG, LogScaled, evaluate_log_scaled
from mcgui.language.evaluation.lowering import lower
from mcgui.language.tree import Apply, Name, Node, Number, Values, bind, names_in

_CAREFUL_COST = 10  # plain array operations for each node, which carries a sign, a logarithm and an error as well
_LEAST_FOLDED, _MOST_FOLDED = 1e-290, 1e290  # a product of constants in between keeps its full precision
_LARGEST_MULTIPLIED = 32  # exponent; repeated squaring reaches it in a few multiplications
# A step returns an array that the caller may overwrite, unless it only looks up a name.
Step = Callable[[Values], Any]


class Formula:
    """A function of named arrays."""

    def __init__(self, tree: Node, parameters: Mapping[str, float] | None = None) -> None:
        with np.errstate(all="ignore"):
            self.tree = _fold(bind(lower(tree), parameters or {}))
        self.names = names_in(self.tree)

    @property
    def cost(self) -> int:
        """Returns the cost of one careful evaluation, in plain array operations."""
        return _CAREFUL_COST * self.tree.size if isinstance(self.tree, Apply) else 1

    @cached_property
    def _step(self) -> Step:
        return _compile(self.tree)

    def raw(self, values: Values) -> Any:
        """Evaluates in plain floating point. A constant gives a number, and a bare name gives the input itself."""
        with np.errstate(all="ignore"):
            return self._step(values)

    def log_scaled(self, values: Values) -> LogScaled:
        return evaluate_log_scaled(self.tree, values)

    def _alike(self, values: Values) -> tuple[tuple[int, ...], dict[str, Any]]:
        """Returns the shape of the result, and the values spread to it."""
        shapes = set(map(np.shape, values.values()))
        shape = next(iter(shapes)) if len(shapes) == 1 else np.broadcast_shapes(*shapes)
        return shape, {name: _spread(values[name], shape) for name in self.names}

    def __call__(self, values: Values) -> Array:
        """Returns the values. Points where an intermediate result overflowed are computed again carefully."""
        shape, full = self._alike(values)
        with np.errstate(all="ignore"):
            result = np.asarray(self._step(full), dtype=float)
            if not isinstance(self.tree, Apply) or result.shape != shape:
                result = np.array(_spread(result, shape))
            if isinstance(self.tree, Name):
                return result
            if not math.isfinite(result.sum()):
                bad = ~np.isfinite(result)
                result[bad] = self.log_scaled({name: np.asarray(array)[bad] for name, array in full.items()}).value
        return result

    def log(self, values: Values) -> Array:
        """Returns the logarithm, even beyond floating point, and NaN where the formula is negative or undefined."""
        shape, full = self._alike(values)
        with np.errstate(all="ignore"):
            result = np.log(_spread(self._step(full), shape))
            if (extreme := ~(np.abs(result) < NORMAL_LOG)).any():
                careful = self.log_scaled({name: array[extreme] for name, array in full.items()})
                result[extreme] = np.where(careful.sign < 0, np.nan, careful.log)
        return np.asarray(result)

    @cached_property
    def constant(self) -> float | None:
        return None if self.names else float(self.tree.value if isinstance(self.tree, Number) else self({}))


def _spread(value: Numeric, shape: tuple[int, ...]) -> Any:
    return value if np.shape(value) == shape else np.broadcast_to(value, shape)


def _fold(node: Node) -> Node:
    if not isinstance(node, Apply):
        return node
    args = [_fold(arg) for arg in node.args]
    numbers = [arg.value for arg in args if isinstance(arg, Number)]
    if node.op == "mul" and len(numbers) > 1 and _LEAST_FOLDED < abs(math.prod(numbers)) < _MOST_FOLDED:
        args = [arg for arg in args if not isinstance(arg, Number)] + [Number(math.prod(numbers))]
        return Apply("mul", tuple(args)) if len(args) > 1 else args[0]
    folded = Apply(node.op, tuple(args))
    if folded.names:
        return folded
    # A constant beyond floating point, such as 200!, stays a tree for the careful evaluator.
    careful = evaluate_log_scaled(folded, {})
    return Number(float(careful.value)) if careful.normal or not np.isfinite(careful.log) else folded


def _compile(node: Node) -> Step:
    if isinstance(node, Number):
        value = np.float64(node.value)
        return lambda _: value
    if isinstance(node, Name):
        return lambda values: values[node.name]
    if not node.names:
        # Beyond floating point: NaN sends every value to the careful evaluator.
        return lambda _: np.float64(np.nan)
    if node.op in ("add", "mul", "div"):
        return _chain(node)
    if node.op == "pow":
        return _power(*node.args)
    call = (FUNCTIONS.get(node.op) or OPERATORS[node.op]).call
    if isinstance(call, np.ufunc) and len(node.args) == 1:
        return _unary(call, node.args[0])
    steps = [_compile(arg) for arg in node.args]
    if node.op in ("max", "min") and len(steps) == 1:
        return _unary(np.positive, node.args[0])
    return lambda values: call(*[step(values) for step in steps])


def _is_temporary(node: Node, result: Numeric) -> bool:
    return isinstance(node, Apply) and isinstance(result, np.ndarray) and result.ndim > 0


def _can_hold(temporary: Array, other: Numeric) -> bool:
    """Returns whether combining the two leaves the temporary's shape as it is."""
    return getattr(other, "shape", ()) in ((), temporary.shape)


def _unary(call: np.ufunc, arg: Node) -> Step:
    inner = _compile(arg)

    def step(values: Values) -> Any:
        x = inner(values)
        return call(x, out=x) if _is_temporary(arg, x) else call(x)

    return step


def _chain(node: Apply) -> Step:
    first = _compile(node.args[0])
    links: list[tuple[np.ufunc, Node, Step]] = []
    for arg in node.args[1:]:
        if node.op == "add" and isinstance(arg, Apply) and arg.op == "neg":
            links.append((np.subtract, arg.args[0], _compile(arg.args[0])))
        else:
            links.append(({"add": np.add, "mul": np.multiply, "div": np.divide}[node.op], arg, _compile(arg)))

    def step(values: Values) -> Any:
        total = first(values)
        mine = _is_temporary(node.args[0], total)
        for call, arg, operand in links:
            right = operand(values)
            if mine and _can_hold(total, right):
                out = total
            else:
                out = right if _is_temporary(arg, right) and _can_hold(right, total) else None
            total = call(total, right, out=out)
            mine = total.ndim > 0
        return total

    return step


_POWERS = {2.0: np.square, 0.5: np.sqrt, 1.0: np.positive}


def _power(base: Node, exponent: Node) -> Step:
    if isinstance(exponent, Number) and exponent.value in _POWERS:
        return _unary(_POWERS[exponent.value], base)
    inner, outer = _compile(base), _compile(exponent)
    if not (
        isinstance(exponent, Number)
        and 0 < abs(exponent.value) <= _LARGEST_MULTIPLIED
        and (2 * exponent.value).is_integer()
    ):
        return lambda values: np.power(inner(values), outer(values))
    whole, half = divmod(int(2 * abs(exponent.value)), 2)

    def step(values: Values) -> Any:
        # A few multiplications are far cheaper than pow.
        x = inner(values)
        result = np.sqrt(x) if half else None
        for bit in range(whole.bit_length()):
            x = x * x if bit else x
            if whole >> bit & 1:
                result = x if result is None else result * x
        return np.divide(1.0, np.asarray(result)) if exponent.value < 0 else result

    return step
