"""A tree as a function of arrays: in plain floating point where that is right, and more carefully where it is not."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Mask, common_shape, spread_to
from mcgui.base.caching import cached_property
from mcgui.language.evaluation.compiling import Step, compile_formula, compile_tree
from mcgui.language.evaluation.hazards import cancelling_levels
from mcgui.language.evaluation.log_scaled import NORMAL_LOG, LogScaled, evaluate_log_scaled
from mcgui.language.evaluation.lowering import lower
from mcgui.language.evaluation.refining import evaluate_refined
from mcgui.language.evaluation.watch import LEAST_TRUSTED, Watch
from mcgui.language.tree import Apply, Node, Number, Values, bind, names_in

_CAREFUL_COST = 10  # plain array operations for each node, which carries a sign, a logarithm and an error as well
_LEAST_FOLDED, _MOST_FOLDED = 1e-290, 1e290  # a product of constants in between keeps its full precision
# A sum that keeps less of its terms is computed again. Half the digits remain, and a mere change of sign seldom
# comes so close. Where one such sum holds another, two that each lose half as many are in doubt too.
_LEAST_SHARE, _LEAST_NESTED_SHARE = 1e-8, 1e-4
_UNWATCHED = Watch()  # it checks nothing, so it never changes


class Formula:
    """A function of named arrays."""

    def __init__(self, tree: Node, parameters: Mapping[str, float] | None = None) -> None:
        self._unfolded = bind(lower(tree), parameters or {})  # pnorm(9) folds to 1, and a difference needs the rest
        with np.errstate(all="ignore"):
            self.tree = _fold(self._unfolded)
        self.names = names_in(self.tree)

    @property
    def cost(self) -> int:
        """Returns the cost of one careful evaluation, in plain array operations."""
        return _CAREFUL_COST * self.tree.size if isinstance(self.tree, Apply) else 1

    @cached_property
    def _step(self) -> Step:
        return compile_formula(self.tree)

    @cached_property
    def _levels(self) -> int:
        return cancelling_levels(self.tree)

    def raw(self, values: Values) -> Any:
        """Evaluates in plain floating point. A constant gives a number, and a bare name gives the input itself."""
        if not isinstance(self.tree, Apply):
            return self._step(values, _UNWATCHED)
        with np.errstate(all="ignore"):
            return self._step(values, _UNWATCHED)

    def mended(self, values: Values) -> Any:
        """Evaluates as `raw` does, but computes again any point that overflow or cancellation may have falsified."""
        if not isinstance(self.tree, Apply):
            return self.raw(values)
        result, watch = self._watched(values)
        if watch.doubtful is None:
            return result
        result = np.array(result)
        doubtful = np.broadcast_to(watch.doubtful, result.shape)
        result[doubtful] = self._recomputed(values, doubtful).value
        return result[()]

    def __call__(self, values: Values) -> Array:
        """Returns a new array of the values. Any that are in doubt, or not finite, are computed again carefully."""
        shape, full = self._alike(values)
        if not isinstance(self.tree, Apply):
            return np.array(spread_to(self.raw(full), shape), dtype=float)
        plain, watch = self._watched(full)
        result = np.asarray(plain, dtype=float)
        if result.shape != shape:
            result = np.array(spread_to(result, shape))
        with np.errstate(all="ignore"):
            if not math.isfinite(result.sum()):
                watch.doubt(~np.isfinite(result))
        if watch.doubtful is not None:
            doubtful = spread_to(watch.doubtful, shape)
            result[doubtful] = self._recomputed(full, doubtful).value
        return result

    def log(self, values: Values) -> Array:
        """Returns the logarithm, even beyond floating point, and NaN where the formula is negative or undefined."""
        shape, full = self._alike(values)
        plain, watch = self._watched(full)
        with np.errstate(all="ignore"):
            result = np.asarray(np.log(spread_to(plain, shape)))
        watch.doubt(~(np.abs(result) < (-math.log(LEAST_TRUSTED) if watch.left_range else NORMAL_LOG)))
        if watch.doubtful is not None:
            doubtful = spread_to(watch.doubtful, shape)
            careful = self._recomputed(full, doubtful)
            result[doubtful] = np.where(careful.sign < 0, np.nan, careful.log)
        return result

    def log_scaled(self, values: Values) -> LogScaled:
        """Returns the values, with a bound on what rounding, the inputs' included, has done to them."""
        first = evaluate_log_scaled(self.tree, values)
        return evaluate_refined(self._unfolded, values, first) if self._levels else first

    def best(self, values: Values) -> LogScaled:
        """Returns the values at exactly these floats, winning digits back even where the formula promises none."""
        return evaluate_refined(self._unfolded, values, evaluate_log_scaled(self.tree, values), exact_inputs=True)

    @cached_property
    def constant(self) -> float | None:
        return None if self.names else float(self.tree.value if isinstance(self.tree, Number) else self({}))

    def _watched(self, values: Values) -> tuple[Any, Watch]:
        watch = Watch(_LEAST_NESTED_SHARE if self._levels > 1 else _LEAST_SHARE, _LEAST_SHARE)
        with np.errstate(over="call", under="call", divide="ignore", invalid="ignore", call=watch):
            return self._step(values, watch), watch

    def _recomputed(self, values: Values, where: Mask) -> LogScaled:
        chosen = {name: np.asarray(spread_to(values[name], np.shape(where)))[where] for name in self.names}
        first = evaluate_log_scaled(self.tree, chosen)
        return evaluate_refined(self._unfolded, chosen, first, exact_inputs=True) if self._levels else first

    def _alike(self, values: Values) -> tuple[tuple[int, ...], dict[str, Any]]:
        """Returns the shape of the result, and the values spread to it."""
        shape = common_shape(values.values())
        return shape, {name: spread_to(values[name], shape) for name in self.names}


def plain_formula(tree: Node) -> Callable[[Values], Any]:
    """Returns a formula in plain floating point with no checks at all, for a loop that calls it at every step."""
    formula = compile_tree(Formula(tree).tree)
    return lambda values: formula(values, _UNWATCHED)


def _fold(node: Node) -> Node:
    if not isinstance(node, Apply):
        return node
    if not node.names:
        # A constant beyond floating point, such as 200!, stays a tree for the careful evaluator.
        careful = evaluate_log_scaled(node, {})
        careful = evaluate_refined(node, {}, careful) if cancelling_levels(node) else careful
        return Number(float(careful.value)) if careful.normal or not np.isfinite(careful.log) else node
    args = [_fold(arg) for arg in node.args]
    numbers = [arg.value for arg in args if isinstance(arg, Number)]
    if node.op == "mul" and len(numbers) > 1 and _LEAST_FOLDED < abs(math.prod(numbers)) < _MOST_FOLDED:
        args = [arg for arg in args if not isinstance(arg, Number)] + [Number(math.prod(numbers))]
    return Apply(node.op, tuple(args))
