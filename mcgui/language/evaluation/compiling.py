"""Trees to NumPy: a chain of closures that reuses its own temporaries, and tells a `Watch` what is in doubt."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mcgui.base.arrays import Array, Numeric
from mcgui.language.evaluation.functions import FUNCTIONS, OPERATORS, SPECIAL
from mcgui.language.evaluation.hazards import magnifies_underflow, may_cancel, steep_argument
from mcgui.language.evaluation.logarithms import LOGARITHMS
from mcgui.language.evaluation.watch import Watch
from mcgui.language.tree import CONDITIONS, Apply, Name, Node, Number, Values, descend, is_op, names_in, size_of

_LARGEST_MULTIPLIED = 32  # exponent; repeated squaring reaches it in a few multiplications
_LEAST_SHARED = 100  # nodes; a smaller formula repeats too little to be worth searching
_POWERS = {2.0: np.square, 0.5: np.sqrt, 1.0: np.positive}
_OF_TRUTHS = {"and": "mul", "or": "max"}  # the same, where each operand is 0, 1 or undefined
# A step returns an array that the caller may overwrite, unless it only looks up a name.
Step = Callable[[Values, Watch], Any]


def compile_formula(tree: Node) -> Step:
    """Returns the step for a whole formula. Its running sums, as a cumsum writes them out, build on each other."""
    if size_of(tree) < _LEAST_SHARED:
        return compile_tree(tree)
    sums = {node.args for node in descend(tree) if isinstance(node, Apply) and node.op == "add" and len(node.args) > 1}
    sums = {args for args in sums if all(isinstance(arg, Name) for arg in args)}
    shared = sorted(sums & {args[:-1] for args in sums}, key=len)
    names = {args: Name(f"sum {index}") for index, args in enumerate(shared)}

    def shortened(node: Node) -> Node:
        if not isinstance(node, Apply):
            return node
        if node.op == "add" and node.args in sums and node.args[:-1] in names:
            return Apply("add", (names[node.args[:-1]], node.args[-1]))
        return Apply(node.op, tuple(map(shortened, node.args)))

    if not shared:
        return compile_tree(tree)
    ahead = [(name.name, compile_tree(shortened(Apply("add", args)))) for args, name in names.items()]
    rest = compile_tree(shortened(tree))

    def step(values: Values, watch: Watch) -> Any:
        known = {name: values[name] for name in names_in(tree)}
        for name, each in ahead:
            known[name] = each(known, watch)
        return rest(known, watch)

    return step


def compile_tree(node: Node) -> Step:
    if isinstance(node, Number):
        value = np.float64(node.value)
        return lambda values, watch: value
    if isinstance(node, Name):
        return lambda values, watch: values[node.name]
    if not node.names:
        # Beyond floating point: NaN sends every value to the careful evaluator.
        return lambda values, watch: np.float64(np.nan)
    if node.op in _OF_TRUTHS and all(is_op(arg, *CONDITIONS) for arg in node.args):
        return compile_tree(Apply(_OF_TRUTHS[node.op], node.args))
    if node.op == "add" and may_cancel(node):
        return _watched_sum(node)
    if node.op in ("add", "mul", "div"):
        return _chain(node)
    if node.op == "pow":
        return _power(node)
    call = (FUNCTIONS.get(node.op) or OPERATORS[node.op]).call
    steps = _arguments(node)
    if len(steps) == 1 and (isinstance(call, np.ufunc) or node.op in ("max", "min")):
        return _unary(call if isinstance(call, np.ufunc) else np.positive, node.args[0], steps[0])
    is_special = node.op in SPECIAL or node.op in LOGARITHMS

    def step(values: Values, watch: Watch) -> Any:
        result = call(*[each(values, watch) for each in steps])
        if is_special and watch.least_share:
            watch.check_special(result)
        return result

    return step


def _arguments(node: Apply) -> list[Step]:
    """Returns the steps for the arguments of a function or a power, each with the checks that it needs there."""
    steps = [compile_tree(arg) for arg in node.args]
    if node.op in ("neg", "abs"):
        return steps
    if (steep := steep_argument(node)) is not None:
        steps[steep] = _near_one(steps[steep])
    return [
        _in_range(step, magnifies_underflow(node)) if isinstance(arg, Apply) and arg.op not in CONDITIONS else step
        for arg, step in zip(node.args, steps, strict=True)
    ]


def _near_one(inner: Step) -> Step:
    def step(values: Values, watch: Watch) -> Any:
        x = inner(values, watch)
        if watch.least_share:
            watch.check_near_one(x)
        return x

    return step


def _in_range(inner: Step, magnifies: bool) -> Step:
    def step(values: Values, watch: Watch) -> Any:
        x = inner(values, watch)
        if watch.left_range:
            watch.check_argument(x, magnifies)
        return x

    return step


def _is_temporary(node: Node, result: Numeric) -> bool:
    return isinstance(node, Apply) and isinstance(result, np.ndarray) and result.ndim > 0


def _can_hold(temporary: Array, other: Numeric) -> bool:
    """Returns whether combining the two leaves the temporary's shape as it is."""
    return getattr(other, "shape", ()) in ((), temporary.shape)


def _unary(call: np.ufunc, arg: Node, inner: Step) -> Step:
    def step(values: Values, watch: Watch) -> Any:
        x = inner(values, watch)
        return call(x, out=x) if _is_temporary(arg, x) else call(x)

    return step


def _links(node: Apply) -> list[tuple[np.ufunc, Node, Step]]:
    """Returns how each operand after the first joins those before it."""
    links: list[tuple[np.ufunc, Node, Step]] = []
    for arg in node.args[1:]:
        if node.op == "add" and isinstance(arg, Apply) and arg.op == "neg":
            links.append((np.subtract, arg.args[0], compile_tree(arg.args[0])))
        else:
            links.append(({"add": np.add, "mul": np.multiply, "div": np.divide}[node.op], arg, compile_tree(arg)))
    return links


def _chain(node: Apply) -> Step:
    first, links = compile_tree(node.args[0]), _links(node)
    check = {"mul": Watch.check_product, "div": Watch.check_quotient}.get(node.op)

    def step(values: Values, watch: Watch) -> Any:
        total = first(values, watch)
        mine = _is_temporary(node.args[0], total)
        for call, arg, operand in links:
            right = operand(values, watch)
            if check and watch.left_range:
                check(watch, total, right)
            if mine and _can_hold(total, right):
                out = total
            else:
                out = right if _is_temporary(arg, right) and _can_hold(right, total) else None
            total = call(total, right, out=out)
            mine = total.ndim > 0
        return total

    return step


def _watched_sum(node: Apply) -> Step:
    first, links = compile_tree(node.args[0]), _links(node)
    # Terms that cancel come at least in pairs, so one need not be measured: the last that is no mere number.
    unmeasured = max(index for index, arg in enumerate(node.args) if not isinstance(arg, Number))

    def step(values: Values, watch: Watch) -> Any:
        total = first(values, watch)
        size = np.abs(total) if unmeasured and watch.least_share else 0.0
        for index, (call, arg, operand) in enumerate(links, 1):
            right = operand(values, watch)
            if index != unmeasured and watch.least_share:
                size = size + np.abs(right)
            total = call(total, right, out=right if _is_temporary(arg, right) and _can_hold(right, total) else None)
        if watch.least_share:
            watch.check_sum(total, size)
        return total

    return step


def _power(node: Apply) -> Step:
    base, exponent = node.args
    inner, outer = _arguments(node)
    if isinstance(exponent, Number) and exponent.value in _POWERS:
        return _unary(_POWERS[exponent.value], base, inner)
    if not (
        isinstance(exponent, Number)
        and 0 < abs(exponent.value) <= _LARGEST_MULTIPLIED
        and (2 * exponent.value).is_integer()
    ):
        return lambda values, watch: np.power(inner(values, watch), outer(values, watch))
    whole, half = divmod(int(2 * abs(exponent.value)), 2)

    def step(values: Values, watch: Watch) -> Any:
        # A few multiplications are far cheaper than pow.
        x = inner(values, watch)
        result: Any = np.sqrt(x) if half else None
        for bit in range(whole.bit_length()):
            x = x * x if bit else x
            if whole >> bit & 1:
                result = x if result is None else result * x
        return np.divide(1.0, np.asarray(result)) if exponent.value < 0 else result

    return step
